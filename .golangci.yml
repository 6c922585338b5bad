version: "2"

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      # Text for a person's terminal: if it cannot be written, there is nobody to tell.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    # Imports point one way: annotations, gate, config, internal, proxy, cmd. The few
    # internal packages that the first three may use are named below.
    depguard:
      rules:
        annotations:
          files: ["**/annotations/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/mcpgate/mcpgate/annotations
            - github.com/mcpgate/mcpgate/internal/lexicon
            - github.com/mcpgate/mcpgate/internal/wire
        gate:
          files: ["**/gate/**", "**/internal/files/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/mcpgate/mcpgate/annotations
            - github.com/mcpgate/mcpgate/gate
            - github.com/mcpgate/mcpgate/internal/files
            - github.com/mcpgate/mcpgate/internal/lexicon
            - github.com/mcpgate/mcpgate/internal/schema
            - github.com/mcpgate/mcpgate/internal/work
            - github.com/mcpgate/mcpgate/internal/wire
          deny:
            - {pkg: github.com/mcpgate/mcpgate, desc: "the gate knows only annotations and how to read JSON, a schema or a path"}
            - {pkg: os, desc: the gate does no I/O}
            - {pkg: net/http, desc: the gate does no I/O}
        config:
          files: ["**/config/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/mcpgate/mcpgate/annotations
            - github.com/mcpgate/mcpgate/config
            - github.com/mcpgate/mcpgate/gate
            - github.com/mcpgate/mcpgate/internal/desktop
            - github.com/mcpgate/mcpgate/internal/document
            - github.com/mcpgate/mcpgate/internal/expand
            - github.com/mcpgate/mcpgate/internal/secrets
            - github.com/mcpgate/mcpgate/internal/spelling
            - github.com/mcpgate/mcpgate/internal/userdir
            - github.com/mcpgate/mcpgate/internal/web
          deny:
            - {pkg: github.com/mcpgate/mcpgate, desc: "config knows only annotations, gate and how to read a file, a URL or the keyring"}
        internal:
          files: ["**/internal/**", "!**/internal/testing/**", "!**/proxy/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/mcpgate/mcpgate/proxy, desc: internal packages serve the proxy}
        examples:
          files: ["**/examples/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/mcpgate/mcpgate/internal, desc: examples use what an embedder can}

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]
