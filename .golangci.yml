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
    errcheck:
      # It keeps its first error, and Flush returns that.
      exclude-functions: [(*bufio.Writer).WriteByte, (*bufio.Writer).WriteRune, (*bufio.Writer).WriteString]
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
        etl-knows-no-questions:
          files: ["${config-path}/schemas/**", "${config-path}/extract/**", "${config-path}/transform/**", "${config-path}/load/**", "${config-path}/pipeline/**"]
          list-mode: lax
          allow: [github.com/joblake/joblake/internal/base]
          deny:
            - pkg: github.com/joblake/joblake/internal
              desc: the ETL does not import the packages beside it
        internal:
          files: ["${config-path}/internal/**"]
          deny:
            - pkg: github.com/joblake/joblake/extract
              desc: questions are answered from the lake, through load and schemas
            - pkg: github.com/joblake/joblake/transform
              desc: questions are answered from the lake, through load and schemas
            - pkg: github.com/joblake/joblake/pipeline
              desc: questions are answered from the lake, through load and schemas
        query:
          files: ["${config-path}/internal/query/**", "${config-path}/internal/base/**"]
          list-mode: lax
          allow: [github.com/joblake/joblake/internal/base, github.com/joblake/joblake/internal/query/laketest]
          deny:
            - pkg: github.com/joblake/joblake/internal
              desc: the other packages in internal stand on base and query
        # The steps, in order: plan, parse, overrule, merge, resolve, rewrite, commit. Each takes the output of the
        # one before it, so the compiler forbids most imports of a later one.
        shared-by-steps:
          files: ["**/pipeline/internal/**", "!$test", "!**/pipeline/internal/overrule/**", "!**/pipeline/internal/merge/**", "!**/pipeline/internal/resolve/**", "!**/pipeline/internal/rewrite/**", "!**/pipeline/internal/commit/**", "!**/pipeline/internal/steptest/**"]
          deny:
            - pkg: github.com/joblake/joblake/pipeline/internal/overrule
              desc: what the steps share imports no step after parse
            - pkg: github.com/joblake/joblake/pipeline/internal/merge
              desc: what the steps share imports no step after parse
            - pkg: github.com/joblake/joblake/pipeline/internal/resolve
              desc: what the steps share imports no step after parse
            - pkg: github.com/joblake/joblake/pipeline/internal/rewrite
              desc: what the steps share imports no step after parse
            - pkg: github.com/joblake/joblake/pipeline/internal/commit
              desc: what the steps share imports no step after parse
        one-place-for-unsafe:
          files: ["$all", "!**/schemas/pack.go"]
          deny:
            - pkg: unsafe
              desc: unsafe stays in schemas/pack.go
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
