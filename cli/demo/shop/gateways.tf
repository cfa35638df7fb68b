# One zone is drawn to take the traffic first; the other stands by.
resource "random_integer" "primary_zone" {
  min = 0
  max = 1
}

locals {
  first_is_primary = random_integer.primary_zone.result == 0
  failover_order   = local.first_is_primary ? ["eu-west-1a", "eu-west-1b"] : ["eu-west-1b", "eu-west-1a"]

  gateways = {
    for rank, zone in local.failover_order : "gateway-${rank + 1}" => { zone = zone, standby = rank > 0 }
  }
}

resource "terraform_data" "gateway" {
  for_each = local.gateways

  input = {
    name    = each.key
    zone    = each.value.zone
    standby = each.value.standby
  }
}
