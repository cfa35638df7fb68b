token    = "hush-token-from-file"
plain    = "hush-plain-but-feeds-a-secret"
accounts = { "hush-key-1" = "hush-value-1" }
pin      = 8675309421
