//! One connection: its handshakes, its calls, its keepalive, and its close.

use std::{
    error::Error,
    fmt,
    future::{self, poll_fn},
    io,
    pin::pin,
    sync::Arc,
    task::Poll,
    time::Duration,
};

use bytes::Bytes;
use h2::{Ping, PingPong, Reason, RecvStream, server::SendResponse};
use http::Request;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    time::{sleep, timeout},
};
use tokio_rustls::{TlsAcceptor, rustls::pki_types::CertificateDer};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::{
    call::{self, Service},
    connection_limit::{OpenCalls, Permit},
    frame_tracker::{CurrentFrame, FrameTracker},
    request_body::MAX_FRAME,
};
use crate::connection_info::ClientSubject;

/// The time for the TLS handshake, and again for HTTP/2's.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const PING_INTERVAL: Duration = Duration::from_secs(60);
/// Long enough for a caller that is frozen, and not just slow to read, to come back.
const PING_TIMEOUT: Duration = Duration::from_secs(120);
/// How long a connection without calls stays after GOAWAY if its peer does not reply. A call that
/// crossed the GOAWAY on the wire arrives within this time.
const GOAWAY_GRACE: Duration = Duration::from_millis(350);
/// How long the last GOAWAY may take to be written.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(10);
/// After our side has closed, how long the peer may be silent, and how long it may take in all.
const LINGER_SILENCE: Duration = Duration::from_secs(2);
const LINGER_LIMIT: Duration = Duration::from_secs(30);

/// How many bytes a caller may send on a stream beyond what the service has read.
const STREAM_WINDOW: u32 = 1 << 20;
/// The widest that HTTP/2 allows.
const CONNECTION_WINDOW: u32 = i32::MAX as u32;
/// The windows of so many streams fit in the connection's, so streams that wait cannot starve the others.
const MAX_STREAMS: u32 = CONNECTION_WINDOW / STREAM_WINDOW - 1;
/// The bytes of a response that h2 holds while the socket is full. It is small because h2 spends
/// some hundred bytes on each frame, and a frame may hold just one tiny reply.
const SEND_BUFFER: usize = 48 << 10;
const MAX_HEADER_BYTES: u32 = 16 << 10;

type BoxError = Box<dyn Error + Send + Sync>;

#[derive(Debug)]
pub(crate) struct ConnectionSettings {
    pub(crate) max_connections: usize,
    pub(crate) tls: Option<Box<dyn TlsSource>>,
    /// Calls to this path do not keep a connection from being idle, or from closing.
    pub(crate) background_path: &'static str,
}

/// The source of TLS settings. It is asked anew for each connection, so that certificates can change while the server runs.
pub(crate) trait TlsSource: fmt::Debug + Send + Sync {
    fn acceptor(&self) -> TlsAcceptor;
    fn subject(&self, certificate: &CertificateDer<'_>) -> Option<ClientSubject>;
    fn report_failure(&self, error: &io::Error);
}

#[derive(Debug)]
pub(super) struct Connection<S> {
    pub(super) service: S,
    pub(super) settings: Arc<ConnectionSettings>,
    pub(super) open_calls: Arc<OpenCalls>,
}

impl<S: Service> Connection<S> {
    pub(super) async fn serve_socket(
        self,
        socket: impl AsyncRead + AsyncWrite + Unpin,
        permit: Permit,
    ) {
        let Some(tls) = &self.settings.tls else {
            return self.serve(socket, None, Some(permit)).await;
        };
        match self.handshake(tls.acceptor().accept(socket).into_fallible()).await {
            Ok(Ok(stream)) => {
                let chain = stream.get_ref().1.peer_certificates();
                let subject = chain.and_then(|chain| tls.subject(chain.first()?));
                self.serve(stream, subject, Some(permit)).await;
            }
            Ok(Err((error, socket))) => {
                tls.report_failure(&error);
                close(socket).await;
            }
            Err(error) => tracing::debug!(%error, "TLS failed"),
        }
    }

    pub(super) async fn serve(
        &self,
        mut io: impl AsyncRead + AsyncWrite + Unpin,
        subject: Option<ClientSubject>,
        permit: Option<Permit>,
    ) {
        let result = self.serve_calls(&mut io, subject).await;
        // The connection that displaced this one need not wait for our peer to close.
        let _permit = permit.filter(|_| !self.open_calls.go_away.is_cancelled());
        match result {
            Ok(()) => close(io).await,
            Err(error) => tracing::debug!(%error, "connection failed"),
        }
    }

