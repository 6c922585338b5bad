# One gate for a team. compose.yaml sets store and metrics_token through MCPGATE_* variables.
public_url: https://mcp.example.com

oidc:
  issuer: https://id.example.com
  name_claim: email
  scopes: [email, groups]
  client_id: mcpgate-console            # with the redirect URI https://mcp.example.com/console/callback
  # client_secret: ${OIDC_CLIENT_SECRET}  # unless it is a public client

api_keys:                               # paste what `mcpgate key ci --group bots` prints

# webhook: {url: "${SLACK_WEBHOOK_URL}", secret: "${WEBHOOK_SECRET}"}

mcpServers:
  tracker:
    url: https://tracker.example.com/mcp
    trust: true
    access: [engineering, contractors, bots]
  deploys:
    url: https://deploys.example.com/mcp
    trust: true
    access: [engineering, bots]
    tools:
      roll_out: {class: write_external}

gate:
  rules:
    - name: two-people-roll-out
      tool: deploys__roll_out
      decision: approval_required
      approvers: [release-managers]
      self_approval: false
    - name: contractors-only-read
      group: contractors
      class: [write_internal, write_external]
      decision: deny
      reason: Contractors have read access.
  budgets:
    - {calls: 2000, per: 1h}            # for each principal, over all replicas
