//! Reading gRPC messages from a request body, so that a limit can act on a message's prefix before
//! any memory is spent on it.

use std::{sync::Arc, task::Poll};

use bytes::{Buf, Bytes};
use futures_util::{
    FutureExt,
    future::{self, BoxFuture},
};
use http_body::Body as _;
use http_body_util::BodyExt;
use tonic::{Status, body::Body};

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

/// Whether a read goes on waiting for bytes once the input has been told to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AtStop {
    GiveUp,
    Finish,
}

pub(super) struct MessageReader {
    body: Body,
    pub(super) call: Arc<Call>,
    /// Taken from the body, but not read yet.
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
        match (self.refill(AtStop::GiveUp).await?, &self.stop) {
            (true, Stop::Stopped { refusal, read_since }) if *read_since > READ_AFTER_STOP => {
                Err(self.refuse(refusal.clone()))
            }
            (has_more, _) => Ok(has_more),
        }
    }

    /// The usual case: a run of uncompressed messages of at most `max_length` that are here whole.
    /// They keep their prefixes. The run ends before an empty message, and may itself be empty.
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
        let fill = |piece: &[u8]| bytes::BufMut::put_slice(&mut unfilled, piece);
        self.consume(PREFIX_LENGTH, AtStop::GiveUp, fill).await?;
        Ok(Prefix::decode(prefix))
    }

    /// Appends the next `length` bytes to `bytes`. Those of a message that must be finished count as
    /// the call's progress.
    pub(super) async fn read(
        &mut self,
        bytes: &mut Vec<u8>,
        length: usize,
        at_stop: AtStop,
    ) -> Result<(), Status> {
        bytes.reserve_exact(length);
        self.consume(length, at_stop, |piece| bytes.extend_from_slice(piece)).await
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
        while self.refill(AtStop::Finish).await? {
            if bytes.len() + self.chunk.len() > most {
                return Ok(false);
            }
            self.call.stall.count_moved(self.chunk.len());
            bytes.extend_from_slice(&std::mem::take(&mut self.chunk));
        }
        Ok(true)
    }

    pub(super) async fn skip(&mut self, length: usize) -> Result<(), Status> {
        self.consume(length, AtStop::GiveUp, |_| ()).await
    }

    async fn consume(
        &mut self,
        mut length: usize,
        at_stop: AtStop,
        mut take: impl FnMut(&[u8]),
    ) -> Result<(), Status> {
        while length > 0 {
            if !self.refill(at_stop).await? {
                return Err(self.refuse(status::broken_framing("it ends within a message")));
            }
            let piece = length.min(self.chunk.len());
            take(&self.chunk[..piece]);
            if at_stop == AtStop::Finish {
                self.call.stall.count_moved(piece);
            }
            self.chunk.advance(piece);
            length -= piece;
        }
        Ok(())
    }

    /// Makes the chunk non-empty, or returns false at the end of the input.
    async fn refill(&mut self, at_stop: AtStop) -> Result<bool, Status> {
        while self.chunk.is_empty() {
            let frame = future::poll_fn(|cx| {
                if let Stop::When(stop) = &mut self.stop
                    && let Poll::Ready(refusal) = stop.poll_unpin(cx)
                {
                    self.stop = Stop::Stopped { refusal, read_since: 0 };
                }
                match (self.body.frame().poll_unpin(cx), &self.stop) {
                    (Poll::Pending, Stop::Stopped { refusal, .. }) if at_stop == AtStop::GiveUp => {
                        Poll::Ready(Some(Err(self.refuse(refusal.clone()))))
                    }
                    (frame, _) => frame,
                }
            });
            let Some(frame) = frame.await else { return Ok(false) };
            self.chunk = frame?.into_data().unwrap_or_default();
            self.call.footprint.count_frame(self.chunk.len());
            if let Stop::Stopped { read_since, .. } = &mut self.stop {
                *read_since += self.chunk.len();
            }
        }
        Ok(true)
    }
}
