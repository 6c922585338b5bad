version: 2
project_name: mcpgate

before:
  hooks:
    - mkdir -p completions
    - sh -c 'for shell in bash zsh fish powershell; do go run ./cmd/mcpgate completion $shell >completions/mcpgate.$shell; done'

builds:
  - main: ./cmd/mcpgate
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    tags: [grpcnotrace] # gRPC's debug pages, which the OTLP exporter imports, keep 10 MB of dead code linked
    ldflags: ["-s -w -X main.releaseVersion={{.Version}}"]
    mod_timestamp: "{{.CommitTimestamp}}"

archives:
  - name_template: "mcpgate_{{.Version}}_{{.Os}}_{{.Arch}}"
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [LICENSE, README.md, completions/*, docs/*]

checksum:
  name_template: checksums.txt

changelog:
  disable: true

# The module is not published; `goreleaser release --snapshot` leaves the archives in dist/.
release:
  disable: true
