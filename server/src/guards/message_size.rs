//! The limit on a message's size, before and after decompression. Behind this guard, a request's
//! body is a sequence of [`Messages`], each either small and ready for tonic, or large.

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{Request, Response};
use tokio::task::yield_now;
use tonic::{Status, body::Body};

use super::{
    framing::{AtStop, MessageReader, Prefix},
    layer::{Guard, Next},
};
use crate::{
    compression::{self, Compression},
    handoff::{BySize, SMALL},
    size::SizeLimit,
    status,
};

/// Enough of a message to find its id in.
const START: usize = 2 << 10;
/// After inflating so many bytes, other tasks get a turn.
const INFLATED_PER_TURN: usize = 64 << 10;

#[derive(Debug)]
pub(crate) struct MessageSize(pub(crate) SizeLimit);

pub(crate) struct Messages {
    reader: MessageReader,
    limit: SizeLimit,
    compression: Option<Compression>,
    inflated_this_turn: usize,
}

/// A message within the limit that is not small, or that does not inflate to a small one. It must
/// be read or skipped before the next message.
pub(super) struct LargeMessage<'a> {
    pub(super) length: usize,
    pub(super) compression: Option<Compression>,
    /// What has been read of it.
    start: Vec<u8>,
    reader: &'a mut MessageReader,
}

impl Guard<Body, Messages> for MessageSize {
    async fn guard(
        &self,
        mut request: Request<Body>,
        next: Next<Messages>,
    ) -> Result<Response<Body>, Status> {
        let (limit, compression) = (self.0, Compression::take(request.headers_mut())?);
        let messages = |body| Messages {
            reader: MessageReader::new(body),
            limit,
            compression,
            inflated_this_turn: 0,
        };
        Ok(next.run(request.map(messages)).await)
    }
}

impl Messages {
    /// See [`MessageReader::stop_when`]. A large message that has begun is still read to its end.
    pub(super) fn stop_when(&mut self, stop: BoxFuture<'static, Status>) {
        self.reader.stop_when(stop);
    }

    /// One large message, or one or more small ones, uncompressed and with their prefixes.
    pub(super) async fn next(&mut self) -> Result<Option<BySize<Bytes, LargeMessage<'_>>>, Status> {
        if !self.reader.has_more().await? {
            return Ok(None);
        }
        let run = self.reader.take_whole_messages(self.limit.bytes.min(SMALL), SMALL / 2);
        if !run.is_empty() {
            return Ok(Some(BySize::Small(run)));
        }

        let Prefix { flag, length } = self.reader.prefix().await?;
        let compression = match (flag, self.compression) {
            (0, _) => None,
            (1, Some(compression)) => Some(compression),
            _ => return Err(status::broken_framing("a message has an undeclared compression")),
        };
        if length > self.limit.bytes {
            return Err(status::message_too_large(Some(length), self.limit));
        }
        let mut start = Vec::new();
        if length <= SMALL {
            self.reader.read(&mut start, length, AtStop::GiveUp).await?;
            let small = match compression {
                Some(compression) => self.inflate_if_small(&start, compression).await?,
                None => Some(with_prefix(&start)),
            };
            if let Some(small) = small {
                return Ok(Some(BySize::Small(small)));
            }
        }
        Ok(Some(BySize::Large(LargeMessage {
            length,
            compression,
            start,
            reader: &mut self.reader,
        })))
    }

    /// A message that cannot be inflated counts as large, so that the service gets to reject it.
    async fn inflate_if_small(
        &mut self,
        message: &[u8],
        compression: Compression,
    ) -> Result<Option<Bytes>, Status> {
        if self.inflated_this_turn > INFLATED_PER_TURN {
            self.inflated_this_turn = 0;
            yield_now().await;
        }
        let room = self.limit.bytes.min(SMALL);
        let Ok(inflated) = compression.inflate(message, room) else { return Ok(None) };
        // Setting up a decoder costs about as much as a kilobyte does.
        self.inflated_this_turn += message.len().max(inflated.len()).max(1 << 10);
        if inflated.len() > self.limit.bytes {
            return Err(status::message_too_large(None, self.limit));
        }
        Ok((inflated.len() <= room).then(|| with_prefix(&inflated)))
    }
}

impl LargeMessage<'_> {
    pub(super) async fn read(mut self) -> Result<Vec<u8>, Status> {
        let missing = self.length - self.start.len();
        self.reader.read(&mut self.start, missing, AtStop::Finish).await?;
        Ok(self.start)
    }

    /// Skips the message, and returns only its start, inflated.
    pub(super) async fn skip(mut self) -> Result<Vec<u8>, Status> {
        let kept = self.length.min(compression::FIRST_BLOCK);
        let missing = kept - self.start.len();
        self.reader.read(&mut self.start, missing, AtStop::GiveUp).await?;
        self.reader.skip(self.length - kept).await?;
        Ok(match self.compression {
            Some(compression) => compression.inflate_start(&self.start, START),
            None => self.start,
        })
    }
}

fn with_prefix(message: &[u8]) -> Bytes {
    [&Prefix::encode(message.len()), message].concat().into()
}
