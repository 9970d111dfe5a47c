//! Accepting sockets, over TCP or a Unix socket.

use std::{
    io::{self, ErrorKind},
    net::SocketAddr,
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    time::sleep,
};

/// How long to wait after a failure that is ours, such as running out of file descriptors.
const PAUSE: Duration = Duration::from_millis(100);

/// A socket, and its peer's address if it has one.
pub(super) type Accepted<S> = (S, Option<SocketAddr>);

pub(crate) trait Listener: Send + Sync {
    type Socket: AsyncRead + AsyncWrite + Unpin + Send + 'static;

    fn try_accept(&self) -> impl Future<Output = io::Result<Accepted<Self::Socket>>> + Send;
}

impl Listener for TcpListener {
    type Socket = TcpStream;

    async fn try_accept(&self) -> io::Result<Accepted<TcpStream>> {
        let (socket, peer) = self.accept().await?;
        _ = socket.set_nodelay(true);
        Ok((socket, Some(peer)))
    }
}

#[cfg(unix)]
impl Listener for tokio::net::UnixListener {
    type Socket = tokio::net::UnixStream;

    async fn try_accept(&self) -> io::Result<Accepted<Self::Socket>> {
        Ok((self.accept().await?.0, None))
    }
}

/// Waits for the next socket. After a failure it tries again, without spinning.
pub(crate) async fn accept<L: Listener>(listener: &L) -> Accepted<L::Socket> {
    let mut has_warned = false;
    loop {
        match listener.try_accept().await {
            Ok(accepted) => return accepted,
            Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
            Err(error) => {
                if !has_warned {
                    tracing::warn!(%error, "cannot accept connections for now");
                    has_warned = true;
                }
                sleep(PAUSE).await;
            }
        }
    }
}
