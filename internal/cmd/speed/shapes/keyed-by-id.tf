resource "terraform_data" "record" {
  for_each = toset([for host in terraform_data.host : host.id])
  input    = each.value
}
