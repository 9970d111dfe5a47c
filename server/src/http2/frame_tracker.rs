//! Follows the frames in the bytes that h2 reads, to know how much of the current one has arrived.

use std::{
    io,
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    task::{Context, Poll, ready},
};

use futures_util::{FutureExt, future::BoxFuture};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    task::yield_now,
};

use crate::connection_info::PartialFrame;

// The layout of a connection's bytes, from RFC 9113, sections 3.4 and 4.1.
const PREFACE_LENGTH: usize = 24;
const HEADER_LENGTH: usize = 9;
const DATA: u8 = 0;

/// h2 reads for as long as there are bytes. After so many, other tasks get a turn.
const BYTES_PER_TURN: usize = 512 << 10;

pub(super) struct FrameTracker<T> {
    io: T,
    parser: FrameParser,
    current: CurrentFrame,
    read_this_turn: usize,
    pause: Option<BoxFuture<'static, ()>>,
}

/// The stream of the DATA frame that is arriving, in the high half, and its bytes so far.
#[derive(Clone, Debug, Default)]
pub(super) struct CurrentFrame(Arc<AtomicU64>);

#[derive(Debug)]
struct FrameParser {
    header: [u8; HEADER_LENGTH],
    header_arrived: usize,
    /// The stream whose data this frame carries, or 0 if it carries none.
    stream: u32,
    payload_arrived: usize,
    payload_missing: usize,
}

impl CurrentFrame {
    pub(super) fn of_stream(&self, stream: u32) -> PartialFrame {
        let current = self.0.clone();
        PartialFrame::new(move || match current.load(Relaxed) {
            frame if frame >> 32 == u64::from(stream) => frame as u32 as usize,
            _ => 0,
        })
    }

    fn set(&self, (stream, bytes): (u32, usize)) {
        self.0.store(u64::from(stream) << 32 | bytes as u64, Relaxed);
    }
}

impl FrameParser {
    fn start() -> Self {
        Self {
            header: [0; HEADER_LENGTH],
            header_arrived: 0,
            stream: 0,
            payload_arrived: 0,
            payload_missing: PREFACE_LENGTH,
        }
    }

    fn advance(&mut self, mut bytes: &[u8]) {
        loop {
            let payload = self.payload_missing.min(bytes.len());
            self.payload_arrived += payload;
            self.payload_missing -= payload;
            bytes = &bytes[payload..];

            let missing = &mut self.header[self.header_arrived..];
            let taken = missing.len().min(bytes.len());
            missing[..taken].copy_from_slice(&bytes[..taken]);
            self.header_arrived += taken;
            bytes = &bytes[taken..];
            if self.header_arrived < HEADER_LENGTH {
                return;
            }

            let [a, b, c, kind, _flags, stream @ ..] = self.header;
            self.stream = if kind == DATA { u32::from_be_bytes(stream) << 1 >> 1 } else { 0 };
            self.payload_missing = u32::from_be_bytes([0, a, b, c]) as usize;
            (self.header_arrived, self.payload_arrived) = (0, 0);
        }
    }

    /// The stream, and the bytes so far, of a frame that is not yet whole.
    fn partial_frame(&self) -> (u32, usize) {
        if self.payload_missing > 0 { (self.stream, self.payload_arrived) } else { (0, 0) }
    }
}

impl<T> FrameTracker<T> {
    pub(super) fn new(io: T, current: CurrentFrame) -> Self {
        Self { io, parser: FrameParser::start(), current, read_this_turn: 0, pause: None }
    }
}

impl<T: AsyncRead + Unpin> AsyncRead for FrameTracker<T> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if let Some(pause) = &mut self.pause {
            ready!(pause.poll_unpin(cx));
            self.pause = None;
        }
        let before = buffer.filled().len();
        let read_before = std::mem::take(&mut self.read_this_turn);
        ready!(Pin::new(&mut self.io).poll_read(cx, buffer))?;

        let bytes = &buffer.filled()[before..];
        self.parser.advance(bytes);
        self.current.set(self.parser.partial_frame());
        match read_before + bytes.len() {
            BYTES_PER_TURN.. => self.pause = Some(yield_now().boxed()),
            read => self.read_this_turn = read,
        }
        Poll::Ready(Ok(()))
    }
}

impl<T: AsyncWrite + Unpin> AsyncWrite for FrameTracker<T> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.io.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(cx)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_payload_of_an_unfinished_data_frame_counts_however_the_bytes_are_cut() {
        const PING: u8 = 6;
        let mut bytes = vec![0xff; PREFACE_LENGTH];
        let mut expected = vec![0; PREFACE_LENGTH + 1];
        for (kind, stream, length) in [(DATA, 1, 300), (PING, 0, 8), (DATA, 3, 0), (DATA, 5, 2)] {
            bytes.extend([0, (length >> 8) as u8, length as u8, kind, 0, 0x80, 0, 0, stream]);
            bytes.extend(vec![0; length]);
            expected.extend([0; HEADER_LENGTH]);
            let credit = |arrived| usize::from(stream) * (arrived % length);
            expected.extend((1..=length).map(credit));
        }
        for step in 1..40 {
            let (mut parser, mut read) = (FrameParser::start(), 0);
            for piece in bytes.chunks(step) {
                parser.advance(piece);
                read += piece.len();
                let (stream, arrived) = parser.partial_frame();
                assert_eq!(stream as usize * arrived, expected[read], "after {read} bytes");
            }
        }
    }
}
