resource "terraform_data" "monitor" {
  input = length(terraform_data.host)
}
