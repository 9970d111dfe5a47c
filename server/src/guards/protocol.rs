//! Only gRPC is served. gRPC sends its errors with HTTP status 200, which a plain HTTP client would
//! take for a success, so such a client gets an HTTP error.

use std::sync::Arc;

use http::{
    HeaderValue, Method, Request, Response, StatusCode,
    header::{ALLOW, CONTENT_TYPE},
};
use tonic::{Status, body::Body};

use super::layer::{Guard, Next};
use crate::{compression, metrics::Metrics};

#[derive(Debug)]
pub(crate) struct Protocol(pub(crate) Arc<Metrics>);

impl Guard for Protocol {
    async fn guard(&self, request: Request<Body>, next: Next) -> Result<Response<Body>, Status> {
        let content_type = request.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
        if request.method() != Method::POST {
            return Ok(self.refuse(StatusCode::METHOD_NOT_ALLOWED));
        }
        if !content_type.is_some_and(is_grpc) {
            return Ok(self.refuse(StatusCode::UNSUPPORTED_MEDIA_TYPE));
        }
        let mut response = next.run(request).await;
        let accepted = HeaderValue::from_static(compression::ACCEPTED);
        response.headers_mut().insert("grpc-accept-encoding", accepted);
        Ok(response)
    }
}

impl Protocol {
    /// A gRPC client behind a proxy that mangles its request still finds the cause in the headers.
    fn refuse(&self, code: StatusCode) -> Response<Body> {
        self.0.count_refusal("not_grpc");
        let cause = "this is a gRPC server; send POST with content-type application/grpc";
        let mut response = Status::internal(cause).into_http();
        *response.status_mut() = code;
        response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
        response
    }
}

/// `application/grpc-web` is another protocol.
fn is_grpc(content_type: &str) -> bool {
    let base = content_type.split(['+', ';']).next().unwrap_or_default();
    base.trim().eq_ignore_ascii_case("application/grpc")
}
