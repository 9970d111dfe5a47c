//! Reading the addresses that a user gives the client.

use std::path::PathBuf;

use http::uri::Authority;

use super::target::{SocketKind, Target};
use crate::{Error, Tls};

const DEFAULT_PORT: u16 = 50051;
const HTTPS_PORT: u16 = 443;

impl Target {
    pub(crate) fn parse_list(list: &str, tls: Option<&Tls>) -> Result<Vec<Self>, Error> {
        list.split(',').map(|address| Self::parse(address.trim(), tls)).collect()
    }

    fn parse(address: &str, tls: Option<&Tls>) -> Result<Self, Error> {
        let invalid =
            |why: &str| Error::invalid_setting(format!("{address:?} is not an address: {why}"));
        let default_tls = Tls::new();
        let (scheme, rest) = split_scheme(address).map_err(invalid)?;
        let (tls, default_port) = match scheme {
            Scheme::Unix => {
                let path = unix_path(rest).map_err(invalid)?;
                return Self::new(address.to_owned(), SocketKind::Unix(path), "localhost", "", tls);
            }
            Scheme::Http if tls.is_some() => {
                return Err(invalid("http:// goes against the TLS settings"));
            }
            Scheme::Http | Scheme::Dns => (tls, DEFAULT_PORT),
            Scheme::Https => (tls.or(Some(&default_tls)), HTTPS_PORT),
        };
        let (host, port) =
            host_and_port(rest, default_port).ok_or_else(|| invalid("write it as host:port"))?;
        let name = format!("{host}:{port}");
        let mut target = Self::new(name, SocketKind::Tcp, &host, &format!(":{port}"), tls)?;
        target.allows_plaintext = scheme == Scheme::Http;
        Ok(target)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scheme {
    /// An address without a scheme has this one.
    Dns,
    Http,
    Https,
    Unix,
}

/// Splits an address into its scheme and its authority or path.
fn split_scheme(address: &str) -> Result<(Scheme, &str), &'static str> {
    // In `dns:50051` and `unix:50051`, the first word is a host's name.
    let ends_in_port = |rest: &str| rest.parse::<u16>().is_ok();
    match address.split_once(':') {
        Some(("unix", path)) if !ends_in_port(path) => return Ok((Scheme::Unix, path)),
        Some(("dns", rest)) if !ends_in_port(rest) => {
            let names_a_resolver = rest.starts_with("//") && !rest.starts_with("///");
            if names_a_resolver {
                return Err("write dns:///host:port, with three slashes");
            }
            return Ok((Scheme::Dns, rest.trim_start_matches('/')));
        }
        _ => {}
    }
    match address.split_once("://") {
        None => Ok((Scheme::Dns, address)),
        Some(("http", rest)) => Ok((Scheme::Http, rest)),
        Some(("https", rest)) => Ok((Scheme::Https, rest)),
        Some(_) => Err("the scheme must be http, https, dns or unix, or left out"),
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
    let host = authority.host();
    if host.is_empty() {
        return None;
    }
    let port = match authority.as_str().strip_prefix(host)? {
        "" => default_port,
        _ => authority.port_u16()?,
    };
    Some((host.to_owned(), port))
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
            assert!(matches!(targets[0].socket_kind, SocketKind::Tcp), "{address}");
            assert_eq!(targets[0].name, name);
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_unix_path_may_be_relative_or_absolute() {
        for (address, path) in [("unix:a/b", "a/b"), ("unix:/a", "/a"), ("unix:///a", "/a")] {
            let targets = Target::parse_list(address, None).unwrap();
            assert!(
                matches!(&targets[0].socket_kind, SocketKind::Unix(found) if found == path),
                "{address}"
            );
        }
    }
}
