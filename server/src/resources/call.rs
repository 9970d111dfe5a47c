//! What the server knows of one call, and the handles by which it is ended early.

use std::{
    pin::Pin,
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    task::{Context, Poll},
    time::Duration,
};

use bytes::Bytes;
use futures_util::task::AtomicWaker;
use http_body::{Body as _, Frame};
use parking_lot::Mutex;
use slab::Slab;
use tokio::{sync::OwnedSemaphorePermit, time::Instant};
use tonic::{Status, body::Body};

use super::{
    connection::Connection,
    holder::{CallerId, Holder},
};
use crate::{access::Token, observe::CallRecord};

/// All calls that are open. Clones share them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Calls(Arc<Mutex<Slab<Weak<Call>>>>);

/// A call is open until the last byte of its response has been given to the socket.
#[derive(Debug)]
pub(crate) struct Call {
    pub(crate) connection: Arc<Connection>,
    pub(crate) holder: Holder,
    pub(crate) record: CallRecord,
    pub(crate) terms: Terms,
    pub(super) place: Mutex<Option<OwnedSemaphorePermit>>,
    /// It is kept here because nobody polls a response while its reader grants no window, and the
    /// memory and the work behind it must be freed all the same.
    response: Mutex<Option<Body>>,
    stopped: Signal,
    ended: Signal,
    /// By [`State`].
    amounts: [AtomicUsize; 3],
    received: AtomicUsize,
    /// The bytes that bring the call nearer to freeing memory: its responses, and its admitted uploads.
    progress: AtomicUsize,
    clocks: Mutex<Clocks>,
    /// Health calls and refused ones do not keep their connection from being idle.
    uses_connection: AtomicBool,
    calls: Calls,
    key: usize,
}

/// What ends a call, however busy it is.
#[derive(Debug)]
pub(crate) struct Terms {
    pub(crate) deadline: Option<Instant>,
    /// The call is stopped when this is revoked.
    pub(crate) token: Option<Arc<Token>>,
}

/// A call can be in each of these several times at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    /// The server is at work on one of its games, so a pause is not the caller's fault.
    Solving,
    /// It holds budget for a message that its caller has yet to send or to read.
    HoldingBudget,
    /// Its replies wait for the caller, or its next request for room or for the budget. Meanwhile HTTP/2 keeps
    /// up to a window of further requests.
    HeldBack,
}

/// Keeps a call in a state until it is dropped.
#[derive(Debug)]
#[must_use]
pub(crate) struct InState {
    pub(crate) call: Arc<Call>,
    state: State,
    amount: usize,
}

/// A status that is given once, and the task that waits for it.
#[derive(Debug, Default)]
struct Signal {
    status: OnceLock<Status>,
    waker: AtomicWaker,
}

/// One for each of [`Call::idle`], [`Call::stuck`] and [`Call::stalled`].
#[derive(Debug)]
struct Clocks {
    idle: IdleClock,
    stuck: IdleClock,
    stalled: IdleClock,
}

/// Tells how long a count has stood still. It learns of a change when it is read, so that moving
/// bytes takes no look at the time.
#[derive(Clone, Copy, Debug)]
struct IdleClock {
    count: usize,
    since: Instant,
}

impl Calls {
    pub(crate) fn open(
        &self,
        connection: Arc<Connection>,
        caller: CallerId,
        record: CallRecord,
        terms: Terms,
    ) -> Arc<Call> {
        let holder = Holder { caller, connection: connection.id };
        let clock = IdleClock { count: 0, since: record.began };
        let mut calls = self.0.lock();
        let entry = calls.vacant_entry();
        let call = Arc::new(Call {
            clocks: Mutex::new(Clocks { idle: clock, stuck: clock, stalled: clock }),
            uses_connection: AtomicBool::new(false),
            connection,
            holder,
            record,
            terms,
            place: Mutex::default(),
            response: Mutex::default(),
            stopped: Signal::default(),
            ended: Signal::default(),
            amounts: Default::default(),
            received: AtomicUsize::new(0),
            progress: AtomicUsize::new(0),
            calls: self.clone(),
            key: entry.key(),
        });
        entry.insert(Arc::downgrade(&call));
        call
    }

    pub(crate) fn all(&self) -> Vec<Arc<Call>> {
        self.0.lock().iter().filter_map(|(_, call)| call.upgrade()).collect()
    }

    pub(crate) fn of(&self, connection: &Connection) -> impl Iterator<Item = Arc<Call>> {
        self.all().into_iter().filter(|call| call.connection.id == connection.id)
    }
}

