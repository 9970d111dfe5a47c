//! Replaces the markers in a response with its large replies. This is stage 7 of a
//! [large request](super).

use std::{
    pin::Pin,
    task::{Context, Poll, ready},
};

use bytes::{Buf, Bytes};
use http::Response;
use http_body::Frame;
use tonic::{Status, body::Body};

use super::handoff::{LargeReplies, MARKER};
use crate::messages::Prefix;

/// A large reply is sent in copies of this size. A slice of it would keep all of it alive in HTTP/2
/// after the call has lost its budget.
const PIECE: usize = 16 << 10;

struct Splice {
    from_tonic: Body,
    aside: LargeReplies,
    /// The bytes that have been taken from tonic, and not passed on yet.
    chunk: Bytes,
    /// How many bytes tonic gave before the chunk.
    offset: u64,
    /// The rest of the reply that is being sent.
    reply: Bytes,
}

pub(crate) fn splice(mut response: Response<Body>) -> Response<Body> {
    let Some(aside) = response.extensions_mut().remove() else { return response };
    response.map(|from_tonic| {
        Body::new(Splice { from_tonic, aside, chunk: Bytes::new(), offset: 0, reply: Bytes::new() })
    })
}

impl Splice {
    /// The next bytes to send, unless more is needed from tonic first.
    fn next_bytes(&mut self) -> Option<Bytes> {
        if !self.reply.is_empty() {
            let piece = Bytes::copy_from_slice(&self.reply[..self.reply.len().min(PIECE)]);
            self.reply.advance(piece.len());
            if self.reply.is_empty() {
                // An empty slice would still keep the reply's memory.
                self.reply = Bytes::new();
            }
            return Some(piece);
        }
        while !self.chunk.is_empty() {
            let marker = self.aside.next_marker().unwrap_or(u64::MAX);
            let before = marker.saturating_sub(self.offset).min(self.chunk.len() as u64);
            if before > 0 {
                self.offset += before;
                return Some(self.chunk.split_to(before as usize));
            }
            // tonic may cut a marker in two, so it is skipped byte by byte.
            self.chunk.advance(1);
            self.offset += 1;
            if self.offset == marker + MARKER.len() as u64 {
                self.reply = self.aside.pop()?;
                return Some(Bytes::copy_from_slice(&Prefix::encode(self.reply.len())));
            }
        }
        None
    }
}

impl http_body::Body for Splice {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        loop {
            if let Some(bytes) = self.next_bytes() {
                return Poll::Ready(Some(Ok(Frame::data(bytes))));
            }
            match ready!(Pin::new(&mut self.from_tonic).poll_frame(cx)?).map(Frame::into_data) {
                Some(Ok(chunk)) => self.chunk = chunk,
                Some(Err(trailers)) => return Poll::Ready(Some(Ok(trailers))),
                None => return Poll::Ready(None),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use futures_util::{Stream, StreamExt, TryStreamExt, stream};
    use http_body_util::{BodyExt, BodyStream, StreamBody};
    use tokio::task::yield_now;
    use tonic::{Streaming, codec::EncodeBody};
    use treecolor_proto::raw::Codec;

    use super::*;
    use crate::{
        large::{LargeRequests, SetAside},
        messages::SMALL,
    };

    fn yielding<T>(items: impl Stream<Item = T>) -> impl Stream<Item = T> {
        items.then(async |item| {
            yield_now().await;
            item
        })
    }

    /// The same bytes, cut at random and with a pause before each piece.
    fn crumbled(chunks: impl Stream<Item = Bytes> + Send + 'static, mut rng: Rng) -> Body {
        let pieces = chunks.flat_map(move |mut chunk| {
            let mut rng = rng.fork();
            stream::iter(std::iter::from_fn(move || {
                let length = (1 + (rng.usize(..4096) >> rng.u8(..14))).min(chunk.len());
                (length > 0).then(|| Ok::<_, Status>(Frame::data(chunk.split_to(length))))
            }))
        });
        Body::new(StreamBody::new(yielding(pieces)))
    }

    /// Each request is echoed through tonic's decoder and encoder, but the large ones go round both.
    #[tokio::test]
    async fn small_and_large_messages_keep_their_order_wherever_the_streams_yield() {
        for seed in 0..20 {
            let mut rng = Rng::with_seed(seed);
            let aside = LargeRequests::default();
            let length = |index: u8| {
                if index % 2 == 1 || index.is_multiple_of(7) { SMALL + 1 } else { index.into() }
            };
            let messages = (0..24).map(|it| vec![it; length(it)]).collect::<Vec<_>>();
            let framed = |message: &Vec<u8>| [&Prefix::encode(message.len())[..], message].concat();

            let requests = messages.iter().map(|message| match message.len() {
                length @ ..=SMALL if length > 0 => framed(message).into(),
                length => aside.push(SetAside::OverBudget { start: message.clone(), length }),
            });
            let requests = crumbled(stream::iter(requests.collect::<Vec<_>>()), rng.fork());
            let echoes = Streaming::new_request(Codec, requests, None, None).map_ok(move |it| {
                match aside.behind(&it) {
                    Some(SetAside::OverBudget { start, .. }) => start.into(),
                    _ => it,
                }
            });

            let replies = LargeReplies::default();
            let echoes = echoes.map_ok(replies.clone().set_aside());
            // Without pauses, tonic joins several messages and markers into one chunk.
            let echoes = match seed % 2 {
                0 => yielding(echoes).boxed(),
                _ => stream::iter(echoes.collect::<Vec<_>>().await).boxed(),
            };
            let encoded = EncodeBody::new_client(Codec, echoes, None, None);
            let chunks = BodyStream::new(encoded).map(|frame| frame.unwrap().into_data().unwrap());
            let mut response = Response::new(crumbled(chunks, rng));
            response.extensions_mut().insert(replies);

            let sent = splice(response).into_body().collect().await.unwrap().to_bytes();
            assert!(sent == messages.iter().flat_map(framed).collect::<Vec<_>>(), "seed {seed}");
        }
    }
}
