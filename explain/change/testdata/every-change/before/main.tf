resource "random_password" "admin" { length = 24 }

resource "terraform_data" "documents" {
  input = {
    policy = jsonencode({ Version = "1", Statement = [{ Sid = "read", Effect = "Allow", Action = ["Get"] }] })
    values = yamlencode({ replicas = 2, image = { name = "web", tag = "1.0" } })
    script = join("\n", [for n in range(12) : "step ${n}"])
    tags   = { "app.kubernetes.io/name" = "web", team = "core" }
    ports  = [80, 443, 8080]
    rules  = [{ name = "ssh", port = 22 }, { name = "web", port = 80 }]
    token  = sensitive("first-planted-secret")
    key    = sensitive("planted-line-one\nplanted-line-two")
    echo   = "planted-line-one\nplanted-line-two"
  }
}

resource "terraform_data" "fleet" {
  count = 8
  input = "v1"
}

resource "terraform_data" "replaced" { triggers_replace = "v1" }

resource "terraform_data" "replaced_gently" {
  triggers_replace = "v1"
  lifecycle { create_before_destroy = true }
}

variable "break" { default = false }

resource "terraform_data" "deposed" {
  triggers_replace = var.break
  lifecycle { create_before_destroy = true }
  provisioner "local-exec" { command = "exit ${var.break ? 1 : 0}" }
}

resource "terraform_data" "destroyed" {}
resource "terraform_data" "forgotten" {}
resource "terraform_data" "old_name" {}
resource "terraform_data" "steady" {}

resource "local_file" "drifted" {
  filename = "drifted.txt"
  content  = "text"
}

output "changed" { value = "v1" }
output "removed" { value = 1 }
output "steady" { value = 1 }
