//! Unpacks, measures and solves a large request, within the memory budget. These are stages 4 to 6 of a
//! [large request](super).

use std::{mem, time::Duration};

use bytes::Bytes;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use treecolor_solver::{Reason, Rejection};

use super::handoff::LargeRequest;
use crate::{
    answer::Answerer,
    messages::{Compression, SMALL},
    resources::{BudgetPermit, Need, StallGuard, cost},
    status,
    wire::Request,
};

/// A game that takes this much memory is huge.
const HUGE: usize = 32 << 20;

pub(crate) struct LargeGame {
    answerer: Answerer,
    request: LargeRequest,
    /// This is dropped once the permit has all that the solve needs.
    waiting_for_memory: Option<oneshot::Sender<()>>,
}

/// Keeps its memory in the budget until its last byte has been sent.
struct LargeReply {
    bytes: Bytes,
    _permit: BudgetPermit,
    _holding: StallGuard,
}

/// Why an attempt did not get as far as the solver.
enum Interrupted {
    /// Only the message has been kept. It can be tried again once the permit has this.
    NeedsMemory(Need),
    /// The request has been rejected, or its call refused.
    Ended(Result<Bytes, Status>),
}

/// What came of decompressing a message and reading its JSON.
struct Unpacked {
    /// This is `None` for as long as the message itself will do.
    bytes: Option<Vec<u8>>,
    /// What the message and its unpacking have taken together.
    memory: usize,
}

/// Answers a request that is only just large, if it is cheap and its memory is free. Returns the reply,
/// and about how long it took.
///
/// A list of 8,501 nodes takes 68 KB, which makes it large, but is solved in under 20 µs. The hop to a
/// thread and back would take longer than that. Without the hop, such a game is 1.8 to 2.8 times as fast,
/// and one of 30,001 nodes 1.2 to 1.6 times.
pub(crate) fn try_on_the_spot(
    answerer: &mut Answerer,
    request: &mut LargeRequest,
) -> Option<(Result<Bytes, Status>, Duration)> {
    let LargeRequest { message, compression, permit, began, .. } = request;
    let is_packed = compression.is_some() || answerer.call.headers.is_json();
    // Only a game on a thread is logged as slow.
    let is_slow = began.elapsed() > answerer.config().log_slow;
    if is_packed || is_slow || message.len() > 4 * SMALL {
        return None;
    }
    let mut request = Request::undecoded(message);
    answerer.decode(&mut request).ok()?;
    let config = answerer.config();
    let time = cost::time(&request, config);
    let memory = cost::memory(&request, config);
    let is_possible = time <= cost::MAX_TIME_ON_THE_SPOT
        && cost::reply_length(&request, config) <= SMALL
        && memory <= answerer.resources.budget.largest_permit()
        && permit.try_to_grow(Need { memory, reply: 0 });
    is_possible.then(|| (answerer.answer(&mut request, || false), time))
}

impl LargeGame {
    /// The receiver is closed when the game will wait for no more memory.
    pub(crate) fn new(answerer: Answerer, request: LargeRequest) -> (Self, oneshot::Receiver<()>) {
        let (sender, receiver) = oneshot::channel();
        (Self { answerer, request, waiting_for_memory: Some(sender) }, receiver)
    }

    /// The memory that a game needs is known only once a thread has measured it. If that much is not
    /// free, the game gives up the thread, waits for the memory, and starts again.
    pub(crate) async fn reply(mut self) -> Result<Bytes, Status> {
        let resources = self.answerer.resources.clone();
        let call = self.answerer.call.clone();
        loop {
            // The game goes to the thread, and comes back with the outcome.
            let work = move |cancelled| (self.attempt(&cancelled), self);
            let (outcome, game) = resources.threads.run(&call, work).await?;
            self = game;
            match outcome {
                Ok(reply) => return Ok(self.keep_only(reply)),
                Err(Interrupted::Ended(reply)) => return reply,
                Err(Interrupted::NeedsMemory(need)) => {
                    let _full_window = call.footprint.count_full_window();
                    // `grow` first gives back all but the message.
                    let grown = self.request.permit.grow(need).await;
                    grown.map_err(|refusal| call.record.refuse(refusal))?;
                }
            }
        }
    }

    /// Gives back all of the permit but what a large `reply` takes.
    fn keep_only(self, reply: Bytes) -> Bytes {
        if reply.len() <= SMALL {
            return reply;
        }
        let LargeRequest { message, mut permit, .. } = self.request;
        drop(message);
        permit.shrink_to_reply(reply.len());
        let holding = self.answerer.call.stall.holding_budget();
        Bytes::from_owner(LargeReply { bytes: reply, _permit: permit, _holding: holding })
    }

    fn attempt(&mut self, cancelled: &CancellationToken) -> Result<Bytes, Interrupted> {
        self.answerer.start_job(self.request.began, self.request.arriving);
        let mut unpacked = Unpacked { bytes: None, memory: self.request.message.len() };
        if let Some(compression) = self.request.compression {
            unpacked = self.decompress(compression)?;
        }
        if self.answerer.call.headers.is_json() {
            unpacked = self.read_json(unpacked)?;
        }
        self.solve(&unpacked, cancelled)
    }

