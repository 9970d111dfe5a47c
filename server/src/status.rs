//! Every status that ends a call. A status travels in a header, so its message is short.

use std::{collections::HashMap, fmt::Display, time::Duration};

use bytesize::ByteSize;
use prost::Message;
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt, pb};
use treecolor_proto::{error_info, v1};

const BROKEN_FRAMING: &str = "the request stream is broken";

/// The most bytes in a message, and what sets that limit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SizeLimit {
    pub(crate) bytes: usize,
    pub(crate) set_by: &'static str,
}

/// A size for people to read, such as `1.5 MiB`.
pub(crate) fn readable(bytes: usize) -> impl Display {
    ByteSize(bytes as u64).display().iec()
}

fn with_reason(code: Code, reason: &str, message: String) -> Status {
    let details = ErrorDetails::with_error_info(reason, error_info::DOMAIN, HashMap::new());
    Status::with_error_details(code, message, details)
}

/// A rejection as `SolveOne` reports it.
pub(crate) fn rejected(rejection: v1::Rejection) -> Status {
    let reason = rejection.reason();
    let name = reason.as_str_name().trim_start_matches("REASON_");
    let code = match reason {
        v1::Reason::TooLarge => Code::ResourceExhausted,
        _ => Code::InvalidArgument,
    };
    let mut details = ErrorDetails::with_error_info(name, error_info::DOMAIN, HashMap::new());
    details.add_bad_request_violation(&rejection.field, &rejection.message);
    let standard = Status::with_error_details(code, &rejection.message, details);
    // tonic-types writes only Google's details. Protobuf merges messages that are put end to end.
    let own = pb::Status { details: vec![rejection.to_detail()], ..Default::default() };
    let details = [standard.details(), &own.encode_to_vec()].concat();
    Status::with_details(code, rejection.message, details.into())
}

/// `size` is unknown when decompression was given up at the limit.
pub(crate) fn message_too_large(size: Option<usize>, limit: SizeLimit) -> Status {
    let message = match size {
        Some(size) => format!("a message of {size} bytes is"),
        None => "a compressed message expands".to_owned(),
    };
    let SizeLimit { bytes: limit, set_by } = limit;
    let message = format!("{message} past the limit of {} ({set_by})", readable(limit));
    let metadata = [(error_info::LIMIT.to_owned(), limit.to_string())];
    let details =
        ErrorDetails::with_error_info(error_info::MESSAGE_TOO_LARGE, error_info::DOMAIN, metadata);
    Status::with_error_details(Code::ResourceExhausted, message, details)
}

pub(crate) fn overloaded(limit: usize) -> Status {
    let message = format!("the server has its limit of {limit} calls open (--max-streams)");
    with_reason(Code::Unavailable, error_info::OVERLOADED, message)
}

pub(crate) fn gave_up_stream_place(limit: usize) -> Status {
    let message = format!(
        "the server has its limit of {limit} calls open (--max-streams); this one was idle, and its \
         caller held more than a newcomer's"
    );
    with_reason(Code::Unavailable, error_info::OVERLOADED, message)
}

pub(crate) fn gave_up_connection_place(limit: usize) -> Status {
    let message = format!(
        "the server has its limit of {limit} connections open (--max-connections), and a newcomer needs this one's place"
    );
    with_reason(Code::Unavailable, error_info::OVERLOADED, message)
}

pub(crate) fn gave_up_memory(flag: &str) -> Status {
    let message = format!(
        "the server is short of memory ({flag}); this caller held some without moving any \
         bytes"
    );
    with_reason(Code::Unavailable, error_info::STALLED, message)
}

pub(crate) fn stalled(timeout: Duration) -> Status {
    let message = format!(
        "the call held memory for a large message and moved next to no bytes for {timeout:?} \
         (--stall-timeout)"
    );
    with_reason(Code::Unavailable, error_info::STALLED, message)
}

pub(crate) fn draining() -> Status {
    let message = "the server is shutting down; send what is unanswered again";
    with_reason(Code::Unavailable, error_info::DRAINING, message.to_owned())
}

pub(crate) fn deadline_exceeded() -> Status {
    Status::deadline_exceeded("the call's deadline has passed")
}

pub(crate) fn cancelled() -> Status {
    Status::cancelled("the caller has gone")
}

pub(crate) fn unauthenticated() -> Status {
    Status::unauthenticated("the token is missing or wrong; send \"authorization: Bearer TOKEN\"")
}

pub(crate) fn token_revoked() -> Status {
    Status::unauthenticated("the call's token has been removed from the server")
}

pub(crate) fn distrusted() -> Status {
    Status::unauthenticated("the server no longer trusts the authority of the client's certificate")
}

pub(crate) fn unfinished(timeout: Duration) -> Status {
    Status::deadline_exceeded(format!("the health request was not finished within {timeout:?}"))
}

pub(crate) fn unknown_method() -> Status {
    Status::unimplemented("no such method; this is treecolor.v1.SolverService")
}

pub(crate) fn unknown_compression() -> Status {
    Status::unimplemented("that compression is not supported; use gzip or zstd")
}

/// The caller broke gRPC's framing, so nothing after this point can be trusted.
pub(crate) fn broken_framing(cause: impl Display) -> Status {
    Status::internal(format!("{BROKEN_FRAMING}: {cause}"))
}

pub(crate) fn internal(cause: impl Display) -> Status {
    tracing::error!(%cause, "a request failed inside the server");
    Status::internal("the server failed on this request")
}

/// The label of a status with which the server turned a call away. A rejected game, a passed
/// deadline and a cancellation are not refusals.
pub(crate) fn cause_of_refusal(status: &Status) -> Option<&'static str> {
    let reason = || status.get_details_error_info().map(|info| info.reason).unwrap_or_default();
    match status.code() {
        Code::Unauthenticated => Some("unauthenticated"),
        Code::Unimplemented => Some("unimplemented"),
        Code::Unavailable | Code::ResourceExhausted => {
            let (reason, causes) =
                (reason(), ["overloaded", "stalled", "draining", "message_too_large"]);
            causes.into_iter().find(|cause| cause.eq_ignore_ascii_case(&reason))
        }
        Code::Internal if status.message().starts_with(BROKEN_FRAMING) => Some("broken_framing"),
        _ => None,
    }
}
