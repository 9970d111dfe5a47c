//! Reading a call's messages ahead of tonic, so that the limits act on a message's prefix, before
//! any memory is spent on it.
//!
//! A small message is passed on. A large one waits for its budget, is gathered here, and starts its
//! [`Job`] at once, so that it is solved while the next one arrives.

use std::sync::Arc;

use bytes::Buf;
use tokio::{sync::AcquireError, task::spawn_blocking};
use tonic::Status;

use super::{
    PREFIX, Parcels, SMALL,
    conduit::{Conduit, Wait},
    inflate::{self, Compression},
    job::{self, Held, Job, LargeRequest},
    stall::Activity,
};
use crate::{answer::Rpc, budget::Reservation, cost, server::Shared, status};

/// Enough of a message to find its id in.
const START: usize = 2 << 10;

/// What the intake needs to know of its call.
#[derive(Clone, Copy, Debug)]
pub(super) struct Call<'a> {
    pub(super) shared: &'a Arc<Shared>,
    pub(super) activity: &'a Activity,
    pub(super) parcels: &'a Parcels,
    pub(super) compression: Option<Compression>,
    /// Health and reflection have none, and take only small messages.
    pub(super) rpc: Option<Rpc>,
}

/// Reads to the end of the input.
pub(super) async fn run(call: Call<'_>, conduit: Conduit<'_>) {
    let limit = if call.rpc.is_some() { call.shared.config.max_message_size } else { SMALL };
    let mut intake = Intake { call, conduit, limit, index: 0 };
    let end = intake.read_messages().await;
    intake.conduit.finish(end).await;
}

struct Intake<'a> {
    call: Call<'a>,
    conduit: Conduit<'a>,
    /// The most bytes in a message.
    limit: usize,
    /// The place in the stream of the message being read.
    index: usize,
}

impl Intake<'_> {
    async fn read_messages(&mut self) -> Result<(), Status> {
        while self.conduit.has_more().await? {
            self.index += match self.conduit.add_whole_messages(self.limit.min(SMALL)) {
                0 => self.read_message().await.map(|()| 1)?,
                count => count,
            };
        }
        Ok(())
    }

    async fn read_message(&mut self) -> Result<(), Status> {
        let prefix = self.conduit.read(PREFIX, Wait::UntilDrain).await?;
        let length = (&prefix[1..]).get_u32() as usize;
        let compression = match (prefix[0], self.call.compression) {
            (0, _) => None,
            (1, Some(compression)) => Some(compression),
            _ => return Err(status::broken_framing("a message has an undeclared compression")),
        };
        if length > self.limit {
            return Err(status::message_too_large(Some(length), self.limit));
        }
        match self.call.rpc {
            Some(rpc) if length > SMALL => self.read_large(rpc, length, compression).await,
            _ => self.read_small(length, compression).await,
        }
    }

    async fn read_small(
        &mut self,
        length: usize,
        compression: Option<Compression>,
    ) -> Result<(), Status> {
        let message = self.conduit.read(length, Wait::UntilDrain).await?;
        let Some(compression) = compression else {
            self.conduit.add(&message);
            return Ok(());
        };
        let Shared { answerer, budget, .. } = &**self.call.shared;
        let room = self.limit.min(SMALL);
        match (compression.inflate(&message, room), self.call.rpc) {
            (Ok(inflated), _) if inflated.len() <= room => self.conduit.add(&inflated),
            (Ok(_), Some(rpc)) if room < self.limit => {
                let staged = self.wait_for(budget.stage(length + inflate::MEMORY)).await?;
                self.admit_compressed(rpc, message, compression, staged).await?;
            }
            (Ok(_), _) => return Err(status::message_too_large(None, self.limit)),
            (Err(cause), Some(rpc)) => {
                self.add_job(Job::Done(answerer.reject(rpc, &[], job::undecompressible(cause))))
                    .await;
            }
            (Err(cause), None) => return Err(status::broken_framing(cause)),
        }
        Ok(())
    }

    async fn read_large(
        &mut self,
        rpc: Rpc,
        length: usize,
        compression: Option<Compression>,
    ) -> Result<(), Status> {
        let Shared { answerer, budget, config, .. } = &**self.call.shared;
        if length > budget.largest_share() {
            let start = self.read_start(length, compression).await?;
            let rejection = answerer.over_budget(length, budget.largest_share());
            self.add_job(Job::Done(answerer.reject(rpc, &start, rejection))).await;
        } else if let Some(compression) = compression.filter(|_| budget.can_stage(length)) {
            let staged = self.wait_for(budget.stage(length + inflate::MEMORY)).await?;
            let message = self.conduit.read(length, Wait::Always).await?;
            self.admit_compressed(rpc, message, compression, staged).await?;
        } else {
            let inflated = if compression.is_some() { self.limit } else { length };
            let held = self.wait_for(budget.reserve(cost::at_most(inflated, config))).await?;
            let message = self.conduit.read(length, Wait::Always).await?;
            self.start(LargeRequest { rpc, message, compression, held }).await;
        }
        Ok(())
    }

    /// Skips a message, but for its start.
    async fn read_start(
        &mut self,
        length: usize,
        compression: Option<Compression>,
    ) -> Result<Vec<u8>, Status> {
        let start = self.conduit.read(length.min(inflate::FIRST_BLOCK), Wait::UntilDrain).await?;
        self.conduit.skip(length - start.len()).await?;
        Ok(match compression {
            Some(compression) => compression.inflate_start(&start, START),
            None => start,
        })
    }

    /// Learns what a message inflates to without keeping that, and then waits for the budget.
    async fn admit_compressed(
        &mut self,
        rpc: Rpc,
        message: Vec<u8>,
        compression: Compression,
        staged: Held,
    ) -> Result<(), Status> {
        // From here on it waits for the server, which is no stall.
        let Held { reservation: staged, holding } = staged;
        drop(holding);
        let (Shared { budget, config, .. }, limit) = (&**self.call.shared, self.limit);
        let measuring =
            spawn_blocking(move || (compression.measure(&message, limit), message, staged));
        let (inflated, message, _staged) =
            self.conduit.during(measuring).await.map_err(status::internal)?;
        if inflated > limit {
            return Err(status::message_too_large(None, limit));
        }
        let cost = cost::at_most(inflated, config).saturating_add(message.len());
        let held = self.wait_for(budget.reserve(cost)).await?;
        self.start(LargeRequest { rpc, message, compression: Some(compression), held }).await;
        Ok(())
    }

    /// Waits for a share of the budget, unless the server drains first.
    async fn wait_for(
        &mut self,
        share: impl Future<Output = Result<Reservation, AcquireError>>,
    ) -> Result<Held, Status> {
        let draining = &self.call.shared.draining;
        let turn = async {
            tokio::select! {
                biased;
                reservation = share => reservation.map_err(status::internal),
                () = draining.cancelled() => Err(status::draining()),
            }
        };
        let reservation = self.conduit.during(turn).await?;
        Ok(Held { reservation, holding: self.call.activity.holding.mark() })
    }

    async fn start(&mut self, request: LargeRequest) {
        let working = self.call.activity.working.mark();
        self.add_job(Job::start(request, working, self.call.shared.clone())).await;
    }

    /// Passing its placeholder on at once keeps a stream from running more than two jobs ahead.
    async fn add_job(&mut self, job: Job) {
        self.call.parcels.add_job(self.index, job);
        self.conduit.add(&[]);
        self.conduit.pass_on().await;
    }
}
