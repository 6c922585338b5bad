# A coding agent in ~/project. It reads, edits, builds, tests and commits unasked.
# It asks before a push or an unknown program, and never publishes.
mcpServers:
  files:
    command: npx
    args: [-y, "@modelcontextprotocol/server-filesystem", ~/project]
    cwd: ~/project
    trust: true
    scope: [~/project]
  shell:
    command: npx
    args: [-y, mcp-server-commands@0.5.0]
    cwd: ~/project
    trust: true

gate:
  rules:
    # These run the project's code, which the agent can edit. If that is more than
    # you want to give it, set `sandbox` on the shell server.
    - name: build
      command: [go build, go test, go vet, make, npm test]
      decision: allow
    - name: commit
      command: [git add, git commit]
      decision: allow
    - name: no-publishing
      command: [npm publish, docker push]
      decision: deny
      reason: Releases come from CI.
