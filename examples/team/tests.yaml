# mcpgate test -c mcpgate.yaml tests.yaml

# Stand-ins for the servers' tools. Remove them to test against the real servers.
tools:
  tracker:
    - {name: list_issues}
    - {name: update_issue}
  deploys:
    - {name: roll_out}

tests:
  - {tool: tracker__list_issues, principal: {name: "user:a@example.com", groups: [contractors]}, expect: allow}
  - tool: tracker__update_issue
    principal: {name: "user:a@example.com", groups: [contractors]}
    expect: {decision: deny, rule: contractors-only-read}
  - tool: deploys__roll_out
    principal: {name: "key:ci", groups: [bots]}
    expect: {decision: approval_required, rule: two-people-roll-out}
