# Build from the repository's root, which must hold your genbi.yaml:
#   docker build -f deploy/Dockerfile -t genbi .
FROM python:3.13-slim AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md ./
COPY agent_core agent_core
COPY bot bot
COPY handlers handlers
COPY metadata_sync metadata_sync
ARG EXTRAS=teams,embeddings,postgres,mysql,trino,hive,tracing,agentcore
RUN python -m venv /opt/genbi \
    && /opt/genbi/bin/pip install --no-cache-dir --constraint constraints.txt ".[$EXTRAS]"

FROM python:3.13-slim AS base
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home genbi \
    && install --directory --owner genbi /app/.genbi
COPY --from=build /opt/genbi /opt/genbi
ENV PATH=/opt/genbi/bin:$PATH PYTHONUNBUFFERED=1
WORKDIR /app
# The settings file is required: without it, the bot would run with no access rules. The folder is optional.
COPY genbi.yaml ./
COPY knowledg[e] knowledge/
USER 10001
ENTRYPOINT ["genbi"]

# For AgentCore Runtime, which can't be given a command: --target agentcore --platform linux/arm64
FROM base AS agentcore
EXPOSE 8080
CMD ["aws", "runtime", "--host", "0.0.0.0"]

FROM base AS bot
EXPOSE 3000
HEALTHCHECK --interval=15s --timeout=10s --start-period=120s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:3000/healthz')"]
CMD ["serve", "--host", "0.0.0.0"]
