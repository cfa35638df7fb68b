version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - gochecknoinits
    - intrange
    - misspell
    - nolintlint
    - reassign
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        product:
          files: ["!${base-path}/internal/testkit/**", "!${base-path}/internal/cmd/**", "!$test"]
          deny:
            - { pkg: planx/internal/testkit, desc: the test kit stays out of the binary }
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print(|f|ln)|print|println)$
          msg: write to the stream that the caller gave
    errcheck:
      exclude-functions:
        - (io/fs.File).Close
  exclusions:
    presets: [comments, std-error-handling]
    rules:
      - path: (_test\.go$|^internal/(testkit|cmd)/)
        linters: [forbidigo]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
