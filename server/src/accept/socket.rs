//! A socket while tonic has it. tonic runs each connection in a task of its own, so this wrapper is
//! the only way to make one take turns, to close one by force, or to get its socket back.

use std::{
    io::{self, ErrorKind, IoSlice},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use futures_util::{FutureExt, future::BoxFuture};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf},
    sync::oneshot,
    task::yield_now,
    time::{Sleep, sleep, timeout},
};
use tonic::transport::server::Connected;

use super::HANDSHAKE_TIMEOUT;
use crate::resources::{Connection, Resources};

/// The length of the greeting with which an HTTP/2 client starts. Keepalive begins only after it.
const PREFACE_LENGTH: usize = 24;
/// A turn while memory is short, so that the fuse sees a connection grow before it has taken much.
const SHORT_TURN: usize = 16 << 10;
/// After our side has closed, how long the peer may be silent, and how long it may take in all.
const LINGER_SILENCE: Duration = Duration::from_secs(2);
const LINGER_LIMIT: Duration = Duration::from_secs(30);

pub(crate) trait Io: AsyncRead + AsyncWrite + Unpin + Send + 'static {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send + 'static> Io for T {}

pub(crate) struct Socket {
    /// These two are `None` once it has gone back to its [`Loan`].
    io: Option<Box<dyn Io>>,
    owner: Option<oneshot::Sender<Box<dyn Io>>>,
    connection: Arc<Connection>,
    /// How many bytes of the preface are still to come, and by when.
    preface: Option<(usize, Pin<Box<Sleep>>)>,
    resources: Arc<Resources>,
    yielding: Option<BoxFuture<'static, ()>>,
    read_this_turn: usize,
    recalled: oneshot::Receiver<()>,
}

/// The owner's end of a [`Socket`]. Dropping it makes every read and write fail.
pub(super) struct Loan {
    recall: oneshot::Sender<()>,
    returned: oneshot::Receiver<Box<dyn Io>>,
}

impl Socket {
    pub(super) fn lend(
        io: Box<dyn Io>,
        connection: Arc<Connection>,
        resources: Arc<Resources>,
    ) -> (Self, Loan) {
        let ((recall, recalled), (owner, returned)) = (oneshot::channel(), oneshot::channel());
        let preface = Some((PREFACE_LENGTH, Box::pin(sleep(HANDSHAKE_TIMEOUT))));
        let (io, owner) = (Some(io), Some(owner));
        let socket = Self {
            io,
            owner,
            connection,
            preface,
            resources,
            yielding: None,
            read_this_turn: 0,
            recalled,
        };
        (socket, Loan { recall, returned })
    }

    fn io(&mut self, cx: &mut Context<'_>) -> io::Result<Pin<&mut dyn Io>> {
        if self.io.is_some() && self.recalled.poll_unpin(cx).is_ready() {
            self.give_back();
        }
        let io = self.io.as_mut().ok_or(ErrorKind::ConnectionAborted)?;
        Ok(Pin::new(&mut **io))
    }

    fn give_back(&mut self) {
        _ = self.io.take().zip(self.owner.take()).map(|(io, owner)| owner.send(io));
        // This also ends the transport's wait for further sockets.
        self.connection.go_away.cancel();
    }

    fn poll_output<T>(
        &mut self,
        cx: &mut Context<'_>,
        write: impl FnOnce(Pin<&mut dyn Io>, &mut Context<'_>) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        let written = write(self.io(cx)?, cx);
        self.connection.set_full(written.is_pending());
        written
    }

    /// h2 reads for as long as there are bytes, which would hold up small games on the same thread. So
    /// other tasks run after each turn. That is a stream's whole window, since interrupting a lone upload
    /// adds an eighth to its CPU time.
    fn poll_turn(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        let is_short = self.resources.shortage.is_on();
        let turn = if is_short { SHORT_TURN } else { self.resources.config.stream_window() };
        if self.read_this_turn >= turn {
            ready!(self.yielding.get_or_insert_with(|| yield_now().boxed()).poll_unpin(cx));
            (self.yielding, self.read_this_turn) = (None, 0);
        }
        Poll::Ready(())
    }
}

impl Loan {
    pub(super) async fn take_back(self) -> Option<Box<dyn Io>> {
        drop(self.recall);
        self.returned.await.ok()
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.give_back();
    }
}

impl Connected for Socket {
    type ConnectInfo = Arc<Connection>;

    fn connect_info(&self) -> Arc<Connection> {
        self.connection.clone()
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.io(cx)?;
        // The fuse cannot wait for the loan to be dropped, since that task may be far back in the queue.
        if self.connection.close.is_cancelled() {
            return Poll::Ready(Err(ErrorKind::ConnectionAborted.into()));
        }
        ready!(self.poll_turn(cx));
        let before = buffer.filled().len();
        let read = self.io(cx)?.poll_read(cx, buffer);
        let length = buffer.filled().len() - before;
        self.read_this_turn = if read.is_ready() { self.read_this_turn + length } else { 0 };
        self.connection.footprint.count_burst(self.read_this_turn);
        if let Some((missing, deadline)) = &mut self.preface {
            *missing = missing.saturating_sub(length);
            if *missing == 0 {
                self.preface = None;
            } else if deadline.poll_unpin(cx).is_ready() {
                self.connection.log().connection_failed("it sent no HTTP/2 preface in time");
                return Poll::Ready(Err(ErrorKind::TimedOut.into()));
            }
        }
        read
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_output(cx, |io, cx| io.poll_write(cx, bytes))
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.poll_output(cx, |io, cx| io.poll_write_vectored(cx, slices))
    }

    fn is_write_vectored(&self) -> bool {
        self.io.as_ref().is_some_and(|io| io.is_write_vectored())
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_output(cx, |io, cx| io.poll_flush(cx))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_output(cx, |io, cx| io.poll_shutdown(cx))
    }
}

/// Closing a socket with unread input resets it, and that can destroy what is still on its way to
/// the peer: answers, or a TLS alert. So this reads on until the peer has closed too.
pub(super) async fn linger(mut io: Box<dyn Io>) {
    let closing = async {
        _ = io.shutdown().await;
        let mut discarded = vec![0; 4 << 10];
        while let Ok(Ok(1..)) = timeout(LINGER_SILENCE, io.read(&mut discarded)).await {}
    };
    _ = timeout(LINGER_LIMIT, closing).await;
}
