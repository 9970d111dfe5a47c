//! A wrapper of a connection's socket that notes when it closes, and why.
//!
//! tonic reports a TLS error, a peer of another protocol or a complaint about pings only as
//! "closed". So the socket records the real cause for the calls to find.

use std::{
    error::Error,
    io::{self, IoSlice},
    pin::Pin,
    sync::{Arc, OnceLock},
    task::{Context, Poll, ready},
};

use http::StatusCode;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    sync::watch,
};
use tokio_util::sync::CancellationToken;

use super::{
    frames::{Frames, Notice},
    pings::PingInterval,
    status, tls_advice,
};
use crate::{
    ErrorKind, Setting,
    failure::{Failure, FailureKind},
};

pub(crate) trait Io: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Io for T {}

/// What is known of one socket.
#[derive(Debug, Default)]
pub(super) struct SocketState {
    pub(super) ping_interval: Arc<PingInterval>,
    /// How many calls the peer takes at once, if it has said.
    pub(super) max_calls: watch::Sender<Option<usize>>,
    failure: OnceLock<Failure>,
    closed: CancellationToken,
}

impl SocketState {
    /// The failure behind an error of the channel on this socket.
    pub(super) fn explain(&self, error: impl Error + Send + Sync + 'static) -> Failure {
        self.failure.get().cloned().unwrap_or_else(|| status::failure_of_channel(error))
    }

    fn take_note(&self, notice: Notice) {
        match notice {
            Notice::MaxCalls(limit) => _ = self.max_calls.send_replace(Some(limit)),
            Notice::TooManyPings => {
                self.ping_interval.double();
                _ = self.failure.set(Failure::new(FailureKind::Unavailable, "wants fewer pings"));
            }
        }
    }

    pub(super) async fn closed(&self) -> Failure {
        self.closed.cancelled().await;
        let closed = || Failure::new(FailureKind::Unavailable, "closed the connection");
        self.failure.get().cloned().unwrap_or_else(closed)
    }
}

pub(super) struct Socket {
    io: Box<dyn Io>,
    pub(super) state: Arc<SocketState>,
    has_read: bool,
    frames: Frames,
}

impl Socket {
    pub(super) fn new(io: Box<dyn Io>, ping_interval: Arc<PingInterval>) -> Self {
        let state = SocketState { ping_interval, ..SocketState::default() };
        Self { io, state: Arc::new(state), has_read: false, frames: Frames::default() }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.state.closed.cancel();
    }
}

/// The failure that a peer's first bytes show, if they are of a protocol other than HTTP/2.
fn other_protocol(first: &[u8]) -> Option<Failure> {
    const TLS_ALERT: [u8; 2] = [21, 3];
    if first.starts_with(&TLS_ALERT) {
        let message = "expects TLS, but the client does not use it; turn it on, as https:// does";
        return Some(
            Failure::new(FailureKind::Refused(ErrorKind::Refused), message).mended_by(Setting::Tls),
        );
    }
    // A status line starts as "HTTP/1.1 404".
    let status = StatusCode::from_bytes(first.strip_prefix(b"HTTP/1.")?.get(2..5)?).ok()?;
    let page = status::failure_of_page(status);
    Some(Failure::new(page.kind, format!("{page}, over HTTP/1 where gRPC needs HTTP/2")))
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let start = buffer.filled().len();
        let read = ready!(Pin::new(&mut self.io).poll_read(cx, buffer));
        let Self { frames, state, .. } = &mut *self;
        frames.read(&buffer.filled()[start..], |notice| state.take_note(notice));
        let is_first = !self.has_read;
        self.has_read = true;
        let failure = match &read {
            Ok(()) if is_first => other_protocol(buffer.filled()),
            Ok(()) => None,
            // Under TLS 1.3 a server refuses a client's certificate only at the first read.
            Err(error) => tls_advice::failure_of(error),
        };
        if let Some(failure) = failure {
            _ = self.state.failure.set(failure);
        }
        Poll::Ready(read)
    }
}

impl AsyncWrite for Socket {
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
        slices: &[IoSlice<'_>],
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
