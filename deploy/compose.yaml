# docker compose -f deploy/compose.yaml up --build
# The repository's root must hold genbi.yaml, and a .env file with the tokens and keys.
name: genbi

services:
  bot:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: ../.env
    environment:
      GENBI_STATE: redis://redis:6379
    ports:
      - 127.0.0.1:3000:3000  # /metrics is here too, so a proxy should pass on only what it must
    depends_on:
      redis:
        condition: service_healthy
    init: true
    restart: unless-stopped
    stop_grace_period: 40s  # questions in hand get 25 s to finish

  redis:
    image: redis:7.2
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes:
      - state:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    restart: unless-stopped

volumes:
  state:
