zones    = ["eu-west-1a", "eu-west-1b"]
queues   = ["orders", "mail"]
ttl      = 300
password = "example-first"
replicas = 1

users = {
  ada = "admin"
  bob = "viewer"
}
