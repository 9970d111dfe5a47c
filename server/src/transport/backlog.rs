//! The bytes that a caller has sent ahead.
//!
//! h2 keeps each unread frame as an object of its own, and closes the whole connection when too
//! many tiny ones pile up. So frames never wait there: they are copied into blocks here. The caller
//! gets room to send more only as blocks are taken, which bounds the backlog by the stream's window.

use std::{
    collections::VecDeque,
    future::poll_fn,
    pin::pin,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use h2::RecvStream;

const BLOCK: usize = 16 << 10;

#[derive(Debug)]
pub(super) struct Backlog {
    stream: RecvStream,
    blocks: VecDeque<Vec<u8>>,
}

impl Backlog {
    pub(super) fn new(stream: RecvStream) -> Self {
        Self { stream, blocks: VecDeque::new() }
    }

    /// The next bytes, or `None` at the end.
    pub(super) async fn next(&mut self) -> Result<Option<Bytes>, h2::Error> {
        poll_fn(|cx| {
            let bytes = match self.blocks.pop_front() {
                Some(block) => block.into(),
                None => match ready!(self.stream.poll_data(cx)) {
                    Some(frame) => frame?,
                    None => return Poll::Ready(Ok(None)),
                },
            };
            self.stream.flow_control().release_capacity(bytes.len())?;
            Poll::Ready(Ok(Some(bytes)))
        })
        .await
    }

    /// Awaits `other`, gathering frames meanwhile. Every wait but [`Self::next`] must go this way.
    pub(super) async fn during<T>(&mut self, other: impl Future<Output = T>) -> T {
        let mut other = pin!(other);
        poll_fn(|cx| {
            let poll = other.as_mut().poll(cx);
            if poll.is_pending() {
                self.gather(cx);
            }
            poll
        })
        .await
    }

    /// The stream's end or error is left for [`Self::next`], to which h2 reports it again.
    fn gather(&mut self, cx: &mut Context<'_>) {
        while let Poll::Ready(Some(Ok(frame))) = self.stream.poll_data(cx) {
            match self.blocks.back_mut() {
                Some(block) if block.len() < BLOCK => block.extend_from_slice(&frame),
                _ => self.blocks.push_back(frame.to_vec()),
            }
        }
    }
}
