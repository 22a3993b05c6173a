version: 2
project_name: joblake

builds:
  - main: ./cmd/etl
    binary: etl
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - wrap_in_directory: true
    files: [LICENSE, README.md, docs/*.md, docs/*.png, docs/systemd/joblake*, testdata/archive/*, testdata/site/*]

nfpms:
  - formats: [deb, rpm]
    description: Turns archives of HPC scheduler logs into partitioned Parquet
    homepage: https://github.com/joblake/joblake
    maintainer: The joblake authors
    license: MIT
    section: admin
    contents:
      - src: docs/systemd/joblake.service
        dst: /usr/lib/systemd/system/joblake.service
      - src: docs/systemd/joblake-collect.service
        dst: /usr/lib/systemd/system/joblake-collect.service
      - src: docs/systemd/joblake.timer
        dst: /usr/lib/systemd/system/joblake.timer
      - src: docs/systemd/joblake.env
        dst: /etc/joblake/joblake.env
        type: config|noreplace
      - src: LICENSE
        dst: /usr/share/doc/joblake/copyright
      - src: README.md
        dst: /usr/share/doc/joblake/README.md
      - src: CHANGELOG.md
        dst: /usr/share/doc/joblake/CHANGELOG.md
      - src: docs/*.md
        dst: /usr/share/doc/joblake/docs/
      - src: docs/report.png
        dst: /usr/share/doc/joblake/docs/report.png
      - src: testdata/archive/*
        dst: /usr/share/doc/joblake/testdata/archive/
      - src: testdata/site/*
        dst: /usr/share/doc/joblake/testdata/site/
    scripts:
      postinstall: docs/systemd/postinstall.sh

checksum:
  name_template: checksums.txt

release:
  github:
    owner: joblake
    name: joblake
