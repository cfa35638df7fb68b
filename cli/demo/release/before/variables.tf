variable "zones" { type = list(string) }
variable "queues" { type = list(string) }
variable "users" { type = map(string) }
variable "ttl" { type = number }
variable "password" { sensitive = true }

variable "replicas" {
  default = 2
}
