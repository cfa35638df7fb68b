resource "terraform_data" "existing" {
  input = { owner = "old", tier = "web" }
}

resource "terraform_data" "shrunk" {
  count = 3
}

output "dropped" {
  value = 1
}
