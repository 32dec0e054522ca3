# The runner image of `--on docker` and `--on podman`:
#
#   docker build -t squads-runner .
#
# squads mounts its own programs into it, so its base has to be as new as the system that they were
# built on. For a project's toolchain, write an image FROM this one and set `sandbox.image`.
ARG BASE=node:22-bookworm-slim
FROM ${BASE}

RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        ca-certificates curl g++ git make procps python3 ripgrep \
        libcurl4 libfmt9 libseccomp2 libsqlite3-0 libutf8proc2 libyaml-cpp0.7 \
    && rm -rf /var/lib/apt/lists/*

ARG ASSISTANTS="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0"
RUN npm install --global ${ASSISTANTS} && npm cache clean --force
