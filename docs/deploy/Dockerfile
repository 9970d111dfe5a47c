# From the top of the repository:
#   docker build -f docs/deploy/Dockerfile -t treecolor .
#   docker run -p 127.0.0.1:50051:50051 treecolor --allow-anonymous

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release --package treecolor

FROM debian:bookworm-slim
COPY --from=build /source/target/release/treecolor /usr/local/bin/
USER 65534:65534
# The server refuses this address until it is given a token file, a client CA or --allow-anonymous.
ENV TREECOLOR_LISTEN=0.0.0.0:50051
EXPOSE 50051
# With TLS or another port, replace this command, and give it the client's TLS flags.
HEALTHCHECK --interval=10s --timeout=6s CMD ["treecolor", "health", "--server", "127.0.0.1:50051"]
ENTRYPOINT ["treecolor", "serve"]
