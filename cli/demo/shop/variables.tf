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
    checkout = { image = "checkout:2.4.0", replicas = 2 }
    catalog  = { image = "catalog:1.9.3" }
    search   = { image = "search:0.3.1" }
    reviews  = { image = "reviews:0.8.0", replicas = 0 }
  }
}
