//! The user's headers on each call, among them the bearer token.

use std::{fmt, io, sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use http::{HeaderMap, HeaderName, HeaderValue, header::AUTHORIZATION};
use tokio::time::timeout;

use crate::{
    Error, ErrorKind,
    failure::{Failure, FailureKind},
};

/// The headers that HTTP/2 forbids.
const FORBIDDEN: [&str; 6] =
    ["connection", "host", "keep-alive", "proxy-connection", "transfer-encoding", "upgrade"];
/// The headers that belong to gRPC, beside those that begin with `grpc-`.
const RESERVED: [&str; 3] = ["content-length", "content-type", "te"];

type TokenSource = Arc<dyn Fn() -> BoxFuture<'static, io::Result<String>> + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Headers {
    fixed: HeaderMap,
    pub(crate) token_source: Option<TokenSource>,
}

impl Headers {
    pub(crate) fn with(mut self, name: &str, value: &str) -> Result<Self, Error> {
        let invalid = |why| Error::invalid_setting(format!("the header {name:?} {why}"));
        let name = HeaderName::try_from(name).map_err(|_| invalid("has no valid name"))?;
        let text = name.as_str();
        if text.starts_with("grpc-") || RESERVED.contains(&text) || FORBIDDEN.contains(&text) {
            return Err(invalid("belongs to gRPC or to HTTP/2"));
        }
        let value =
            secret(value.trim()).ok_or_else(|| invalid("needs a value in visible ASCII"))?;
        self.fixed.try_append(name, value).map_err(|_| invalid("is one too many"))?;
        Ok(self)
    }

    pub(crate) fn with_token(mut self, token: &str) -> Result<Self, Error> {
        self.fixed.insert(AUTHORIZATION, bearer(token)?);
        self.token_source = None;
        Ok(self)
    }

    pub(super) fn has_token(&self) -> bool {
        self.token_source.is_some() || self.fixed.contains_key(AUTHORIZATION)
    }

    /// The headers for a call that starts now. The token source may take as long as `limit`.
    pub(super) async fn current(&self, limit: Duration) -> Result<HeaderMap, Failure> {
        let mut headers = self.fixed.clone();
        if let Some(source) = &self.token_source {
            let late = |_| Err(io::Error::other(format!("it gave no token within {limit:?}")));
            let token = timeout(limit, source()).await.unwrap_or_else(late).map_err(|cause| {
                let message = format!("the token source failed: {cause}");
                Failure::new(FailureKind::NotStarted, message).caused_by(cause)
            })?;
            let unusable = |why| Failure::new(FailureKind::Refused(ErrorKind::InvalidSetting), why);
            headers.insert(AUTHORIZATION, bearer(&token).map_err(unusable)?);
        }
        Ok(headers)
    }
}

fn bearer(token: &str) -> Result<HeaderValue, Error> {
    let token = token.trim();
    let is_one_word = !token.is_empty() && !token.contains([' ', '\t']);
    match secret(&format!("Bearer {token}")) {
        Some(header) if is_one_word => Ok(header),
        _ => Err(Error::invalid_setting("a token must be visible ASCII, without spaces")),
    }
}

/// Any header may be a secret. A sensitive value is neither shown by `Debug` nor indexed by HPACK.
fn secret(value: &str) -> Option<HeaderValue> {
    if !value.is_ascii() {
        return None;
    }
    let mut header = HeaderValue::try_from(value).ok()?;
    header.set_sensitive(true);
    Some(header)
}

impl fmt::Debug for Headers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fixed.fmt(f)
    }
}
