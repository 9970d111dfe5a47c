//! The answer to a request that is neither gRPC nor a plain POST of `SolveOne`.
//!
//! gRPC sends its errors with HTTP status 200, which any other client would take for a success. So
//! such a request gets an HTTP error that says what to change. A POST gets it as JSON, like any other
//! error of a POST, and anything else gets a few lines of text.

use http::{
    HeaderValue, Method, Request, Response, StatusCode, Version,
    header::{ALLOW, CONNECTION, CONTENT_TYPE},
};
use http_body_util::Full;
use tonic::{Status, body::Body};

use super::{
    PATH,
    error::{self, quote},
};

const STREAM_PATH: &str = "/treecolor.v1.SolverService/Solve";

const HELP: &str = r#"This is treecolor, a gRPC server. Ask it one game with a POST of application/json, or with grpcurl.
If it has TLS, give curl https:// and leave out grpcurl's -plaintext.

  curl -H 'content-type: application/json' -d '{"root": [1,2,3], "x": 2}' HOST:PORT/treecolor.v1.SolverService/SolveOne
  grpcurl -plaintext -d '{"root": [1,2,3], "x": 2}' HOST:PORT treecolor.v1.SolverService/SolveOne
"#;

pub(super) fn is_grpc(request: &Request<Body>) -> bool {
    request.method() == Method::POST
        && request.version() == Version::HTTP_2
        && has_grpc_content_type(request)
}

/// `application/grpc-web` is another protocol, and `application/grpc+json` another encoding.
fn has_grpc_content_type(request: &Request<Body>) -> bool {
    has_content_type(request, &["application/grpc", "application/grpc+proto"])
}

/// A Connect client has these content types for streams, and others for a unary call.
fn is_connect_stream(request: &Request<Body>) -> bool {
    has_content_type(request, &["application/connect+json", "application/connect+proto"])
}

fn has_content_type(request: &Request<Body>, names: &[&str]) -> bool {
    let Some(header) = request.headers().get(CONTENT_TYPE) else { return false };
    let without_parameters = header.as_bytes().split(|&byte| byte == b';').next();
    let name = without_parameters.unwrap_or_default().trim_ascii();
    names.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
}

/// The response to a request that is not gRPC. The adapter has turned every good POST into gRPC.
pub(crate) fn refusal(request: &Request<Body>) -> Option<Response<Body>> {
    if is_grpc(request) {
        return None;
    }
    let mut response = if request.method() != Method::POST {
        help(request)
    } else if is_connect_stream(request) {
        end_connect_stream(request)
    } else {
        refuse_post(request)
    };
    if request.version() != Version::HTTP_2 {
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    Some(response)
}

fn help(request: &Request<Body>) -> Response<Body> {
    let body = if request.method() == Method::HEAD { "" } else { HELP };
    let mut response = Response::new(Body::new(Full::from(body)));
    *response.status_mut() = match request.uri().path() {
        "/" | PATH | STREAM_PATH => StatusCode::METHOD_NOT_ALLOWED,
        _ => StatusCode::NOT_FOUND,
    };
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8"));
    headers.insert(ALLOW, HeaderValue::from_static("POST"));
    response
}

fn refuse_post(request: &Request<Body>) -> Response<Body> {
    let (http_status, message) = mistake_of_post(request);
    let status = Status::unimplemented(message);
    let mut response = error::response(&status);
    *response.status_mut() = http_status;
    // A client of gRPC-Web, or one of gRPC whose proxy has mangled its request, reads only these
    // headers. Adding them cannot fail for a status without details.
    _ = status.add_header(response.headers_mut());
    response
}

fn mistake_of_post(request: &Request<Body>) -> (StatusCode, String) {
    const SEND_JSON: &str = "send content-type: application/json, or application/grpc for gRPC";
    if has_grpc_content_type(request) {
        let message = "gRPC needs HTTP/2; over HTTP/1, send content-type: application/json";
        return (StatusCode::HTTP_VERSION_NOT_SUPPORTED, message.to_owned());
    }
    match (request.uri().path(), request.headers().get(CONTENT_TYPE)) {
        (PATH, Some(content_type)) => {
            let message = format!("the content type is {}; {SEND_JSON}", quote(content_type));
            (StatusCode::UNSUPPORTED_MEDIA_TYPE, message)
        }
        (PATH, None) => {
            let message = format!("the request has no content type; {SEND_JSON}");
            (StatusCode::UNSUPPORTED_MEDIA_TYPE, message)
        }
        (STREAM_PATH, _) => (StatusCode::NOT_FOUND, streams_need_grpc()),
        _ => (StatusCode::NOT_FOUND, format!("there is no such path; POST a game to {PATH}")),
    }
}

fn streams_need_grpc() -> String {
    format!(
        "streams need gRPC, with content-type: application/grpc; without it, POST each game to {PATH}"
    )
}

/// A Connect client reads a stream's error only from the last message of a response with status 200.
fn end_connect_stream(request: &Request<Body>) -> Response<Body> {
    const END_OF_STREAM: u8 = 2;
    let error = error::json(&Status::unimplemented(streams_need_grpc()));
    let message = format!(r#"{{"error":{error}}}"#);
    let length = (message.len() as u32).to_be_bytes();
    let body = [&[END_OF_STREAM], &length[..], message.as_bytes()].concat();

    let mut response = Response::new(Body::new(Full::from(body)));
    if let Some(content_type) = request.headers().get(CONTENT_TYPE) {
        response.headers_mut().insert(CONTENT_TYPE, content_type.clone());
    }
    response
}
