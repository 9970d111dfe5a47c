//! The tokens and certificates that are in force. They follow their files, and a token's calls stop
//! when it is revoked.

use std::{convert::Infallible, future::pending};

use futures_util::future::OptionFuture;
use tokio::sync::watch;

use crate::{
    Tls, Tokens,
    access::{keep_up_to_date, warn_of_expiry},
    resources::Resources,
    status,
};

pub(super) struct Credentials {
    tokens: Option<watch::Sender<Tokens>>,
    tls: Option<watch::Sender<Tls>>,
    reload_requests: watch::Sender<()>,
}

impl Credentials {
    pub(super) fn new(tokens: Option<Tokens>, tls: Option<Tls>) -> Self {
        Self {
            tokens: tokens.map(watch::Sender::new),
            tls: tls.map(watch::Sender::new),
            reload_requests: watch::Sender::new(()),
        }
    }

    pub(super) fn tokens(&self) -> Option<watch::Receiver<Tokens>> {
        self.tokens.as_ref().map(watch::Sender::subscribe)
    }

    pub(super) fn tls(&self) -> Option<watch::Receiver<Tls>> {
        self.tls.as_ref().map(watch::Sender::subscribe)
    }

    pub(super) fn request_reload(&self) {
        self.reload_requests.send_replace(());
    }

    /// Keeps the tokens and the certificates up to date, for ever.
    pub(super) async fn follow_files(&self, resources: &Resources) -> Infallible {
        let requests = &self.reload_requests;
        let metrics = &resources.metrics;
        let tokens = self.tokens.as_ref().map(async |tokens| {
            let reloading = keep_up_to_date(tokens, requests.subscribe(), metrics);
            tokio::join!(stop_revoked_calls(tokens.subscribe(), resources), reloading);
        });
        let tls = self.tls.as_ref().map(async |tls| {
            let reloading = keep_up_to_date(tls, requests.subscribe(), metrics);
            tokio::join!(warn_of_expiry(tls.subscribe()), reloading);
        });
        tokio::join!(OptionFuture::from(tokens), OptionFuture::from(tls));
        pending().await
    }
}

async fn stop_revoked_calls(mut tokens: watch::Receiver<Tokens>, resources: &Resources) {
    while tokens.changed().await.is_ok() {
        let tokens = tokens.borrow_and_update();
        for call in resources.calls.all() {
            if call.headers.token.as_ref().is_some_and(|token| !tokens.contains(token)) {
                call.stop(status::token_revoked());
            }
        }
    }
}
