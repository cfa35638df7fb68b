resource "terraform_data" "database" {
  triggers_replace = terraform_data.subnet[0].id
  input            = { engine = "postgres", replicas = var.replicas }
}

resource "terraform_data" "login" {
  input = { user = "shop", password = var.password }
}

resource "terraform_data" "bucket" {
  input = { name = "shop-assets", versioning = true }
}

resource "terraform_data" "policy" {
  input = jsonencode({
    Statement = [{
      Effect = "Allow"
      Action = "s3:GetObject"
    }]
  })
}

resource "terraform_data" "user" {
  for_each = var.users

  input = { name = each.key, role = each.value }
}

resource "terraform_data" "record" {
  count = 12

  input = { name = "edge-${count.index}", ttl = var.ttl }
}
