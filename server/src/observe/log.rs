//! The log's lines about one call or connection.
//!
//! Text from callers is logged as string fields, which every log format quotes and escapes.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use http::HeaderMap;
use tonic::Status;

use super::{Caller, Method};

const MAX_REQUEST_ID_BYTES: usize = 128;

/// What every line says about where it comes from.
#[derive(Debug)]
pub(crate) struct Log {
    pub(crate) caller: Arc<Caller>,
    peer: Option<SocketAddr>,
    trace_id: Option<String>,
    request_id: Option<String>,
}

/// Where a game's time went.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SlowGame {
    pub(crate) arriving: Duration,
    pub(crate) waiting: Duration,
    pub(crate) solving: Duration,
}

/// Logs a line with the fields that say where it comes from.
macro_rules! log_line {
    ($level:ident, $log:expr, $($fields:tt)*) => {
        tracing::$level!(
            peer = $log.peer.map(display),
            trace_id = $log.trace_id.as_deref(),
            request_id = $log.request_id.as_deref(),
            caller = $log.caller.name.as_str(),
            $($fields)*
        )
    };
}

/// Logs a warning. If this caller has had one for this reason lately, it logs a debug line instead.
macro_rules! log_warning {
    ($log:expr, $reason:expr, $message:literal, $($fields:tt)*) => {
        match $log.caller.may_warn($reason) {
            Some(unlogged) => log_line!(warn, $log, reason = $reason, $($fields)*, unlogged, $message),
            None => log_line!(debug, $log, reason = $reason, $($fields)*, $message),
        }
    };
}

impl Log {
    pub(crate) fn of_connection(caller: Arc<Caller>, peer: Option<SocketAddr>) -> Self {
        Self { caller, peer, trace_id: None, request_id: None }
    }

    pub(crate) fn of_call(
        caller: Arc<Caller>,
        peer: Option<SocketAddr>,
        headers: &HeaderMap,
    ) -> Self {
        let trace_id =
            headers.get("traceparent").and_then(|header| trace_id(header.to_str().ok()?));
        let request_id = headers.get("x-request-id").map(|id| {
            let id = &id.as_bytes()[..id.len().min(MAX_REQUEST_ID_BYTES)];
            String::from_utf8_lossy(id).into_owned()
        });
        Self { caller, peer, trace_id: trace_id.map(str::to_owned), request_id }
    }

    pub(super) fn rejected(&self, reason: &'static str, id: &str, detail: &str) {
        log_warning!(self, reason, "a game was rejected", id, detail);
    }

    pub(crate) fn slow(&self, id: &str, nodes: usize, times: SlowGame) {
        let arriving_ms = milliseconds(times.arriving);
        let waiting_ms = milliseconds(times.waiting);
        let solving_ms = milliseconds(times.solving);
        log_warning!(
            self,
            "slow",
            "a game was slow",
            id,
            nodes,
            arriving_ms,
            waiting_ms,
            solving_ms
        );
    }

    pub(crate) fn refused(&self, reason: &'static str, detail: &str) {
        log_warning!(self, reason, "a call was refused", detail);
    }

    /// `reason` is the limit that the connection was closed for.
    pub(crate) fn closed(&self, reason: &'static str, detail: &str) {
        log_warning!(self, reason, "a connection was closed", detail);
    }

    pub(crate) fn all_streams_open(&self, streams_per_connection: usize) {
        log_warning!(
            self,
            "streams_per_connection",
            "a connection has all its streams open, so its further calls wait",
            streams_per_connection
        );
    }

    pub(crate) fn unread(&self, stall_timeout: Duration) {
        log_warning!(
            self,
            "unread_replies",
            "a stream is held back until its caller reads the replies",
            stall_timeout_ms = milliseconds(stall_timeout)
        );
    }

    pub(crate) fn short_of_memory(&self, bytes: usize) {
        if self.caller.may_warn("nobody_to_blame").is_some() {
            tracing::warn!(bytes, "memory is short (--max-memory), but no connection holds much");
        }
    }

    pub(super) fn passed_deadline(&self, method: Method, time: Duration) {
        let method = method.name();
        let duration_ms = milliseconds(time);
        log_warning!(self, "deadline", "a call passed its deadline", method, duration_ms);
    }

    pub(super) fn ended(&self, method: Method, status: &Status, time: Duration) {
        log_line!(
            debug,
            self,
            method = method.name(),
            code = ?status.code(),
            detail = Some(status.message()).filter(|it| !it.is_empty()),
            duration_ms = milliseconds(time),
            "a call ended"
        );
    }

    pub(crate) fn connection_failed(&self, cause: &str) {
        log_line!(debug, self, cause, "a connection failed");
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

/// The trace id of a `traceparent` header that is valid by W3C Trace Context.
fn trace_id(header: &str) -> Option<&str> {
    let mut parts = header.split('-');
    let mut hex = |digits: usize| {
        let is_hex = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
        parts.next().filter(|part| part.len() == digits && part.bytes().all(is_hex))
    };
    let version = hex(2)?;
    let trace = hex(32)?;
    let parent = hex(16)?;
    let _flags = hex(2)?;
    let is_zero = |id: &str| id.bytes().all(|digit| digit == b'0');
    // Only a later version may have further parts.
    let is_known_form = version != "ff" && (version != "00" || parts.next().is_none());
    (is_known_form && !is_zero(trace) && !is_zero(parent)).then_some(trace)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_valid_traceparent_gives_its_trace_id() {
        let trace = "1a".repeat(16);
        let parent = "2b".repeat(8);
        for (header, is_valid) in [
            ("00-T-P-01", true),
            ("01-T-P-00-more", true),
            ("00-T-P-01-more", false),
            ("ff-T-P-01", false),
            ("00-T-P", false),
            ("00-T0-P-01", false),
            ("00-T-P-0A", false),
            ("00-T-0000000000000000-01", false),
            ("00-00000000000000000000000000000000-P-01", false),
        ] {
            let header = header.replace('T', &trace).replace('P', &parent);
            assert_eq!(trace_id(&header), is_valid.then_some(&*trace), "{header}");
        }
    }
}
