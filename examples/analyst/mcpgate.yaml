# An analyst who may query a database and read reports, and change nothing.
mcpServers:
  db:
    command: uvx
    args: [mcp-server-sqlite, --db-path, ~/data/sales.db]
    trust: true
  files:
    command: npx
    args: [-y, "@modelcontextprotocol/server-filesystem", ~/reports]
    trust: true

gate:
  mode: plan # whatever is not a read is denied, and nothing asks
  rules:
    - name: no-payroll
      path: ~/reports/payroll
      decision: deny
      reason: Payroll is not open to analysis.
  budgets:
    - {tool: "db__*", calls: 600, per: 1h}
