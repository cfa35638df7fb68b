resource "random_password" "admin" { length = 24 }

resource "terraform_data" "documents" {
  input = {
    policy = jsonencode({ Version = "1", Statement = [{ Sid = "read", Effect = "Allow", Action = ["Get", "List"] }] })
    values = yamlencode({ replicas = 2, image = { name = "web", tag = "1.1" } })
    script = join("\n", [for n in range(12) : n == 6 ? "step six" : "step ${n}"])
    tags   = { "app.kubernetes.io/name" = "shop", team = "core", "名前" = "店\u001b[31m\u0007" }
    ports  = [22, 80, 443]
    rules  = [{ name = "dns", port = 53 }, { name = "ssh", port = 22 }, { name = "web", port = 8080 }]
    token  = sensitive("second-planted-secret")
    key    = sensitive("planted-line-one\nplanted-line-2")
    echo   = "planted-line-one\nplanted-line-2"
  }
}

resource "terraform_data" "fleet" {
  count = 7
  input = count.index < 4 ? "v2" : "v1"
}

resource "terraform_data" "replaced" { triggers_replace = "v2" }

resource "terraform_data" "replaced_gently" {
  triggers_replace = "v2"
  lifecycle { create_before_destroy = true }
}

resource "terraform_data" "deposed" { triggers_replace = true }

removed {
  from = terraform_data.forgotten
}

resource "terraform_data" "new_name" {}

moved {
  from = terraform_data.old_name
  to   = terraform_data.new_name
}

resource "terraform_data" "steady" {}
resource "terraform_data" "imported" {}

import {
  to = terraform_data.imported
  id = "existing"
}

resource "local_file" "drifted" {
  filename = "drifted.txt"
  content  = "text"
}

data "local_file" "deferred" { filename = local_file.drifted.filename }
data "local_file" "read" { filename = "keep.txt" }

module "site" {
  source   = "./site"
  for_each = toset(["eu.west", "東京"])
  name     = each.key
}

check "ports" {
  assert {
    condition     = contains(terraform_data.documents.input.ports, 8080)
    error_message = "Port 8080 is closed."
  }
}

output "changed" { value = "v2" }
output "steady" { value = 1 }
output "added" { value = terraform_data.replaced.id }

output "password" {
  value     = random_password.admin.result
  sensitive = true
}
