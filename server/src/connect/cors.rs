//! Which pages a browser lets call. Every call needs its preflight, because of its content type.

use std::time::Duration;

use http::{HeaderValue, Method, Uri};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use crate::Error;

/// The longest that Chromium keeps the answer to a preflight.
const MAX_AGE: Duration = Duration::from_hours(2);

/// Without origins there is no CORS, so no page from elsewhere can call. `*` allows every page.
pub(super) fn allowing(origins: &[String]) -> Result<Option<CorsLayer>, Error> {
    let named = origins.iter().map(|origin| origin.trim()).filter(|&origin| origin != "*");
    let named = named.map(as_browsers_send_it).collect::<Result<Vec<_>, _>>()?;
    let allowed =
        if named.len() < origins.len() { AllowOrigin::any() } else { AllowOrigin::list(named) };
    let cors = CorsLayer::new()
        .allow_origin(allowed)
        .allow_methods(Method::POST)
        .allow_headers(AllowHeaders::mirror_request())
        .max_age(MAX_AGE);
    Ok((!origins.is_empty()).then_some(cors))
}

/// Origins are compared byte for byte. A browser writes one in lower case, without a final slash or
/// the scheme's own port.
fn as_browsers_send_it(origin: &str) -> Result<HeaderValue, Error> {
    let read = || {
        let uri: Uri = origin.to_lowercase().parse().ok()?;
        let (scheme, authority) = (uri.scheme_str()?, uri.authority()?.as_str());
        if uri.path_and_query()? != "/" || origin.contains(['*', '@', '#', ',']) {
            return None;
        }
        let host = match (scheme, uri.port_u16()) {
            ("http", Some(80)) | ("https", Some(443)) => uri.host()?,
            _ => authority,
        };
        format!("{scheme}://{host}").try_into().ok()
    };
    read().ok_or_else(|| {
        Error::new(format!(
            "{origin:?} is not an origin (--allow-origin); give a scheme and a host with no path, \
             such as https://example.org or http://localhost:8000, or * for every page"
        ))
    })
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
            assert!(as_browsers_send_it(typed).is_err(), "{typed}");
        }
    }
}
