locals {
  services = yamldecode(file("${path.module}/services.yaml"))

  tags = {
    Project = "shop"
  }
}

resource "terraform_data" "subnet" {
  count = length(var.zones)

  triggers_replace = var.zones[count.index]
}

module "service" {
  source   = "./modules/service"
  for_each = local.services

  name       = each.key
  image      = each.value.image
  queues     = var.queues
  subnet_ids = terraform_data.subnet[*].id
  tags       = local.tags
}

resource "terraform_data" "deploy" {
  triggers_replace = timestamp()
}
