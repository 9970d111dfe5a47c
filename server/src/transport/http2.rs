//! HTTP/2, on tonic's server. Every gRPC call comes this way.

use std::{convert::Infallible, future::pending, time::Duration};

use futures_util::{StreamExt, stream};

use crate::{
    Config,
    accept::Socket,
    limits::MOST_STREAMS_PER_CONNECTION,
    post::{Adapter, GrpcService},
};

/// Each socket gets a tonic server of its own, because shutting a server down is the only way to make
/// tonic send GOAWAY. That happens when the connection is too old, when it is evicted, and in a drain.
pub(super) async fn serve(socket: Socket, service: Adapter<impl GrpcService>, config: &Config) {
    let go_away = socket.connection().go_away.clone().cancelled_owned();
    // tonic shuts down when its sockets run out. A shutdown signal would not do: if that came first, tonic
    // would drop the socket without a word.
    let until_go_away = stream::pending().take_until(go_away);
    let incoming = stream::iter([Ok::<_, Infallible>(socket)]).chain(until_go_away);
    let served = tonic::transport::Server::builder()
        .initial_stream_window_size(config.stream_window() as u32)
        // h2 closes a connection once its unread small frames take half of this, so we set the largest.
        .initial_connection_window_size(i32::MAX as u32)
        .max_concurrent_streams(config.streams_per_connection() as u32)
        // By default, cancelling 21 fresh calls at once would close the connection under the rest.
        .http2_max_pending_accept_reset_streams(Some(MOST_STREAMS_PER_CONNECTION))
        // tonic sets no limit on the streams that a faulty peer makes us reset. This is hyper's.
        .http2_max_local_error_reset_streams(Some(1024))
        // Larger frames take less CPU, but a slow upload shows progress only with each whole frame.
        .max_frame_size(64 << 10)
        // Pings find dead peers. The timeout leaves one that is only frozen the time to come back.
        .http2_keepalive_interval(Some(Duration::from_secs(60)))
        .http2_keepalive_timeout(Some(Duration::from_secs(120)))
        .serve_with_incoming_shutdown(service, incoming, pending());
    if let Err(error) = served.await {
        tracing::error!(%error, "cannot serve a connection");
    }
}
