# An agent in CI, where nobody can answer. It may read, test and fetch documentation.
# A comment is saved as a draft for a person to release. Everything else is denied.
mcpServers:
  shell:
    command: npx
    args: [-y, mcp-server-commands@0.5.0]
    trust: true
  web:
    command: uvx
    args: [mcp-server-fetch]
    trust: true
  github:
    command: github-mcp-server
    args: [stdio]
    env: {GITHUB_PERSONAL_ACCESS_TOKEN: "${GITHUB_TOKEN}"}
    trust: true

gate:
  matrix:
    write_local: deny
    write_internal: deny
    write_external: deny
    communication: deny
    network_open_world: deny
    process_execution: deny
    destructive: deny
    financial: deny
    identity_access: deny
    privileged_admin: deny
  # A rule loosens a denied class only by naming it.
  rules:
    - name: tests
      command: [go test, go vet]
      class: process_execution
      decision: allow
    - name: docs
      host: [go.dev, pkg.go.dev]
      class: network_open_world
      decision: allow
    - name: comments
      tool: github__add_issue_comment
      class: [communication, write_external, write_internal]
      decision: run_as_draft_only
  budgets:
    - {tool: "*", calls: 300, time: 20m}
    - {tool: "web__*", calls: 3}

# A call that the matrix cannot settle, such as one to a tool without a class, does not wait.
approval: {via: [elicitation], wait: 1s}
