# A server, two workers and PostgreSQL. docs/deployment.md says what to put in .env.
x-sayso: &sayso
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 45s
  depends_on:
    database:
      condition: service_healthy
  environment:
    SAYSO_DATABASE_URL: postgresql://sayso:${DATABASE_PASSWORD:?}@database/sayso
    SAYSO_SECRET_KEY: ${SAYSO_SECRET_KEY:?}
    SAYSO_TOKEN: ${SAYSO_TOKEN:?}
    SAYSO_PUBLIC_URL: ${SAYSO_PUBLIC_URL:-http://localhost:8420}
    SAYSO_FILES: /files
  volumes:
    - files:/files
    - models:/home/sayso/.cache

services:
  server:
    <<: *sayso
    ports:
      - 127.0.0.1:8420:8420
  worker:
    <<: *sayso
    command: worker
    deploy:
      replicas: 2
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: sayso
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?}
    healthcheck:
      test: pg_isready --username sayso --host 127.0.0.1
      interval: 5s
    volumes:
      - database:/var/lib/postgresql/data

volumes:
  database:
  files:
  models:
