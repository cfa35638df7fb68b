variable "names" { type = map(string) }

resource "terraform_data" "network" {
  input = "core"
}

resource "terraform_data" "host" {
  for_each = var.names
  input    = { name = each.key, subnet = each.value, network = terraform_data.network.id }
}
