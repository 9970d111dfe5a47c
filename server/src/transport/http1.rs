//! HTTP/1, for curl and browsers, on hyper itself.
//!
//! tonic can serve HTTP/1 too, but gives no access to its settings. Its read buffer would grow to
//! 408 KiB for unfinished headers or a large body, and stay so for as long as the connection lives.

use std::{pin::pin, time::Duration};

use http::Request;
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tonic::body::Body;
use tower::ServiceExt;

use crate::{
    accept::Socket,
    limits::HTTP1_BUFFER,
    post::{Adapter, GrpcService},
};

/// The time for a request's headers. It starts when the previous response ends, so it also closes an
/// idle connection.
const HEADER_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) async fn serve(socket: Socket, service: Adapter<impl GrpcService>) {
    let connection = socket.connection().clone();
    let respond = service_fn(|mut request: Request<Incoming>| {
        request.extensions_mut().insert(connection.clone());
        service.clone().oneshot(request.map(Body::new))
    });
    // `half_close` stays off. With it, hyper would not notice a caller who has gone, and we would solve
    // its game for nobody.
    let serving = http1::Builder::new()
        .max_buf_size(HTTP1_BUFFER)
        .timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT)
        .serve_connection(TokioIo::new(socket), respond);
    let mut serving = pin!(serving);

    let served = tokio::select! {
        // A request that has already arrived is taken in before the connection is told to go.
        biased;
        served = &mut serving => served,
        () = connection.go_away.cancelled() => {
            // HTTP/1 has no GOAWAY. This closes the connection now if it is idle, and otherwise after
            // its response.
            serving.as_mut().graceful_shutdown();
            serving.await
        }
    };
    if let Err(error) = served {
        connection.log().connection_failed(&error.to_string());
    }
}
