# Rasa 3.6 runs only on Python 3.10.
FROM python:3.10-slim-bookworm AS base

FROM base AS install
RUN pip install --no-cache-dir uv==0.14.0
ENV UV_PROJECT_ENVIRONMENT=/opt/cropdoc UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
# "train" adds torch, with which a build uses a GPU.
ARG EXTRA=""
WORKDIR /source
# Dependencies first, so that a change to the code does not download them again.
COPY pyproject.toml ./
RUN uv sync --no-dev --no-install-project ${EXTRA:+--extra $EXTRA}
COPY . .
RUN uv sync --no-dev --no-editable ${EXTRA:+--extra $EXTRA}

FROM base
RUN groupadd --gid 10001 cropdoc && useradd --uid 10001 --gid 10001 --create-home --home-dir /data cropdoc
COPY --from=install /opt/cropdoc /opt/cropdoc
ENV PATH=/opt/cropdoc/bin:$PATH CROPDOC_HOME=/data
USER 10001:10001
WORKDIR /data
EXPOSE 5005
CMD ["cropdoc", "serve", "--host", "0.0.0.0"]
