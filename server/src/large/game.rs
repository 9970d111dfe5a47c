//! Unpacks, measures and solves a large request, within the memory budget.

use std::time::Duration;

use bytes::Bytes;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use treecolor_solver::{Reason, Rejection};

use super::handoff::LargeRequest;
use crate::{
    answer::Answerer,
    messages::SMALL,
    resources::{BudgetPermit, Need, StallGuard, cost},
    status,
    wire::Request,
};

pub(crate) struct LargeGame {
    answerer: Answerer,
    request: LargeRequest,
    /// Dropped once the permit is all that the solve needs.
    waiting_for_memory: Option<oneshot::Sender<()>>,
}

/// Keeps its memory in the budget until its last byte has been sent.
struct LargeReply {
    bytes: Bytes,
    _permit: BudgetPermit,
    _holding: StallGuard,
}

enum Unfinished {
    /// Only the message has been kept. It can be tried again once the permit has this.
    NeedsMemory(Need),
    Failed(Status),
}

impl From<Status> for Unfinished {
    fn from(status: Status) -> Self {
        Self::Failed(status)
    }
}

/// Why a message does not reach the solver.
enum Stopped {
    Rejected(Rejection),
    Unfinished(Unfinished),
}

/// Answers a request that is only just large, if it is cheap and its memory is free. The hop to a thread
/// would take as long as solving it. Gives the reply, and about how long it took.
pub(crate) fn try_on_the_spot(
    answerer: &mut Answerer,
    request: &mut LargeRequest,
) -> Option<(Result<Bytes, Status>, Duration)> {
    let LargeRequest { message, compression, permit, began, .. } = request;
    let is_packed = compression.is_some() || answerer.call.terms.is_json();
    // Only a game on a thread is logged as slow.
    if is_packed || message.len() > 4 * SMALL || began.elapsed() > answerer.config().log_slow {
        return None;
    }
    let mut request = Request::undecoded(message);
    answerer.decode(&mut request).ok()?;
    let config = answerer.config();
    let (time, memory) = (cost::time(&request, config), cost::memory(&request, config));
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
        let (resources, call) = (self.answerer.resources.clone(), self.answerer.call.clone());
        let bytes = loop {
            let work = move |cancelled| (self.attempt(&cancelled), self);
            let attempt;
            (attempt, self) = resources.threads.run(&call, work).await?;
            match attempt {
                Ok(reply) => break reply,
                Err(Unfinished::NeedsMemory(need)) => {
                    let _waiting = call.footprint.hold_back();
                    self.request.permit.grow(need).await.map_err(|it| call.record.refuse(it))?;
                }
                Err(Unfinished::Failed(status)) => return Err(status),
            }
        };
        if bytes.len() <= SMALL {
            return Ok(bytes);
        }
        let LargeRequest { message, mut permit, .. } = self.request;
        drop(message);
        permit.shrink_to_reply(bytes.len());
        let holding = call.stall.holding_budget();
        Ok(Bytes::from_owner(LargeReply { bytes, _permit: permit, _holding: holding }))
    }

    fn attempt(&mut self, cancelled: &CancellationToken) -> Result<Bytes, Unfinished> {
        self.answerer.start_job(self.request.began, self.request.arriving);
        match self.unpack() {
            Ok((protobuf, unpacking)) => self.solve(protobuf.as_deref(), unpacking, cancelled),
            Err(Stopped::Unfinished(unfinished)) => Err(unfinished),
            Err(Stopped::Rejected(rejection)) => {
                let start = match self.request.compression {
                    Some(it) => it.decompress_start(&self.request.message, SMALL),
                    None => Vec::new(),
                };
                Ok(self.answerer.reject(&start, rejection)?)
            }
        }
    }

    /// The protobuf of a message that is compressed or JSON, and the memory that it took to get it.
    fn unpack(&mut self) -> Result<(Option<Vec<u8>>, usize), Stopped> {
        let (answerer, LargeRequest { message, permit, compression, .. }) =
            (&self.answerer, &mut self.request);
        let (mut unpacked, mut memory) = (None, message.len());
        let mut take = |more: usize| {
            memory += more;
            if memory > answerer.resources.budget.largest_permit() {
                return Err(Stopped::Rejected(over_budget(memory, answerer)));
            }
            grow(permit, Need { memory, reply: 0 }, answerer).map_err(Stopped::Unfinished)
        };
        if let Some(compression) = compression {
            let limit = answerer.config().size_limit(answerer.call.terms.post);
            let length = compression.measure(message, limit.bytes);
            if length > limit.bytes {
                let status = answerer.call.record.refuse(status::message_too_large(None, limit));
                return Err(Stopped::Unfinished(status.into()));
            }
            take(length)?;
            unpacked = Some(compression.decompress(message, length).map_err(|cause| {
                let message = format!("the message cannot be decompressed: {cause}");
                Stopped::Rejected(Rejection::new(Reason::Malformed, "", message))
            })?);
        }
        if answerer.call.terms.is_json() {
            let text = unpacked.as_deref().unwrap_or(message);
            take(cost::reading_json(text))?;
            unpacked = Some(self.answerer.read_json(text).map_err(Stopped::Rejected)?);
        }
        Ok((unpacked, memory))
    }

    fn solve(
        &mut self,
        unpacked: Option<&[u8]>,
        unpacking: usize,
        cancelled: &CancellationToken,
    ) -> Result<Bytes, Unfinished> {
        let (answerer, permit) = (&mut self.answerer, &mut self.request.permit);
        let (message, packed) = match unpacked {
            Some(unpacked) => (unpacked, Some(&mut self.request.message)),
            None => (&self.request.message[..], None),
        };
        let mut request = Request::undecoded(message);
        if let Err(rejection) = answerer.decode(&mut request) {
            return Ok(answerer.reject(message, rejection)?);
        }
        let reply = cost::reply_length(&request, answerer.config());
        let (reply, converting) =
            if answerer.call.terms.is_json() { cost::writing_json(reply) } else { (reply, 0) };
        let cost = cost::memory(&request, answerer.config()) + converting;
        if cost > answerer.resources.budget.largest_permit() {
            let rejection = over_budget(cost, answerer);
            return Ok(answerer.reject(message, rejection)?);
        }
        let need =
            Need { memory: cost.max(unpacking), reply: if reply > SMALL { reply } else { 0 } };
        grow(permit, need, answerer)?;
        // The cost does not include the packed form, which is no longer needed.
        drop(packed.map(std::mem::take));
        self.waiting_for_memory = None;
        Ok(answerer.answer(&mut request, || cancelled.is_cancelled())?)
    }
}

/// Takes the memory that a game is about to fill.
fn grow(permit: &mut BudgetPermit, need: Need, answerer: &Answerer) -> Result<(), Unfinished> {
    let Answerer { resources, call, .. } = answerer;
    // A smaller game goes on in a shortage, since answering it frees about as much as it takes.
    if need.memory > resources.config.memory_budget / 16 {
        resources.shortage.admit(call.holder).map_err(|it| call.record.refuse(it))?;
    }
    if permit.try_to_grow(need) { Ok(()) } else { Err(Unfinished::NeedsMemory(need)) }
}

impl AsRef<[u8]> for LargeReply {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// The rejection of a request that would take `cost` bytes.
pub(crate) fn over_budget(cost: usize, answerer: &Answerer) -> Rejection {
    let (permit, budget) =
        (answerer.resources.budget.largest_permit(), answerer.config().memory_budget);
    let [cost, permit, budget] = [cost, permit, budget].map(status::readable);
    let message = format!(
        "the request needs at least {cost} of memory, but one request can have only {permit} of the \
         server's {budget} (--memory-budget)"
    );
    Rejection::new(Reason::TooLarge, "tree", message)
}
