//! One connection: tonic's channel on a socket of ours.

use std::{future::ready, sync::Arc};

use http::{HeaderMap, Request, Response, Uri};
use http_body_util::BodyExt;
use hyper_util::rt::TokioIo;
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};
use tonic::{
    body::Body,
    transport::{Channel, Endpoint},
};
use tower::ServiceExt;

use super::{
    socket::{Socket, SocketState},
    status,
};
use crate::{failure::Failure, settings::CENTURY};

const USER_AGENT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));

/// How many bytes of replies a call may be sent in one round trip.
const STREAM_WINDOW: u32 = 2 << 20;
/// The largest window that HTTP/2 allows. The number of tiny unread frames that h2 tolerates before
/// it closes a connection is in proportion to this.
const CONNECTION_WINDOW: u32 = i32::MAX as u32;

/// A handle to make calls with. Dropping the last clone closes the socket.
#[derive(Clone, Debug)]
pub(crate) struct Connection {
    channel: Channel,
    socket: Arc<SocketState>,
    _tasks: Arc<DropGuard>,
}

impl Connection {
    pub(super) async fn start(socket: Socket, origin: Uri) -> Result<Self, Failure> {
        let state = socket.state.clone();
        let tasks = CancellationToken::new();
        let _tasks = Arc::new(tasks.clone().drop_guard());
        // The channel gets this socket and no other, so it cannot reconnect behind the engine's
        // back.
        let mut socket = Some(TokioIo::new(socket));
        let connector =
            tower::service_fn(move |_| ready(socket.take().ok_or("closed the connection")));
        // The socket does the TLS, so only the origin may say https.
        let endpoint = Endpoint::from_static("http://treecolor")
            .origin(origin)
            .executor(CancellableTasks(tasks))
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .http2_keep_alive_interval(state.ping_interval.get())
            // A ping waits behind the requests on a slow link, so a late answer proves nothing. The
            // engine notices a frozen server, by its calls' lack of progress.
            .keep_alive_timeout(CENTURY);
        let connecting =
            async { endpoint.user_agent(USER_AGENT)?.connect_with_connector(connector).await };
        let channel = connecting.await.map_err(|error| state.explain(error))?;
        Ok(Self { channel, socket: state, _tasks })
    }

    /// Resolves when the peer or the network has ended the connection, and says why.
    pub(crate) async fn ended(&self) -> Failure {
        self.socket.closed().await
    }

    /// How many calls the peer takes at once, if it has said. It may say so again at any time.
    pub(crate) fn max_calls(&self) -> watch::Receiver<Option<usize>> {
        self.socket.max_calls.subscribe()
    }

    /// Starts a call, and returns when the headers of a gRPC response arrive.
    pub(super) async fn send(
        self,
        headers: HeaderMap,
        mut request: Request<Body>,
    ) -> Result<Response<Body>, Failure> {
        request.headers_mut().extend(headers);
        let Self { channel, socket, _tasks } = self;
        let response = channel.oneshot(request).await.map_err(|error| socket.explain(error))?;
        let (mut head, body) = response.into_parts();
        status::check_is_grpc(&head)?;
        status::mend(&mut head.headers);
        let body = body.map_err(move |error| socket.explain(error)).map_frame(|mut frame| {
            if let Some(trailers) = frame.trailers_mut() {
                status::mend(trailers);
            }
            frame
        });
        Ok(Response::from_parts(head, Body::new(body)))
    }
}

/// Runs a channel's tasks until the token is cancelled. Left to themselves, they would wait for a
/// frozen peer for ever.
#[derive(Clone)]
struct CancellableTasks(CancellationToken);

impl<F: Future<Output = ()> + Send + 'static> hyper::rt::Executor<F> for CancellableTasks {
    fn execute(&self, task: F) {
        tokio::spawn(self.0.clone().run_until_cancelled_owned(task));
    }
}
