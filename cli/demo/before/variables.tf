variable "environment" {
  type    = string
  default = "production"
}

variable "services" {
  type = map(object({
    image    = string
    replicas = optional(number, 1)
  }))

  default = {
    checkout = { image = "checkout:2.3.1", replicas = 2 }
    catalog  = { image = "catalog:1.9.3" }
    reviews  = { image = "reviews:0.8.0", replicas = 0 }
  }
}
