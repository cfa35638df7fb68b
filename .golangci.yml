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
    # Imports point one way: planread <- eval <- tui <- cli <- main. keymap stands alone.
    depguard:
      rules:
        planread:
          files: ["${base-path}/planread/**", "!$test"]
          deny:
            - { pkg: planx/eval, desc: planread knows no evaluation }
            - { pkg: planx/keymap, desc: planread knows no keys }
            - { pkg: planx/tui, desc: planread knows no views }
            - { pkg: planx/cli, desc: planread knows no views }
        eval:
          files: ["${base-path}/eval/**", "!$test"]
          deny:
            - { pkg: planx/keymap, desc: eval knows no keys }
            - { pkg: planx/tui, desc: eval knows no views }
            - { pkg: planx/cli, desc: eval knows no views }
        tui:
          files: ["${base-path}/tui/**", "!$test"]
          deny:
            - { pkg: planx/cli, desc: "cli starts the explorer, not the reverse" }
        keymap:
          files: ["${base-path}/keymap/**", "!$test"]
          deny:
            - { pkg: planx/, desc: keymap stands alone }
        product:
          files: ["!${base-path}/testdata/**", "!$test"]
          deny:
            - { pkg: planx/testdata, desc: fixtures stay out of the binary }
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
      - path: (_test\.go$|^testdata/)
        linters: [forbidigo]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
