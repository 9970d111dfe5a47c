//! A target is one address as the user wrote it. It resolves to replicas, and opens sockets to
//! them.

use std::{
    fmt, io,
    net::{IpAddr, SocketAddr},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use futures_util::future::BoxFuture;
use http::Uri;
use tokio::{
    net::{TcpStream, lookup_host},
    time::timeout,
};
use tokio_rustls::{TlsConnector, rustls::pki_types::ServerName};

use super::{socket::Io, tls_advice};
use crate::{
    Error, ErrorKind, Setting, Tls,
    engine::ReplicaAddress,
    failure::{Failure, FailureKind},
};

pub(crate) struct Target {
    /// The target's name in errors and logs. Over TCP it is `host:port`.
    pub(super) name: String,
    pub(super) socket_kind: SocketKind,
    /// The scheme and the authority that calls are addressed to.
    pub(super) origin: Uri,
    tls: Option<(TlsConnector, ServerName<'static>)>,
    /// Whether the address was written with `http://`, which asks for no TLS in so many words.
    pub(super) allows_plaintext: bool,
}

pub(super) enum SocketKind {
    Tcp,
    Unix(PathBuf),
    Connector(Connector),
}

/// The user's own way to open a connection, from `Builder::with_connector`.
#[derive(Clone)]
pub(crate) struct Connector(pub(crate) Arc<dyn Fn() -> Connecting + Send + Sync>);

type Connecting = BoxFuture<'static, io::Result<Box<dyn Io>>>;

impl fmt::Debug for Connector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Connector")
    }
}

impl Target {
    pub(crate) fn of_connector(connector: Connector) -> Self {
        let name = "the server".to_owned();
        let socket_kind = SocketKind::Connector(connector);
        let origin = Uri::from_static("http://treecolor");
        Self { name, socket_kind, origin, tls: None, allows_plaintext: false }
    }

    /// `port` is empty, or starts with its colon.
    pub(super) fn new(
        name: String,
        socket_kind: SocketKind,
        host: &str,
        port: &str,
        tls: Option<&Tls>,
    ) -> Result<Self, Error> {
        let scheme = if tls.is_some() { "https" } else { "http" };
        let origin = format!("{scheme}://{host}{port}").parse().map_err(Error::invalid_setting)?;
        let secure = |tls: &Tls| {
            let expected = tls.server_name.as_deref().unwrap_or(host.trim_matches(['[', ']']));
            let expected = ServerName::try_from(expected.to_owned()).map_err(|_| {
                Error::invalid_setting(format!("{expected:?} is not a valid TLS server name"))
            })?;
            Ok::<_, Error>((tls.connector()?, expected))
        };
        let tls = tls.map(secure).transpose()?;
        Ok(Self { name, socket_kind, origin, tls, allows_plaintext: false })
    }

    /// Looks up the target's addresses, of which there is at least one. `target` is its index in
    /// the client's list.
    pub(super) async fn resolve(
        &self,
        target: usize,
        limit: Duration,
    ) -> Result<Vec<ReplicaAddress>, Error> {
        if !matches!(self.socket_kind, SocketKind::Tcp) {
            return Ok(vec![ReplicaAddress {
                target,
                socket: None,
                name: self.name.as_str().into(),
            }]);
        }
        let sockets = look_up(&self.name, limit).await.map_err(|cause| {
            Failure::from(cause).at(format_args!("cannot resolve {}", self.name))
        })?;
        let address =
            |socket| ReplicaAddress { target, socket: Some(socket), name: self.name_at(socket) };
        Ok(sockets.into_iter().map(address).collect())
    }

    /// The name of the replica at `socket`, which shows both unless they are the same.
    fn name_at(&self, socket: SocketAddr) -> Arc<str> {
        if socket.to_string() == self.name {
            self.name.as_str().into()
        } else {
            format!("{} ({socket})", self.name).into()
        }
    }

    /// Whether a token may be sent over a TCP connection to `peer`. It crosses a network in the
    /// clear only if the user has asked for that.
    fn may_send_token_to(&self, peer: IpAddr) -> bool {
        self.tls.is_some() || self.allows_plaintext || peer.to_canonical().is_loopback()
    }

    /// Opens a socket to one of the target's addresses, with TLS if that is set.
    pub(super) async fn open(
        &self,
        socket: Option<SocketAddr>,
        has_token: bool,
    ) -> Result<Box<dyn Io>, Failure> {
        let io: Box<dyn Io> = match &self.socket_kind {
            SocketKind::Tcp => Box::new(self.open_tcp(socket, has_token).await?),
            #[cfg(unix)]
            SocketKind::Unix(path) => Box::new(tokio::net::UnixStream::connect(path).await?),
            #[cfg(not(unix))]
            SocketKind::Unix(_) => return Err(io::Error::from(io::ErrorKind::Unsupported).into()),
            SocketKind::Connector(connector) => connector.0().await?,
        };
        Ok(match &self.tls {
            Some((connector, name)) => Box::new(connector.connect(name.clone(), io).await?),
            None => io,
        })
    }

    async fn open_tcp(
        &self,
        socket: Option<SocketAddr>,
        has_token: bool,
    ) -> Result<TcpStream, Failure> {
        let stream = TcpStream::connect(socket.as_slice()).await?;
        if has_token && !self.may_send_token_to(stream.peer_addr()?.ip()) {
            let message = format!(
                "the token would cross the network in the clear; write the address as http://{} to \
                 send it anyway, or turn on TLS, as https:// does",
                self.name
            );
            let kind = FailureKind::Refused(ErrorKind::InvalidSetting);
            return Err(Failure::new(kind, message).mended_by(Setting::Tls));
        }
        stream.set_nodelay(true)?;
        Ok(stream)
    }
}

/// Resolves `host:port` to at least one address.
async fn look_up(name: &str, limit: Duration) -> io::Result<Vec<SocketAddr>> {
    let Ok(found) = timeout(limit, lookup_host(name)).await else {
        return Err(io::Error::other(format!("no answer within {limit:?}")));
    };
    let sockets: Vec<_> = found?.collect();
    if sockets.is_empty() {
        return Err(io::Error::other("it has no address"));
    }
    Ok(sockets)
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        tls_advice::failure_of(&error)
            .unwrap_or_else(|| Self::new(FailureKind::Unavailable, &error).caused_by(error))
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_leaves_the_machine_only_under_tls_or_when_plaintext_is_asked_for() {
        let authority = rcgen::generate_simple_self_signed([]).unwrap().cert.pem();
        let tls = Tls::new().roots(authority);
        for (address, tls, peer, is_sent) in [
            ("a.test:1", None, "192.0.2.1", false),
            ("dns:///a.test:1", None, "2001:db8::1", false),
            ("localhost:1", None, "192.0.2.1", false),
            ("a.test:1", None, "::ffff:192.0.2.1", false),
            ("a.test:1", None, "127.0.0.2", true),
            ("a.test:1", None, "::1", true),
            ("a.test:1", None, "::ffff:127.0.0.1", true),
            ("http://a.test:1", None, "192.0.2.1", true),
            ("a.test:1", Some(&tls), "192.0.2.1", true),
        ] {
            let target = Target::parse_list(address, tls).unwrap().remove(0);
            let may_send = target.may_send_token_to(peer.parse().unwrap());
            assert_eq!(may_send, is_sent, "{address} {peer}");
        }
    }
}
