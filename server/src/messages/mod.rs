//! A request's body as a sequence of [`Messages`], each either small and ready for tonic, or large.
//! The limit on their size applies before and after decompression. The body of a plain POST is one
//! such message.

mod compression;
mod framing;

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{Stream, future::BoxFuture, stream};
use http::{Request, request::Parts};
use tokio::task::yield_now;
use tonic::{Status, body::Body};

pub(crate) use self::{compression::Compression, framing::Prefix};
use self::{
    compression::FIRST_BLOCK,
    framing::{AtStop, MessageReader},
};
use crate::{
    resources::Call,
    status::{self, Refusal, SizeLimit},
};

/// The most bytes in a small message. It goes through tonic, and needs no budget.
pub(crate) const SMALL: usize = 64 << 10;
/// Enough of a message to find its id in.
const START: usize = 2 << 10;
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

/// A message within the limit that is not small, or that does not decompress to a small one. It must
/// be read or skipped before the next message.
pub(crate) struct LargeMessage<'a> {
    /// For a POST that does not declare its length, this is the limit.
    pub(crate) length: usize,
    pub(crate) compression: Option<Compression>,
    /// What has been read of it.
    start: Vec<u8>,
    messages: &'a mut Messages,
}

pub(crate) fn limit(
    request: Request<Body>,
    limit: SizeLimit,
    call: &Arc<Call>,
) -> Result<(Parts, Messages), Refusal> {
    let (mut head, body) = request.into_parts();
    let compression = Compression::take(&mut head.headers)?;
    let reader = MessageReader::new(body, call.clone());
    let small = limit.bytes.min(if call.terms.is_json() { SMALL_JSON } else { SMALL });
    let body = if call.terms.post.is_some() { BodyKind::Post } else { BodyKind::Grpc };
    Ok((head, Messages { reader, limit, small, compression, decompressed_this_turn: 0, body }))
}

impl Messages {
    pub(crate) fn call(&self) -> &Arc<Call> {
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
        self.check(length)?;
        let mut start = Vec::new();
        if length <= SMALL {
            self.reader.read(&mut start, length, AtStop::GiveUp).await?;
            if let Some(small) = self.for_tonic(&start, compression).await? {
                return Ok(Some(BySize::Small(small)));
            }
        }
        Ok(Some(BySize::Large(LargeMessage { length, compression, start, messages: self })))
    }

    async fn whole_body(&mut self) -> Result<BySize<'_>, Status> {
        let (declared, mut start) = (self.reader.declared_length(), Vec::new());
        let mut length = declared.unwrap_or(self.limit.bytes);
        self.check(length)?;
        // HTTP/1 has no pings, so only the stall timeout finds a caller who has gone.
        let _holding = self.call().stall.holding_budget();
        if declared.is_none_or(|length| length <= self.small)
            && self.reader.read_to_end(&mut start, self.small).await?
        {
            length = start.len();
            // Connect forbids decompressing an empty body.
            self.compression.take_if(|_| length == 0);
            if let Some(small) = self.for_tonic(&start, self.compression).await? {
                return Ok(BySize::Small(small));
            }
        }
        let compression = self.compression;
        Ok(BySize::Large(LargeMessage { length, compression, start, messages: self }))
    }

    fn check(&self, length: usize) -> Result<(), Status> {
        if length > self.limit.bytes {
            return Err(self.reader.refuse(status::message_too_large(Some(length), self.limit)));
        }
        Ok(())
    }

    /// A short message with its prefix, unless it decompresses to a large one. One that cannot be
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

impl LargeMessage<'_> {
    pub(crate) async fn read(mut self) -> Result<Vec<u8>, Status> {
        let Messages { reader, limit, body, .. } = self.messages;
        let missing = self.length - self.start.len();
        if *body == BodyKind::Grpc {
            reader.read(&mut self.start, missing, AtStop::Finish).await?;
        } else {
            self.start.reserve_exact(missing);
            if !reader.read_to_end(&mut self.start, self.length).await? {
                return Err(reader.refuse(status::body_too_large(*limit)));
            }
        }
        Ok(self.start)
    }

    /// Skips the message, and returns only its start, decompressed.
    pub(crate) async fn skip(mut self) -> Result<Vec<u8>, Status> {
        let Messages { reader, body, .. } = self.messages;
        if *body != BodyKind::Grpc {
            // No message follows, and the reply has no id.
            return Ok(Vec::new());
        }
        let kept = self.length.min(FIRST_BLOCK);
        let missing = kept - self.start.len();
        reader.read(&mut self.start, missing, AtStop::GiveUp).await?;
        reader.skip(self.length - kept).await?;
        Ok(match self.compression {
            Some(compression) => compression.decompress_start(&self.start, START),
            None => self.start,
        })
    }
}

fn with_prefix(message: &[u8]) -> Bytes {
    [&Prefix::encode(message.len()), message].concat().into()
}
