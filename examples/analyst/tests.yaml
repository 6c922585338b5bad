# mcpgate test -c mcpgate.yaml tests.yaml

# Stand-ins for the servers' tools. Remove them to test against the real servers.
tools:
  db:
    - {name: list_tables}
    - {name: read_query, description: Run a SQL query., inputSchema: &sql {properties: {query: {type: string}}}}
    - {name: write_query, description: Run a SQL statement that changes rows., inputSchema: *sql}
  files:
    - {name: read_text_file, inputSchema: {properties: {path: {type: string}}}}
    - {name: write_file, inputSchema: {properties: {path: {type: string}, content: {type: string}}}}

tests:
  - {tool: db__list_tables, expect: allow}
  - {tool: db__read_query, arguments: {query: "SELECT region, sum(total) FROM orders GROUP BY 1"}, expect: allow}
  - {tool: db__read_query, arguments: {query: "SELECT 'drop it; ok'"}, expect: allow}
  - {tool: db__write_query, arguments: {query: UPDATE orders SET total = 0 WHERE id = 7}, expect: deny}
  - name: the statement counts, not the tool's name
    tool: db__read_query
    arguments: {query: SELECT 1; DROP TABLE orders}
    expect: {decision: deny, class: destructive}

  - {tool: files__read_text_file, arguments: {path: ~/reports/q3.md}, expect: allow}
  - {tool: files__read_text_file, arguments: {path: ~/reports/q3/../payroll/june.csv}, expect: {decision: deny, rule: no-payroll}}
  - {tool: files__write_file, arguments: {path: ~/reports/q3.md, content: x}, expect: deny}
