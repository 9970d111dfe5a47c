//! A gRPC status as Connect's error: an HTTP status, and a body of JSON whatever the request's format.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use http::{
    HeaderValue, Response, StatusCode,
    header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE},
};
use http_body_util::Full;
use prost::Message;
use serde::Serialize;
use tonic::{Code, Status, body::Body};
use tonic_types::pb;
use treecolor_proto::v1::Rejection;

use crate::wire::Format;

/// The least wait that `Retry-After` can ask for. An overload or a restart is often over by then.
const RETRY_AFTER_SECONDS: u32 = 1;

/// The fields are written in this order, so that a person sees the message before any base64.
#[derive(Serialize)]
struct ErrorBody<'a> {
    code: &'static str,
    message: &'a str,
    details: Vec<Detail<'a>>,
}

/// Generated clients decode a detail's `value`. Everyone else reads its `debug`.
#[derive(Serialize)]
struct Detail<'a> {
    #[serde(rename = "type")]
    type_name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    debug: Option<Decoded>,
    value: String,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Decoded {
    Rejection(Rejection),
    ErrorInfo { reason: String, domain: String, metadata: BTreeMap<String, String> },
}

pub(super) fn response(status: &Status) -> Response<Body> {
    let (_, http_status) = name_and_http_status(status.code());
    let mut response = Response::new(Body::new(Full::from(json(status) + "\n")));
    *response.status_mut() = StatusCode::from_u16(http_status).unwrap_or(StatusCode::BAD_GATEWAY);
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(Format::Json.content_type()));
    if status.code() == Code::Unauthenticated {
        headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    if status.code() == Code::Unavailable {
        headers.insert(RETRY_AFTER, RETRY_AFTER_SECONDS.into());
    }
    response
}

pub(super) fn json(status: &Status) -> String {
    let (code, _) = name_and_http_status(status.code());
    let details = pb::Status::decode(status.details()).unwrap_or_default().details;
    let details = details.iter().map(|any| Detail::new(&any.type_url, &any.value)).collect();
    let body = ErrorBody { code, message: status.message(), details };
    // Only a map whose keys are not strings could fail.
    serde_json::to_string(&body).unwrap_or_default()
}

impl<'a> Detail<'a> {
    fn new(type_url: &'a str, value: &[u8]) -> Self {
        let type_name = type_url.rsplit('/').next().unwrap_or_default();
        let debug = match type_name {
            "treecolor.v1.Rejection" => Rejection::decode(value).ok().map(Decoded::Rejection),
            "google.rpc.ErrorInfo" => pb::ErrorInfo::decode(value).ok().map(Decoded::from),
            _ => None,
        };
        Self { type_name, debug, value: BASE64_STANDARD_NO_PAD.encode(value) }
    }
}

impl From<pb::ErrorInfo> for Decoded {
    fn from(pb::ErrorInfo { reason, domain, metadata }: pb::ErrorInfo) -> Self {
        Self::ErrorInfo { reason, domain, metadata: metadata.into_iter().collect() }
    }
}

/// Connect's name for each code, and its HTTP status.
fn name_and_http_status(code: Code) -> (&'static str, u16) {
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

/// The start of a caller's header, for a message. All that is not printable ASCII is escaped.
pub(super) fn quote(header: &HeaderValue) -> String {
    const MOST_BYTES: usize = 100;
    let start = &header.as_bytes()[..header.len().min(MOST_BYTES)];
    start.escape_ascii().to_string()
}
