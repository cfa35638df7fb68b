variable "number" {}

resource "terraform_data" "inner" {
  input = var.number
}