    async fn serve_calls(
        &self,
        io: impl AsyncRead + AsyncWrite + Unpin,
        subject: Option<ClientSubject>,
    ) -> Result<(), BoxError> {
        let current_frame = CurrentFrame::default();
        let preface = h2_settings().handshake(FrameTracker::new(io, current_frame.clone()));
        let mut connection = self.handshake(preface).await??;

        let mut unresponsive = pin!(keep_alive(connection.ping_pong()));
        let mut told_to_leave = pin!(self.open_calls.go_away.cancelled());
        let mut grace = pin!(self.grace_over());
        let mut has_sent_goaway = false;
        let overdue = CancellationToken::new();
        loop {
            let is_overdue = overdue.is_cancelled();
            let next_call = poll_fn(|cx| match connection.poll_accept(cx) {
                Poll::Pending if is_overdue && !connection.has_streams() => Poll::Ready(None),
                poll => poll,
            });
            tokio::select! {
                biased;
                () = &mut told_to_leave, if !has_sent_goaway => {
                    connection.graceful_shutdown();
                    has_sent_goaway = true;
                }
                () = &mut grace, if has_sent_goaway && !is_overdue => overdue.cancel(),
                () = &mut unresponsive => return Err("no answer to a keepalive ping".into()),
                call = next_call => {
                    let Some((mut request, responder)) = call.transpose()? else { break };
                    let extensions = request.extensions_mut();
                    extensions.insert(self.open_calls.connection);
                    extensions.insert(current_frame.of_stream(responder.stream_id().as_u32()));
                    subject.clone().map(|subject| extensions.insert(subject));
                    self.spawn_call(request, responder, &overdue);
                }
            }
        }
        if overdue.is_cancelled() {
            connection.abrupt_shutdown(Reason::NO_ERROR);
            timeout(FLUSH_TIMEOUT, poll_fn(|cx| connection.poll_closed(cx))).await??;
        }
        Ok(())
    }

    /// A background call is cancelled once the connection is `overdue` to close.
    fn spawn_call(
        &self,
        request: Request<RecvStream>,
        responder: SendResponse<Bytes>,
        overdue: &CancellationToken,
    ) {
        let is_background = request.uri().path() == self.settings.background_path;
        let call = call::serve(request, responder, self.service.clone()).in_current_span();
        if is_background {
            tokio::spawn(overdue.clone().run_until_cancelled_owned(call));
        } else {
            let open = self.open_calls.add();
            tokio::spawn(async {
                call.await;
                drop(open);
            });
        }
    }

    async fn handshake<T>(&self, step: impl Future<Output = T>) -> Result<T, BoxError> {
        tokio::select! {
            done = step => Ok(done),
            () = sleep(HANDSHAKE_TIMEOUT) => Err("the handshake timed out".into()),
            () = self.grace_over() => Err("the connection was closed in its handshake".into()),
        }
    }

    async fn grace_over(&self) {
        self.open_calls.go_away.cancelled().await;
        sleep(GOAWAY_GRACE).await;
    }
}

fn h2_settings() -> h2::server::Builder {
    let mut settings = h2::server::Builder::new();
    settings
        .initial_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_concurrent_streams(MAX_STREAMS)
        // By default, cancelling 21 fresh calls at once would close the connection under the rest.
        .max_pending_accept_reset_streams(MAX_STREAMS as usize)
        .max_frame_size(MAX_FRAME as u32)
        .max_send_buffer_size(SEND_BUFFER)
        .max_header_list_size(MAX_HEADER_BYTES);
    settings
}

/// Resolves when the peer no longer answers.
async fn keep_alive(pings: Option<PingPong>) {
    let Some(mut pings) = pings else { return future::pending().await };
    loop {
        sleep(PING_INTERVAL).await;
        if !matches!(timeout(PING_TIMEOUT, pings.ping(Ping::opaque())).await, Ok(Ok(_))) {
            return;
        }
    }
}

/// Closing a socket with unread input resets it, and that can destroy what is still on its way to
/// the peer: answers, or a TLS alert. So this reads on until the peer has closed too.
async fn close(mut io: impl AsyncRead + AsyncWrite + Unpin) {
    let linger = async {
        _ = io.shutdown().await;
        let mut discarded = vec![0; 4 << 10];
        while let Ok(Ok(1..)) = timeout(LINGER_SILENCE, io.read(&mut discarded)).await {}
    };
    _ = timeout(LINGER_LIMIT, linger).await;
}
