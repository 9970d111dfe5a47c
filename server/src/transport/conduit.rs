//! The bytes of a request stream, on their way from the backlog to tonic. They are passed on in
//! runs, and always before any wait for more, so that no request sits here unanswered.

use std::mem;

use bytes::{Buf, Bytes};
use futures_util::FutureExt;
use http_body::Frame;
use tokio::{sync::mpsc, task::yield_now};
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::{PREFIX, WINDOW, backlog::Backlog, prefix, stall::Activity};
use crate::status;

/// So many bytes are taken in before other tasks get a turn.
const RUN: usize = 128 << 10;

/// The body of the request that tonic gets.
pub(super) type Onward = mpsc::Sender<Result<Frame<Bytes>, Status>>;

#[derive(Debug)]
pub(super) struct Conduit<'a> {
    backlog: Backlog,
    onward: Onward,
    activity: &'a Activity,
    /// Ends the input. What had been sent by then is still read.
    draining: &'a CancellationToken,
    since_drain: usize,
    /// Taken from the backlog, but not read yet.
    chunk: Bytes,
    /// Messages that have not been passed on yet.
    run: Vec<u8>,
}

/// Whether to wait for more bytes even when the server drains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wait {
    UntilDrain,
    Always,
}

impl<'a> Conduit<'a> {
    pub(super) fn new(
        backlog: Backlog,
        onward: Onward,
        activity: &'a Activity,
        draining: &'a CancellationToken,
    ) -> Self {
        let (chunk, run) = Default::default();
        Self { backlog, onward, activity, draining, since_drain: 0, chunk, run }
    }

    /// Between messages: whether another follows.
    pub(super) async fn has_more(&mut self) -> Result<bool, Status> {
        if self.run.len() >= RUN {
            self.pass_on().await;
        }
        let has_more = self.refill(Wait::UntilDrain).await?;
        if has_more && self.since_drain > WINDOW { Err(status::draining()) } else { Ok(has_more) }
    }

    /// The usual case: uncompressed messages within `limit` that have arrived whole. Returns how
    /// many there were.
    pub(super) fn add_whole_messages(&mut self, limit: usize) -> usize {
        let (mut end, mut count) = (0, 0);
        while let Some((&[0, a, b, c, d], rest)) = self.chunk[end..].split_first_chunk()
            && let length = u32::from_be_bytes([a, b, c, d]) as usize
            && length <= limit.min(rest.len())
            && self.run.len() + end < RUN
        {
            end += PREFIX + length;
            count += 1;
        }
        self.run.extend_from_slice(&self.chunk[..end]);
        self.chunk.advance(end);
        count
    }

    pub(super) fn add(&mut self, message: &[u8]) {
        self.run.extend_from_slice(&prefix(message.len()));
        self.run.extend_from_slice(message);
    }

    pub(super) async fn pass_on(&mut self) {
        if !self.run.is_empty() {
            let run = Frame::data(mem::take(&mut self.run).into());
            // This fails only if the handler has finished, and then the call ends anyway.
            _ = self.backlog.during(self.onward.send(Ok(run))).await;
        }
    }

    /// Awaits something other than bytes.
    pub(super) async fn during<T>(&mut self, other: impl Future<Output = T>) -> T {
        self.pass_on().await;
        self.backlog.during(other).await
    }

    /// A status goes on behind the messages before it, so that those are answered first.
    pub(super) async fn finish(mut self, end: Result<(), Status>) {
        self.pass_on().await;
        drop(self.backlog);
        if let Err(status) = end {
            _ = self.onward.send(Err(status)).await;
        }
    }

    pub(super) async fn read(&mut self, length: usize, wait: Wait) -> Result<Vec<u8>, Status> {
        let mut bytes = Vec::with_capacity(length);
        self.consume(length, wait, |piece| bytes.extend_from_slice(piece)).await?;
        Ok(bytes)
    }

    pub(super) async fn skip(&mut self, length: usize) -> Result<(), Status> {
        self.consume(length, Wait::UntilDrain, |_| ()).await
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
        while self.chunk.is_empty() {
            let mut next = self.backlog.next().now_or_never();
            if next.is_none() {
                self.pass_on().await;
                next = tokio::select! {
                    biased;
                    next = self.backlog.next() => Some(next),
                    () = self.draining.cancelled(), if wait == Wait::UntilDrain => None,
                };
            }
            match next.ok_or_else(status::draining)?.map_err(|_| status::cancelled())? {
                Some(chunk) => self.chunk = chunk,
                None => return Ok(false),
            }
            self.activity.moved(self.chunk.len());
            if self.draining.is_cancelled() {
                self.since_drain += self.chunk.len();
            }
        }
        Ok(true)
    }
}
