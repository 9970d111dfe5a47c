//! A large request on its thread: it is unpacked, measured and solved within the memory budget.

use bytes::Bytes;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use treecolor_solver::{Reason, Rejection};

use super::{
    answer::Answerer,
    handoff::{LargeRequest, SMALL},
};
use crate::{
    resources::{BudgetPermit, Need, cost},
    status,
    wire::{Request, json},
};

pub(super) struct LargeGame {
    pub(super) answerer: Answerer,
    pub(super) request: LargeRequest,
    /// Dropped once the permit is all that the solve needs.
    pub(super) waiting_for_memory: Option<oneshot::Sender<()>>,
}

pub(super) enum Unfinished {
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

impl LargeGame {
    pub(super) fn attempt(&mut self, cancelled: &CancellationToken) -> Result<Bytes, Unfinished> {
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

    /// Frees the message, and then all of the permit but the reply's length.
    pub(super) fn into_permit_for_reply(self, length: usize) -> BudgetPermit {
        let LargeRequest { message, mut permit, .. } = self.request;
        drop(message);
        permit.shrink_to_reply(length);
        permit
    }

    /// The protobuf of a message that is compressed or JSON, and the memory that it took to get it.
    fn unpack(&mut self) -> Result<(Option<Vec<u8>>, usize), Stopped> {
        let (answerer, LargeRequest { message, permit, compression, .. }) =
            (&self.answerer, &mut self.request);
        let (mut unpacked, mut memory) = (None, message.len());
        let mut take = |more: usize| {
            memory += more;
            let need = Need { memory, reply: 0 };
            if memory > answerer.resources.budget.largest_permit() {
                Err(Stopped::Rejected(over_budget(memory, answerer)))
            } else if !permit.try_to_grow(need) {
                Err(Stopped::Unfinished(Unfinished::NeedsMemory(need)))
            } else {
                Ok(())
            }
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
            unpacked = Some(json::read_request(text).map_err(Stopped::Rejected)?);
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
        if !permit.try_to_grow(need) {
            return Err(Unfinished::NeedsMemory(need));
        }
        // The cost does not include the packed form, which is no longer needed.
        drop(packed.map(std::mem::take));
        self.waiting_for_memory = None;
        Ok(answerer.answer(&mut request, || cancelled.is_cancelled())?)
    }
}

/// The rejection of a request that would take `cost` bytes.
pub(super) fn over_budget(cost: usize, answerer: &Answerer) -> Rejection {
    let (permit, budget) =
        (answerer.resources.budget.largest_permit(), answerer.config().memory_budget);
    let [cost, permit, budget] = [cost, permit, budget].map(status::readable);
    let message = format!(
        "the request needs at least {cost} of memory, but one request can have only {permit} of the \
         server's {budget} (--memory-budget)"
    );
    Rejection::new(Reason::TooLarge, "tree", message)
}
