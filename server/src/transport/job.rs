//! A large request, inflated and solved off the async workers.

use std::sync::Arc;

use bytes::Bytes;
use tokio::task::{JoinHandle, spawn_blocking};
use tokio_util::sync::{CancellationToken, DropGuard};
use tonic::Status;
use treecolor_solver::{Reason, Rejection};

use super::{SMALL, inflate::Compression, stall::Mark};
use crate::{
    answer::{Rpc, Terms},
    budget::Reservation,
    server::Shared,
    status,
};

/// A reply in the making. Dropping it stops the work at the end of its current stage.
#[derive(Debug)]
pub(super) enum Job {
    Running { thread: JoinHandle<Result<Bytes, Status>>, cancel: DropGuard },
    Done(Result<Bytes, Status>),
}

/// Budget, counted against the call that holds it.
#[derive(Debug)]
pub(super) struct Held {
    pub(super) reservation: Reservation,
    pub(super) holding: Mark,
}

/// A request that has arrived whole.
#[derive(Debug)]
pub(super) struct LargeRequest {
    pub(super) rpc: Rpc,
    pub(super) message: Vec<u8>,
    pub(super) compression: Option<Compression>,
    pub(super) held: Held,
}

/// Keeps its share of the budget until its last byte has been sent.
struct LargeReply {
    bytes: Bytes,
    _held: Held,
}

impl AsRef<[u8]> for LargeReply {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Job {
    pub(super) fn start(request: LargeRequest, working: Mark, shared: Arc<Shared>) -> Self {
        let cancelled = CancellationToken::new();
        let cancel = cancelled.clone().drop_guard();
        let thread = spawn_blocking(move || {
            let _working = working;
            request.answer(&shared, &cancelled)
        });
        Self::Running { thread, cancel }
    }

    pub(super) async fn reply(self) -> Result<Bytes, Status> {
        match self {
            Self::Running { thread, cancel: _cancel } => thread.await.map_err(status::internal)?,
            Self::Done(reply) => reply,
        }
    }
}

impl LargeRequest {
    fn answer(self, shared: &Shared, cancelled: &CancellationToken) -> Result<Bytes, Status> {
        let Self { rpc, mut held, mut message, compression } = self;
        let answerer = &shared.answerer;
        if let Some(compression) = compression {
            let (limit, share) = (shared.config.max_message_size, held.reservation.bytes());
            let room = share.saturating_sub(message.len()).min(limit);
            message = match compression.inflate(&message, room) {
                Ok(inflated) if inflated.len() <= room => inflated,
                Ok(_) if room == limit => return Err(status::message_too_large(None, limit)),
                Ok(start) => {
                    return answerer.reject(rpc, &start, answerer.over_budget(share + 1, share));
                }
                Err(cause) => return answerer.reject(rpc, &[], undecompressible(cause)),
            };
        }

        let terms = Terms { reservation: &mut held.reservation, cancelled };
        let bytes = answerer.answer(rpc, &message, Some(terms))?;
        drop(message);
        if bytes.len() <= SMALL {
            return Ok(bytes);
        }
        held.reservation.shrink_to(bytes.len());
        Ok(Bytes::from_owner(LargeReply { bytes, _held: held }))
    }
}

pub(super) fn undecompressible(cause: std::io::Error) -> Rejection {
    Rejection::new(Reason::Malformed, "", format!("the message cannot be decompressed: {cause}"))
}
