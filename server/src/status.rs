//! Every status that ends a call. A status travels in a header, so its message is short.

use std::{collections::HashMap, fmt::Display, time::Duration};

use bytesize::ByteSize;
use prost::Message;
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt, pb};
use treecolor_proto::{error_info, v1};

/// The [`Refusal::cause`] of the calls that a drain ends.
pub(crate) const DRAINING: &str = "draining";

/// A status with which the server turns a call away. A rejected game, a passed deadline and a
/// cancellation are not refusals.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    /// The refusal's label in the metrics and the log.
    pub(crate) cause: &'static str,
    pub(crate) status: Status,
}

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

fn unavailable(reason: &str, message: String) -> Status {
    let details = ErrorDetails::with_error_info(reason, error_info::DOMAIN, HashMap::new());
    Status::with_error_details(Code::Unavailable, message, details)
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
pub(crate) fn message_too_large(size: Option<usize>, limit: SizeLimit) -> Refusal {
    let message = match size {
        Some(size) => format!("a message of {size} bytes is"),
        None => "a compressed message expands".to_owned(),
    };
    too_large(&message, limit)
}

/// For a body that did not declare its length.
pub(crate) fn body_too_large(limit: SizeLimit) -> Refusal {
    too_large("the body goes on", limit)
}

fn too_large(subject: &str, limit: SizeLimit) -> Refusal {
    let SizeLimit { bytes: limit, set_by } = limit;
    let message = format!("{subject} past the limit of {} ({set_by})", readable(limit));
    let metadata = [(error_info::LIMIT.to_owned(), limit.to_string())];
    let details =
        ErrorDetails::with_error_info(error_info::MESSAGE_TOO_LARGE, error_info::DOMAIN, metadata);
    let status = Status::with_error_details(Code::ResourceExhausted, message, details);
    Refusal { cause: "message_too_large", status }
}

fn overloaded(message: String) -> Refusal {
    Refusal { cause: "overloaded", status: unavailable(error_info::OVERLOADED, message) }
}

pub(crate) fn past_share_of_streams(held: usize, limit: usize) -> Refusal {
    overloaded(format!(
        "this caller has {held} calls open, which is its share of the server's {limit} \
         (--max-streams)"
    ))
}

pub(crate) fn past_share_of_connections(held: usize, limit: usize) -> Refusal {
    overloaded(format!(
        "this caller has calls on {held} connections, which is its share of the server's {limit} \
         (--max-connections)"
    ))
}

pub(crate) fn evicted(limit: usize) -> Refusal {
    overloaded(format!(
        "the server has its limit of {limit} connections open (--max-connections), and is closing \
         this idle one for a newcomer; connect again"
    ))
}

pub(crate) fn too_many_waiting(held: usize) -> Refusal {
    overloaded(format!(
        "the server is short of memory (--max-memory), and this caller's calls that wait for their turn \
         already take {}, which is its share; send fewer large games at once",
        readable(held)
    ))
}

pub(crate) fn waited_for_budget(timeout: Duration, budget: usize) -> Refusal {
    overloaded(format!(
        "a large request has waited {timeout:?} (--stall-timeout) for its part of the server's {} \
         (--memory-budget); that part includes this caller's unread replies on other streams",
        readable(budget)
    ))
}

pub(crate) fn budget_too_small_for_all(budget: usize) -> Refusal {
    overloaded(format!(
        "this large request and those before it cannot all be solved in the server's {} \
         (--memory-budget)",
        readable(budget)
    ))
}

pub(crate) fn out_of_memory() -> Refusal {
    overloaded("the process is near its --max-memory, and this caller has held much of it".into())
}

pub(crate) fn stalled(timeout: Duration) -> Refusal {
    let message = format!(
        "the call held memory for a message and moved next to no bytes for {timeout:?} \
         (--stall-timeout)"
    );
    Refusal { cause: "stalled", status: unavailable(error_info::STALLED, message) }
}

pub(crate) fn draining() -> Refusal {
    let message = "the server is shutting down; send what is unanswered again";
    Refusal { cause: DRAINING, status: unavailable(error_info::DRAINING, message.to_owned()) }
}

pub(crate) fn deadline_exceeded() -> Status {
    Status::deadline_exceeded("the call's deadline has passed")
}

pub(crate) fn unreadable_timeout() -> Status {
    Status::invalid_argument("connect-timeout-ms must be a whole number of milliseconds")
}

pub(crate) fn cancelled() -> Status {
    Status::cancelled("the caller has gone")
}

fn unauthenticated(message: &str) -> Refusal {
    Refusal { cause: "unauthenticated", status: Status::unauthenticated(message) }
}

pub(crate) fn wrong_token() -> Refusal {
    unauthenticated("the token is missing or wrong; send \"authorization: Bearer TOKEN\"")
}

pub(crate) fn token_revoked() -> Refusal {
    unauthenticated("the call's token has been removed from the server")
}

pub(crate) fn distrusted() -> Refusal {
    unauthenticated("the server no longer trusts the authority of the client's certificate")
}

pub(crate) fn certificate_expired() -> Refusal {
    unauthenticated("the client's certificate has expired; connect again with a new one")
}

pub(crate) fn unfinished(timeout: Duration) -> Status {
    Status::deadline_exceeded(format!("the health request was not finished within {timeout:?}"))
}

fn unimplemented(message: &str) -> Refusal {
    Refusal { cause: "unimplemented", status: Status::unimplemented(message) }
}

pub(crate) fn unknown_method() -> Refusal {
    unimplemented("no such method; this is treecolor.v1.SolverService")
}

pub(crate) fn unknown_compression() -> Refusal {
    unimplemented("that compression is not supported; use gzip or zstd")
}

/// The caller broke gRPC's framing, so nothing after this point can be trusted.
pub(crate) fn broken_framing(cause: impl Display) -> Refusal {
    let status = Status::internal(format!("the request stream is broken: {cause}"));
    Refusal { cause: "broken_framing", status }
}

/// The body of a POST could not be read to its end.
pub(crate) fn broken_body() -> Refusal {
    let message = "the request's body ends before its length, or its chunks are not well formed";
    Refusal { cause: "broken_framing", status: Status::invalid_argument(message) }
}

pub(crate) fn internal(cause: impl Display) -> Status {
    tracing::error!(%cause, "a request failed inside the server");
    Status::internal("the server failed on this request")
}
