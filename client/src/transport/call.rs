//! Making `Solve` calls, through tonic's generated stub.

use std::{future::poll_fn, mem, task::Poll, time::Duration};

use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use http::{HeaderValue, header::AUTHORIZATION};
use tonic::body::Body;
use treecolor_proto::raw::solver_service_client::SolverServiceClient;

use super::{connection::Connection, frames, status, token::Token};
use crate::{
    Compression, ErrorKind,
    failure::{Failure, FailureKind},
    wire::request::Request,
};

/// The most replies that are gathered before they are handed on.
const MAX_BATCH: usize = 1024;

/// What all calls of a client have in common.
#[derive(Debug)]
pub(crate) struct Calls {
    pub(super) token: Token,
    pub(super) token_timeout: Duration,
    pub(super) compression: Option<Compression>,
}

impl Calls {
    /// Sends the requests, and hands on the replies as they come. It succeeds when the server has
    /// ended the call with OK.
    pub(crate) async fn solve(
        &self,
        connection: &Connection,
        requests: impl Stream<Item = Vec<Request>> + Send + 'static,
        on_replies: impl FnMut(Vec<Bytes>),
    ) -> Result<(), Failure> {
        let token = self.token.header(self.token_timeout).await?;
        let body = frames::body(requests, self.compression);
        let result = self.run(connection, token.clone(), body, on_replies).await;
        match result {
            Err(refusal) if self.newer_token(&refusal, &token).await.is_some() => {
                Err(Failure::new(FailureKind::NotStarted, refusal))
            }
            _ => result,
        }
    }

    /// Makes a call without games. The request body ends at once, so the status arrives even
    /// through a proxy that holds response headers back.
    pub(super) async fn probe(&self, connection: &Connection) -> Result<(), Failure> {
        let token = self.token.header(self.token_timeout).await?;
        let Err(failure) = self.run(connection, token.clone(), Body::empty(), drop).await else {
            return Ok(());
        };
        let newer = self.newer_token(&failure, &token).await.ok_or(failure)?;
        self.run(connection, Some(newer), Body::empty(), drop).await
    }

    /// The token to try next, if this failure is a refusal and the token has changed since.
    async fn newer_token(
        &self,
        failure: &Failure,
        sent: &Option<HeaderValue>,
    ) -> Option<HeaderValue> {
        if failure.kind != FailureKind::Refused(ErrorKind::Refused) {
            return None;
        }
        let token = self.token.header(self.token_timeout).await.ok()?;
        token.filter(|token| Some(token) != sent.as_ref())
    }

    async fn run(
        &self,
        connection: &Connection,
        token: Option<HeaderValue>,
        mut body: Body,
        mut on_replies: impl FnMut(Vec<Bytes>),
    ) -> Result<(), Failure> {
        // The stub writes the headers and reads the replies, but its request body is replaced. The
        // `frames` module says why.
        let service = tower::service_fn(|request: http::Request<Body>| {
            let mut request = request.map(|_| mem::take(&mut body));
            let encoding = self.compression.map(|it| HeaderValue::from_static(it.name()));
            request.headers_mut().extend(token.clone().map(|token| (AUTHORIZATION, token)));
            if let Some(encoding) = encoding {
                request.headers_mut().insert("grpc-encoding", encoding);
            }
            connection.clone().send(request)
        });
        let mut stub = SolverServiceClient::with_origin(service, connection.origin())
            .max_decoding_message_size(usize::MAX);
        let response = stub.solve(stream::empty()).await;
        let mut replies =
            response.map_err(|status| status::failure_of(&status, false))?.into_inner();

        poll_fn(|cx| {
            let mut batch = Vec::new();
            let poll = loop {
                match replies.poll_next_unpin(cx) {
                    Poll::Ready(Some(Ok(reply))) => batch.push(reply),
                    Poll::Ready(Some(Err(status))) => {
                        break Poll::Ready(Err(status::failure_of(&status, true)));
                    }
                    Poll::Ready(None) => break Poll::Ready(Ok(())),
                    Poll::Pending => break Poll::Pending,
                }
                if batch.len() == MAX_BATCH {
                    cx.waker().wake_by_ref();
                    break Poll::Pending;
                }
            };
            if !batch.is_empty() {
                on_replies(batch);
            }
            poll
        })
        .await
    }
}
