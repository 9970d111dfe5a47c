//! One call: it hands the request to the service, and sends the response as fast as it is read.

use std::{
    convert::Infallible,
    future::poll_fn,
    pin::pin,
    task::{Context, Poll},
};

use bytes::Bytes;
use h2::{Reason, RecvStream, SendStream, server::SendResponse};
use http::{Request, Response};
use http_body::Body as _;
use http_body_util::BodyExt;
use tonic::body::Body;
use tower::ServiceExt;

use super::request_body;

/// Any tower service from requests to responses that tasks can share.
pub(crate) trait Service:
    tower::Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>
    + Clone
    + Send
    + Sync
    + 'static
{
}

impl<S> Service for S where
    S: tower::Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>
        + Clone
        + Send
        + Sync
        + 'static
{
}

/// Runs the call until its response has been sent, or its caller has gone.
pub(super) async fn serve(
    request: Request<RecvStream>,
    responder: SendResponse<Bytes>,
    service: impl Service,
) {
    let (head, stream) = request.into_parts();
    let (mut receiver, body) = request_body::split(stream);
    let request = Request::from_parts(head, Body::new(body));
    let mut responding = pin!(respond(service, request, responder));
    // Whatever the response waits for, frames are taken out of h2 each time that the task runs.
    _ = poll_fn(|cx| {
        receiver.receive(cx);
        responding.as_mut().poll(cx)
    })
    .await;
}

async fn respond(
    service: impl Service,
    request: Request<Body>,
    mut responder: SendResponse<Bytes>,
) -> Result<(), h2::Error> {
    let Ok(response) =
        unless_reset(service.oneshot(request), |cx| responder.poll_reset(cx)).await?;
    let (head, mut body) = response.into_parts();
    let has_no_body = body.is_end_stream();
    let mut stream = responder.send_response(Response::from_parts(head, ()), has_no_body)?;
    if has_no_body {
        return Ok(());
    }
    while let Some(frame) = unless_reset(body.frame(), |cx| stream.poll_reset(cx)).await? {
        match frame.map_err(|_| Reason::INTERNAL_ERROR)?.into_data() {
            Ok(data) => send(&mut stream, data).await?,
            Err(last) => return stream.send_trailers(last.into_trailers().unwrap_or_default()),
        }
    }
    stream.send_data(Bytes::new(), true)
}

/// Waits while the reader gives no room, so that h2 never holds more than its send buffer.
async fn send(stream: &mut SendStream<Bytes>, mut data: Bytes) -> Result<(), h2::Error> {
    while !data.is_empty() {
        stream.reserve_capacity(data.len());
        while stream.capacity() == 0 {
            poll_fn(|cx| stream.poll_capacity(cx)).await.ok_or(Reason::CANCEL)??;
        }
        let piece = data.split_to(stream.capacity().min(data.len()));
        stream.send_data(piece, false)?;
    }
    Ok(())
}

/// Awaits `step`, unless the caller cancels the call or the connection is lost first.
async fn unless_reset<T>(
    step: impl Future<Output = T>,
    mut poll_reset: impl FnMut(&mut Context<'_>) -> Poll<Result<Reason, h2::Error>>,
) -> Result<T, h2::Error> {
    let mut step = pin!(step);
    poll_fn(|cx| match poll_reset(cx)? {
        Poll::Ready(reason) => Poll::Ready(Err(reason.into())),
        Poll::Pending => step.as_mut().poll(cx).map(Ok),
    })
    .await
}
