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
        # The stages, in order: plan, parse, merge, fold, write, commit.
        stage-plan:
          files: ["**/pipeline/internal/plan/**", "!$test"]
          deny:
            - pkg: github.com/joblake/joblake/pipeline/internal/parse
              desc: a stage imports no later one
            - pkg: github.com/joblake/joblake/pipeline/internal/merge
              desc: a stage imports no later one
            - pkg: github.com/joblake/joblake/pipeline/internal/fold
              desc: a stage imports no later one
            - pkg: github.com/joblake/joblake/pipeline/internal/write
              desc: a stage imports no later one
            - pkg: github.com/joblake/joblake/pipeline/internal/commit
              desc: a stage imports no later one
        stage-parse:
          files: ["**/pipeline/internal/parse/**", "!$test"]
          deny:
            - pkg: github.com/joblake/joblake/pipeline/internal/merge
              desc: a stage imports no later one
            - pkg: github.com/joblake/joblake/pipeline/internal/fold
              desc: a stage imports no later one
            - pkg: github.com/joblake/joblake/pipeline/internal/write
              desc: a stage imports no later one
            - pkg: github.com/joblake/joblake/pipeline/internal/commit
              desc: a stage imports no later one
        stage-merge:
          files: ["**/pipeline/internal/merge/**", "!$test"]
          deny:
            - pkg: github.com/joblake/joblake/pipeline/internal/fold
              desc: a stage imports no later one
            - pkg: github.com/joblake/joblake/pipeline/internal/write
              desc: a stage imports no later one
            - pkg: github.com/joblake/joblake/pipeline/internal/commit
              desc: a stage imports no later one
        stage-fold:
          files: ["**/pipeline/internal/fold/**", "!$test"]
          deny:
            - pkg: github.com/joblake/joblake/pipeline/internal/write
              desc: a stage imports no later one
            - pkg: github.com/joblake/joblake/pipeline/internal/commit
              desc: a stage imports no later one
        stage-write:
          files: ["**/pipeline/internal/write/**", "!$test"]
          deny:
            - pkg: github.com/joblake/joblake/pipeline/internal/commit
              desc: a stage imports no later one
        # Else a stage could reach a later one through a package that the stages share.
        shared-by-stages:
          files: ["**/pipeline/internal/**", "!$test", "!**/pipeline/internal/plan/**", "!**/pipeline/internal/parse/**", "!**/pipeline/internal/merge/**", "!**/pipeline/internal/fold/**", "!**/pipeline/internal/write/**", "!**/pipeline/internal/commit/**", "!**/pipeline/internal/stagetest/**"]
          deny:
            - pkg: github.com/joblake/joblake/pipeline/internal/plan
              desc: what the stages share imports no stage
            - pkg: github.com/joblake/joblake/pipeline/internal/parse
              desc: what the stages share imports no stage
            - pkg: github.com/joblake/joblake/pipeline/internal/merge
              desc: what the stages share imports no stage
            - pkg: github.com/joblake/joblake/pipeline/internal/fold
              desc: what the stages share imports no stage
            - pkg: github.com/joblake/joblake/pipeline/internal/write
              desc: what the stages share imports no stage
            - pkg: github.com/joblake/joblake/pipeline/internal/commit
              desc: what the stages share imports no stage
        one-place-for-unsafe:
          files: ["$all", "!**/schemas/pack.go"]
          deny:
            - pkg: unsafe
              desc: unsafe stays in schemas/pack.go
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
