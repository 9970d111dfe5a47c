//! A wrapper of a connection's socket that notes when it last read, and why it failed.
//!
//! HTTP/2 may report a TLS error or a peer of another protocol only as "closed", which would be
//! retried. So the socket records the real cause for the calls to find.

use std::{
    io::{self, IoSlice},
    mem,
    pin::Pin,
    sync::{Arc, Mutex, OnceLock, PoisonError},
    task::{Context, Poll, ready},
};

use http::StatusCode;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    time::Instant,
};

use super::{status, tls_advice};
use crate::{
    ErrorKind,
    failure::{Failure, FailureKind},
};

pub(crate) trait Io: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Io for T {}

/// What is known of one socket.
#[derive(Debug)]
pub(super) struct SocketState {
    /// Why the connection has failed, where HTTP/2 would not tell.
    pub(super) failure: OnceLock<Failure>,
    read_at: Mutex<Instant>,
}

impl SocketState {
    /// When the peer last sent anything.
    pub(super) fn read_at(&self) -> Instant {
        *self.read_at.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Socket {
    io: Box<dyn Io>,
    pub(super) state: Arc<SocketState>,
    has_read: bool,
}

impl Socket {
    pub(super) fn new(io: Box<dyn Io>) -> Self {
        let state = SocketState { failure: OnceLock::new(), read_at: Mutex::new(Instant::now()) };
        Self { io, state: Arc::new(state), has_read: false }
    }
}

/// The failure that a peer's first bytes show, if they are of a protocol other than HTTP/2.
fn other_protocol(first: &[u8]) -> Option<Failure> {
    const TLS_ALERT: [u8; 2] = [21, 3];
    if first.starts_with(&TLS_ALERT) {
        let message = "expects TLS, but the client does not use it; turn it on (https://, or \
                       Builder::tls)";
        return Some(Failure::new(FailureKind::Refused(ErrorKind::Refused), message));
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
        let read = ready!(Pin::new(&mut self.io).poll_read(cx, buffer));
        *self.state.read_at.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
        let is_first = !mem::replace(&mut self.has_read, true);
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
