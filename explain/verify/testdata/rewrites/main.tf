provider "aws" {
  region                      = "eu-west-1"
  access_key                  = "mock"
  secret_key                  = "mock"
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
}

resource "aws_iam_policy" "json" {
  path   = null
  policy = <<-JSON
    { "Version": "2012-10-17", "Statement": [{ "Effect": "Allow", "Action": "s3:GetObject", "Resource": "*" }] }
  JSON
}

resource "aws_security_group" "rules" {
  vpc_id = aws_iam_policy.json.id
  tags   = { team = "net", unset = null }

  ingress {
    from_port   = 22
    to_port     = 22
    protocol    = "tcp"
    description = null
  }

  dynamic "ingress" {
    for_each = ["udp-b", "udp-a", "udp-a"]
    content {
      from_port   = 53
      to_port     = 53
      protocol    = "udp"
      description = ingress.value
    }
  }

  dynamic "egress" {
    for_each = []
    content {}
  }
}

resource "aws_launch_template" "blocks" {
  vpc_security_group_ids = [aws_security_group.rules.id]
  tags                   = {}

  block_device_mappings {
    ebs {
      volume_size = 20
    }
  }

  instance_requirements {
    allowed_instance_types = ["t3.b", "t3.a"]
    memory_mib { min = "512" }
    vcpu_count { min = 1 }
  }
}

resource "aws_ssm_parameter" "write_only" {
  name             = "token"
  type             = "SecureString"
  value_wo         = "never stored"
  value_wo_version = 1
}

resource "aws_lb" "suppressed" {
  subnets                          = ["subnet-a"]
  enable_cross_zone_load_balancing = true
  desync_mitigation_mode           = null
}

resource "aws_db_instance" "case" {
  instance_class     = "db.t4g.micro"
  maintenance_window = "Mon:00:00-Mon:03:00"
}

resource "aws_ecs_task_definition" "normalised" {
  family = "app"
  container_definitions = jsonencode([{
    name        = "app"
    entrypoint  = ["sh"]
    user        = null
    mountPoints = []
    environment = [{ name = "B", value = "1" }, { name = "A", value = "2" }]
  }])
}

resource "aws_launch_template" "nested_dynamic" {
  dynamic "block_device_mappings" {
    for_each = { sda = [8], sdb = [] }
    iterator = device
    content {
      device_name = device.key
      dynamic "ebs" {
        for_each = device.value
        content {
          volume_size = ebs.value + length(device.key)
          kms_key_id  = aws_iam_policy.json.arn
        }
      }
    }
  }

  dynamic "tag_specifications" {
    for_each = split(",", aws_iam_policy.json.id)
    content { resource_type = "volume" }
  }

  dynamic "license_specification" {
    for_each = toset(["arn:aws:iam::123456789012:policy/a", aws_iam_policy.json.arn])
    content { license_configuration_arn = license_specification.key }
  }
}