    fn decompress(&mut self, compression: Compression) -> Result<Unpacked, Interrupted> {
        let call = &self.answerer.call;
        let limit = self.answerer.config().size_limit(call.headers.post);
        let length = compression.measure(&self.request.message, limit.bytes);
        if length > limit.bytes {
            let status = call.record.refuse(status::message_too_large(None, limit));
            return Err(Interrupted::Ended(Err(status)));
        }
        let memory = self.request.message.len() + length;
        self.take_for_unpacking(memory)?;
        match compression.decompress(&self.request.message, length) {
            Ok(decompressed) => Ok(Unpacked { bytes: Some(decompressed), memory }),
            Err(cause) => {
                let message = format!("the message cannot be decompressed: {cause}");
                Err(self.reject_packed(Rejection::new(Reason::Malformed, "", message)))
            }
        }
    }

    fn read_json(&mut self, so_far: Unpacked) -> Result<Unpacked, Interrupted> {
        let decompressed = so_far.bytes.as_deref();
        let memory =
            so_far.memory + cost::reading_json(decompressed.unwrap_or(&self.request.message));
        self.take_for_unpacking(memory)?;
        match self.answerer.read_json(decompressed.unwrap_or(&self.request.message)) {
            Ok(protobuf) => Ok(Unpacked { bytes: Some(protobuf), memory }),
            Err(rejection) => Err(self.reject_packed(rejection)),
        }
    }

    /// Makes the permit cover so much `memory` in all.
    fn take_for_unpacking(&mut self, memory: usize) -> Result<(), Interrupted> {
        if memory > self.answerer.resources.budget.largest_permit() {
            return Err(self.reject_packed(over_budget(memory, &self.answerer)));
        }
        grow(&mut self.request.permit, Need { memory, reply: 0 })
    }

    /// Rejects a message that could not be unpacked. Its start may still hold its id.
    fn reject_packed(&mut self, rejection: Rejection) -> Interrupted {
        let start = match self.request.compression {
            Some(compression) => compression.decompress_start(&self.request.message, SMALL),
            None => Vec::new(),
        };
        Interrupted::Ended(self.answerer.reject(&start, rejection))
    }

    fn solve(
        &mut self,
        unpacked: &Unpacked,
        cancelled: &CancellationToken,
    ) -> Result<Bytes, Interrupted> {
        let answerer = &mut self.answerer;
        let (protobuf, packed) = match &unpacked.bytes {
            Some(protobuf) => (protobuf, Some(&mut self.request.message)),
            None => (&self.request.message, None),
        };
        let mut request = Request::undecoded(protobuf);
        if let Err(rejection) = answerer.decode(&mut request) {
            return Err(Interrupted::Ended(answerer.reject(protobuf, rejection)));
        }

        let need = need_of(&request, answerer);
        if need.memory > answerer.resources.budget.largest_permit() {
            let rejection = over_budget(need.memory, answerer);
            return Err(Interrupted::Ended(answerer.reject(protobuf, rejection)));
        }
        // After a wait the game is unpacked again, so it asks for at least what unpacking took.
        grow(&mut self.request.permit, Need { memory: need.memory.max(unpacked.memory), ..need })?;
        self.waiting_for_memory = None;

        // The need does not include the packed form, and no further attempt will read it.
        if let Some(packed) = packed {
            drop(mem::take(packed));
        }
        let reply = answerer.answer(&mut request, || cancelled.is_cancelled());
        // The allocator keeps a huge game's buffers, which makes the next such game much faster. The budget
        // does not count them, so they are kept only while nobody waits for it.
        if need.memory >= HUGE && answerer.resources.budget.has_waiters() {
            answerer.resources.pressure.release();
        }
        reply.map_err(|status| Interrupted::Ended(Err(status)))
    }
}

/// What it takes to solve a request, and to write its reply.
fn need_of(request: &Request<'_>, answerer: &Answerer) -> Need {
    let mut memory = cost::memory(request, answerer.config());
    let mut reply = cost::reply_length(request, answerer.config());
    if answerer.call.headers.is_json() {
        let (json_length, converting) = cost::writing_json(reply);
        memory += converting;
        reply = json_length;
    }
    // A small reply leaves the budget at once.
    Need { memory, reply: if reply > SMALL { reply } else { 0 } }
}

/// Takes the memory that a game is about to fill.
fn grow(permit: &mut BudgetPermit, need: Need) -> Result<(), Interrupted> {
    if permit.try_to_grow(need) { Ok(()) } else { Err(Interrupted::NeedsMemory(need)) }
}

impl AsRef<[u8]> for LargeReply {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// The rejection of a request that would take `cost` bytes.
pub(crate) fn over_budget(cost: usize, answerer: &Answerer) -> Rejection {
    let cost = status::readable(cost);
    let permit = status::readable(answerer.resources.budget.largest_permit());
    let budget = status::readable(answerer.config().memory_budget);
    let message = format!(
        "the request needs at least {cost} of memory, but one request can have only {permit} of the \
         server's {budget} (--memory-budget)"
    );
    Rejection::new(Reason::TooLarge, "tree", message)
}
