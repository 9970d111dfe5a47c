//! Reading a call's messages ahead of tonic, so that the limits act on a message's prefix, before
//! any memory is spent on it.
//!
//! Small messages are passed on in runs. A large one waits for its budget, is gathered here, and
//! starts its [`Job`] at once, so that it is solved while the next one arrives.

use std::{mem, sync::Arc};

use bytes::{Buf, Bytes};
use futures_util::FutureExt;
use http_body::Frame;
use tokio::{sync::mpsc, task::yield_now};
use tonic::Status;

use super::{
    PREFIX, Parcels, SMALL, WINDOW,
    backlog::Backlog,
    inflate::Compression,
    job::{self, Held, Job, LargeRequest},
    prefix,
    stall::Activity,
};
use crate::{answer::Rpc, cost, server::Shared, status};

/// So many bytes are taken in before other tasks get a turn.
const RUN: usize = 128 << 10;

/// Enough of a message to find its id in.
const START: usize = 2 << 10;

/// The body of the request that tonic gets.
pub(super) type Onward = mpsc::Sender<Result<Frame<Bytes>, Status>>;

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

#[derive(Debug)]
pub(super) struct Intake<'a> {
    call: Call<'a>,
    backlog: Backlog,
    onward: Onward,
    /// Taken from the backlog, but not read yet.
    chunk: Bytes,
    /// Messages that have not been passed on yet.
    run: Vec<u8>,
    /// The index of the message being read.
    index: usize,
    /// The bytes taken from the backlog since the server began to drain.
    since_drain: usize,
}

/// Whether to wait for more bytes even when the server drains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Wait {
    UntilDrain,
    Always,
}

impl<'a> Intake<'a> {
    pub(super) fn new(call: Call<'a>, backlog: Backlog, onward: Onward) -> Self {
        let (chunk, run) = Default::default();
        Self { call, backlog, onward, chunk, run, index: 0, since_drain: 0 }
    }

    /// Reads to the end of the input. A status that ends it early goes on behind the messages before
    /// it, so that those are answered first.
    pub(super) async fn run(mut self) {
        let end = self.read_messages().await;
        self.pass_on().await;
        let Self { backlog, onward, .. } = self;
        drop(backlog);
        if let Err(status) = end {
            _ = onward.send(Err(status)).await;
        }
    }

    async fn read_messages(&mut self) -> Result<(), Status> {
        while self.refill(Wait::UntilDrain).await? {
            // What had been sent when the drain began is still answered.
            if self.since_drain > WINDOW {
                return Err(status::draining());
            }
            if !self.take_whole_small_messages() {
                self.read_message().await?;
                self.index += 1;
            }
            if self.run.len() >= RUN {
                self.pass_on().await;
            }
        }
        Ok(())
    }

    /// The usual case: plain small messages that lie whole in the chunk. Returns whether any did.
    fn take_whole_small_messages(&mut self) -> bool {
        let (limit, mut end) = (self.limit().min(SMALL), 0);
        while let Some((&[0, a, b, c, d], rest)) = self.chunk[end..].split_first_chunk()
            && let length = u32::from_be_bytes([a, b, c, d]) as usize
            && length <= limit.min(rest.len())
            && end < RUN
        {
            end += PREFIX + length;
            self.index += 1;
        }
        self.run.extend_from_slice(&self.chunk[..end]);
        self.chunk.advance(end);
        end > 0
    }

