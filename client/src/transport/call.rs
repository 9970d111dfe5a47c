//! Making `Solve` calls, with tonic's generated client.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{
    FutureExt, Stream, StreamExt, TryStreamExt,
    stream::{self, TryReadyChunksError},
};
use http::{HeaderMap, Request, Response};
use http_body_util::BodyExt;
use tokio::{sync::Notify, time::sleep};
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status, Streaming, body::Body};
use treecolor_proto::raw::solver_service_client::SolverServiceClient;

use super::{
    Transport, compression,
    connection::Connection,
    prefix::{self, Message},
    status,
    upload::{Pieces, Upload},
};
use crate::{
    Compression, ErrorKind,
    failure::{Failure, FailureKind},
    wire,
};

/// The most replies that are gathered before they are handed on.
const MAX_BATCH: usize = 1024;

/// How often a call reports that it is moving bytes, at most.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

impl Transport {
    /// Sends the batches of requests, and hands on the replies as they come. It succeeds when the
    /// server has ended the call with OK. Dropping the future cancels the call.
    pub(crate) async fn solve(
        &self,
        connection: &Connection,
        requests: impl Stream<Item = Vec<wire::request::Request>> + Send + 'static,
        on_replies: impl FnMut(Vec<Bytes>),
        on_progress: impl Fn(),
    ) -> Result<(), Failure> {
        let headers = self.current_headers().await?;
        let progress = Arc::new(Notify::new());
        let report_progress = async {
            loop {
                progress.notified().await;
                on_progress();
                sleep(PROGRESS_INTERVAL).await;
            }
        };
        let result = tokio::select! {
            result = self.call(connection, &headers, requests, on_replies, &progress) => result,
            never = report_progress => never,
        };
        match result {
            // The games can go again at once, on a call with the new token.
            Err(refusal) if self.with_newer_token(&refusal, &headers).await.is_some() => {
                Err(Failure::new(FailureKind::NotStarted, refusal))
            }
            _ => result,
        }
    }

    /// Makes a call without games. Its requests end at once, so the status arrives even through a
    /// proxy that holds response headers back.
    pub(super) async fn probe(&self, connection: &Connection) -> Result<(), Failure> {
        let probe = async |headers: &HeaderMap| {
            self.call(connection, headers, stream::empty(), drop, &Arc::default()).await
        };
        let headers = self.current_headers().await?;
        let Err(failure) = probe(&headers).await else { return Ok(()) };
        match self.with_newer_token(&failure, &headers).await {
            Some(newer) => probe(&newer).await,
            None => Err(failure),
        }
    }

    /// The headers to try next, if this failure is a refusal and the token has changed since.
    async fn with_newer_token(&self, failure: &Failure, sent: &HeaderMap) -> Option<HeaderMap> {
        if failure.kind != FailureKind::Refused(ErrorKind::Refused) {
            return None;
        }
        self.current_headers().await.ok().filter(|headers| headers != sent)
    }

    async fn call(
        &self,
        connection: &Connection,
        headers: &HeaderMap,
        requests: impl Stream<Item = Vec<wire::request::Request>> + Send + 'static,
        on_replies: impl FnMut(Vec<Bytes>),
        progress: &Arc<Notify>,
    ) -> Result<(), Failure> {
        let compression = self.settings.compression;
        let dropped = CancellationToken::new();
        let _cancel_on_drop = dropped.drop_guard_ref();
        // The requests go round tonic's encoder, and replace the empty body that it makes.
        let mut body = Some(Upload::new(pieces(requests, compression), progress.clone()));
        let service = tower::service_fn(|mut request: Request<Body>| {
            if let Some(body) = body.take() {
                *request.body_mut() = body.until(dropped.clone());
            }
            request.headers_mut().extend(compression.map(Compression::header));
            let response = connection.clone().send(headers.clone(), request);
            let progress = progress.clone();
            async { Ok::<_, Failure>(report_download(response.await?, progress)) }
        });
        let mut client = SolverServiceClient::new(service).max_decoding_message_size(usize::MAX);
        let result = match client.solve(stream::empty()).await {
            Ok(response) => hand_on(response.into_inner(), on_replies).await,
            Err(status) => Err(status),
        };
        result.map_err(|status| status::failure_of(status, compression))
    }
}

/// The bytes of a call's body.
fn pieces(
    batches: impl Stream<Item = Vec<wire::request::Request>> + Send + 'static,
    compression: Option<Compression>,
) -> Pieces {
    let uncompressed = |batch: Vec<_>| Ok(batch.into_iter().map(Message::uncompressed).collect());
    let messages = match compression {
        Some(compression) => compression::messages(batches, compression).boxed(),
        None => batches.map(uncompressed).boxed(),
    };
    let pieces = messages.map_ok(|messages| stream::iter(prefix::with_prefixes(messages)).map(Ok));
    pieces.try_flatten().boxed()
}

/// A reply can take long to arrive whole, so each of its frames counts as progress.
fn report_download(response: Response<Body>, progress: Arc<Notify>) -> Response<Body> {
    response.map(|body| Body::new(body.inspect_frame(move |_| progress.notify_one())))
}

/// Hands on all the replies that have arrived together as one batch.
async fn hand_on(
    replies: Streaming<Bytes>,
    mut on_replies: impl FnMut(Vec<Bytes>),
) -> tonic::Result<()> {
    let mut batches = replies.try_ready_chunks(MAX_BATCH);
    loop {
        match batches.try_next().await {
            Ok(Some(batch)) => on_replies(batch),
            Ok(None) => return Ok(()),
            Err(TryReadyChunksError(last, status)) => {
                on_replies(last);
                return Err(servers_own_error(batches.get_mut()).unwrap_or(status));
            }
        }
    }
}

/// The error in a failed call's trailers. After half a reply, tonic reports `INTERNAL` and not
/// that.
fn servers_own_error(replies: &mut Streaming<Bytes>) -> Option<Status> {
    let Some(Ok(Some(trailers))) = replies.trailers().now_or_never() else { return None };
    Status::from_header_map(&trailers.into_headers()).filter(|status| status.code() != Code::Ok)
}
