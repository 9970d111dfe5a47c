//! The page on which people play in a browser.
//!
//! The page is a client of the plain POST like any other, so this module only hands out its files.
//! They hold no data and are served from the binary's own memory, so they need no token and no
//! share of any limit.

use http::{
    HeaderMap, HeaderValue, Method, Request, Response,
    header::{
        ACCEPT, CACHE_CONTROL, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE,
        REFERRER_POLICY, VARY, X_CONTENT_TYPE_OPTIONS,
    },
};
use http_body_util::Full;
use tonic::body::Body;

const HTML: &str = "text/html; charset=utf-8";
const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const SVG: &str = "image/svg+xml";

/// The page may load and call only this server. Trusted Types make the browser refuse any string
/// that a script tries to write as markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                      connect-src 'self'; base-uri 'none'; form-action 'none'; \
                      frame-ancestors 'none'; require-trusted-types-for 'script'";

/// The response to a request for the page or for one of its files. Any other request gets `None`.
pub(crate) fn respond(request: &Request<Body>) -> Option<Response<Body>> {
    if !matches!(*request.method(), Method::GET | Method::HEAD) {
        return None;
    }
    let (content_type, content) = match request.uri().path() {
        "/" if accepts_html(request.headers()) => (HTML, include_str!("files/index.html")),
        "/style.css" => (CSS, include_str!("files/style.css")),
        "/icon.svg" => (SVG, include_str!("files/icon.svg")),
        "/main.js" => (SCRIPT, include_str!("files/main.js")),
        "/board.js" => (SCRIPT, include_str!("files/board.js")),
        "/dom.js" => (SCRIPT, include_str!("files/dom.js")),
        "/game.js" => (SCRIPT, include_str!("files/game.js")),
        "/layout.js" => (SCRIPT, include_str!("files/layout.js")),
        "/server.js" => (SCRIPT, include_str!("files/server.js")),
        "/shapes.js" => (SCRIPT, include_str!("files/shapes.js")),
        "/share.js" => (SCRIPT, include_str!("files/share.js")),
        "/viewport.js" => (SCRIPT, include_str!("files/viewport.js")),
        "/words.js" => (SCRIPT, include_str!("files/words.js")),
        _ => return None,
    };

    let is_head = request.method() == Method::HEAD;
    let body = if is_head { Body::empty() } else { Body::new(Full::from(content)) };
    let mut response = Response::new(body);
    response.headers_mut().extend([
        (CONTENT_TYPE, HeaderValue::from_static(content_type)),
        (CONTENT_LENGTH, HeaderValue::from(content.len())),
        (CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY)),
        (X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
        (REFERRER_POLICY, HeaderValue::from_static("no-referrer")),
        // After an upgrade, a browser must not mix the files of two releases.
        (CACHE_CONTROL, HeaderValue::from_static("no-cache")),
        (VARY, HeaderValue::from_static("accept")),
    ]);
    Some(response)
}

/// Whether the request names HTML. curl accepts `*/*`, and is better served by plain text.
fn accepts_html(headers: &HeaderMap) -> bool {
    let lists = headers.get_all(ACCEPT).iter().filter_map(|list| list.to_str().ok());
    lists.flat_map(|list| list.split(',')).any(|entry| {
        let media_type = entry.split(';').next().unwrap_or_default();
        media_type.trim().eq_ignore_ascii_case("text/html")
    })
}
