//! An open call, from its admission to its end.

use std::{
    pin::Pin,
    sync::{Arc, OnceLock},
    task::{Context, Poll},
};

use bytes::Bytes;
use futures_util::task::AtomicWaker;
use http_body::{Body as _, Frame};
use parking_lot::Mutex;
use tokio::time::Instant;
use tonic::{Status, body::Body};

use super::{
    connection::{Connection, HttpVersion, Peer},
    connection_limit::{ConnectionLimit, ConnectionUse},
    footprint::CallFootprint,
    holder::Holder,
    registry::{Registration, Registry},
    shares::SharePermit,
    stall::StallClock,
    stream_limit::StreamLimit,
    waiting_limit::WaitingLimit,
};
use crate::{
    access::Token, limits::WAITING_STREAM_OVERHEAD, observe::CallRecord, status::Refusal,
    wire::Format,
};

/// A call is open until the last byte of its response has been given to the socket.
#[derive(Debug)]
pub(crate) struct Call {
    pub(crate) connection: Arc<Connection>,
    pub(crate) holder: Holder,
    pub(crate) record: CallRecord,
    pub(crate) headers: CallHeaders,
    /// How far its caller may send ahead of what we have read.
    pub(crate) window: usize,
    pub(crate) footprint: CallFootprint,
    pub(crate) stall: Arc<StallClock>,
    stream_permit: Mutex<Option<SharePermit>>,
    /// This is set while the call counts as waiting.
    waiting_permit: Mutex<Option<SharePermit>>,
    connection_use: OnceLock<ConnectionUse>,
    /// The response is kept here because nobody polls a response while its reader grants no window, and the
    /// memory and the work behind it must be freed all the same.
    response: Mutex<Option<Body>>,
    stopped: Signal<Refusal>,
    ended: Signal<Status>,
    _registration: Registration<Self>,
}

/// What a call's headers say.
#[derive(Debug)]
pub(crate) struct CallHeaders {
    pub(crate) deadline: Option<Instant>,
    /// The call is stopped when this is revoked.
    pub(crate) token: Option<Arc<Token>>,
    /// Set if the call is a plain POST, and not gRPC.
    pub(crate) post: Option<Format>,
}

impl CallHeaders {
    pub(crate) fn is_json(&self) -> bool {
        self.post == Some(Format::Json)
    }
}

/// A value that is given once, and the task that waits for it.
#[derive(Debug)]
struct Signal<T> {
    value: OnceLock<T>,
    waker: AtomicWaker,
}

impl Registry<Call> {
    /// `window` is how far its caller may send ahead.
    pub(crate) fn open(
        &self,
        connection: Arc<Connection>,
        peer: &Peer,
        record: CallRecord,
        headers: CallHeaders,
        window: usize,
    ) -> Arc<Call> {
        if !record.method.is_health() {
            connection.set_latest_caller(peer);
        }
        let footprint = connection.footprint.open_call(window);
        self.add(|registration| Call {
            holder: Holder { caller: peer.id, connection: connection.id },
            connection,
            record,
            headers,
            window,
            footprint,
            stall: Arc::default(),
            stream_permit: Mutex::default(),
            waiting_permit: Mutex::default(),
            connection_use: OnceLock::new(),
            response: Mutex::default(),
            stopped: Signal::new(),
            ended: Signal::new(),
            _registration: registration,
        })
    }
}

impl Call {
    pub(crate) fn take_stream_permit(&self, streams: &StreamLimit) -> Result<(), Refusal> {
        *self.stream_permit.lock() = Some(streams.admit(self.holder.caller)?);
        Ok(())
    }

    pub(crate) fn has_stream_permit(&self) -> bool {
        self.stream_permit.lock().is_some()
    }

    pub(crate) fn use_connection(&self, connections: &ConnectionLimit) -> Result<(), Refusal> {
        _ = self.connection_use.set(connections.admit_call(&self.connection, self.holder.caller)?);
        Ok(())
    }

    /// Counts the call as waiting, unless it is counted already. Its caller may send `bytes` meanwhile,
    /// of which HTTP holds at most a window.
    pub(crate) fn begin_waiting(&self, limit: &WaitingLimit, bytes: usize) -> Result<(), Status> {
        let mut permit = self.waiting_permit.lock();
        if permit.is_none() {
            let bytes = match self.connection.http_version() {
                HttpVersion::Http1 => self.window,
                HttpVersion::Http2 => bytes.min(self.window) + WAITING_STREAM_OVERHEAD,
            };
            let admitted = limit.admit(self.holder.caller, bytes);
            *permit = Some(admitted.map_err(|refusal| self.record.refuse(refusal))?);
        }
        Ok(())
    }

    /// Notes that we have read all that the caller has sent, so HTTP holds nothing for the call.
    pub(crate) fn end_waiting(&self) {
        *self.waiting_permit.lock() = None;
    }

    /// Reads no further request. The answers to earlier ones are sent, and then the refusal.
    pub(crate) fn stop(&self, refusal: Refusal) {
        if self.record.method.is_health() {
            // A watch has read its only request long ago.
            return self.end(self.record.refuse(refusal));
        }
        self.stopped.raise(refusal);
    }

    /// Drops all that the call holds and does. The status follows what HTTP/2 already has.
    pub(crate) fn end(&self, status: Status) {
        self.finish(&status);
        self.ended.raise(status);
        self.drop_response();
    }

    /// Records the status, and frees the call's permits. That comes before the status is sent, so that
    /// a caller who reads it can call again.
    pub(crate) fn finish(&self, status: &Status) {
        self.record.ended(status);
        *self.stream_permit.lock() = None;
        self.end_waiting();
    }

    /// Fails once the call has been stopped, and wakes this task then.
    pub(crate) fn check_stopped(&self, cx: &Context<'_>) -> Result<(), Status> {
        self.stopped.check(cx).map_err(|refusal| self.record.refuse(refusal))
    }

    /// Fails once the call has been ended, and wakes this task then.
    pub(crate) fn check_ended(&self, cx: &Context<'_>) -> Result<(), Status> {
        self.ended.check(cx)
    }

    pub(super) fn stopped_with(&self) -> Option<Refusal> {
        self.stopped.value.get().cloned()
    }

    pub(super) fn has_ended(&self) -> bool {
        self.ended.value.get().is_some()
    }

    pub(crate) fn set_response(&self, body: Body) {
        *self.response.lock() = Some(body);
    }

    pub(crate) fn poll_response(
        &self,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let mut response = self.response.lock();
        self.check_ended(cx)?;
        response.as_mut().map_or(Poll::Ready(None), |body| Pin::new(body).poll_frame(cx))
    }

    pub(crate) fn drop_response(&self) {
        // The body is dropped after the lock has been released, since that may stop a whole task.
        let response = self.response.lock().take();
        drop(response);
    }
}

impl<T: Clone> Signal<T> {
    fn new() -> Self {
        Self { value: OnceLock::new(), waker: AtomicWaker::new() }
    }

    fn raise(&self, value: T) {
        _ = self.value.set(value);
        self.waker.wake();
    }

    /// Fails with the value once it has been given, and wakes this task then.
    fn check(&self, cx: &Context<'_>) -> Result<(), T> {
        self.waker.register(cx.waker());
        match self.value.get() {
            Some(value) => Err(value.clone()),
            None => Ok(()),
        }
    }
}
