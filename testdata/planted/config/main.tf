variable "token" {
  default   = "hush-unused-default"
  sensitive = true
}
variable "accounts" {
  type      = map(string)
  sensitive = true
}
variable "pin" {
  type      = number
  sensitive = true
}
variable "session" {
  default   = "hush-ephemeral"
  ephemeral = true
}
variable "plain" {}
variable "certificate" {
  sensitive = true
  default   = <<-EOT
    hush-line-one
    hush-"line"-two
  EOT
}

locals {
  hostile = [
    "\u001b[2J\u001b]52;c;eA==\u0007\r\u009b31m\u202e",
    "```\n<script>x</script> [link](http://example.invalid) ![i](x) @team {0} |",
    "'; $(touch injected) `touch injected` \\",
  ]
  shouted  = upper(var.token)
  encoded  = base64encode(var.token)
  reversed = strrev(var.token)
  session  = "id ${var.session}"
  document = jsonencode({ token = var.token, pin = var.pin, certificate = var.certificate })
}

resource "random_password" "admin" {
  length  = 24
  special = false
}

resource "random_integer" "coin" {
  min = 0
  max = 1
}

resource "terraform_data" "echo" {
  input = {
    token     = var.token
    note      = local.hostile
    derived   = [local.shouted, local.encoded, local.reversed, local.document]
    accounts  = var.accounts
    generated = random_password.admin.result
  }
  triggers_replace = [var.token, random_integer.coin.result]
}

resource "local_sensitive_file" "written" {
  filename = "written.txt"
  content  = "hush-constant-of-the-provider"
}

resource "local_sensitive_file" "fed" {
  filename = "fed.txt"
  content  = var.plain
}

module "vault" {
  source = "./vault"
  secret = "hush-argument"
}

resource "random_id" "named" {
  for_each    = toset(local.hostile)
  byte_length = 2
  keepers     = { (each.key) = each.value }
}

locals {
  beside = sensitive("hush-beside-the-fix")
  slots  = random_integer.coin.result > 0 ? ["a"] : ["b"] # hush-argument
  pair   = random_integer.coin.result > 0 ? ["c"] : ["d"]
  # [31m <b>bold</b> ```
}

resource "terraform_data" "counted" {
  count = length(local.slots)
}

resource "terraform_data" "paired" {
  count = length(local.pair)
}

resource "terraform_data" "keyed" {
  for_each = { for name, id in random_id.named : "${name} ${id.hex}" => var.token }
}

resource "terraform_data" "by_hex" {
  for_each = toset([random_id.named[local.hostile[1]].hex, "second"])
}

resource "terraform_data" "guarded" {
  lifecycle {
    precondition {
      condition     = var.plain == ""
      error_message = "${var.plain} ${join(" ", local.hostile)}"
    }
  }
}

output "token" {
  value     = "hush-new-output"
  sensitive = true
}

output "hostile" {
  value = local.hostile
}
