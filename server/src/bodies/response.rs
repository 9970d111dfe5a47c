//! Follows a response to its end.
//!
//! This lets the call be ended early, has large replies spliced in, counts how much the reader takes, and
//! records the status.

use std::{
    convert::Infallible,
    future::poll_fn,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use futures_util::{FutureExt, future::BoxFuture};
use http::{HeaderMap, Response};
use http_body::{Body as _, Frame};
use tokio::time::Instant;
use tonic::{Status, body::Body};

use crate::{large, resources::Call, status};

/// If this is dropped before it has had a status, the caller has cancelled the call.
struct ResponseBody {
    call: Arc<Call>,
    has_status: bool,
}

/// A piece of a response that HTTP/2 has not yet given to the socket.
struct Unsent {
    bytes: Bytes,
    call: Arc<Call>,
}

/// A service's response in the making.
pub(crate) type Responding = BoxFuture<'static, Result<Response<Body>, Infallible>>;

/// Waits for the service's response, unless the call ends first. `routed` is a status if the request was
/// kept from its service.
pub(crate) fn follow(
    mut routed: Result<Responding, Status>,
    call: Arc<Call>,
) -> impl Future<Output = Response<Body>> {
    // The body is made now, so that a call is recorded as cancelled even if the future is never polled.
    let body = ResponseBody { call, has_status: false };
    async move {
        let response = match poll_fn(|cx| poll_service(&mut routed, &body.call, cx)).await {
            Ok(response) => large::splice(response),
            Err(status) => status.into_http(),
        };
        body.send(response)
    }
}

fn poll_service(
    routed: &mut Result<Responding, Status>,
    call: &Call,
    cx: &mut Context<'_>,
) -> Poll<Result<Response<Body>, Status>> {
    call.check_ended(cx)?;
    check_deadline(call)?;
    let responding = routed.as_mut().map_err(|status| status.clone())?;
    if let Poll::Ready(Ok(response)) = responding.poll_unpin(cx) {
        return Poll::Ready(Ok(response));
    }
    // The deadline may have passed while the service was at work. tonic looks at its own timer next, and
    // would answer CANCELLED.
    check_deadline(call)?;
    Poll::Pending
}

fn check_deadline(call: &Call) -> Result<(), Status> {
    match call.headers.deadline {
        Some(deadline) if Instant::now() >= deadline => Err(status::deadline_exceeded()),
        _ => Ok(()),
    }
}

/// A client cancels at its own deadline, which comes a little before ours.
fn is_near_deadline(call: &Call) -> bool {
    let Some(deadline) = call.headers.deadline else { return false };
    let slack = (deadline - call.record.began) / 20 + Duration::from_millis(5);
    Instant::now() + slack >= deadline
}

impl ResponseBody {
    fn send(mut self, response: Response<Body>) -> Response<Body> {
        if response.body().is_end_stream() {
            self.finish(response.headers());
            return response;
        }
        response.map(|body| {
            self.call.set_response(body);
            Body::new(self)
        })
    }

    /// Records the call's status, if these headers or trailers have one.
    fn finish(&mut self, headers: &HeaderMap) {
        // Reading a whole status copies the headers, which the usual one is not worth.
        let is_ok = headers.get(Status::GRPC_STATUS).is_some_and(|code| code == "0");
        let status = if is_ok { Some(Status::ok("")) } else { Status::from_header_map(headers) };
        if let Some(status) = status {
            self.call.finish(&status);
            self.has_status = true;
        }
    }
}

impl http_body::Body for ResponseBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let frame = match ready!(self.call.poll_response(cx)) {
            None => return Poll::Ready(None),
            Some(Ok(frame)) => frame,
            Some(Err(status)) => {
                let mut trailers = HeaderMap::new();
                status.add_header(&mut trailers)?;
                Frame::trailers(trailers)
            }
        };
        if let Some(trailers) = frame.trailers_ref() {
            self.finish(trailers);
        }
        let track = |bytes| Bytes::from_owner(Unsent { bytes, call: self.call.clone() });
        Poll::Ready(Some(Ok(frame.map_data(track))))
    }
}

impl Drop for ResponseBody {
    fn drop(&mut self) {
        if !self.has_status {
            let is_late = is_near_deadline(&self.call);
            let status = if is_late { status::deadline_exceeded() } else { status::cancelled() };
            self.call.finish(&status);
        }
        self.call.drop_response();
    }
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Unsent {
    fn drop(&mut self) {
        self.call.stall.count_moved(self.bytes.len());
    }
}
