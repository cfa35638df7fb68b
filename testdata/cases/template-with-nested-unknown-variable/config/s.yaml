services:
  api:
    db: "${db.host}:${db.port}"
    subnet: "${subnets[0]}"
  job:
    subnet: "${subnets[1]}"
