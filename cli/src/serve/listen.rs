//! The address of `--listen`, and the socket that is bound to it.

use std::{fmt, io, net::SocketAddr};
#[cfg(unix)]
use std::{
    fs,
    os::unix::{fs::FileTypeExt, net::UnixStream},
    path::{Path, PathBuf},
};

#[cfg(unix)]
use tokio::net::UnixListener;
use tokio::net::{TcpListener, TcpSocket, lookup_host};
use treecolor_server::Server;

use crate::exit::{CommandError, Exit};

/// A herd of clients that connect at once waits in this queue.
const BACKLOG: u32 = 4096;

#[derive(Clone, Debug)]
pub(super) enum ListenAddress {
    Tcp(SocketAddr),
    #[cfg(unix)]
    Unix(PathBuf),
}

#[derive(Debug)]
pub(super) enum BoundSocket {
    Tcp(TcpListener),
    #[cfg(unix)]
    Unix(UnixListener, PathBuf),
}

impl ListenAddress {
    pub(super) async fn resolve(address: &str) -> Result<Self, CommandError> {
        #[cfg(unix)]
        if let Some(path) = address.strip_prefix("unix:").filter(|path| !path.is_empty()) {
            return Ok(Self::Unix(path.strip_prefix("//").unwrap_or(path).into()));
        }
        resolve_tcp(address).await.map(Self::Tcp)
    }

    /// Whether other machines can reach this address.
    pub(super) fn is_public(&self) -> bool {
        matches!(self, Self::Tcp(address) if !address.ip().to_canonical().is_loopback())
    }

    /// Where a browser on this machine finds the page. It cannot open a Unix socket.
    pub(super) fn page(&self, has_tls: bool) -> Option<String> {
        let scheme = if has_tls { "https" } else { "http" };
        match self {
            // Browsers refuse 0.0.0.0, which stands for every address of the machine.
            Self::Tcp(address) if address.ip().is_unspecified() => {
                Some(format!("{scheme}://localhost:{}/", address.port()))
            }
            Self::Tcp(address) => Some(format!("{scheme}://{address}/")),
            #[cfg(unix)]
            Self::Unix(_) => None,
        }
    }

    /// Binds a socket. The address that is returned has the real port, if port 0 was asked for.
    pub(super) fn listen(self) -> Result<(BoundSocket, Self), CommandError> {
        match &self {
            Self::Tcp(address) => {
                let (listener, bound) = tcp(*address)?;
                Ok((BoundSocket::Tcp(listener), Self::Tcp(bound)))
            }
            #[cfg(unix)]
            Self::Unix(path) => {
                let listener = unix(path).map_err(|cause| cannot_listen(&self, &cause))?;
                Ok((BoundSocket::Unix(listener, path.clone()), self))
            }
        }
    }
}

impl fmt::Display for ListenAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp(address) => address.fmt(f),
            #[cfg(unix)]
            Self::Unix(path) => write!(f, "unix:{}", path.display()),
        }
    }
}

impl BoundSocket {
    pub(super) async fn serve(self, server: Server, shutdown: impl Future<Output = ()>) {
        match self {
            Self::Tcp(listener) => server.serve(listener, shutdown).await,
            // The socket's file is removed before the drain, since a new server may create its own
            // at that path during the drain.
            #[cfg(unix)]
            Self::Unix(listener, path) => {
                let shutdown = async {
                    shutdown.await;
                    _ = fs::remove_file(path);
                };
                server.serve_unix(listener, shutdown).await;
            }
        }
    }
}

/// Resolves `HOST:PORT`. An IPv4 address is preferred, since every client is likely to try that
/// one.
pub(super) async fn resolve_tcp(address: &str) -> Result<SocketAddr, CommandError> {
    let found =
        lookup_host(address).await.ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    let unknown =
        || format!("cannot listen on {address:?}: give a host and a port, such as 127.0.0.1:50051");
    found.ok_or_else(|| CommandError::new(Exit::Usage, unknown()))
}

pub(super) fn tcp(address: SocketAddr) -> Result<(TcpListener, SocketAddr), CommandError> {
    let bind = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        let bound = socket.local_addr()?;
        Ok((socket.listen(BACKLOG)?, bound))
    };
    bind().map_err(|cause| cannot_listen(address, &cause))
}

/// Binds a Unix socket. A socket file that a killed server left behind is replaced, and any other
/// file is left alone.
#[cfg(unix)]
fn unix(path: &Path) -> io::Result<UnixListener> {
    let is_socket = fs::symlink_metadata(path).is_ok_and(|file| file.file_type().is_socket());
    let is_refused = |error: io::Error| error.kind() == io::ErrorKind::ConnectionRefused;
    if is_socket && UnixStream::connect(path).is_err_and(is_refused) {
        fs::remove_file(path)?;
    }
    UnixListener::bind(path)
}

fn cannot_listen(address: impl fmt::Display, cause: &io::Error) -> CommandError {
    CommandError::new(Exit::Failed, format!("cannot listen on {address}: {cause}"))
}