    async fn read_message(&mut self) -> Result<(), Status> {
        let head = self.read(PREFIX, Wait::UntilDrain).await?;
        let (flag, length) = (head[0], (&head[1..]).get_u32() as usize);
        let compression = match (flag, self.call.compression) {
            (0, _) => None,
            (1, Some(compression)) => Some(compression),
            _ => return Err(status::broken_framing("a message has an undeclared compression")),
        };
        let limit = self.limit();
        if length > limit {
            return Err(status::message_too_large(Some(length), limit));
        }
        if let Some(rpc) = self.call.rpc.filter(|_| length > SMALL) {
            return self.read_large(rpc, length, compression).await;
        }

        let message = self.read(length, Wait::UntilDrain).await?;
        let Some(compression) = compression else {
            self.add(&message);
            return Ok(());
        };
        let room = limit.min(SMALL);
        match (compression.inflate(&message, room), self.call.rpc) {
            (Ok(inflated), _) if inflated.len() <= room => self.add(&inflated),
            (Ok(_), Some(rpc)) if room < limit => {
                let held = self.reserve(length, Some(compression)).await?;
                self.start(LargeRequest { rpc, message, compression: Some(compression), held })
                    .await;
            }
            (Ok(_), _) => return Err(status::message_too_large(None, limit)),
            (Err(cause), Some(rpc)) => {
                let reply =
                    self.call.shared.answerer.reject(rpc, &[], job::undecompressible(cause));
                self.add_job(Job::Done(reply)).await;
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
        let Shared { answerer, budget, .. } = &**self.call.shared;
        if length > budget.largest_share() {
            let start = self.read(START, Wait::UntilDrain).await?;
            self.consume(length - START, Wait::UntilDrain, |_| ()).await?;
            let start = if compression.is_none() { &start[..] } else { &[] };
            let rejection = answerer.over_budget(length, budget.largest_share());
            self.add_job(Job::Done(answerer.reject(rpc, start, rejection))).await;
        } else {
            let held = self.reserve(length, compression).await?;
            let message = self.read(length, Wait::Always).await?;
            self.start(LargeRequest { rpc, message, compression, held }).await;
        }
        Ok(())
    }

    /// Waits for all the memory that a message of `length` bytes on the wire could need.
    async fn reserve(
        &mut self,
        length: usize,
        compression: Option<Compression>,
    ) -> Result<Held, Status> {
        self.pass_on().await;
        let Shared { budget, config, draining, .. } = &**self.call.shared;
        let inflated = if compression.is_some() { config.max_message_size } else { length };
        let turn = async {
            tokio::select! {
                biased;
                reservation = budget.reserve(cost::at_most(inflated, config)) => {
                    reservation.map_err(status::internal)
                }
                () = draining.cancelled() => Err(status::draining()),
            }
        };
        let reservation = self.backlog.during(turn).await?;
        Ok(Held { reservation, _holding: self.call.activity.holding.mark() })
    }

    async fn start(&mut self, request: LargeRequest) {
        let working = self.call.activity.working.mark();
        self.add_job(Job::start(request, working, self.call.shared.clone())).await;
    }

    /// Passing its placeholder on at once keeps a stream from running more than two jobs ahead.
    async fn add_job(&mut self, job: Job) {
        self.call.parcels.add_job(self.index, job);
        self.add(&[]);
        self.pass_on().await;
    }

    fn add(&mut self, message: &[u8]) {
        self.run.extend_from_slice(&prefix(message.len()));
        self.run.extend_from_slice(message);
    }

    async fn pass_on(&mut self) {
        if !self.run.is_empty() {
            let run = Frame::data(mem::take(&mut self.run).into());
            // This fails only if the handler has finished, and then the call ends anyway.
            _ = self.backlog.during(self.onward.send(Ok(run))).await;
        }
    }

    fn limit(&self) -> usize {
        if self.call.rpc.is_some() { self.call.shared.config.max_message_size } else { SMALL }
    }

    async fn read(&mut self, length: usize, wait: Wait) -> Result<Vec<u8>, Status> {
        let mut bytes = Vec::with_capacity(length);
        self.consume(length, wait, |piece| bytes.extend_from_slice(piece)).await?;
        Ok(bytes)
    }

    async fn consume(
        &mut self,
        mut length: usize,
        wait: Wait,
        mut take: impl FnMut(&[u8]),
    ) -> Result<(), Status> {
        let mut since_yield = 0;
        while length > 0 {
            if !self.refill(wait).await? {
                return Err(status::broken_framing("it ends within a message"));
            }
            let piece = length.min(self.chunk.len());
            take(&self.chunk[..piece]);
            self.chunk.advance(piece);
            length -= piece;
            since_yield += piece;
            if since_yield >= WINDOW {
                self.backlog.during(yield_now()).await;
                since_yield = 0;
            }
        }
        Ok(())
    }

    /// Makes the chunk non-empty, or returns false at the end of the input.
    async fn refill(&mut self, wait: Wait) -> Result<bool, Status> {
        let draining = &self.call.shared.draining;
        while self.chunk.is_empty() {
            let mut next = self.backlog.next().now_or_never();
            if next.is_none() {
                self.pass_on().await;
                next = tokio::select! {
                    biased;
                    next = self.backlog.next() => Some(next),
                    () = draining.cancelled(), if wait == Wait::UntilDrain && self.call.rpc.is_some() => None,
                };
            }
            match next.ok_or_else(status::draining)?.map_err(|_| status::cancelled())? {
                Some(chunk) => self.chunk = chunk,
                None => return Ok(false),
            }
            self.call.activity.moved(self.chunk.len());
            if draining.is_cancelled() {
                self.since_drain += self.chunk.len();
            }
        }
        Ok(true)
    }
}
