- id: planx
  name: planx check
  description: Find what would block a first plan. Needs no credentials and no state.
  language: golang
  entry: planx check --no-plan
  files: \.(tf|tofu|tfvars)(\.json)?$
  pass_filenames: false
