//! Cuts a request's body into [`Messages`].
//!
//! A small message is decompressed here, and is then ready for tonic. A large one is left unread for
//! [`crate::large`]. The size limit applies before and after decompression. The whole body of a plain
//! POST counts as one message.

mod compression;
mod framing;
mod large_message;

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{Stream, future::BoxFuture, stream};
use http::{Request, request::Parts};
use tokio::task::yield_now;
use tonic::{Status, body::Body};

use self::framing::{MessageReader, Reading};
pub(crate) use self::{compression::Compression, framing::Prefix, large_message::LargeMessage};
use crate::{
    resources::Call,
    status::{self, Refusal, SizeLimit},
};

/// The most bytes in a small message. It goes through tonic, and needs no budget.
pub(crate) const SMALL: usize = 64 << 10;
/// After decompressing so many bytes, other tasks get a turn.
const DECOMPRESSED_PER_TURN: usize = 64 << 10;
/// JSON is large sooner than protobuf, since it takes longer to read and its replies are longer.
const SMALL_JSON: usize = SMALL / 4;

pub(crate) struct Messages {
    reader: MessageReader,
    limit: SizeLimit,
    /// The most bytes in a small message.
    small: usize,
    compression: Option<Compression>,
    decompressed_this_turn: usize,
    body: BodyKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum BodyKind {
    Grpc,
    Post,
    PostThatWasRead,
}

pub(crate) enum BySize<'a> {
    /// One or more messages, uncompressed and with their prefixes.
    Small(Bytes),
    Large(LargeMessage<'a>),
}

impl Messages {
    /// Splits a request into its head, which tonic still needs, and its messages.
    pub(crate) fn of(
        request: Request<Body>,
        limit: SizeLimit,
        call: &Arc<Call>,
    ) -> Result<(Parts, Self), Refusal> {
        let (mut head, body) = request.into_parts();
        let small = if call.headers.is_json() { SMALL_JSON } else { SMALL };
        let messages = Self {
            reader: MessageReader::new(body, call.clone()),
            limit,
            small: small.min(limit.bytes),
            compression: Compression::take(&mut head.headers)?,
            decompressed_this_turn: 0,
            body: if call.headers.post.is_some() { BodyKind::Post } else { BodyKind::Grpc },
        };
        Ok((head, messages))
    }

    pub(crate) fn call(&self) -> &Arc<Call> {
        &self.reader.call
    }

    /// Gives the bytes for tonic, where the limit allows only small messages. A message is then large only
    /// if it cannot be decompressed.
    pub(crate) fn all_small(self) -> impl Stream<Item = Result<Bytes, Status>> {
        stream::try_unfold(self, async |mut messages| match messages.next().await? {
            Some(BySize::Small(run)) => Ok(Some((run, messages))),
            Some(BySize::Large(_)) => {
                let refusal = status::broken_framing("a message cannot be decompressed");
                Err(messages.reader.refuse(refusal))
            }
            None => Ok(None),
        })
    }

    /// See [`MessageReader::stop_when`]. A large message that has begun is still read to its end.
    pub(crate) fn stop_when(&mut self, stop: BoxFuture<'static, Refusal>) {
        self.reader.stop_when(stop);
    }

    pub(crate) async fn next(&mut self) -> Result<Option<BySize<'_>>, Status> {
        if self.body == BodyKind::Post {
            self.body = BodyKind::PostThatWasRead;
            return Box::pin(self.whole_body()).await.map(Some);
        }
        if self.body == BodyKind::PostThatWasRead || !self.reader.has_more().await? {
            return Ok(None);
        }
        let run = self.reader.take_whole_messages(self.small, SMALL / 2);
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
        self.check_length(length)?;
        let mut start = Vec::new();
        if length <= SMALL {
            self.reader.read(&mut start, length, Reading::Next).await?;
            if let Some(small) = self.for_tonic(&start, compression).await? {
                return Ok(Some(BySize::Small(small)));
            }
        }
        Ok(Some(BySize::Large(LargeMessage { length, compression, start, messages: self })))
    }

    /// Reads a POST's body if it is small.
    async fn whole_body(&mut self) -> Result<BySize<'_>, Status> {
        let declared = self.reader.declared_length();
        let mut length = declared.unwrap_or(self.limit.bytes);
        self.check_length(length)?;
        // HTTP/1 has no pings, so only the stall timeout finds a caller who has gone.
        let _holding = self.call().stall.holding_budget();
        let mut start = Vec::new();
        let may_be_small = declared.is_none_or(|length| length <= self.small);
        if may_be_small && self.reader.read_to_end(&mut start, self.small).await? {
            length = start.len();
            if length == 0 {
                // Connect forbids decompressing an empty body.
                self.compression = None;
            }
            if let Some(small) = self.for_tonic(&start, self.compression).await? {
                return Ok(BySize::Small(small));
            }
        }
        let compression = self.compression;
        Ok(BySize::Large(LargeMessage { length, compression, start, messages: self }))
    }

    fn check_length(&self, length: usize) -> Result<(), Status> {
        if length > self.limit.bytes {
            return Err(self.reader.refuse(status::message_too_large(Some(length), self.limit)));
        }
        Ok(())
    }

    /// Gives a short message its prefix, unless it decompresses to a large one. One that cannot be
    /// decompressed counts as large, so that the service gets to reject it.
    async fn for_tonic(
        &mut self,
        message: &[u8],
        compression: Option<Compression>,
    ) -> Result<Option<Bytes>, Status> {
        let Some(compression) = compression else { return Ok(Some(with_prefix(message))) };
        if self.decompressed_this_turn > DECOMPRESSED_PER_TURN {
            self.decompressed_this_turn = 0;
            yield_now().await;
        }
        let Ok(decompressed) = compression.decompress(message, self.small) else { return Ok(None) };
        // Setting up a decoder costs about as much as a kilobyte does.
        self.decompressed_this_turn += message.len().max(decompressed.len()).max(1 << 10);
        if decompressed.len() > self.limit.bytes {
            return Err(self.reader.refuse(status::message_too_large(None, self.limit)));
        }
        Ok((decompressed.len() <= self.small).then(|| with_prefix(&decompressed)))
    }
}

fn with_prefix(message: &[u8]) -> Bytes {
    [&Prefix::encode(message.len()), message].concat().into()
}
