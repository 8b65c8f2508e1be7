# Copy .env.example to .env and fill it in, then: docker compose up --detach. See docs/deployment.md.
name: cropdoc

x-confined: &confined
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: { driver: local }

x-environment: &environment
  CROPDOC_GRAPH: bolt://neo4j:7687
  CROPDOC_NEO4J_PASSWORD: ${CROPDOC_NEO4J_PASSWORD:?see .env.example}
  CROPDOC_API_TOKEN: ${CROPDOC_API_TOKEN:?see .env.example}
  CROPDOC_LOG_FORMAT: ${CROPDOC_LOG_FORMAT:-json}

x-cropdoc: &cropdoc
  <<: *confined
  build: .
  init: true
  read_only: true
  tmpfs: [/tmp]
  env_file: .env
  environment: *environment
  volumes: ["home:/data"]

x-builder: &builder
  <<: *cropdoc
  # One unreadable manual makes a build exit with 1. The bot should start if there is a graph all the same.
  command: [sh, -c, "cropdoc build --starter /manuals || cropdoc documents > /dev/null"]
  volumes: ["home:/data", "${MANUALS:-./manuals}:/manuals:ro"]

x-server: &server
  <<: *cropdoc
  restart: unless-stopped
  # Time to finish the turns in flight.
  stop_grace_period: 45s

x-probe: &probe
  interval: 10s
  timeout: 8s
  start_period: 3m

services:
  neo4j:
    <<: *confined
    image: neo4j:5.26.30-community
    user: neo4j
    restart: unless-stopped
    stop_grace_period: 1m
    environment:
      NEO4J_AUTH: neo4j/${CROPDOC_NEO4J_PASSWORD:?see .env.example}
      NEO4J_server_memory_heap_max__size: ${NEO4J_HEAP:-1g}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    ports: ["127.0.0.1:7474:7474", "127.0.0.1:7687:7687"]
    volumes: ["neo4j-data:/data", "neo4j-logs:/logs"]
    healthcheck:
      <<: *probe
      test: [CMD, wget, --quiet, --output-document=/dev/null, "http://127.0.0.1:7474/"]

  redis:
    <<: *confined
    image: redis:7.2-bookworm
    user: redis
    restart: unless-stopped
    # All that it holds expires, and conversations are better kept off the disk.
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?see .env.example}
      - --save
      - ""
      - --maxmemory
      - 256mb
      - --maxmemory-policy
      - volatile-lru
    tmpfs: [/data]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see .env.example}
    healthcheck:
      <<: *probe
      test: [CMD, redis-cli, -e, -p, "6379", ping]

  builder:
    <<: *builder
    depends_on:
      neo4j: { condition: service_healthy }
      # With the gpu profile that one goes first, and leaves this one nothing to do.
      builder-gpu: { condition: service_completed_successfully, required: false }

  builder-gpu:
    <<: *builder
    profiles: [gpu]
    build: { context: ., args: { EXTRA: train } }
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]
    depends_on:
      neo4j: { condition: service_healthy }

  actions:
    <<: *server
    command: [cropdoc, actions, --host, 0.0.0.0, --port, "5055"]
    depends_on:
      builder: { condition: service_completed_successfully }
    healthcheck:
      <<: *probe
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:5055/health')"]

  bot:
    <<: *server
    command: [cropdoc, serve, --host, 0.0.0.0, --port, "5005"]
    environment:
      <<: *environment
      CROPDOC_ACTION_SERVER: http://actions:5055/webhook
      CROPDOC_REDIS: redis://:${REDIS_PASSWORD:?see .env.example}@redis:6379/0
    ports: ["${BOT_ADDRESS:-127.0.0.1:5005}:5005"]
    depends_on:
      actions: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      <<: *probe
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:5005/health')"]

volumes:
  home:
  neo4j-data:
  neo4j-logs:
