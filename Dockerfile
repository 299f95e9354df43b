# docker build -t tabserve-server .
# docker build -t tabserve-tools --target tools .
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
# The packages change less often than the sources, so they get a layer of their own.
COPY run ./
COPY deploy/packages.txt deploy/
RUN ./run dependencies build package
COPY . .
RUN --mount=type=cache,target=/root/.cache/ccache \
    ./run package \
 && deploy/server_root.sh build/bin/tabserve-server /out/server \
 && mv build/packages/tabserve_*.deb /out/tabserve.deb \
 && rm -r build

# The trainer and the client, with a shell for scripts.
FROM ${BASE} AS tools
COPY --from=build /out/tabserve.deb /tmp/
RUN apt-get update -qq \
 && DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends ca-certificates /tmp/tabserve.deb \
 && rm -r /tmp/tabserve.deb /var/lib/apt/lists/* \
 && install -d -o 65532 -g 65532 /work
USER 65532:65532
WORKDIR /work
CMD ["tabserve", "--help"]

# The server and the libraries that it loads, and nothing else.
FROM scratch AS server
COPY --from=build /out/server /
ENV PATH=/usr/bin \
    TABSERVE_MODELS=/models \
    TABSERVE_LISTEN=0.0.0.0:8001 \
    TABSERVE_METRICS_LISTEN=0.0.0.0:8002
USER 65532:65532
EXPOSE 8001 8002
HEALTHCHECK --interval=10s --timeout=10s --start-period=60s CMD ["tabserve-server", "--probe"]
ENTRYPOINT ["tabserve-server"]
