# One ClickHouse server, the main node, and two collectors behind a load balancer. docs/scaling.md says how to start it.
name: tracehound

x-node: &node
  build: ..
  restart: unless-stopped
  depends_on:
    clickhouse: { condition: service_healthy }

x-store: &store clickhouse://tracehound:${CLICKHOUSE_PASSWORD:?put it in deploy/.env}@clickhouse:8123/tracehound

x-collector: &collector
  <<: *node
  command: serve --role collector --host 0.0.0.0
  environment:
    TRACEHOUND_STORE: *store
    TRACEHOUND_MAIN: http://main:4318
    TRACEHOUND_KEY: ${COLLECTOR_KEY:-}

services:
  clickhouse:
    image: clickhouse/clickhouse-server:26.7
    restart: unless-stopped
    environment:
      CLICKHOUSE_USER: tracehound
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD}
      # So that the main node can make the read-only user.
      CLICKHOUSE_DEFAULT_ACCESS_MANAGEMENT: 1
    volumes: ["clickhouse:/var/lib/clickhouse"]
    ulimits:
      nofile: 262144
    healthcheck:
      test: [CMD, wget, --spider, -q, "http://127.0.0.1:8123/ping"]
      interval: 2s
      retries: 60

  main:
    <<: *node
    environment:
      TRACEHOUND_STORE: *store
    volumes: ["main:/data"]
    ports: ["127.0.0.1:8080:4318"]

  collector-1: *collector
  collector-2: *collector

  balancer:
    image: caddy:2
    restart: unless-stopped
    command: caddy run --config /etc/caddy/Caddyfile
    configs:
      - { source: balancer, target: /etc/caddy/Caddyfile }
    ports: ["4318:4318"]

configs:
  balancer:
    content: |
      :4318 {
        reverse_proxy collector-1:4318 collector-2:4318 {
          lb_policy least_conn
          health_uri /api/health
          health_interval 5s
        }
      }

volumes:
  clickhouse:
  main:
