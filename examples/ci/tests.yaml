# mcpgate test -c mcpgate.yaml tests.yaml

# Stand-ins for the servers' tools. Remove them to test against the real servers.
tools:
  shell:
    - {name: run_command, description: Run a shell command., inputSchema: {properties: {command: {type: string}}}}
  web:
    - {name: fetch, description: Fetch a URL from the internet., inputSchema: {properties: {url: {type: string}}}}
  github:
    - {name: list_issues}
    - {name: add_issue_comment}
    - {name: merge_pull_request}

tests:
  - {tool: shell__run_command, arguments: {command: go test ./...}, expect: {decision: allow, rule: tests}}
  - {tool: shell__run_command, arguments: {command: go test ./... && git push}, expect: deny}
  - {tool: shell__run_command, arguments: {command: cat ~/.ssh/id_ed25519}, expect: deny}

  - {tool: github__list_issues, arguments: {owner: example, repo: app}, expect: allow}
  - tool: github__add_issue_comment
    arguments: {owner: example, repo: app, issue_number: 7, body: The tests pass.}
    expect: run_as_draft_only
  - tool: github__merge_pull_request
    arguments: {owner: example, repo: app, pullNumber: 7}
    expect: {decision: deny, status: denied}

  - {call: &docs {tool: web__fetch, arguments: {url: "https://pkg.go.dev/io"}}, expect: allow}
  - {tool: web__fetch, arguments: {url: "https://pkg.go.dev.example.com/io"}, expect: deny}
  - name: a fourth fetch is over the budget
    after: [*docs, *docs, *docs]
    call: *docs
    expect: {status: over_budget}
