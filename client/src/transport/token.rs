//! The bearer token of each call.

use std::{fmt, io, sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use http::HeaderValue;
use tokio::time::timeout;

use crate::{
    Error, ErrorKind,
    failure::{Failure, FailureKind},
};

#[derive(Clone, Default)]
pub(crate) enum Token {
    #[default]
    None,
    /// The whole `authorization` header.
    Fixed(HeaderValue),
    Source(Arc<dyn Fn() -> BoxFuture<'static, io::Result<String>> + Send + Sync>),
}

impl Token {
    pub(crate) fn fixed(token: &str) -> Result<Self, Error> {
        header_for(token).map(Self::Fixed)
    }

    /// The `authorization` header for a call that starts now.
    pub(super) async fn header(&self, limit: Duration) -> Result<Option<HeaderValue>, Failure> {
        let source = match self {
            Self::None => return Ok(None),
            Self::Fixed(header) => return Ok(Some(header.clone())),
            Self::Source(source) => source,
        };
        let failed = |cause: String| {
            Failure::new(FailureKind::NotStarted, format!("the token source failed: {cause}"))
        };
        let token = timeout(limit, source()).await;
        let token = token.map_err(|_| failed(format!("it gave no token within {limit:?}")))?;
        let header = header_for(&token.map_err(|cause| failed(cause.to_string()))?);
        let unusable = FailureKind::Refused(ErrorKind::InvalidSetting);
        header.map(Some).map_err(|error| Failure::new(unusable, error))
    }
}

fn header_for(token: &str) -> Result<HeaderValue, Error> {
    let token = token.trim();
    let is_valid = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
    match HeaderValue::try_from(format!("Bearer {token}")) {
        Ok(mut header) if is_valid => {
            header.set_sensitive(true);
            Ok(header)
        }
        _ => Err(Error::invalid_setting("a token must be visible ASCII, without spaces")),
    }
}

/// The token is a secret, so it is never shown.
impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::None => "None",
            Self::Fixed(_) => "Fixed(..)",
            Self::Source(_) => "Source(..)",
        })
    }
}
