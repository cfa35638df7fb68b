resource "random_password" "database" {
  length  = 24
  special = false
}

resource "terraform_data" "database" {
  input = {
    engine   = "postgres"
    size_gb  = 50
    password = random_password.database.result
  }
}

resource "terraform_data" "bucket" {
  input = { name = "shop-${var.environment}-assets" }
}

resource "terraform_data" "assets_policy" {
  input = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = keys(local.active_services)
      Action    = ["storage:Get"]
      Resource  = terraform_data.bucket.input.name
    }]
  })
}
