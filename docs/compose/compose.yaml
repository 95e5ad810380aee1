# Custody on EventStoreDB and Postgres. This file has not been run: see ../install.md.
name: custody

services:
  custody:
    build:
      context: ../..
      dockerfile: docs/compose/Dockerfile
      args:
        VERSION: ${VERSION:-development}
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    environment:
      CUSTODY_POSTGRES_URL: postgres://custody:${POSTGRES_PASSWORD:?set it to letters and digits}@postgres/custody?sslmode=disable
      CUSTODY_EVENTSTORE_URL: esdb://eventstore:2113?tls=false
    ports: ["127.0.0.1:8000:8000"]
    networks: [default, stores]
    volumes: ["custody:/var/lib/custody"]
    depends_on:
      eventstore: {condition: service_healthy}
      postgres: {condition: service_healthy}

  eventstore:
    image: eventstore/eventstore:24.10
    platform: linux/amd64
    restart: unless-stopped
    environment:
      # No TLS and no login, so it publishes no port and is only on the internal network.
      EVENTSTORE_INSECURE: "true"
    networks: [stores]
    volumes: ["events:/var/lib/eventstore"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://localhost:2113/health/live"]
      interval: 5s
      retries: 24

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: custody
      POSTGRES_DB: custody
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to letters and digits}
    networks: [stores]
    volumes: ["tables:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that the image runs while it initialises answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=custody]
      interval: 5s
      retries: 24

networks:
  stores: {internal: true}

volumes:
  custody:
  events:
  tables:
