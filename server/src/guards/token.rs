//! A call needs a token, for as long as it sends requests.

use std::{
    pin::Pin,
    task::{Context, Poll},
};

use bytes::Bytes;
use futures_util::{FutureExt, future::BoxFuture};
use http::{Request, Response};
use http_body::Frame;
use tokio::sync::watch;
use tonic::{Status, body::Body};

use super::layer::{Guard, Next};
use crate::{Tokens, status};

/// Refuses a call without a known token. A server that has no token file lets everybody in.
#[derive(Debug)]
pub(crate) struct RequireToken(pub(crate) Option<watch::Receiver<Tokens>>);

/// A request body that fails once its token is revoked. Since it is the input that ends, the
/// requests that were taken in before are still answered.
struct Revocable {
    body: Body,
    revoked: BoxFuture<'static, ()>,
}

impl Guard for RequireToken {
    async fn guard(&self, request: Request<Body>, next: Next) -> Result<Response<Body>, Status> {
        let Some(mut tokens) = self.0.clone() else { return Ok(next.run(request).await) };
        let token = tokens.borrow_and_update().find(request.headers()).cloned();
        let token = token.ok_or_else(status::unauthenticated)?;
        let revoked = async move {
            while tokens.changed().await.is_ok() {
                if !tokens.borrow_and_update().contains(&token) {
                    return;
                }
            }
            std::future::pending().await
        };
        let revoked = revoked.boxed();
        Ok(next.run(request.map(|body| Body::new(Revocable { body, revoked }))).await)
    }
}

impl http_body::Body for Revocable {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        if self.revoked.poll_unpin(cx).is_pending() {
            return Pin::new(&mut self.body).poll_frame(cx);
        }
        self.revoked = std::future::ready(()).boxed();
        Poll::Ready(Some(Err(status::token_revoked())))
    }
}
