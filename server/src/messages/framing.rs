//! Reads gRPC messages from a request body piece by piece, so that a limit can act on a message's prefix
//! before any memory is spent on the message.

use std::{
    mem,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use bytes::{Buf, BufMut, Bytes};
use futures_util::{
    FutureExt,
    future::{self, BoxFuture},
};
use http_body::Body as _;
use tonic::{Code, Status, body::Body};

use crate::{
    limits::LARGEST_WINDOW,
    resources::Call,
    status::{self, Refusal},
};

/// gRPC puts a compression flag and a big-endian length before each message.
const PREFIX_LENGTH: usize = 5;

/// How much more is read after a stop: as much as a caller can have sent ahead by then.
const READ_AFTER_STOP: usize = LARGEST_WINDOW;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Prefix {
    pub(super) flag: u8,
    pub(super) length: usize,
}

/// What a read is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reading {
    /// Whatever comes next. The call holds nothing for it, so a stop need not wait for it.
    Next,
    /// A message that has been admitted. It is read to its end even after a stop, and its bytes count as
    /// the call's progress.
    Admitted,
}

pub(super) struct MessageReader {
    body: Body,
    pub(super) call: Arc<Call>,
    /// The bytes that have been taken from the body, but not read yet.
    chunk: Bytes,
    stop: Stop,
}

enum Stop {
    When(BoxFuture<'static, Refusal>),
    Stopped { refusal: Refusal, read_since: usize },
}

impl Prefix {
    /// The prefix of an uncompressed message.
    pub(crate) fn encode(length: usize) -> [u8; PREFIX_LENGTH] {
        let [a, b, c, d] = (length as u32).to_be_bytes();
        [0, a, b, c, d]
    }

    fn decode([flag, length @ ..]: [u8; PREFIX_LENGTH]) -> Self {
        Self { flag, length: u32::from_be_bytes(length) as usize }
    }
}

impl MessageReader {
    pub(super) fn new(body: Body, call: Arc<Call>) -> Self {
        Self { body, call, chunk: Bytes::new(), stop: Stop::When(future::pending().boxed()) }
    }

    /// Once `stop` gives a refusal, what has already arrived is read, and then that refusal ends the
    /// input.
    pub(super) fn stop_when(&mut self, stop: BoxFuture<'static, Refusal>) {
        self.stop = Stop::When(stop);
    }

    pub(super) fn refuse(&self, refusal: Refusal) -> Status {
        self.call.record.refuse(refusal)
    }

    /// Whether another message follows.
    pub(super) async fn has_more(&mut self) -> Result<bool, Status> {
        let has_more = self.refill(Reading::Next).await?;
        if has_more
            && let Stop::Stopped { refusal, read_since } = &self.stop
            && *read_since > READ_AFTER_STOP
        {
            return Err(self.refuse(refusal.clone()));
        }
        Ok(has_more)
    }

    /// Takes a run of uncompressed messages of at most `max_length` that are here whole, with their
    /// prefixes. This is the usual case, and copies nothing.
    ///
    /// The run ends once it has `run_length` bytes, and before an empty message. It may itself be empty.
    pub(super) fn take_whole_messages(&mut self, max_length: usize, run_length: usize) -> Bytes {
        let mut end = 0;
        while end < run_length
            && let Some((&prefix, rest)) = self.chunk[end..].split_first_chunk()
            && let Prefix { flag: 0, length: length @ 1.. } = Prefix::decode(prefix)
            && length <= max_length.min(rest.len())
        {
            end += PREFIX_LENGTH + length;
        }
        self.chunk.split_to(end)
    }

    pub(super) async fn prefix(&mut self) -> Result<Prefix, Status> {
        let mut prefix = [0; PREFIX_LENGTH];
        let mut unfilled = &mut prefix[..];
        self.consume(PREFIX_LENGTH, Reading::Next, |piece| unfilled.put_slice(piece)).await?;
        Ok(Prefix::decode(prefix))
    }

