# The containers of `squads stack`, which gives compose every port and password as a variable.
x-kept: &kept
  restart: unless-stopped
  logging:
    driver: local

x-postgres: &postgres
  <<: *kept
  image: pgvector/pgvector:0.8.0-pg17
  healthcheck:
    # Over TCP, because the server that sets up a new database listens only on a socket.
    test: [CMD, pg_isready, --host, 127.0.0.1]
    interval: 2s
    retries: 60

x-langfuse-environment: &langfuse-environment
  NEXTAUTH_URL: http://127.0.0.1:${LANGFUSE_PORT:?}
  SALT: ${LANGFUSE_SALT:?}
  ENCRYPTION_KEY: ${LANGFUSE_ENCRYPTION_KEY:?}
  TELEMETRY_ENABLED: "false"
  DATABASE_URL: postgresql://langfuse:${LANGFUSE_STORE_PASSWORD:?}@langfuse-postgres:5432/langfuse
  CLICKHOUSE_URL: http://langfuse-clickhouse:8123
  CLICKHOUSE_MIGRATION_URL: clickhouse://langfuse-clickhouse:9000
  CLICKHOUSE_USER: langfuse
  CLICKHOUSE_PASSWORD: ${LANGFUSE_STORE_PASSWORD:?}
  CLICKHOUSE_CLUSTER_ENABLED: "false"
  REDIS_HOST: langfuse-redis
  REDIS_PORT: "6379"
  REDIS_AUTH: ${LANGFUSE_STORE_PASSWORD:?}
  LANGFUSE_S3_EVENT_UPLOAD_ENDPOINT: http://langfuse-minio:9000
  LANGFUSE_S3_EVENT_UPLOAD_BUCKET: events
  LANGFUSE_S3_EVENT_UPLOAD_REGION: auto
  LANGFUSE_S3_EVENT_UPLOAD_FORCE_PATH_STYLE: "true"
  LANGFUSE_S3_EVENT_UPLOAD_ACCESS_KEY_ID: langfuse
  LANGFUSE_S3_EVENT_UPLOAD_SECRET_ACCESS_KEY: ${LANGFUSE_STORE_PASSWORD:?}

x-redis: &redis
  <<: *kept
  image: redis:7.4.2-alpine
  # The password stays out of the command line, which every user of the machine can read.
  command:
    - sh
    - -c
    - >-
      printf 'appendonly yes\nrequirepass %s\n' "$$PASSWORD" > /tmp/redis.conf &&
      exec docker-entrypoint.sh redis-server /tmp/redis.conf

