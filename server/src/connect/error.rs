//! A gRPC status as Connect's error: an HTTP status, and a body of JSON whatever the request's format.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use http::{
    HeaderValue, Response, StatusCode,
    header::{CONTENT_TYPE, WWW_AUTHENTICATE},
};
use http_body_util::Full;
use prost::Message;
use serde_json::{Value, json};
use tonic::{Code, Status, body::Body};
use tonic_types::pb;
use treecolor_proto::json::Rejection;

use crate::wire::Format;

pub(super) fn response(status: &Status) -> Response<Body> {
    let (code, http_status) = names(status.code());
    let details = pb::Status::decode(status.details()).unwrap_or_default().details;
    let details: Vec<_> = details.iter().map(|it| detail(&it.type_url, &it.value)).collect();
    let error = json!({"code": code, "message": status.message(), "details": details});

    let mut response = Response::new(Body::new(Full::from(format!("{error}\n"))));
    *response.status_mut() = StatusCode::from_u16(http_status).unwrap_or(StatusCode::BAD_GATEWAY);
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(Format::Json.content_type()));
    if status.code() == Code::Unauthenticated {
        headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

/// Connect's name for each code, and its HTTP status.
fn names(code: Code) -> (&'static str, u16) {
    match code {
        Code::Cancelled => ("canceled", 499),
        Code::Ok | Code::Unknown => ("unknown", 500),
        Code::InvalidArgument => ("invalid_argument", 400),
        Code::DeadlineExceeded => ("deadline_exceeded", 504),
        Code::NotFound => ("not_found", 404),
        Code::AlreadyExists => ("already_exists", 409),
        Code::PermissionDenied => ("permission_denied", 403),
        Code::ResourceExhausted => ("resource_exhausted", 429),
        Code::FailedPrecondition => ("failed_precondition", 400),
        Code::Aborted => ("aborted", 409),
        Code::OutOfRange => ("out_of_range", 400),
        Code::Unimplemented => ("unimplemented", 501),
        Code::Internal => ("internal", 500),
        Code::Unavailable => ("unavailable", 503),
        Code::DataLoss => ("data_loss", 500),
        Code::Unauthenticated => ("unauthenticated", 401),
    }
}

/// Generated clients decode a detail's `value`. Everyone else reads its `debug`.
fn detail(type_url: &str, value: &[u8]) -> Value {
    let name = type_url.rsplit('/').next().unwrap_or_default();
    let mut detail = json!({"type": name, "value": BASE64_STANDARD_NO_PAD.encode(value)});
    let debug = match name {
        "treecolor.v1.Rejection" => Rejection::decode(value).ok().map(|it| json!(it)),
        "google.rpc.ErrorInfo" => pb::ErrorInfo::decode(value)
            .ok()
            .map(|it| json!({"reason": it.reason, "domain": it.domain, "metadata": it.metadata})),
        _ => None,
    };
    if let Some(debug) = debug {
        detail["debug"] = debug;
    }
    detail
}
