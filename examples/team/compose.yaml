# Put your own names in mcpgate.yaml and Caddyfile, export the two secrets, and run: docker compose up --build
services:
  mcpgate:
    build: {context: ../.., dockerfile: examples/team/Dockerfile}
    deploy: {replicas: 3}
    environment:
      MCPGATE_STORE: postgres://mcpgate@postgres/mcpgate?sslmode=disable # it has no certificate, and only this network reaches it
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password}
      MCPGATE_METRICS_TOKEN: ${METRICS_TOKEN:?choose a token}
    volumes: [".:/etc/mcpgate:ro"] # the folder, so that a file saved by renaming is seen
    stop_grace_period: 35s # longer than drain
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: mcpgate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes: ["store:/var/lib/postgresql/data"]
    healthcheck: {test: [CMD, pg_isready, -h, 127.0.0.1, -U, mcpgate], interval: 2s, retries: 30}
    restart: unless-stopped

  balancer:
    image: caddy:2
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    restart: unless-stopped

volumes:
  store:
  certificates:
