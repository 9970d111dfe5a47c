//! The way to one server, and a connection along it.

use std::{fmt, io, net::SocketAddr, sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use http::Uri;
use hyper_util::rt::TokioIo;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
};
use tonic::transport::{Channel, Endpoint};

use super::{Target, watched::TlsFailure};

/// A server that has frozen, or whose machine has vanished, is noticed after these two together.
/// A ping may queue behind a mebibyte of requests, so the timeout sets the slowest usable link too.
const PING_INTERVAL: Duration = Duration::from_secs(5);
const PING_TIMEOUT: Duration = Duration::from_secs(40);

trait Io: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Io for T {}

#[derive(Clone, Debug)]
pub(crate) enum Link {
    Tcp(SocketAddr, Box<Target>),
    Pipe(Pipe),
}

type Opening = BoxFuture<'static, io::Result<Box<dyn Io>>>;

/// The caller's own way to open a connection.
#[derive(Clone)]
pub(crate) struct Pipe(Arc<dyn Fn() -> Opening + Send + Sync>);

/// An HTTP/2 connection, opened on first use.
#[derive(Clone, Debug)]
pub(crate) struct Connection {
    pub(crate) channel: Channel,
    pub(crate) tls_failure: TlsFailure,
}

impl Pipe {
    pub(crate) fn new<F, T>(open: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = io::Result<T>> + Send + 'static,
        T: AsyncRead + AsyncWrite + Send + Unpin + 'static,
    {
        Self(Arc::new(move || {
            let opening = open();
            Box::pin(async { Ok(Box::new(opening.await?) as Box<dyn Io>) })
        }))
    }
}

impl Link {
    pub(super) fn address(&self) -> Option<SocketAddr> {
        if let Self::Tcp(address, _) = self { Some(*address) } else { None }
    }

    pub(super) fn connect(&self) -> Connection {
        let mut endpoint = Endpoint::from_static("http://treecolor")
            .initial_stream_window_size(2 << 20)
            // h2 tolerates tiny unread frames in proportion to this window.
            .initial_connection_window_size(i32::MAX as u32)
            .http2_keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_TIMEOUT);
        if let Self::Tcp(_, target) = self {
            endpoint = endpoint.origin(target.origin.clone());
        }
        let tls_failure = TlsFailure::default();
        let (link, failure) = (self.clone(), tls_failure.clone());
        let connector = tower::service_fn(move |_: Uri| link.clone().open(failure.clone()));
        Connection { channel: endpoint.connect_with_connector_lazy(connector), tls_failure }
    }

    async fn open(self, failure: TlsFailure) -> io::Result<TokioIo<Box<dyn Io>>> {
        let (address, target) = match self {
            Self::Tcp(address, target) => (address, target),
            Self::Pipe(Pipe(open)) => return open().await.map(TokioIo::new),
        };
        let socket = TcpStream::connect(address).await?;
        socket.set_nodelay(true)?;
        let Some((connector, name)) = target.tls else {
            return Ok(TokioIo::new(Box::new(failure.watch(socket))));
        };
        let stream =
            connector.connect(name, socket).await.inspect_err(|error| failure.note(error))?;
        Ok(TokioIo::new(Box::new(failure.watch(stream))))
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp(address, target) if address.to_string() == target.to_string() => {
                address.fmt(f)
            }
            Self::Tcp(address, target) => write!(f, "{target} ({address})"),
            Self::Pipe(_) => f.write_str("the server"),
        }
    }
}

impl fmt::Debug for Pipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pipe").finish_non_exhaustive()
    }
}
