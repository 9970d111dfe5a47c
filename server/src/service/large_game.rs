//! A large request on its thread: it is inflated, measured and solved within its share of the budget.

use bytes::Bytes;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use treecolor_solver::{Reason, Rejection};

use crate::{
    answer::Answerer, compression::Compression, cost, handoff::SMALL, scheduling::Share, size,
    status, wire::Request,
};

pub(super) struct LargeGame {
    pub(super) answerer: Answerer,
    pub(super) message: Vec<u8>,
    pub(super) compression: Option<Compression>,
    pub(super) share: Share,
    pub(super) largest_share: usize,
    /// Dropped once the share is all that the solve needs.
    pub(super) waiting_for_memory: Option<oneshot::Sender<()>>,
}

pub(super) enum Unfinished {
    /// Only the message has been kept. It can be tried again once the share has so many bytes.
    NeedsMemory(usize),
    Failed(Status),
}

impl From<Status> for Unfinished {
    fn from(status: Status) -> Self {
        Self::Failed(status)
    }
}

impl LargeGame {
    pub(super) fn attempt(&mut self, cancelled: &CancellationToken) -> Result<Bytes, Unfinished> {
        let result = match self.compression {
            Some(compression) => self.inflate_and_solve(compression, cancelled),
            None => self.solve(None, cancelled),
        };
        self.answerer.tally.publish();
        result
    }

    /// Frees the message, and then all of the share but the reply's length.
    pub(super) fn into_share_for_reply(self, length: usize) -> Share {
        let Self { message, mut share, .. } = self;
        drop(message);
        share.shrink_to_reply(length);
        share
    }

    fn inflate_and_solve(
        &mut self,
        compression: Compression,
        cancelled: &CancellationToken,
    ) -> Result<Bytes, Unfinished> {
        let limit = self.answerer.config.size_limit();
        let length = compression.measure(&self.message, limit.bytes);
        if length > limit.bytes {
            return Err(status::message_too_large(None, limit).into());
        }
        let both = self.message.len() + length;
        if both > self.largest_share {
            let rejection = over_budget(both, self.largest_share, &self.answerer);
            let start = compression.inflate_start(&self.message, SMALL);
            return Ok(self.answerer.reject(&start, rejection)?);
        }
        if !self.share.try_to_grow(both) {
            return Err(Unfinished::NeedsMemory(both));
        }
        match compression.inflate(&self.message, length) {
            Ok(inflated) => self.solve(Some(&inflated), cancelled),
            Err(cause) => {
                let message = format!("the message cannot be decompressed: {cause}");
                Ok(self.answerer.reject(&[], Rejection::new(Reason::Malformed, "", message))?)
            }
        }
    }

    fn solve(
        &mut self,
        inflated: Option<&[u8]>,
        cancelled: &CancellationToken,
    ) -> Result<Bytes, Unfinished> {
        let Self { answerer, share, largest_share, .. } = self;
        let (message, compressed) = match inflated {
            Some(inflated) => (inflated, Some(&mut self.message)),
            None => (&self.message[..], None),
        };
        let mut request = Request::undecoded(message);
        if let Err(rejection) = answerer.decode(&mut request) {
            return Ok(answerer.reject(message, rejection)?);
        }
        let cost = cost::memory(&request, &answerer.config);
        if cost > *largest_share {
            let rejection = over_budget(cost, *largest_share, answerer);
            return Ok(answerer.reject(message, rejection)?);
        }
        if !share.try_to_grow(cost) {
            let to_inflate = compressed.map_or(0, |compressed| compressed.len() + message.len());
            return Err(Unfinished::NeedsMemory(cost.max(to_inflate)));
        }
        // The cost does not include the compressed form, which is no longer needed.
        drop(compressed.map(std::mem::take));
        self.waiting_for_memory = None;
        Ok(answerer.answer(&mut request, || cancelled.is_cancelled())?)
    }
}

/// The rejection of a request that would take `cost` bytes, where `share` is the most to be had.
pub(super) fn over_budget(cost: usize, share: usize, answerer: &Answerer) -> Rejection {
    let [cost, share, budget] = [cost, share, answerer.config.memory_budget].map(size::readable);
    let message = format!(
        "the request needs at least {cost} of memory, but one request can have only {share} of the \
         server's {budget} (--memory-budget)"
    );
    Rejection::new(Reason::TooLarge, "tree", message)
}
