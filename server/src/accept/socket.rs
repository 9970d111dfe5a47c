//! A socket while HTTP uses it.
//!
//! tonic runs each connection in a task that we cannot reach. So this wrapper is the only way to make a
//! connection take turns with others, to close it by force, or to get its socket back.

use std::{
    io::{self, ErrorKind, IoSlice},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use futures_util::FutureExt;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf},
    sync::oneshot,
    task::{JoinHandle, yield_now},
    time::timeout,
};
use tonic::transport::server::Connected;

use crate::resources::Connection;

/// After our side has closed, the peer may be silent for this long.
const LINGER_SILENCE: Duration = Duration::from_secs(2);
/// After our side has closed, the peer may go on sending for this long.
const LINGER_LIMIT: Duration = Duration::from_secs(30);

/// A TCP or Unix socket, with or without TLS, or a pipe in memory.
pub(crate) trait Io: AsyncRead + AsyncWrite + Unpin + Send + 'static {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send + 'static> Io for T {}

pub(crate) struct Socket {
    /// This is `None` once the socket has gone back to its [`SocketHandle`].
    open: Option<OpenSocket>,
    connection: Arc<Connection>,
    /// Bytes that were read before HTTP got the socket.
    read_early: Bytes,
    turn: ReadTurn,
}

struct OpenSocket {
    io: Box<dyn Io>,
    is_wanted_back: oneshot::Receiver<()>,
    give_back: oneshot::Sender<Box<dyn Io>>,
}

/// Gets a [`Socket`] back from HTTP. Dropping the handle makes every read and write fail.
pub(super) struct SocketHandle {
    ask_back: oneshot::Sender<()>,
    given_back: oneshot::Receiver<Box<dyn Io>>,
}

/// h2 reads for as long as there are bytes. That would hold up other calls on the same thread, and
/// would fill the windows of new calls before they could be refused. So a socket reads in turns.
struct ReadTurn {
    /// The bytes that one turn may read.
    length: usize,
    read: usize,
    /// Between two turns, this is a task that ends once the others have run.
    pause: Option<JoinHandle<()>>,
}

impl Socket {
    /// `turn_length` is how many bytes it reads before other tasks run.
    pub(super) fn new(
        io: Box<dyn Io>,
        read_early: Bytes,
        connection: Arc<Connection>,
        turn_length: usize,
    ) -> (Self, SocketHandle) {
        let (ask_back, is_wanted_back) = oneshot::channel();
        let (give_back, given_back) = oneshot::channel();
        let socket = Self {
            open: Some(OpenSocket { io, is_wanted_back, give_back }),
            connection,
            read_early,
            turn: ReadTurn { length: turn_length, read: 0, pause: None },
        };
        (socket, SocketHandle { ask_back, given_back })
    }

    pub(crate) fn connection(&self) -> &Arc<Connection> {
        &self.connection
    }

    /// Every read and write goes through this, so both fail from the same moment. If only reads
    /// failed, HTTP would answer that failure with an error of its own.
    fn io(&mut self, cx: &mut Context<'_>) -> io::Result<Pin<&mut dyn Io>> {
        // The fuse cannot wait for the handle to be dropped, since that task may be far back in the queue.
        if let Some(open) = &mut self.open
            && (open.is_wanted_back.poll_unpin(cx).is_ready()
                || self.connection.close.is_cancelled())
        {
            self.give_back();
        }
        let open = self.open.as_mut().ok_or(ErrorKind::ConnectionAborted)?;
        Ok(Pin::new(&mut *open.io))
    }

    fn give_back(&mut self) {
        if let Some(open) = self.open.take() {
            _ = open.give_back.send(open.io);
        }
        // This also ends tonic's wait for further sockets.
        self.connection.go_away.cancel();
    }

    fn poll_output<T>(
        &mut self,
        cx: &mut Context<'_>,
        write: impl FnOnce(Pin<&mut dyn Io>, &mut Context<'_>) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        let written = write(self.io(cx)?, cx);
        self.connection.set_write_blocked(written.is_pending());
        written
    }
}

impl ReadTurn {
    /// Is pending between two turns.
    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        if self.read >= self.length {
            // hyper polls the socket again for each stream that it accepts, which would end a bare
            // `yield_now` at once. A task cannot end before the runtime has had control.
            let pause = self.pause.get_or_insert_with(|| tokio::spawn(yield_now()));
            _ = ready!(pause.poll_unpin(cx));
            self.pause = None;
            self.read = 0;
        }
        Poll::Ready(())
    }
}

impl SocketHandle {
    pub(super) async fn take_back(self) -> Option<Box<dyn Io>> {
        drop(self.ask_back);
        self.given_back.await.ok()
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
        if !self.read_early.is_empty() {
            let length = self.read_early.len().min(buffer.remaining());
            buffer.put_slice(&self.read_early.split_to(length));
            return Poll::Ready(Ok(()));
        }
        ready!(self.turn.poll_ready(cx));

        let before = buffer.filled().len();
        let outcome = self.io(cx)?.poll_read(cx, buffer);
        if outcome.is_ready() {
            self.turn.read += buffer.filled().len() - before;
            self.connection.footprint.count_burst(self.turn.read);
        } else {
            self.turn.read = 0;
        }
        outcome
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
        self.open.as_ref().is_some_and(|open| open.io.is_write_vectored())
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_output(cx, |io, cx| io.poll_flush(cx))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_output(cx, |io, cx| io.poll_shutdown(cx))
    }
}

/// Closes our side, and reads on until the peer has closed too.
///
/// Closing a socket with unread input resets it. That can destroy what is still on its way to the peer:
/// answers, a refusal, or a TLS alert.
pub(super) async fn linger(mut io: Box<dyn Io>) {
    let closing = async {
        _ = io.shutdown().await;
        let mut discarded = vec![0; 4 << 10];
        while let Ok(Ok(1..)) = timeout(LINGER_SILENCE, io.read(&mut discarded)).await {}
    };
    _ = timeout(LINGER_LIMIT, closing).await;
}
