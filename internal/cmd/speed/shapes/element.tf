resource "terraform_data" "subnet" {
  count = SIZE
  input = "subnet-${count.index}"
}

resource "terraform_data" "route" {
  count = SIZE
  input = element(terraform_data.subnet[*].id, count.index)
}
