//! Which kind of [`Failure`] each status and each HTTP/2 error is. A new retry rule starts here.

use std::{error::Error, iter};

use h2::Reason;
use heck::ToShoutySnakeCase;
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
    let info = status.get_details_error_info().filter(|info| info.domain == error_info::DOMAIN);
    let limit = info.as_ref().and_then(|info| info.metadata.get(error_info::LIMIT)?.parse().ok());
    let (kind, meaning) = match (status.code(), info.as_ref().map(|it| it.reason.as_str()), limit) {
        (_, Some(error_info::MESSAGE_TOO_LARGE), Some(limit)) => {
            (FailureKind::TooLarge { limit }, "")
        }
        (_, Some(error_info::OVERLOADED), _) => (FailureKind::Overloaded, ""),
        // The server is draining, or needs the memory that the call held.
        (Code::Unavailable, Some(_), _) => (FailureKind::Unavailable, ""),
        (Code::Unauthenticated | Code::PermissionDenied, ..) => (REFUSED, "refused the client: "),
        (Code::Unimplemented, ..) if encoding.is_some_and(|it| is_about_encoding(&status, it)) => {
            (UNSUPPORTED_COMPRESSION, "does not support this compression; use another, or none: ")
        }
        (Code::Unimplemented, ..) => (NOT_TREECOLOR, "is not a treecolor server: "),
        _ => (FailureKind::TurnedAway, ""),
    };
    let code = format!("{:?}", status.code()).to_shouty_snake_case();
    let message = format!("{meaning}{} ({code})", status.message());
    let setting = (kind == UNSUPPORTED_COMPRESSION).then_some(Setting::Compression);
    Failure::new(kind, message).mended_by(setting).caused_by(status)
}

/// gRPC asks a server that refuses an encoding to list those that it accepts. Some only say so.
fn is_about_encoding(status: &Status, encoding: Compression) -> bool {
    let accepted = status.metadata().get("grpc-accept-encoding").and_then(|it| it.to_str().ok());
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
    let is_grpc = content_type.is_some_and(|it| it.starts_with(b"application/grpc"));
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
        408 | 429 | 502..=504 => (FailureKind::TurnedAway, "is unavailable"),
        413 | 500.. => (FailureKind::TurnedAway, "failed the call"),
        _ => (NOT_TREECOLOR, "is not a treecolor server"),
    };
    Failure::new(kind, format!("{meaning}: it answered HTTP {status}"))
}

/// The failure of a call that ended without a status. tonic's own code for that depends on its
/// features, so this looks at the causes.
pub(super) fn failure_of_channel(error: impl Error + Send + Sync + 'static) -> Failure {
    let shows_not_started = |cause: &(dyn Error + 'static)| {
        // HTTP/2 gives these two errors only for calls that the peer has not looked at.
        let is_unread = |error: &h2::Error| match error.reason().filter(|_| error.is_remote()) {
            Some(Reason::NO_ERROR) => error.is_go_away(),
            reason => reason == Some(Reason::REFUSED_STREAM),
        };
        cause.is::<tonic::ConnectError>()
            || cause.downcast_ref().is_some_and(hyper::Error::is_canceled)
            || cause.downcast_ref().is_some_and(is_unread)
    };
    let is_not_started = causes(&error).any(shows_not_started);
    let kind = if is_not_started { FailureKind::NotStarted } else { FailureKind::Broken };
    Failure::new(kind, causes(&error).last().unwrap_or(&error)).caused_by(error)
}