services:
  postgres:
    <<: *postgres
    ports: ["127.0.0.1:${POSTGRES_PORT:?}:5432"]
    environment:
      POSTGRES_USER: squads
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]

  redis:
    <<: *redis
    ports: ["127.0.0.1:${REDIS_PORT:?}:6379"]
    environment:
      PASSWORD: ${REDIS_PASSWORD:?}
    volumes: ["redis:/data"]

  neo4j:
    <<: *kept
    image: neo4j:5.26.4
    ports: ["127.0.0.1:${NEO4J_HTTP_PORT:?}:7474", "127.0.0.1:${NEO4J_BOLT_PORT:?}:7687"]
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?}
      NEO4J_PLUGINS: '["apoc"]'
    volumes: ["neo4j:/data"]
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:7474"]
      interval: 2s
      retries: 90

  otel:
    <<: *kept
    image: otel/opentelemetry-collector-contrib:0.139.0
    ports: ["127.0.0.1:${OTEL_PORT:?}:4318"]
    command: ["--config=env:COLLECTOR"]
    environment:
      COLLECTOR: |
        receivers: {otlp: {protocols: {http: {endpoint: "0.0.0.0:4318"}}}}
        exporters: {debug: {verbosity: normal}}
        service:
          pipelines:
            traces: {receivers: [otlp], exporters: [debug]}
            metrics: {receivers: [otlp], exporters: [debug]}
            logs: {receivers: [otlp], exporters: [debug]}

  # These two are images that the user builds, so nothing is pulled under their names.
  mem0:
    <<: *kept
    image: squads-mem0:local
    pull_policy: never
    ports: ["127.0.0.1:${MEM0_PORT:?}:8000"]
    depends_on:
      postgres: {condition: service_healthy}
      neo4j: {condition: service_healthy}
    environment:
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
      POSTGRES_HOST: postgres
      POSTGRES_PORT: "5432"
      POSTGRES_DB: squads
      POSTGRES_USER: squads
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?}
    volumes: ["mem0:/app/history"]

  engram:
    <<: *kept
    image: squads-engram:local
    pull_policy: never
    ports: ["127.0.0.1:${ENGRAM_MCP_PORT:?}:8080"]
    depends_on: [mem0]
    environment:
      MEM0_API_URL: http://mem0:8000

  langfuse:
    <<: *kept
    image: langfuse/langfuse:3.174.1
    ports: ["127.0.0.1:${LANGFUSE_PORT:?}:3000"]
    depends_on: [langfuse-worker]
    environment:
      <<: *langfuse-environment
      HOSTNAME: 0.0.0.0
      NEXTAUTH_SECRET: ${LANGFUSE_SESSION_SECRET:?}
      AUTH_DISABLE_SIGNUP: "true"
      LANGFUSE_INIT_ORG_ID: squads
      LANGFUSE_INIT_PROJECT_ID: squads
      LANGFUSE_INIT_PROJECT_PUBLIC_KEY: pk-lf-${LANGFUSE_PUBLIC:?}
      LANGFUSE_INIT_PROJECT_SECRET_KEY: sk-lf-${LANGFUSE_SECRET:?}
      LANGFUSE_INIT_USER_EMAIL: squads@example.com
      LANGFUSE_INIT_USER_PASSWORD: ${LANGFUSE_LOGIN_PASSWORD:?}

  langfuse-worker:
    <<: *kept
    image: langfuse/langfuse-worker:3.174.1
    depends_on:
      langfuse-postgres: {condition: service_healthy}
      langfuse-clickhouse: {condition: service_healthy}
      langfuse-redis: {condition: service_started}
      langfuse-minio: {condition: service_started}
    environment: *langfuse-environment

  langfuse-postgres:
    <<: *postgres
    environment:
      POSTGRES_USER: langfuse
      POSTGRES_PASSWORD: ${LANGFUSE_STORE_PASSWORD:?}
    volumes: ["langfuse-postgres:/var/lib/postgresql/data"]

  langfuse-redis:
    <<: *redis
    environment:
      PASSWORD: ${LANGFUSE_STORE_PASSWORD:?}
    volumes: ["langfuse-redis:/data"]

  langfuse-clickhouse:
    <<: *kept
    image: clickhouse/clickhouse-server:24.3.18.7
    environment:
      CLICKHOUSE_USER: langfuse
      CLICKHOUSE_PASSWORD: ${LANGFUSE_STORE_PASSWORD:?}
    volumes: ["langfuse-clickhouse:/var/lib/clickhouse"]
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:8123/ping"]
      interval: 2s
      retries: 60

  langfuse-minio:
    <<: *kept
    image: quay.io/minio/minio:RELEASE.2024-11-07T00-52-20Z
    # A folder is a bucket.
    entrypoint: [sh, -c, "mkdir -p /data/events && exec minio server /data"]
    environment:
      MINIO_ROOT_USER: langfuse
      MINIO_ROOT_PASSWORD: ${LANGFUSE_STORE_PASSWORD:?}
    volumes: ["langfuse-minio:/data"]

volumes:
  postgres:
  redis:
  neo4j:
  mem0:
  langfuse-postgres:
  langfuse-redis:
  langfuse-clickhouse:
  langfuse-minio:
