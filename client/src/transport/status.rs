//! Which kind of [`Failure`] each status and each HTTP/2 error is. A new retry rule starts here.

use std::{error::Error, iter};

use h2::Reason;
use http::{HeaderMap, HeaderValue, StatusCode, header::CONTENT_TYPE, response::Parts};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode, utf8_percent_encode};
use tonic::{Code, Status, metadata::MetadataMap};
use tonic_types::StatusExt;
use treecolor_proto::error_info;

use crate::{
    Compression, ErrorKind, Setting,
    failure::{Failure, FailureKind},
};

const REFUSED: FailureKind = FailureKind::Refused(ErrorKind::Refused);
const UNSUPPORTED_COMPRESSION: FailureKind = FailureKind::Refused(ErrorKind::InvalidSetting);
const NOT_TREECOLOR: FailureKind = FailureKind::Refused(ErrorKind::Protocol);

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(Some(error), |&cause| cause.source())
}

/// The failure of a call that ended with this status, and whose requests had this `encoding`.
pub(super) fn failure_of(status: Status, encoding: Option<Compression>) -> Failure {
    // A failure of the connection comes through tonic as the source of a status.
    if let Some(failure) = causes(&status).find_map(<dyn Error>::downcast_ref::<Failure>) {
        return failure.clone();
    }
    let (kind, meaning) = match (kind_from_details(&status), status.code()) {
        (Some(kind), _) => (kind, ""),
        (None, Code::Unauthenticated | Code::PermissionDenied) => (REFUSED, "refused the client: "),
        (None, Code::Unimplemented) if is_about_encoding(&status, encoding) => {
            (UNSUPPORTED_COMPRESSION, "does not support this compression; use another, or none: ")
        }
        (None, Code::Unimplemented) => (NOT_TREECOLOR, "is not a treecolor server: "),
        (None, _) => (FailureKind::Unexplained, ""),
    };
    let message = format!("{meaning}{} ({})", status.message(), name_of(status.code()));
    let setting = (kind == UNSUPPORTED_COMPRESSION).then_some(Setting::Compression);
    Failure::new(kind, message).mended_by(setting).caused_by(status)
}

/// The kind of failure that a treecolor server's own details give, if the status has them.
fn kind_from_details(status: &Status) -> Option<FailureKind> {
    let info = status.get_details_error_info().filter(|info| info.domain == error_info::DOMAIN)?;
    let limit = info.metadata.get(error_info::LIMIT).and_then(|limit| limit.parse().ok());
    match (info.reason.as_str(), limit) {
        (error_info::MESSAGE_TOO_LARGE, Some(limit)) => Some(FailureKind::TooLarge { limit }),
        (error_info::OVERLOADED, _) => Some(FailureKind::Overloaded),
        // The server is draining, or needs the memory that the call held.
        _ if status.code() == Code::Unavailable => Some(FailureKind::Unavailable),
        _ => None,
    }
}

/// The name that gRPC's documents give a code, which is what people search for.
fn name_of(code: Code) -> &'static str {
    match code {
        Code::Ok => "OK",
        Code::Cancelled => "CANCELLED",
        Code::Unknown => "UNKNOWN",
        Code::InvalidArgument => "INVALID_ARGUMENT",
        Code::DeadlineExceeded => "DEADLINE_EXCEEDED",
        Code::NotFound => "NOT_FOUND",
        Code::AlreadyExists => "ALREADY_EXISTS",
        Code::PermissionDenied => "PERMISSION_DENIED",
        Code::ResourceExhausted => "RESOURCE_EXHAUSTED",
        Code::FailedPrecondition => "FAILED_PRECONDITION",
        Code::Aborted => "ABORTED",
        Code::OutOfRange => "OUT_OF_RANGE",
        Code::Unimplemented => "UNIMPLEMENTED",
        Code::Internal => "INTERNAL",
        Code::Unavailable => "UNAVAILABLE",
        Code::DataLoss => "DATA_LOSS",
        Code::Unauthenticated => "UNAUTHENTICATED",
    }
}

/// Whether `UNIMPLEMENTED` refuses the call's compression. gRPC asks a server that does so to list
/// the encodings that it accepts. Some list none, and only their message tells.
fn is_about_encoding(status: &Status, encoding: Option<Compression>) -> bool {
    let Some(encoding) = encoding else { return false };
    let accepted = status.metadata().get("grpc-accept-encoding");
    let accepted = accepted.and_then(|value| value.to_str().ok());
    accepted.is_some_and(|accepted| !accepted.contains(encoding.name()))
        || status.message().to_lowercase().contains("compress")
}

/// Mends the headers of a status that tonic cannot read. It would panic on details that are not
/// base64, and lose the code beside a message that is not UTF-8.
pub(super) fn mend(headers: &mut HeaderMap) {
    const DETAILS: &str = "grpc-status-details-bin";
    let metadata = MetadataMap::from_headers(headers.clone());
    if metadata.get_bin(DETAILS).is_some_and(|details| details.to_bytes().is_err()) {
        headers.remove(DETAILS);
    }
    if let Some(message) = headers.get_mut("grpc-message") {
        let text = percent_decode(message.as_bytes()).decode_utf8_lossy();
        let encoded = utf8_percent_encode(&text, NON_ALPHANUMERIC).to_string();
        *message = encoded.try_into().unwrap_or(HeaderValue::from_static(""));
    }
}

/// Fails unless these are the headers of a gRPC response. A proxy's error page is not one.
pub(super) fn check_is_grpc(head: &Parts) -> Result<(), Failure> {
    let content_type = head.headers.get(CONTENT_TYPE).map(|value| value.as_bytes());
    let is_grpc = content_type.is_some_and(|value| value.starts_with(b"application/grpc"));
    if (head.status == StatusCode::OK && is_grpc) || head.headers.contains_key("grpc-status") {
        Ok(())
    } else {
        Err(failure_of_page(head.status))
    }
}

/// The failure of a call that got a web page with this status. It follows gRPC's mapping of HTTP
/// statuses.
pub(super) fn failure_of_page(status: StatusCode) -> Failure {
    let (kind, meaning) = match status.as_u16() {
        401 | 403 => (REFUSED, "refused the client"),
        408 | 429 | 502..=504 => (FailureKind::Unexplained, "is unavailable"),
        413 | 500.. => (FailureKind::Unexplained, "failed the call"),
        _ => (NOT_TREECOLOR, "is not a treecolor server"),
    };
    Failure::new(kind, format!("{meaning}: it answered HTTP {status}"))
}

/// The failure of a call that ended without a status. tonic's own code for that depends on its
/// features, so this looks at the causes.
pub(super) fn failure_of_channel(error: impl Error + Send + Sync + 'static) -> Failure {
    let is_not_started = causes(&error).any(shows_not_started);
    let kind = if is_not_started { FailureKind::NotStarted } else { FailureKind::Broken };
    let root_cause = causes(&error).last().unwrap_or(&error);
    Failure::new(kind, root_cause).caused_by(error)
}

/// Whether this error shows that the peer has not looked at the call.
fn shows_not_started(cause: &(dyn Error + 'static)) -> bool {
    if let Some(error) = cause.downcast_ref::<h2::Error>() {
        // HTTP/2 gives these two errors only for calls that were left unread.
        let is_past_goaway = error.is_go_away() && error.reason() == Some(Reason::NO_ERROR);
        let is_refused = error.reason() == Some(Reason::REFUSED_STREAM);
        return error.is_remote() && (is_past_goaway || is_refused);
    }
    cause.is::<tonic::ConnectError>() || cause.downcast_ref().is_some_and(hyper::Error::is_canceled)
}
