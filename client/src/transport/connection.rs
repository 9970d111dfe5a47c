//! One HTTP/2 connection.
//!
//! This drives h2 itself. tonic's channel would reconnect without telling the engine, ping by its
//! own rules, and hide the HTTP status of a proxy's error page.

use std::{
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use h2::{Reason, RecvStream, SendStream, client::SendRequest};
use http::{Request, Response, Uri};
use http_body::Frame;
use http_body_util::BodyExt;
use tokio_util::task::AbortOnDropHandle;
use tonic::body::Body;

use super::{
    keepalive::{self, PingInterval},
    socket::{Socket, SocketState},
    status,
};
use crate::failure::{Failure, FailureKind};

/// How many bytes of replies a call may be sent in one round trip.
const STREAM_WINDOW: u32 = 2 << 20;
/// The largest window that HTTP/2 allows. The number of tiny unread frames that h2 tolerates before
/// it closes a connection is in proportion to this.
const CONNECTION_WINDOW: u32 = i32::MAX as u32;

/// A handle to make calls with.
#[derive(Clone, Debug)]
pub(crate) struct Connection {
    sender: SendRequest<Bytes>,
    origin: Uri,
    socket: Arc<SocketState>,
    open_calls: OpenCallCounter,
}

/// The task that reads and writes the socket. It returns why the connection ended. Dropping it
/// closes the socket.
pub(crate) type ConnectionTask = AbortOnDropHandle<Failure>;

/// Counts a connection's open calls. Each open call holds a clone of the inner `Arc`, and the outer
/// one lets handles share it without being counted.
type OpenCallCounter = Arc<Arc<()>>;

impl Connection {
    pub(super) async fn start(
        socket: Socket,
        origin: Uri,
        ping_interval: PingInterval,
    ) -> Result<(Self, ConnectionTask), Failure> {
        let state = socket.state.clone();
        let handshake = h2::client::Builder::new()
            .initial_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .enable_push(false)
            .handshake(socket);
        let (sender, mut http2) = handshake.await.map_err(|error| failure_of(&error, &state))?;
        let open_calls = OpenCallCounter::default();
        let connection =
            Self { sender, origin, socket: state.clone(), open_calls: open_calls.clone() };

        let task = tokio::spawn(async move {
            let has_calls = || Arc::strong_count(&*open_calls) > 1;
            let unresponsive =
                keepalive::until_unresponsive(http2.ping_pong(), &ping_interval, &state, has_calls);
            tokio::select! {
                biased;
                ended = &mut http2 => match ended {
                    Ok(()) => Failure::new(FailureKind::Unavailable, "closed the connection"),
                    Err(error) => {
                        ping_interval.adapt_to(&error);
                        failure_of(&error, &state)
                    }
                },
                failure = unresponsive => state.failure.get_or_init(|| failure).clone(),
            }
        });
        Ok((connection, AbortOnDropHandle::new(task)))
    }

    pub(super) fn origin(&self) -> Uri {
        self.origin.clone()
    }

    /// Starts a call, and returns when its response headers arrive. The body is sent without
    /// waiting for them, since some proxies hold them back until the first reply.
    pub(super) async fn send(self, request: Request<Body>) -> Result<Response<ReplyBody>, Failure> {
        let Self { sender, socket, open_calls, .. } = self;
        let not_started = |error: h2::Error| {
            let failure = || Failure::new(FailureKind::NotStarted, error);
            socket.failure.get().cloned().unwrap_or_else(failure)
        };
        let (head, body) = request.into_parts();
        let mut sender = sender.ready().await.map_err(not_started)?;
        let (response, stream) =
            sender.send_request(Request::from_parts(head, ()), false).map_err(not_started)?;
        let writing = write(body, ResetOnDrop(Some(stream)));
        let (_writer, _open) =
            (AbortOnDropHandle::new(tokio::spawn(writing)), (*open_calls).clone());

        let response = response.await.map_err(|error| failure_of(&error, &socket))?;
        let (head, stream) = response.into_parts();
        status::check_headers(&head)?;
        Ok(Response::from_parts(head, ReplyBody { stream, socket, _writer, _open }))
    }
}

fn failure_of(error: &h2::Error, socket: &SocketState) -> Failure {
    socket.failure.get().cloned().unwrap_or_else(|| status::failure_of_http2(error))
}

/// Cancels a call whose body was not sent to its end, and frees the bytes that h2 holds for it.
struct ResetOnDrop(Option<SendStream<Bytes>>);

impl Drop for ResetOnDrop {
    fn drop(&mut self) {
        if let Some(stream) = &mut self.0 {
            stream.send_reset(Reason::CANCEL);
        }
    }
}

/// Hands the body to h2, which holds each chunk without a copy until the peer has room for it. The
/// engine limits how much that is. An error here also reaches the reading side, which reports it.
async fn write(mut body: Body, mut guard: ResetOnDrop) -> Option<()> {
    let stream = guard.0.as_mut()?;
    while let Some(frame) = body.frame().await {
        stream.send_data(frame.ok()?.into_data().ok()?, false).ok()?;
    }
    stream.send_data(Bytes::new(), true).ok()?;
    guard.0.take().map(drop)
}

/// The body of a response. Dropping it cancels the call.
pub(super) struct ReplyBody {
    stream: RecvStream,
    socket: Arc<SocketState>,
    _writer: AbortOnDropHandle<Option<()>>,
    _open: Arc<()>,
}

impl http_body::Body for ReplyBody {
    type Data = Bytes;
    type Error = Failure;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Failure>>> {
        let frame = match ready!(self.stream.poll_data(cx)) {
            Some(Ok(data)) => {
                _ = self.stream.flow_control().release_capacity(data.len());
                Some(Ok(Frame::data(data)))
            }
            Some(Err(error)) => Some(Err(error)),
            None => {
                let trailers = ready!(self.stream.poll_trailers(cx));
                trailers.map(|trailers| trailers.map(Frame::trailers)).transpose()
            }
        };
        Poll::Ready(frame.map(|frame| frame.map_err(|error| failure_of(&error, &self.socket))))
    }
}
