# From the top of the repository:
#   docker build -f docs/deploy/Dockerfile -t treecolor:0.4.0 .
#   docker run -p 127.0.0.1:50051:50051 treecolor:0.4.0 --allow-anonymous
# With tokens and TLS, run it as the owner of the files, since others cannot read a private key:
#   docker run -p 50051:50051 --user "$(id -u)" -v "$PWD/secrets:/etc/treecolor:ro" treecolor:0.4.0 \
#     --token-file /etc/treecolor/tokens --tls-cert /etc/treecolor/tls.crt --tls-key /etc/treecolor/tls.key

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release --package treecolor

FROM debian:bookworm-slim
# The public authorities, for `treecolor solve` and `treecolor health` against a server with TLS.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /source/target/release/treecolor /usr/local/bin/
USER 65534:65534
# The server refuses this address until it is given a token file, a client CA or --allow-anonymous.
ENV TREECOLOR_LISTEN=0.0.0.0:50051
EXPOSE 50051
# The check asks /healthz, which works with or without TLS. The image has no curl.
ENV TREECOLOR_METRICS_LISTEN=127.0.0.1:9090
HEALTHCHECK --interval=10s --timeout=6s CMD ["bash", "-c", \
  "exec 3<>/dev/tcp/127.0.0.1/9090 && printf 'GET /healthz HTTP/1.0\\r\\n\\r\\n' >&3 && grep -q '200 OK' <&3"]
ENTRYPOINT ["treecolor", "serve"]
