//! One connection: its handshakes, its keepalive, and its close.

use std::{error::Error, future, io, pin::pin, sync::Arc, time::Duration};

use h2::{Ping, PingPong};
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt},
    net::TcpStream,
    time::{sleep, timeout},
};
use tracing::Instrument;

use super::{WINDOW, call};
use crate::server::Shared;

/// For TLS, and again for HTTP/2.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const PING_INTERVAL: Duration = Duration::from_secs(60);
/// Long enough for a caller that is frozen, and not just slow to read, to come back.
const PING_TIMEOUT: Duration = Duration::from_secs(120);
const LINGER: Duration = Duration::from_secs(2);

/// The widest that HTTP/2 allows.
const CONNECTION_WINDOW: u32 = i32::MAX as u32;
/// So few that streams which wait cannot fill the connection's window and starve one that reads.
const MAX_STREAMS: u32 = CONNECTION_WINDOW / WINDOW as u32 - 1;
const MAX_HEADER_BYTES: u32 = 16 << 10;

type Failure = Box<dyn Error + Send + Sync>;

pub(crate) async fn serve_socket(socket: TcpStream, shared: Arc<Shared>) {
    let span = tracing::warn_span!("connection", peer = socket.peer_addr().ok().map(display));
    _ = socket.set_nodelay(true);
    let serving = async {
        let Some(tls) = &shared.config.tls else {
            return serve(socket, shared).await;
        };
        match handshake(tls.0.accept(socket).into_fallible(), &shared).await {
            Ok(Ok(stream)) => serve(stream, shared).await,
            Ok(Err((error, socket))) => {
                tracing::debug!(%error, "TLS failed");
                close(socket).await;
            }
            Err(error) => tracing::debug!(%error, "TLS failed"),
        }
    };
    serving.instrument(span).await;
}

pub(crate) async fn serve(mut io: impl AsyncRead + AsyncWrite + Unpin, shared: Arc<Shared>) {
    match serve_calls(&mut io, &shared).await {
        Ok(()) => close(io).await,
        Err(error) => tracing::debug!(%error, "connection failed"),
    }
}

async fn serve_calls(
    io: impl AsyncRead + AsyncWrite + Unpin,
    shared: &Arc<Shared>,
) -> Result<(), Failure> {
    let preface = h2::server::Builder::new()
        .initial_window_size(WINDOW as u32)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_concurrent_streams(MAX_STREAMS)
        // By default, cancelling 21 fresh calls at once would close the connection under the rest.
        .max_pending_accept_reset_streams(MAX_STREAMS as usize)
        .max_frame_size(256 << 10)
        .max_header_list_size(MAX_HEADER_BYTES)
        .handshake(io);
    let mut connection = handshake(preface, shared).await??;
    let mut unresponsive = pin!(keep_alive(connection.ping_pong()));
    let mut closing = pin!(shared.closing.cancelled());
    let mut said_goodbye = false;
    loop {
        tokio::select! {
            biased;
            () = &mut closing, if !said_goodbye => {
                connection.graceful_shutdown();
                said_goodbye = true;
            }
            () = &mut unresponsive => return Err("no answer to a keepalive ping".into()),
            call = connection.accept() => {
                let Some((request, respond)) = call.transpose()? else { return Ok(()) };
                tokio::spawn(call::serve(request, respond, shared.clone()).in_current_span());
            }
        }
    }
}

async fn handshake<T>(step: impl Future<Output = T>, shared: &Shared) -> Result<T, Failure> {
    let step = shared.closing.run_until_cancelled(timeout(HANDSHAKE_TIMEOUT, step));
    Ok(step.await.ok_or("the server is closing")?.map_err(|_| "the handshake timed out")?)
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

/// Closing a socket with unread input resets it, and that can destroy our last words on their way:
/// answers, or a TLS alert. So this reads on until the peer has closed too.
async fn close(mut io: impl AsyncRead + AsyncWrite + Unpin) {
    let linger = async {
        io.shutdown().await?;
        tokio::io::copy(&mut io, &mut tokio::io::sink()).await?;
        io::Result::Ok(())
    };
    _ = timeout(LINGER, linger).await;
}
