//! An address as the caller wrote it, and how to open a socket to it.

use std::{fmt, io, net::SocketAddr, path::PathBuf, sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use http::{Uri, uri::Authority};
use tokio::{
    net::{TcpStream, lookup_host},
    time::timeout,
};
use tokio_rustls::{TlsConnector, rustls::pki_types::ServerName};

use super::{
    socket::{Io, Socket},
    tls_advice,
};
use crate::{
    Error, ErrorKind, Tls,
    engine::Address,
    failure::{Failure, FailureKind},
};

const DEFAULT_PORT: u16 = 50051;

pub(crate) struct Target {
    /// What messages call it. Over TCP it is `host:port`.
    name: String,
    route: Route,
    /// The scheme and the authority that calls are addressed to.
    origin: Uri,
    tls: Option<(TlsConnector, ServerName<'static>)>,
}

enum Route {
    Tcp,
    Unix(PathBuf),
    Connector(Connector),
}

/// The caller's own way to open a connection.
#[derive(Clone)]
pub(crate) struct Connector(Arc<dyn Fn() -> Opening + Send + Sync>);

type Opening = BoxFuture<'static, io::Result<Box<dyn Io>>>;

impl Connector {
    pub(crate) fn new<F, T>(open: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = io::Result<T>> + Send + 'static,
        T: Io + 'static,
    {
        Self(Arc::new(move || {
            let opening = open();
            Box::pin(async { Ok(Box::new(opening.await?) as Box<dyn Io>) })
        }))
    }
}

impl Target {
    pub(crate) fn of_connector(connector: Connector) -> Self {
        let (route, origin) = (Route::Connector(connector), Uri::from_static("http://treecolor"));
        Self { name: "the server".to_owned(), route, origin, tls: None }
    }

    pub(crate) fn parse_list(list: &str, tls: Option<&Tls>) -> Result<Vec<Self>, Error> {
        list.split(',').map(|address| Self::parse(address.trim(), tls)).collect()
    }

    fn parse(address: &str, tls: Option<&Tls>) -> Result<Self, Error> {
        let invalid =
            |why: &str| Error::invalid_setting(format!("{address:?} is no address: {why}"));
        let default_tls = Tls::new();
        // In `dns:50051` and `unix:50051`, the first word is a host's name.
        let scheme = address.split_once(':').filter(|(_, rest)| rest.parse::<u16>().is_err());
        let (tls, default_port, authority) = match scheme {
            Some(("unix", path)) => {
                let path = unix_path(path).map_err(invalid)?;
                return Self::new(address.to_owned(), Route::Unix(path), "localhost", "", tls);
            }
            Some(("dns", rest)) if !rest.starts_with("//") || rest.starts_with("///") => {
                (tls, DEFAULT_PORT, rest.trim_start_matches('/'))
            }
            Some(("dns", _)) => return Err(invalid("write dns:///host:port, with three slashes")),
            _ => match (address.split_once("://"), tls) {
                (None, _) => (tls, DEFAULT_PORT, address),
                (Some(("http", rest)), None) => (None, DEFAULT_PORT, rest),
                (Some(("http", _)), Some(_)) => {
                    return Err(invalid("http:// goes against the TLS settings"));
                }
                (Some(("https", rest)), _) => (tls.or(Some(&default_tls)), 443, rest),
                (Some(_), _) => {
                    return Err(invalid(
                        "the scheme must be http, https, dns or unix, or left out",
                    ));
                }
            },
        };
        let (host, port) = host_and_port(authority, default_port)
            .ok_or_else(|| invalid("write it as host:port"))?;
        Self::new(format!("{host}:{port}"), Route::Tcp, &host, &format!(":{port}"), tls)
    }

    fn new(
        name: String,
        route: Route,
        host: &str,
        port: &str,
        tls: Option<&Tls>,
    ) -> Result<Self, Error> {
        let scheme = if tls.is_some() { "https" } else { "http" };
        let origin = format!("{scheme}://{host}{port}").parse().map_err(Error::invalid_setting)?;
        let secure = |tls: &Tls| {
            let expected = tls.server_name.as_deref().unwrap_or(host.trim_matches(['[', ']']));
            let expected = ServerName::try_from(expected.to_owned()).map_err(|_| {
                Error::invalid_setting(format!("{expected:?} is no TLS server name"))
            })?;
            Ok::<_, Error>((tls.connector()?, expected))
        };
        Ok(Self { name, route, origin, tls: tls.map(secure).transpose()? })
    }

    pub(super) fn origin(&self) -> &Uri {
        &self.origin
    }

    /// Its addresses, of which there is at least one. `target` is its place in the client's list.
    pub(super) async fn resolve(
        &self,
        target: usize,
        limit: Duration,
    ) -> Result<Vec<Address>, Error> {
        let address = |socket: Option<SocketAddr>| {
            let name = match socket {
                Some(socket) if socket.to_string() != self.name => {
                    format!("{} ({socket})", self.name)
                }
                _ => self.name.clone(),
            };
            Address { target, socket, name: name.into() }
        };
        if !matches!(self.route, Route::Tcp) {
            return Ok(vec![address(None)]);
        }
        let cause = match timeout(limit, lookup_host(&self.name)).await {
            Ok(Ok(found)) => {
                let found: Vec<_> = found.map(Some).map(address).collect();
                if !found.is_empty() {
                    return Ok(found);
                }
                "it has no address".to_owned()
            }
            Ok(Err(cause)) => cause.to_string(),
            Err(_) => format!("no answer within {limit:?}"),
        };
        Err(Error::new(ErrorKind::Unavailable, format!("cannot resolve {}: {cause}", self.name)))
    }

    /// Opens a socket to one of its addresses, with TLS if that is set.
    pub(super) async fn open(&self, socket: Option<SocketAddr>) -> Result<Socket, Failure> {
        let opening = async {
            let io: Box<dyn Io> = match &self.route {
                Route::Tcp => {
                    let stream = TcpStream::connect(socket.as_slice()).await?;
                    stream.set_nodelay(true)?;
                    Box::new(stream)
                }
                #[cfg(unix)]
                Route::Unix(path) => Box::new(tokio::net::UnixStream::connect(path).await?),
                #[cfg(not(unix))]
                Route::Unix(_) => return Err(io::ErrorKind::Unsupported.into()),
                Route::Connector(Connector(open)) => open().await?,
            };
            Ok(Socket::new(match &self.tls {
                Some((connector, name)) => Box::new(connector.connect(name.clone(), io).await?),
                None => io,
            }))
        };
        opening.await.map_err(|error: io::Error| {
            tls_advice::failure_of(&error)
                .unwrap_or_else(|| Failure::new(FailureKind::Unavailable, error))
        })
    }
}

/// The path in what follows `unix:`.
fn unix_path(rest: &str) -> Result<PathBuf, &'static str> {
    match rest.strip_prefix("//") {
        _ if !cfg!(unix) => Err("this system has no Unix sockets"),
        Some(path) if path.starts_with('/') => Ok(path.into()),
        None if !rest.is_empty() => Ok(rest.into()),
        _ => Err("write unix:PATH, or unix:///ABSOLUTE/PATH"),
    }
}

fn host_and_port(authority: &str, default_port: u16) -> Option<(String, u16)> {
    let authority: Authority = authority.trim_end_matches('/').parse().ok()?;
    let host = Some(authority.host()).filter(|host| !host.is_empty())?;
    let port = match authority.as_str().strip_prefix(host)? {
        "" => default_port,
        _ => authority.port_u16()?,
    };
    Some((host.to_owned(), port))
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl fmt::Debug for Connector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connector").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_need_neither_scheme_nor_port() {
        for (address, name) in [
            ("localhost:1", "localhost:1"),
            (" http://a.test/ ", "a.test:50051"),
            ("[::1]:2", "[::1]:2"),
            ("127.0.0.1", "127.0.0.1:50051"),
            ("dns:///a.test:3", "a.test:3"),
            ("dns:a.test:3", "a.test:3"),
            ("dns:///a.test", "a.test:50051"),
            ("dns:3", "dns:3"),
            ("unix:3", "unix:3"),
        ] {
            let targets = Target::parse_list(address, None).unwrap();
            assert!(matches!(targets[0].route, Route::Tcp), "{address}");
            assert_eq!(targets[0].name, name);
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_unix_path_may_be_relative_or_absolute() {
        for (address, path) in [("unix:a/b", "a/b"), ("unix:/a", "/a"), ("unix:///a", "/a")] {
            let targets = Target::parse_list(address, None).unwrap();
            assert!(matches!(&targets[0].route, Route::Unix(found) if found == path), "{address}");
        }
    }

    #[test]
    fn what_is_no_address_is_refused() {
        let lists = ["", "a:1,", ":1", "a:", "a:99999", "a:b", "a b", "a:1/path", "me@a:1"];
        let schemes = ["ftp://a", "dns:///", "dns://resolver/a:1", "unix:", "unix://a"];
        for list in lists.into_iter().chain(schemes) {
            let error = Target::parse_list(list, None).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidSetting, "{list}");
        }
        assert!(Target::parse_list("http://a", Some(&Tls::new())).is_err());
    }
}
