//! The limit on a message's size, before and after decompression. Behind this layer, a request's
//! body is a sequence of [`Messages`], each either small and ready for tonic, or large.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{Stream, future::BoxFuture, stream};
use http::{Request, request::Parts};
use tokio::task::yield_now;
use tonic::{Status, body::Body};

use super::framing::{AtStop, MessageReader, Prefix};
use crate::{
    resources::Call,
    service::{Compression, FIRST_BLOCK, SMALL},
    status::{self, Refusal, SizeLimit},
};

/// Enough of a message to find its id in.
const START: usize = 2 << 10;
/// After decompressing so many bytes, other tasks get a turn.
const DECOMPRESSED_PER_TURN: usize = 64 << 10;

pub(crate) struct Messages {
    reader: MessageReader,
    limit: SizeLimit,
    compression: Option<Compression>,
    decompressed_this_turn: usize,
}

pub(super) enum BySize<'a> {
    /// One or more messages, uncompressed and with their prefixes.
    Small(Bytes),
    Large(LargeMessage<'a>),
}

/// A message within the limit that is not small, or that does not decompress to a small one. It must
/// be read or skipped before the next message.
pub(super) struct LargeMessage<'a> {
    pub(super) length: usize,
    pub(super) compression: Option<Compression>,
    /// What has been read of it.
    start: Vec<u8>,
    reader: &'a mut MessageReader,
}

pub(crate) fn limit(
    request: Request<Body>,
    limit: SizeLimit,
    call: &Arc<Call>,
) -> Result<(Parts, Messages), Refusal> {
    let (mut head, body) = request.into_parts();
    let compression = Compression::take(&mut head.headers)?;
    let reader = MessageReader::new(body, call.clone());
    Ok((head, Messages { reader, limit, compression, decompressed_this_turn: 0 }))
}

impl Messages {
    pub(super) fn call(&self) -> &Arc<Call> {
        &self.reader.call
    }

    /// The bytes for tonic, where the limit allows only small messages.
    pub(crate) fn all_small(self) -> impl Stream<Item = Result<Bytes, Status>> {
        stream::try_unfold(self, async |mut messages| match messages.next().await? {
            Some(BySize::Small(run)) => Ok(Some((run, messages))),
            Some(BySize::Large(_)) => Err(messages
                .reader
                .refuse(status::broken_framing("a message cannot be decompressed"))),
            None => Ok(None),
        })
    }

    /// See [`MessageReader::stop_when`]. A large message that has begun is still read to its end.
    pub(crate) fn stop_when(&mut self, stop: BoxFuture<'static, Refusal>) {
        self.reader.stop_when(stop);
    }

    pub(super) async fn next(&mut self) -> Result<Option<BySize<'_>>, Status> {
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
            _ => {
                let refusal = status::broken_framing("a message has an undeclared compression");
                return Err(self.reader.refuse(refusal));
            }
        };
        if length > self.limit.bytes {
            return Err(self.reader.refuse(status::message_too_large(Some(length), self.limit)));
        }
        let mut start = Vec::new();
        if length <= SMALL {
            self.reader.read(&mut start, length, AtStop::GiveUp).await?;
            let small = match compression {
                Some(compression) => self.decompress_if_small(&start, compression).await?,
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

    /// A message that cannot be decompressed counts as large, so that the service gets to reject it.
    async fn decompress_if_small(
        &mut self,
        message: &[u8],
        compression: Compression,
    ) -> Result<Option<Bytes>, Status> {
        if self.decompressed_this_turn > DECOMPRESSED_PER_TURN {
            self.decompressed_this_turn = 0;
            yield_now().await;
        }
        let room = self.limit.bytes.min(SMALL);
        let Ok(decompressed) = compression.decompress(message, room) else { return Ok(None) };
        // Setting up a decoder costs about as much as a kilobyte does.
        self.decompressed_this_turn += message.len().max(decompressed.len()).max(1 << 10);
        if decompressed.len() > self.limit.bytes {
            return Err(self.reader.refuse(status::message_too_large(None, self.limit)));
        }
        Ok((decompressed.len() <= room).then(|| with_prefix(&decompressed)))
    }
}

impl LargeMessage<'_> {
    pub(super) async fn read(mut self) -> Result<Vec<u8>, Status> {
        let missing = self.length - self.start.len();
        self.reader.read(&mut self.start, missing, AtStop::Finish).await?;
        Ok(self.start)
    }

    /// Skips the message, and returns only its start, decompressed.
    pub(super) async fn skip(mut self) -> Result<Vec<u8>, Status> {
        let kept = self.length.min(FIRST_BLOCK);
        let missing = kept - self.start.len();
        self.reader.read(&mut self.start, missing, AtStop::GiveUp).await?;
        self.reader.skip(self.length - kept).await?;
        Ok(match self.compression {
            Some(compression) => compression.decompress_start(&self.start, START),
            None => self.start,
        })
    }
}

fn with_prefix(message: &[u8]) -> Bytes {
    [&Prefix::encode(message.len()), message].concat().into()
}
