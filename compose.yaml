# Run deploy/new-env first; docs/guide-avs-it.md has the steps.
name: avs-eval

x-app: &app
  image: avs-eval
  pull_policy: never
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  environment:
    AVS_SCHEME: https
    DATABASE_URL: postgresql://avs:${POSTGRES_PASSWORD:?run deploy/new-env}@postgres/avs
    REDIS_URL: redis://:${VALKEY_PASSWORD:?run deploy/new-env}@valkey
  volumes:
    - models:/models
    - /tmp # uploads in transit, which may be larger than memory allows
  depends_on:
    migrate: { condition: service_completed_successfully }
    valkey: { condition: service_healthy }

services:
  migrate:
    <<: *app
    build: .
    command: [migrate]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *app
    command: [web, "--bind=0.0.0.0:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *app
    command: [worker, "--queues=live,bulk"]

  worker-interactive:
    <<: *app
    command: [worker, --queues=interactive]

  worker-io:
    <<: *app
    command: [worker, --queues=io, --processes=8]

  scheduler:
    <<: *app
    command: [scheduler]

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    command:
      - postgres
      - --max_connections=200
      - --default_toast_compression=lz4
      - --jit=off
      - --tcp_keepalives_idle=30 # frees the jobs of a worker whose host has vanished
      - --log_min_error_statement=panic # statements hold customers' text
      - --log_error_verbosity=terse
    environment:
      POSTGRES_USER: avs
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/new-env}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale-provider=icu --icu-locale=und
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=avs]
      interval: 5s

  valkey:
    image: valkey/valkey:8
    restart: unless-stopped
    # Nothing is saved: PostgreSQL is the record, and the broker only wakes workers.
    command: [valkey-server, --save, "", --requirepass, "${VALKEY_PASSWORD:?run deploy/new-env}"]
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD:?run deploy/new-env}
    healthcheck:
      test: [CMD, valkey-cli, -e, ping]
      interval: 5s

  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    depends_on:
      web: { condition: service_healthy }

volumes:
  certificates:
  models:
  postgres:
