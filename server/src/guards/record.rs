//! Finds out who is calling, and records how the call ends in the metrics and the log.

use std::sync::Arc;

use http::{HeaderMap, Request, Response};
use tokio::sync::watch;
use tonic::{Code, Status, body::Body};

use super::layer::{Guard, Next, inspect_frames};
use crate::{
    Tokens,
    callers::{Caller, Callers},
    connection_info::ClientSubject,
    metrics::Metrics,
    status,
};

#[derive(Debug)]
pub(crate) struct RecordCall {
    pub(crate) tokens: Option<watch::Receiver<Tokens>>,
    pub(crate) callers: Arc<Callers>,
    pub(crate) metrics: Arc<Metrics>,
}

/// Counts a call by its status when it is dropped. A call that has no status by then was cancelled.
struct CallEnd {
    caller: Arc<Caller>,
    metrics: Arc<Metrics>,
    code: Code,
}

impl Guard for RecordCall {
    async fn guard(
        &self,
        mut request: Request<Body>,
        next: Next,
    ) -> Result<Response<Body>, Status> {
        let caller = self.identify(&request);
        request.extensions_mut().insert(caller.clone());
        let mut end = CallEnd { caller, metrics: self.metrics.clone(), code: Code::Cancelled };
        let response = next.run(request).await;
        end.read(response.headers());
        Ok(response.map(|body| {
            inspect_frames(body, move |frame| _ = frame.trailers_ref().map(|it| end.read(it)))
        }))
    }
}

impl RecordCall {
    /// The caller's name is that of its token, or else the subject of its certificate.
    fn identify(&self, request: &Request<Body>) -> Arc<Caller> {
        let subject = request.extensions().get::<ClientSubject>().map(|subject| &*subject.0);
        let tokens = self.tokens.as_ref().map(watch::Receiver::borrow);
        let token = tokens.as_ref().and_then(|tokens| tokens.find(request.headers()));
        self.callers.get(match token {
            Some(token) => token.name.as_deref().or(subject).unwrap_or("unnamed"),
            None => subject.unwrap_or("anonymous"),
        })
    }
}

impl CallEnd {
    fn read(&mut self, headers: &HeaderMap) {
        let Some(status) = Status::from_header_map(headers) else { return };
        self.code = status.code();
        if self.code != Code::Ok {
            tracing::debug!(code = ?self.code, cause = status.message(), "a call ended early");
        }
        if let Some(cause) = status::cause_of_refusal(&status) {
            self.metrics.count_refusal(cause);
            self.caller.log_refusal(cause, status.message());
        }
    }
}

impl Drop for CallEnd {
    fn drop(&mut self) {
        self.metrics.count_call(self.code);
    }
}
