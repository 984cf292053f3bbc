# docker build -t transformd .                             the builtin engine
# docker build -t transformd:mlir --target with-mlir .     with Debian's mlir-opt behind it

FROM debian:bookworm-slim AS python
# Debian keeps only the newest version of a package, so a pinned one would stop installing.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3 \
    && rm -rf /var/lib/apt/lists/*

FROM python AS build
# The wheel's build compiles the hot modules.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates gcc libc6-dev python3-dev python3-venv \
    && rm -rf /var/lib/apt/lists/*
COPY . /src
RUN python3 -m venv /opt/transformd \
    && /opt/transformd/bin/pip install --no-cache-dir /src

FROM python AS service
COPY --from=build /opt/transformd /opt/transformd
# At this address the server starts only with TRANSFORMD_TOKEN or TRANSFORMD_PUBLIC=true.
ENV PATH=/opt/transformd/bin:$PATH TRANSFORMD_HOST=0.0.0.0 TRANSFORMD_PORT=8000
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['TRANSFORMD_PORT'])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["transformd"]
CMD ["serve"]

FROM service AS with-mlir
USER 0
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends gcc libc6-dev llvm-22 mlir-22-tools \
    && rm -rf /var/lib/apt/lists/*
ENV TRANSFORMD_MLIR_OPT=/usr/bin/mlir-opt-22
USER 10001:10001

# The last stage is the one that a plain build makes.
FROM service
