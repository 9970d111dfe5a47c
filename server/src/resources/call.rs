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
    connection::{Connection, Peer},
    connections::{ConnectionPlaces, ConnectionUse},
    footprint::CallFootprint,
    holder::Holder,
    registry::{Registration, Registry},
    stall::StallClock,
    streams::{StreamPlace, StreamPlaces},
};
use crate::{access::Token, observe::CallRecord, status::Refusal, wire::Format};

/// A call is open until the last byte of its response has been given to the socket.
#[derive(Debug)]
pub(crate) struct Call {
    pub(crate) connection: Arc<Connection>,
    pub(crate) holder: Holder,
    pub(crate) record: CallRecord,
    pub(crate) terms: Terms,
    pub(crate) footprint: CallFootprint,
    pub(crate) stall: Arc<StallClock>,
    place: Mutex<Option<StreamPlace>>,
    connection_use: OnceLock<ConnectionUse>,
    /// It is kept here because nobody polls a response while its reader grants no window, and the
    /// memory and the work behind it must be freed all the same.
    response: Mutex<Option<Body>>,
    stopped: Signal<Refusal>,
    ended: Signal<Status>,
    _registration: Registration<Self>,
}

/// What a call's headers have settled.
#[derive(Debug)]
pub(crate) struct Terms {
    pub(crate) deadline: Option<Instant>,
    /// The call is stopped when this is revoked.
    pub(crate) token: Option<Arc<Token>>,
    /// Set if the call is a plain POST, and not gRPC.
    pub(crate) post: Option<Format>,
}

impl Terms {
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
        terms: Terms,
        window: usize,
    ) -> Arc<Call> {
        if !record.method.is_health() {
            connection.set_latest_caller(peer);
        }
        let (footprint, stall) = (connection.footprint.open_call(window), Arc::default());
        self.add(|_registration| Call {
            holder: Holder { caller: peer.id, connection: connection.id },
            connection,
            record,
            terms,
            footprint,
            stall,
            place: Mutex::default(),
            connection_use: OnceLock::new(),
            response: Mutex::default(),
            stopped: Signal::new(),
            ended: Signal::new(),
            _registration,
        })
    }
}

impl Call {
    pub(crate) fn take_place(&self, streams: &StreamPlaces) -> Result<(), Refusal> {
        *self.place.lock() = Some(streams.admit(self.holder.caller)?);
        Ok(())
    }

    pub(crate) fn has_place(&self) -> bool {
        self.place.lock().is_some()
    }

    pub(crate) fn use_connection(&self, connections: &ConnectionPlaces) -> Result<(), Refusal> {
        _ = self.connection_use.set(connections.admit_call(&self.connection, self.holder.caller)?);
        Ok(())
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

    /// Records the status, and frees the call's place. That comes before the status is sent, so that
    /// a caller who reads it can call again.
    pub(crate) fn finish(&self, status: &Status) {
        self.record.ended(status);
        self.place.lock().take();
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

    fn check(&self, cx: &Context<'_>) -> Result<(), T> {
        self.waker.register(cx.waker());
        self.value.get().cloned().map_or(Ok(()), Err)
    }
}
