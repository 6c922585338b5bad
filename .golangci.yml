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
          files: ["${base-path}/annotations/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/mcpgate/mcpgate/annotations
            - github.com/mcpgate/mcpgate/internal/lexicon
            - github.com/mcpgate/mcpgate/internal/wire
        gate:
          files: ["${base-path}/gate/**", "${base-path}/internal/{files,gitconfig}/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/mcpgate/mcpgate/annotations
            - github.com/mcpgate/mcpgate/gate
            - github.com/mcpgate/mcpgate/internal/files
            - github.com/mcpgate/mcpgate/internal/gitconfig
            - github.com/mcpgate/mcpgate/internal/lexicon
            - github.com/mcpgate/mcpgate/internal/schema
            - github.com/mcpgate/mcpgate/internal/work
            - github.com/mcpgate/mcpgate/internal/wire
          deny:
            - {pkg: github.com/mcpgate/mcpgate, desc: "the gate knows only annotations and how to read JSON, a schema or a path"}
            - {pkg: os, desc: the gate does no I/O}
            - {pkg: net/http, desc: the gate does no I/O}
        config:
          files: ["${base-path}/config/**", "!$test"]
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
          files: ["${base-path}/internal/**", "!${base-path}/internal/testing/**", "!${base-path}/proxy/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/mcpgate/mcpgate/proxy, desc: internal packages serve the proxy}
        # In internal, everything is below catalog, catalog below admit, and only hooks, dry runs and the console above that.
        below-catalog:
          files: ["${base-path}/internal/**", "!${base-path}/internal/{catalog,admit,console,hook,policytest,replay,testing}/**", "!${base-path}/proxy/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/mcpgate/mcpgate/internal/catalog, desc: this package serves catalog}
            - {pkg: github.com/mcpgate/mcpgate/internal/admit, desc: this package serves admit}
        admit:
          files: ["${base-path}/internal/{catalog,admit}/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/mark3labs/mcp-go, desc: admission knows nothing of MCP}
            - {pkg: net, desc: admission knows nothing of transports}
            - {pkg: os/exec, desc: admission knows nothing of processes}
            - {pkg: github.com/mcpgate/mcpgate/internal/console, desc: admission is handed a way to notify}
        # In proxy/internal: the edges, servers, views, dispatch, httpapi.
        edges:
          files: ["${base-path}/proxy/internal/{front,upstream,launch,sandbox,egress,telemetry}/**", "!$test"]
          list-mode: lax
          allow: [github.com/mcpgate/mcpgate/proxy/internal/launch, github.com/mcpgate/mcpgate/proxy/internal/sandbox]
          deny:
            - {pkg: github.com/mcpgate/mcpgate/proxy, desc: an edge knows only its own side}
            - {pkg: github.com/mcpgate/mcpgate/internal/admit, desc: an edge decides nothing}
            - {pkg: github.com/mcpgate/mcpgate/internal/catalog, desc: an edge decides nothing}
        servers:
          files: ["${base-path}/proxy/internal/{servers,views}/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/mcpgate/mcpgate/proxy/internal/egress
            - github.com/mcpgate/mcpgate/proxy/internal/launch
            - github.com/mcpgate/mcpgate/proxy/internal/push
            - github.com/mcpgate/mcpgate/proxy/internal/sandbox
            - github.com/mcpgate/mcpgate/proxy/internal/servers
            - github.com/mcpgate/mcpgate/proxy/internal/upstream
          deny:
            - {pkg: github.com/mcpgate/mcpgate/proxy, desc: servers and views know nothing of clients' sessions}
            - {pkg: github.com/mcpgate/mcpgate/internal/admit, desc: servers and views admit nothing}
        examples:
          files: ["${base-path}/examples/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/mcpgate/mcpgate/internal, desc: examples use what an embedder can}

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]
