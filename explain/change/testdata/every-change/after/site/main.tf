variable "name" { type = string }

resource "terraform_data" "host" {
  for_each = { a = 1, b = 2 }
  input    = "${var.name}-${each.value}"
}
