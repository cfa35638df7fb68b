account:
  image: account:1.0
basket:
  image: basket:1.0
billing:
  image: billing:1.0
catalog:
  image: catalog:1.0
checkout:
  image: checkout:1.0
delivery:
  image: delivery:1.0
gateway:
  image: gateway:1.0
invoice:
  image: invoice:1.0
loyalty:
  image: loyalty:1.0
payment:
  image: payment:1.0
pricing:
  image: pricing:1.0
returns:
  image: returns:1.0
reviews:
  image: reviews:1.0
search:
  image: search:1.0
stock:
  image: stock:1.0
