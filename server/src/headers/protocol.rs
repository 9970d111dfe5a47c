//! The routes serve only gRPC, and the plain POSTs that `connect` has turned into it. gRPC sends its
//! errors with HTTP status 200, which any other client would take for a success, so such a client gets
//! an HTTP error and a page that says how to call.

use http::{
    HeaderValue, Method, Request, Response, StatusCode, Version,
    header::{ALLOW, CONNECTION, CONTENT_TYPE},
};
use http_body_util::Full;
use tonic::{Status, body::Body};

const PAGE: &str = r#"This is treecolor, a gRPC server. Ask it one game with a POST of application/json, or with grpcurl.
If it has TLS, give curl https:// and leave out grpcurl's -plaintext.

  curl -H 'content-type: application/json' -d '{"root": [1,2,3], "x": 2}' HOST:PORT/treecolor.v1.SolverService/SolveOne
  grpcurl -plaintext -d '{"root": [1,2,3], "x": 2}' HOST:PORT treecolor.v1.SolverService/SolveOne
"#;

/// The response to a request that is not gRPC.
pub(crate) fn refusal(request: &Request<Body>) -> Option<Response<Body>> {
    let content_type = request.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
    let code = if request.method() != Method::POST {
        StatusCode::METHOD_NOT_ALLOWED
    } else if !content_type.is_some_and(is_grpc) {
        StatusCode::UNSUPPORTED_MEDIA_TYPE
    } else if request.version() != Version::HTTP_2 {
        StatusCode::HTTP_VERSION_NOT_SUPPORTED
    } else {
        return None;
    };
    // A gRPC client behind a proxy that mangles its request finds the cause in the headers.
    let cause = "this is a gRPC server; send POST with content-type application/grpc";
    let mut response = Status::internal(cause).into_http();
    *response.status_mut() = code;
    if request.method() != Method::HEAD {
        *response.body_mut() = Body::new(Full::from(PAGE));
    }
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8"));
    headers.insert(ALLOW, HeaderValue::from_static("POST"));
    if request.version() != Version::HTTP_2 {
        headers.insert(CONNECTION, HeaderValue::from_static("close"));
    }
    Some(response)
}

/// `application/grpc-web` is another protocol, and `application/grpc+json` another encoding.
fn is_grpc(content_type: &str) -> bool {
    let base = content_type.split(';').next().unwrap_or_default().trim();
    ["application/grpc", "application/grpc+proto"]
        .iter()
        .any(|ours| base.eq_ignore_ascii_case(ours))
}
