//! Noting why TLS failed on a connection. By the time that this reaches a call it may be only
//! "closed", which would be retried.

use std::{
    io::{self, IoSlice},
    mem,
    pin::Pin,
    sync::{Arc, OnceLock},
    task::{Context, Poll, ready},
};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_rustls::rustls;

#[derive(Clone, Debug, Default)]
pub(crate) struct TlsFailure(Arc<OnceLock<String>>);

impl TlsFailure {
    pub(crate) fn get(&self) -> Option<&String> {
        self.0.get()
    }

    pub(super) fn note(&self, error: &io::Error) {
        if let Some(cause) = error.get_ref().and_then(|cause| cause.downcast_ref::<rustls::Error>())
        {
            self.0.get_or_init(|| format!("failed the TLS handshake: {cause}"));
        }
    }

    /// Under TLS 1.3 a server refuses a client's certificate only at the first read. And a client
    /// without TLS learns at its first read that the server wants it.
    pub(super) fn watch<T>(self, io: T) -> Watched<T> {
        Watched { io, failure: self, is_fresh: true }
    }
}

pub(super) struct Watched<T> {
    io: T,
    failure: TlsFailure,
    is_fresh: bool,
}

impl<T: AsyncRead + Unpin> AsyncRead for Watched<T> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        const TLS_ALERT: [u8; 2] = [21, 3];
        let read = ready!(Pin::new(&mut self.io).poll_read(cx, buffer));
        if mem::take(&mut self.is_fresh) && buffer.filled().starts_with(&TLS_ALERT) {
            self.failure.0.get_or_init(|| "expects TLS, but the client does not use it".to_owned());
        }
        Poll::Ready(read.inspect_err(|error| self.failure.note(error)))
    }
}

impl<T: AsyncWrite + Unpin> AsyncWrite for Watched<T> {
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
