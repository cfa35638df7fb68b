resource "terraform_data" "main" {
  input = { region = "eu", ports = [80, 443], zones = toset(["b", "a"]) }
}

resource "terraform_data" "follower" {
  input = terraform_data.main.id
}

resource "terraform_data" "secret" {
  input = sensitive({ hunter2 = 1 })
}

resource "terraform_data" "many" {
  count = 130
  input = count.index * 2
}

resource "terraform_data" "existing" {
  input = { owner = "new", tier = "web" }

  lifecycle {
    ignore_changes = [input["owner"]]
  }
}

resource "terraform_data" "shrunk" {
  count = 2
}

module "child" {
  source   = "./child"
  for_each = { x = 1, y = 2 }

  number = each.value
}

output "word" {
  value = upper("out")
}
