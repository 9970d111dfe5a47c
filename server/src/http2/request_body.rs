//! A request's body, and the bytes that its caller has sent ahead.
//!
//! h2 keeps each unread frame as an object of its own, and closes the whole connection when too
//! many tiny ones pile up. So frames never wait there. The [`Receiver`] moves them to a buffer
//! whether or not anybody reads, and the service gets a [`RequestBody`] that sees only that buffer.
//! The caller gets room to send more only as the body is read, so the stream's window bounds it.

use std::{
    collections::VecDeque,
    pin::Pin,
    sync::{Arc, Mutex},
    task::{Context, Poll, Waker},
};

use bytes::Bytes;
use h2::{FlowControl, Reason, RecvStream};
use http_body::Frame;

use crate::lock::lock;

/// The largest frame that a caller may send.
pub(super) const MAX_FRAME: usize = 256 << 10;
/// A frame keeps all of h2's read buffer alive, so one that is much smaller than that is copied,
/// unless it is among the next few to be read.
const NEARLY_FULL_FRAME: usize = MAX_FRAME / 4 * 3;
const NEXT_FEW: usize = 3;
/// Tiny frames are joined into blocks of this size.
const BLOCK: usize = 16 << 10;

#[derive(Debug)]
pub(super) struct Receiver {
    stream: RecvStream,
    buffer: Arc<Mutex<Buffer>>,
}

#[derive(Debug)]
pub(super) struct RequestBody {
    flow_control: FlowControl,
    buffer: Arc<Mutex<Buffer>>,
}

#[derive(Debug, Default)]
struct Buffer {
    chunks: VecDeque<Bytes>,
    /// The newest bytes, which come after all of `chunks`.
    block: Vec<u8>,
    end: Option<Result<(), Reason>>,
    reader: Option<Waker>,
}

pub(super) fn split(mut stream: RecvStream) -> (Receiver, RequestBody) {
    let buffer = Arc::<Mutex<Buffer>>::default();
    let body = RequestBody { flow_control: stream.flow_control().clone(), buffer: buffer.clone() };
    (Receiver { stream, buffer }, body)
}

impl Receiver {
    /// Takes every frame that has arrived, and has the task woken for the next one. A reader in the
    /// same task is not woken, so the task must poll that reader afterwards.
    pub(super) fn receive(&mut self, cx: &mut Context<'_>) {
        let mut buffer = lock(&self.buffer);
        let mut has_changed = false;
        while buffer.end.is_none()
            && let Poll::Ready(frame) = self.stream.poll_data(cx)
        {
            match frame {
                Some(Ok(data)) => buffer.push(data),
                Some(Err(error)) => {
                    buffer.end = Some(Err(error.reason().unwrap_or(Reason::CANCEL)))
                }
                None => buffer.end = Some(Ok(())),
            }
            has_changed = true;
        }
        if let Some(reader) = buffer.reader.take_if(|_| has_changed)
            && !reader.will_wake(cx.waker())
        {
            drop(buffer);
            reader.wake();
        }
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        let mut buffer = lock(&self.buffer);
        buffer.end.get_or_insert(Err(Reason::CANCEL));
        if let Some(reader) = buffer.reader.take() {
            reader.wake();
        }
    }
}

impl Buffer {
    fn push(&mut self, data: Bytes) {
        let least_uncopied = if self.chunks.len() < NEXT_FEW { BLOCK } else { NEARLY_FULL_FRAME };
        if data.len() >= least_uncopied {
            self.block.shrink_to_fit();
            self.close_block();
            return self.chunks.push_back(data);
        }
        let room = self.block.capacity() - self.block.len();
        let (fitting, rest) = data.split_at(room.min(data.len()));
        self.block.extend_from_slice(fitting);
        if !rest.is_empty() {
            self.close_block();
            // A reader that keeps up takes the block before anything could join it.
            let capacity = if self.chunks.is_empty() { rest.len() } else { rest.len().max(BLOCK) };
            self.block.reserve_exact(capacity);
            self.block.extend_from_slice(rest);
        }
    }

    fn pop(&mut self) -> Option<Bytes> {
        if self.chunks.is_empty() {
            self.close_block();
        }
        self.chunks.pop_front()
    }

    fn close_block(&mut self) {
        if !self.block.is_empty() {
            self.chunks.push_back(std::mem::take(&mut self.block).into());
        }
    }
}

impl http_body::Body for RequestBody {
    type Data = Bytes;
    type Error = h2::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, h2::Error>>> {
        let Self { flow_control, buffer } = self.get_mut();
        let mut buffer = lock(buffer);
        if let Some(chunk) = buffer.pop() {
            drop(buffer);
            flow_control.release_capacity(chunk.len())?;
            return Poll::Ready(Some(Ok(Frame::data(chunk))));
        }
        match buffer.end {
            Some(end) => Poll::Ready(end.err().map(|reason| Err(reason.into()))),
            None => {
                buffer.reader = Some(cx.waker().clone());
                Poll::Pending
            }
        }
    }
}
