//! Which kind of [`Failure`] each status and each HTTP/2 error is. A new retry rule starts here.

use std::error::Error as _;

use h2::Reason;
use http::{StatusCode, header::CONTENT_TYPE, response::Parts};
use tonic::{Code, Status};
use tonic_types::StatusExt;
use treecolor_proto::error_info;

use crate::{
    ErrorKind,
    failure::{Failure, FailureKind},
};

const REFUSED: FailureKind = FailureKind::Refused(ErrorKind::Refused);
const NOT_TREECOLOR: FailureKind = FailureKind::Refused(ErrorKind::Protocol);

/// The failure of a call that ended with this status. `had_begun` tells whether the response
/// headers had arrived before the status.
pub(super) fn failure_of(status: &Status, had_begun: bool) -> Failure {
    // A failure of the connection comes through tonic as the source of a status.
    let mut sources = std::iter::successors(status.source(), |&cause| cause.source());
    if let Some(failure) = sources.find_map(|cause| cause.downcast_ref::<Failure>()) {
        return failure.clone();
    }
    let info = status.get_details_error_info().filter(|info| info.domain == error_info::DOMAIN);
    let limit = info.as_ref().and_then(|info| info.metadata.get(error_info::LIMIT)?.parse().ok());
    let message = status.message();
    match (status.code(), info.as_ref().map(|info| info.reason.as_str()), limit) {
        (_, Some(error_info::MESSAGE_TOO_LARGE), Some(limit)) => {
            Failure::new(FailureKind::TooLarge { limit }, message)
        }
        (_, Some(error_info::OVERLOADED), _) => Failure::new(FailureKind::Overloaded, message),
        (_, Some(error_info::DRAINING), _) => Failure::new(FailureKind::Unavailable, message),
        (Code::Unauthenticated | Code::PermissionDenied, ..) => {
            Failure::new(REFUSED, format!("refused the client: {message}"))
        }
        (Code::Unimplemented, ..) => {
            Failure::new(NOT_TREECOLOR, format!("is not a treecolor server: {message}"))
        }
        // This is how a proxy says that it has no server, or that the client is over its quota.
        (Code::Unavailable | Code::ResourceExhausted, ..) if !had_begun => {
            Failure::new(FailureKind::Unavailable, message)
        }
        (code, ..) => Failure::new(FailureKind::Broken, format!("{message} ({code:?})")),
    }
}

/// Fails unless these are the headers of a gRPC response. A proxy's error page is not one.
pub(super) fn check_headers(head: &Parts) -> Result<(), Failure> {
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
        408 | 429 | 502..=504 => (FailureKind::Unavailable, "is unavailable"),
        413 | 500.. => (FailureKind::Broken, "failed the call"),
        _ => (NOT_TREECOLOR, "is not a treecolor server"),
    };
    Failure::new(kind, format!("{meaning}: it answered HTTP {status}"))
}

pub(super) fn failure_of_http2(error: &h2::Error) -> Failure {
    let kind = match error.reason().filter(|_| error.is_remote()) {
        // HTTP/2 gives these two errors only for calls that the peer has not looked at.
        Some(Reason::NO_ERROR) if error.is_go_away() => FailureKind::NotStarted,
        Some(Reason::REFUSED_STREAM) => FailureKind::NotStarted,
        _ => FailureKind::Broken,
    };
    Failure::new(kind, error)
}
