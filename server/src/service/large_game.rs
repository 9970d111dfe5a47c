//! A large request on its thread: it is decompressed, measured and solved within the memory budget.

use bytes::Bytes;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use treecolor_solver::{Reason, Rejection};

use super::{
    Compression,
    answer::Answerer,
    handoff::{LargeRequest, SMALL},
};
use crate::{
    resources::{BudgetPermit, Need, cost},
    status,
    wire::Request,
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

impl LargeGame {
    pub(super) fn attempt(&mut self, cancelled: &CancellationToken) -> Result<Bytes, Unfinished> {
        self.answerer.start_job(self.request.began, self.request.arriving);
        match self.request.compression {
            Some(compression) => self.decompress_and_solve(compression, cancelled),
            None => self.solve(None, cancelled),
        }
    }

    /// Frees the message, and then all of the permit but the reply's length.
    pub(super) fn into_permit_for_reply(self, length: usize) -> BudgetPermit {
        let LargeRequest { message, mut permit, .. } = self.request;
        drop(message);
        permit.shrink_to_reply(length);
        permit
    }

    fn decompress_and_solve(
        &mut self,
        compression: Compression,
        cancelled: &CancellationToken,
    ) -> Result<Bytes, Unfinished> {
        let limit = self.answerer.config().size_limit();
        let length = compression.measure(&self.request.message, limit.bytes);
        if length > limit.bytes {
            return Err(self
                .answerer
                .call
                .record
                .refuse(status::message_too_large(None, limit))
                .into());
        }
        let both = self.request.message.len() + length;
        if both > self.answerer.resources.budget.largest_permit() {
            let rejection = over_budget(both, &self.answerer);
            let start = compression.decompress_start(&self.request.message, SMALL);
            return Ok(self.answerer.reject(&start, rejection)?);
        }
        let need = Need { memory: both, reply: 0 };
        if !self.request.permit.try_to_grow(need) {
            return Err(Unfinished::NeedsMemory(need));
        }
        match compression.decompress(&self.request.message, length) {
            Ok(decompressed) => self.solve(Some(&decompressed), cancelled),
            Err(cause) => {
                let message = format!("the message cannot be decompressed: {cause}");
                Ok(self.answerer.reject(&[], Rejection::new(Reason::Malformed, "", message))?)
            }
        }
    }

    fn solve(
        &mut self,
        decompressed: Option<&[u8]>,
        cancelled: &CancellationToken,
    ) -> Result<Bytes, Unfinished> {
        let (answerer, permit) = (&mut self.answerer, &mut self.request.permit);
        let (message, compressed) = match decompressed {
            Some(decompressed) => (decompressed, Some(&mut self.request.message)),
            None => (&self.request.message[..], None),
        };
        let mut request = Request::undecoded(message);
        if let Err(rejection) = answerer.decode(&mut request) {
            return Ok(answerer.reject(message, rejection)?);
        }
        let cost = cost::memory(&request, answerer.config());
        if cost > answerer.resources.budget.largest_permit() {
            let rejection = over_budget(cost, answerer);
            return Ok(answerer.reject(message, rejection)?);
        }
        let to_decompress = compressed.as_ref().map_or(0, |it| it.len() + message.len());
        let reply = Some(cost::reply_length(&request, answerer.config())).filter(|&it| it > SMALL);
        let need = Need { memory: cost.max(to_decompress), reply: reply.unwrap_or(0) };
        if !permit.try_to_grow(need) {
            return Err(Unfinished::NeedsMemory(need));
        }
        // The cost does not include the compressed form, which is no longer needed.
        drop(compressed.map(std::mem::take));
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