impl Call {
    /// Counts this call as a use of its connection, which now belongs to its caller.
    pub(crate) fn use_connection(&self) {
        self.uses_connection.store(true, Relaxed);
        let mut usage = self.connection.usage.lock();
        usage.open_calls += 1;
        if usage.latest.id != self.holder.caller {
            (usage.latest.id, usage.latest.caller) =
                (self.holder.caller, self.record.log.caller.clone());
        }
    }

    pub(super) fn uses_connection(&self) -> bool {
        self.uses_connection.load(Relaxed)
    }

    /// Reads no further request. The answers to earlier ones are sent, and then the status.
    pub(crate) fn stop(&self, status: Status) {
        if self.record.method.is_health() {
            // A watch has read its only request long ago.
            return self.end(status);
        }
        self.stopped.raise(status);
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
        self.stopped.check(cx)
    }

    /// Fails once the call has been ended, and wakes this task then.
    pub(crate) fn check_ended(&self, cx: &Context<'_>) -> Result<(), Status> {
        self.ended.check(cx)
    }

    pub(super) fn stopped_with(&self) -> Option<Status> {
        self.stopped.status.get().cloned()
    }

    pub(super) fn has_ended(&self) -> bool {
        self.ended.status.get().is_some()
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

    /// `amount` is the bytes for [`State::HoldingBudget`], and otherwise 1.
    pub(crate) fn enter(self: &Arc<Self>, state: State, amount: usize) -> InState {
        self.amounts[state as usize].fetch_add(amount, Relaxed);
        match state {
            State::HeldBack => _ = self.connection.held_back.fetch_add(amount, Relaxed),
            // The wait for the budget was not the caller's doing.
            State::HoldingBudget => self.count_progress(1),
            State::Solving => {}
        }
        InState { call: self.clone(), state, amount }
    }

    pub(super) fn amount(&self, state: State) -> usize {
        self.amounts[state as usize].load(Relaxed)
    }

    pub(super) fn is(&self, state: State) -> bool {
        self.amount(state) > 0
    }

    pub(crate) fn count_received(&self, bytes: usize) {
        self.received.fetch_add(bytes, Relaxed);
    }

    pub(crate) fn count_progress(&self, bytes: usize) {
        self.progress.fetch_add(bytes, Relaxed);
    }

    /// How long it has moved no byte in either direction.
    pub(super) fn idle(&self, now: Instant) -> Duration {
        let moved = self.received.load(Relaxed).wrapping_add(self.progress.load(Relaxed));
        self.clocks.lock().idle.read(moved, 0, self.is(State::Solving), now)
    }

    /// How long it has held memory and done nothing toward freeing it.
    pub(super) fn stuck(&self, now: Instant) -> Duration {
        let holds_memory = self.is(State::HoldingBudget) || self.is(State::HeldBack);
        let is_excused = self.is(State::Solving) || !holds_memory;
        self.clocks.lock().stuck.read(self.progress.load(Relaxed), 0, is_excused, now)
    }

    /// How long it has held budget, or has stayed after giving way, without moving more than `enough` bytes.
    pub(super) fn stalled(&self, enough: usize, now: Instant) -> Duration {
        let must_move = self.is(State::HoldingBudget) || self.record.has_given_way();
        let is_excused = self.is(State::Solving) || !must_move;
        self.clocks.lock().stalled.read(self.progress.load(Relaxed), enough, is_excused, now)
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.calls.0.lock().remove(self.key);
        if self.uses_connection() {
            let mut usage = self.connection.usage.lock();
            (usage.open_calls, usage.last_call_ended) = (usage.open_calls - 1, Instant::now());
        }
    }
}

impl Drop for InState {
    fn drop(&mut self) {
        self.call.amounts[self.state as usize].fetch_sub(self.amount, Relaxed);
        if self.state == State::HeldBack {
            self.call.connection.held_back.fetch_sub(self.amount, Relaxed);
        }
    }
}

impl Signal {
    fn raise(&self, status: Status) {
        _ = self.status.set(status);
        self.waker.wake();
    }

    fn check(&self, cx: &Context<'_>) -> Result<(), Status> {
        self.waker.register(cx.waker());
        self.status.get().cloned().map_or(Ok(()), Err)
    }
}

impl IdleClock {
    /// The clock starts again if the count has grown by more than `step`, or the call is excused.
    fn read(&mut self, count: usize, step: usize, is_excused: bool, now: Instant) -> Duration {
        if is_excused || count.wrapping_sub(self.count) > step {
            *self = Self { count, since: now };
        }
        now.saturating_duration_since(self.since)
    }
}