    /// Appends the next `length` bytes to `bytes`.
    pub(super) async fn read(
        &mut self,
        bytes: &mut Vec<u8>,
        length: usize,
        reading: Reading,
    ) -> Result<(), Status> {
        bytes.reserve_exact(length);
        self.consume(length, reading, |piece| bytes.extend_from_slice(piece)).await
    }

    /// The length of the whole body, if its headers gave one. Ask before reading any of it.
    pub(super) fn declared_length(&self) -> Option<usize> {
        self.body.size_hint().exact().map(|length| length.try_into().unwrap_or(usize::MAX))
    }

    /// Appends the rest of the body to `bytes`, unless they would grow past `most`. Returns whether it
    /// got to the end.
    pub(super) async fn read_to_end(
        &mut self,
        bytes: &mut Vec<u8>,
        most: usize,
    ) -> Result<bool, Status> {
        while self.refill(Reading::Admitted).await? {
            if bytes.len() + self.chunk.len() > most {
                return Ok(false);
            }
            self.call.stall.count_moved(self.chunk.len());
            bytes.extend_from_slice(&mem::take(&mut self.chunk));
        }
        Ok(true)
    }

    pub(super) async fn skip(&mut self, length: usize) -> Result<(), Status> {
        self.consume(length, Reading::Next, |_| ()).await
    }

    /// Gives the next `length` bytes to `take`, in the pieces in which they come.
    async fn consume(
        &mut self,
        mut length: usize,
        reading: Reading,
        mut take: impl FnMut(&[u8]),
    ) -> Result<(), Status> {
        while length > 0 {
            if !self.refill(reading).await? {
                return Err(self.refuse(status::broken_framing("it ends within a message")));
            }
            let piece = length.min(self.chunk.len());
            take(&self.chunk[..piece]);
            if reading == Reading::Admitted {
                self.call.stall.count_moved(piece);
            }
            self.chunk.advance(piece);
            length -= piece;
        }
        Ok(())
    }

    /// Makes the chunk non-empty, or returns false at the end of the input.
    async fn refill(&mut self, reading: Reading) -> Result<bool, Status> {
        while self.chunk.is_empty() {
            let Some(chunk) = future::poll_fn(|cx| self.poll_chunk(cx, reading)).await? else {
                self.call.end_waiting();
                return Ok(false);
            };
            self.call.footprint.count_frame(chunk.len());
            if let Stop::Stopped { read_since, .. } = &mut self.stop {
                *read_since += chunk.len();
            }
            self.chunk = chunk;
        }
        Ok(true)
    }

    fn poll_chunk(
        &mut self,
        cx: &mut Context<'_>,
        reading: Reading,
    ) -> Poll<Result<Option<Bytes>, Status>> {
        if let Stop::When(stop) = &mut self.stop
            && let Poll::Ready(refusal) = stop.poll_unpin(cx)
        {
            self.stop = Stop::Stopped { refusal, read_since: 0 };
        }
        match Pin::new(&mut self.body).poll_frame(cx) {
            Poll::Ready(None) => Poll::Ready(Ok(None)),
            Poll::Ready(Some(Ok(frame))) => {
                Poll::Ready(Ok(Some(frame.into_data().unwrap_or_default())))
            }
            Poll::Ready(Some(Err(error))) => Poll::Ready(Err(self.blame_caller_for(error))),
            Poll::Pending if reading == Reading::Admitted => Poll::Pending,
            // The input has run dry: we have caught up with the caller.
            Poll::Pending => {
                self.call.end_waiting();
                match &self.stop {
                    Stop::When(_) => Poll::Pending,
                    Stop::Stopped { refusal, .. } => Poll::Ready(Err(self.refuse(refusal.clone()))),
                }
            }
        }
    }

    /// tonic has no code for the errors of HTTP/1. A POST would get status 500 for them, as if the fault
    /// were ours.
    fn blame_caller_for(&self, error: Status) -> Status {
        if self.call.headers.post.is_some() && error.code() == Code::Unknown {
            return self.refuse(status::broken_body());
        }
        error
    }
}
