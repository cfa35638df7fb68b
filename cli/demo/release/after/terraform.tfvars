zones    = ["eu-west-1d", "eu-west-1b"]
queues   = ["orders", "mail", "refunds"]
ttl      = 60
password = "example-second"
replicas = 1

users = {
  ada = "admin"
}
