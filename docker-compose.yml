# Put the three secrets, and any other setting, in a file named .env. See docs/deployment.md.
name: evenhand

x-evenhand: &evenhand
  image: evenhand
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env
      required: false
  environment:
    EVENHAND_URL: ${EVENHAND_URL:-http://localhost:${EVENHAND_PORT:-8000}}
    EVENHAND_SECRET_KEY: ${EVENHAND_SECRET_KEY:?put one from `openssl rand -hex 32` in .env}
    DATABASE_URL: postgres://evenhand:${POSTGRES_PASSWORD:?put one from `openssl rand -hex 32` in .env}@postgres/evenhand
    CELERY_BROKER_URL: redis://:${REDIS_PASSWORD:?put one from `openssl rand -hex 32` in .env}@redis/0
  volumes:
    - data:/data
    - cache:/cache
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-health: &health
  interval: 30s
  timeout: 15s
  start_period: 60s

services:
  migrate:
    <<: *evenhand
    command: [evenhand, prepare]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *evenhand
    command: [evenhand, start, web, --host, 0.0.0.0, --port, "${EVENHAND_PORT:-8000}", --processes, "2"]
    # Loopback alone: colleagues come through a proxy that ends TLS.
    ports: ["127.0.0.1:${EVENHAND_PORT:-8000}:${EVENHAND_PORT:-8000}"]
    healthcheck:
      <<: *health
      test:
        - CMD
        - python
        - -c
        - import http.client as h; c = h.HTTPConnection('localhost', ${EVENHAND_PORT:-8000}); c.request('GET', '/healthz'); assert c.getresponse().status == 200

  worker:
    <<: *evenhand
    command: [evenhand, start, worker, --queue, heavy]
    healthcheck:
      <<: *health
      test: [CMD, evenhand, ready, --here, heavy]

  short-worker:
    <<: *evenhand
    command: [evenhand, start, worker, --queue, short]
    healthcheck:
      <<: *health
      test: [CMD, evenhand, ready, --here, short]

  scheduler:
    <<: *evenhand
    command: [evenhand, start, scheduler]
    healthcheck:
      <<: *health
      test: [CMD, evenhand, ready, --here, scheduler]

  postgres:
    image: postgres:17
    restart: unless-stopped
    # By default it would log a failed statement, with the text in it.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    shm_size: 256mb
    environment:
      POSTGRES_USER: evenhand
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, as the server that sets a new database up answers only on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, evenhand]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    # It needs no volume: jobs are rows in PostgreSQL, and lost messages are sent again.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s
      retries: 12

volumes:
  data:
  cache:
  postgres:
