//! Which web pages a browser lets call.
//!
//! A page on another origin cannot send JSON until its browser has asked us, in a preflight request.

use std::{sync::Arc, time::Duration};

use http::{
    HeaderValue, Method, Request, Uri,
    header::{ACCESS_CONTROL_REQUEST_METHOD, ORIGIN, RETRY_AFTER},
};
use tonic::body::Body;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::error::quote;
use crate::{Error, resources::Connection};

/// The longest that Chromium keeps the answer to a preflight.
const MAX_AGE: Duration = Duration::from_hours(2);

/// The origins of `--allow-origin`.
#[derive(Clone, Debug)]
pub(super) enum AllowedOrigins {
    All,
    /// The list is empty by default, and then no page from elsewhere can call.
    Listed(Arc<[HeaderValue]>),
}

impl AllowedOrigins {
    /// `*` allows every page.
    pub(super) fn parse(origins: &[String]) -> Result<Self, Error> {
        let mut allows_all = false;
        let mut listed = Vec::new();
        for origin in origins {
            match origin.trim() {
                "*" => allows_all = true,
                origin => listed.push(as_browsers_send_it(origin).ok_or_else(|| invalid(origin))?),
            }
        }
        Ok(if allows_all { Self::All } else { Self::Listed(listed.into()) })
    }

    /// The layer that answers preflights and marks responses, unless no origin is allowed.
    pub(super) fn layer(&self) -> Option<CorsLayer> {
        let allowed = match self {
            Self::All => AllowOrigin::any(),
            Self::Listed(origins) if origins.is_empty() => return None,
            Self::Listed(origins) => AllowOrigin::list(origins.iter().cloned()),
        };
        let layer = CorsLayer::new()
            .allow_origin(allowed)
            .allow_methods(Method::POST)
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers([RETRY_AFTER])
            .max_age(MAX_AGE);
        Some(layer)
    }

    /// A browser does not tell a page why its preflight failed, so the server's log does.
    pub(super) fn log_if_refused(&self, request: &Request<Body>) {
        if let Some(origin) = origin_of_preflight(request)
            && !self.allow(origin)
            && let Some(connection) = request.extensions().get::<Arc<Connection>>()
        {
            let origin = quote(origin);
            let detail = format!("a web page at {origin} may not call (--allow-origin)");
            connection.log().refused("origin", &detail);
        }
    }

    fn allow(&self, origin: &HeaderValue) -> bool {
        match self {
            Self::All => true,
            Self::Listed(origins) => origins.contains(origin),
        }
    }
}

fn origin_of_preflight(request: &Request<Body>) -> Option<&HeaderValue> {
    let headers = request.headers();
    if request.method() == Method::OPTIONS && headers.contains_key(ACCESS_CONTROL_REQUEST_METHOD) {
        headers.get(ORIGIN)
    } else {
        None
    }
}

/// Origins are compared byte for byte. A browser writes one in lower case, without a final slash or
/// the scheme's own port. Returns `None` if the text is no origin.
fn as_browsers_send_it(origin: &str) -> Option<HeaderValue> {
    let uri: Uri = origin.to_lowercase().parse().ok()?;
    if uri.path_and_query()? != "/" || origin.contains(['*', '@', '#', ',']) {
        return None;
    }
    let scheme = uri.scheme_str()?;
    let host = match (scheme, uri.port_u16()) {
        ("http", Some(80)) | ("https", Some(443)) => uri.host()?,
        _ => uri.authority()?.as_str(),
    };
    format!("{scheme}://{host}").try_into().ok()
}

fn invalid(origin: &str) -> Error {
    Error::new(format!(
        "{origin:?} is not an origin (--allow-origin); give a scheme and a host with no path, such \
         as https://example.org or http://localhost:8000, or * for every page"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_written_as_a_browser_sends_it_or_refused() {
        for (typed, sent) in [
            ("https://Example.org/", "https://example.org"),
            ("https://example.org:443", "https://example.org"),
            ("http://example.org:443", "http://example.org:443"),
            ("http://[::1]:8000/", "http://[::1]:8000"),
        ] {
            assert_eq!(as_browsers_send_it(typed).unwrap(), sent);
        }
        for typed in ["", "null", "localhost:8000", "https://a.org/page", "https://*.a.org"] {
            assert_eq!(as_browsers_send_it(typed), None, "{typed}");
        }
    }
}
