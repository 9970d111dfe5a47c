//! An address as the caller wrote it.

use std::{fmt, net::SocketAddr, time::Duration};

use http::{Uri, uri::Authority};
use tokio::{net::lookup_host, time::timeout};
use tokio_rustls::{TlsConnector, rustls::pki_types::ServerName};

use super::link::Link;
use crate::{Error, ErrorKind, Tls};

#[derive(Clone)]
pub(crate) struct Target {
    /// The scheme, the host and the port.
    pub(super) origin: Uri,
    /// As `host:port`.
    name: String,
    pub(super) tls: Option<(TlsConnector, ServerName<'static>)>,
}

impl Target {
    pub(crate) fn parse_list(list: &str, tls: Option<Tls>) -> Result<Vec<Self>, Error> {
        let parse = |address: &str| Self::parse(address.trim(), tls.as_ref());
        list.split(',').map(parse).collect()
    }

    fn parse(address: &str, tls: Option<&Tls>) -> Result<Self, Error> {
        let invalid =
            |why: &str| Error::invalid_setting(format!("{address:?} is no address: {why}"));
        let default_tls = Tls::new();
        let (tls, default_port, authority) = match (address.split_once("://"), tls) {
            (None, _) => (tls, 50051, address),
            (Some(("http", rest)), None) => (None, 50051, rest),
            (Some(("http", _)), Some(_)) => {
                return Err(invalid("http:// goes against the TLS settings"));
            }
            (Some(("https", rest)), _) => (tls.or(Some(&default_tls)), 443, rest),
            (Some(_), _) => return Err(invalid("the scheme must be http or https, or left out")),
        };

        let malformed = || invalid("write it as host:port");
        let authority: Authority =
            authority.trim_end_matches('/').parse().map_err(|_| malformed())?;
        let host = authority.host();
        let port = match authority.as_str().strip_prefix(host).filter(|_| !host.is_empty()) {
            Some("") => default_port,
            Some(_) => authority.port_u16().ok_or_else(malformed)?,
            None => return Err(malformed()),
        };
        let name = format!("{host}:{port}");
        let scheme = if tls.is_some() { "https" } else { "http" };
        let origin = format!("{scheme}://{name}").parse().map_err(|_| malformed())?;

        let secure = |tls: &Tls| {
            let expected = tls.server_name.as_deref().unwrap_or(host.trim_matches(['[', ']']));
            let expected = ServerName::try_from(expected.to_owned()).map_err(|_| {
                Error::invalid_setting(format!("{expected:?} is no TLS server name"))
            })?;
            Ok::<_, Error>((tls.connector()?, expected))
        };
        Ok(Self { origin, name, tls: tls.map(secure).transpose()? })
    }

    pub(super) async fn resolve(&self, limit: Duration) -> Result<Vec<Link>, Error> {
        let cause = match timeout(limit, lookup_host(&self.name)).await {
            Ok(Ok(found)) => {
                let mut found: Vec<_> = found.collect();
                found.sort();
                found.dedup();
                if !found.is_empty() {
                    return Ok(found.into_iter().map(|address| self.link(address)).collect());
                }
                "it has no address".to_owned()
            }
            Ok(Err(cause)) => cause.to_string(),
            Err(_) => format!("no answer within {limit:?}"),
        };
        Err(Error::new(ErrorKind::Unavailable, format!("cannot resolve {self}: {cause}")))
    }

    pub(super) fn link(&self, address: SocketAddr) -> Link {
        Link::Tcp(address, Box::new(self.clone()))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.origin.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_need_neither_scheme_nor_port() {
        let targets =
            Target::parse_list("localhost:1, http://a.test/ ,[::1]:2,127.0.0.1", None).unwrap();
        let names: Vec<_> = targets.iter().map(Target::to_string).collect();
        assert_eq!(names, ["localhost:1", "a.test:50051", "[::1]:2", "127.0.0.1:50051"]);
    }

    #[test]
    fn what_is_no_address_is_refused() {
        for list in
            ["", "a:1,", ":1", "a:", "a:99999", "a:b", "a b", "a:1/path", "me@a:1", "ftp://a"]
        {
            let error = Target::parse_list(list, None).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidSetting, "{list}");
        }
        assert!(Target::parse_list("http://a", Some(Tls::new())).is_err());
    }
}
