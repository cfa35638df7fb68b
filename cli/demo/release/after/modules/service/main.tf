variable "name" { type = string }
variable "image" { type = string }
variable "queues" { type = list(string) }
variable "subnet_ids" { type = list(string) }
variable "tags" { type = map(string) }

resource "terraform_data" "server" {
  count = 4

  triggers_replace = element(var.subnet_ids, count.index)
}

resource "terraform_data" "task" {
  input = { image = var.image }
}

resource "terraform_data" "alarm" {
  count = 9

  input = { tags = var.tags }
}

resource "terraform_data" "queue" {
  for_each = toset(var.queues)
}
