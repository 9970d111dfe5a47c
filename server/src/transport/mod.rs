//! Speaks HTTP on a socket, and gives each request to the service.

mod http1;
mod http2;

use std::sync::Arc;

use crate::{
    accept::Socket,
    post::{Adapter, GrpcService},
    resources::{HttpVersion, Resources},
};

/// Returns when the connection has closed.
pub(crate) async fn serve(
    socket: Socket,
    service: Adapter<impl GrpcService>,
    resources: Arc<Resources>,
) {
    match socket.connection().http_version() {
        HttpVersion::Http1 => http1::serve(socket, service).await,
        HttpVersion::Http2 => http2::serve(socket, service, &resources.config).await,
    }
}
