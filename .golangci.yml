version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    depguard:
      rules:
        schemas:
          files: ["**/schemas/**"]
          deny:
            - pkg: github.com/joblake/joblake/extract
              desc: schemas imports nothing of ours
            - pkg: github.com/joblake/joblake/transform
              desc: schemas imports nothing of ours
            - pkg: github.com/joblake/joblake/load
              desc: schemas imports nothing of ours
            - pkg: github.com/joblake/joblake/pipeline
              desc: schemas imports nothing of ours
        extract:
          files: ["**/extract/**"]
          deny:
            - pkg: github.com/joblake/joblake/transform
              desc: extract imports only schemas
            - pkg: github.com/joblake/joblake/load
              desc: extract imports only schemas
            - pkg: github.com/joblake/joblake/pipeline
              desc: extract imports only schemas
        transform:
          files: ["**/transform/**"]
          deny:
            - pkg: github.com/joblake/joblake/extract
              desc: transform imports only schemas
            - pkg: github.com/joblake/joblake/load
              desc: transform imports only schemas
            - pkg: github.com/joblake/joblake/pipeline
              desc: transform imports only schemas
        transform-is-pure:
          files: ["**/transform/**", "!$test"]
          deny:
            - pkg: os
              desc: transform does no I/O
        load:
          files: ["**/load/**"]
          deny:
            - pkg: github.com/joblake/joblake/extract
              desc: load imports only schemas
            - pkg: github.com/joblake/joblake/transform
              desc: load imports only schemas
            - pkg: github.com/joblake/joblake/pipeline
              desc: load imports only schemas
        one-place-for-unsafe:
          files: ["$all", "!**/schemas/pack.go"]
          deny:
            - pkg: unsafe
              desc: unsafe stays in schemas/pack.go
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
