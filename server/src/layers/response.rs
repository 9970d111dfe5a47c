//! Follows a response to its end. It lets the call be ended early, has large replies spliced in, sees
//! how much the reader takes, and records the status.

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

/// A call that is dropped before its status has been cancelled by its caller.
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

/// `routed` is the status if the request was kept from its service.
pub(crate) fn follow(
    mut routed: Result<Responding, Status>,
    call: Arc<Call>,
) -> impl Future<Output = Response<Body>> {
    let body = ResponseBody { call, has_status: false };
    async move {
        let call = &body.call;
        let check_deadline = || match call.terms.deadline {
            Some(deadline) if Instant::now() >= deadline => Err(status::deadline_exceeded()),
            _ => Ok(()),
        };
        let response = poll_fn(|cx| {
            call.check_ended(cx)?;
            check_deadline()?;
            match routed.as_mut().map_err(|status| status.clone())?.poll_unpin(cx) {
                Poll::Ready(Ok(response)) => Poll::Ready(Ok(response)),
                // tonic looks at its own timer next, and would answer CANCELLED. The deadline may have
                // passed while the service was at work.
                Poll::Pending => {
                    check_deadline().map_or_else(|late| Poll::Ready(Err(late)), |()| Poll::Pending)
                }
            }
        });
        let response = response.await.map_or_else(Status::into_http, large::splice);
        body.send(response)
    }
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
        frame.trailers_ref().inspect(|trailers| self.finish(trailers));
        let track = |bytes| Bytes::from_owner(Unsent { bytes, call: self.call.clone() });
        Poll::Ready(Some(Ok(frame.map_data(track))))
    }
}

impl Drop for ResponseBody {
    fn drop(&mut self) {
        let Self { call, has_status } = self;
        if !*has_status {
            // A client cancels at its own deadline, which comes a little before ours.
            let is_near = |deadline: Instant| {
                let slack = (deadline - call.record.began) / 20 + Duration::from_millis(5);
                Instant::now() + slack >= deadline
            };
            let is_late = call.terms.deadline.is_some_and(is_near);
            call.finish(&if is_late { status::deadline_exceeded() } else { status::cancelled() });
        }
        call.drop_response();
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
