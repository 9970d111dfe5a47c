//! A scripted HTTP/2 peer in memory, for tests on tokio's paused clock. It answers probes and
//! pings, and leaves each call that has games to the test.

use std::{
    future::ready,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::Duration,
};

use bytes::{Buf, Bytes, BytesMut};
use h2::{RecvStream, SendStream, server::SendResponse};
use http::{HeaderMap, HeaderValue, Response};
use tokio::{io::duplex, sync::mpsc, time::sleep};
use treecolor_client::Builder;

/// A `SolveResponse` with a score of 1 to 2, behind gRPC's prefix.
pub const REPLY: &[u8] = b"\0\0\0\0\x08\x12\x06\x1a\x04\x08\x01\x10\x02";

/// A call that has sent the start of a game.
pub struct Call {
    /// How many connections the client had made before this call's.
    pub connection: usize,
    pub headers: HeaderMap,
    pub requests: RecvStream,
    pub respond: SendResponse<Bytes>,
    first: Bytes,
}

/// A client of the mock, and its calls. Each connection gets a GOAWAY at `max_age`.
pub fn start(max_age: Duration) -> (Builder, mpsc::UnboundedReceiver<Call>) {
    start_with_window(max_age, 65_535)
}

/// As [`start`], but each call may send `window` bytes before the test has read any.
pub fn start_with_window(
    max_age: Duration,
    window: u32,
) -> (Builder, mpsc::UnboundedReceiver<Call>) {
    let (sender, calls) = mpsc::unbounded_channel();
    let connections = AtomicUsize::new(0);
    let builder = Builder::with_connector(move || {
        let number = connections.fetch_add(1, Relaxed);
        let (near, far) = duplex(1 << 16);
        let sender = sender.clone();
        tokio::spawn(async move {
            let mut settings = h2::server::Builder::new();
            settings.initial_window_size(window).initial_connection_window_size(window);
            let mut connection = settings.handshake(far).await.ok()?;
            let mut aging = Box::pin(sleep(max_age));
            let mut is_old = false;
            loop {
                tokio::select! {
                    accepted = connection.accept() => {
                        let (request, respond) = accepted?.ok()?;
                        tokio::spawn(begin(number, request, respond, sender.clone()));
                    }
                    () = &mut aging, if !is_old => {
                        is_old = true;
                        connection.graceful_shutdown();
                    }
                }
                if sender.is_closed() {
                    return Some(());
                }
            }
        });
        ready(Ok(near))
    });
    (builder, calls)
}

async fn begin(
    connection: usize,
    request: http::Request<RecvStream>,
    respond: SendResponse<Bytes>,
    calls: mpsc::UnboundedSender<Call>,
) {
    let (head, mut requests) = request.into_parts();
    let first = requests.data().await.and_then(Result::ok).unwrap_or_default();
    let call = Call { connection, headers: head.headers, requests, respond, first };
    if call.first.is_empty() {
        call.end_with(&[("grpc-status", b"0")], true);
    } else {
        _ = calls.send(call);
    }
}

fn header_map(headers: &[(&'static str, &[u8])]) -> HeaderMap {
    let pair = |&(name, value): &(&str, &[u8])| {
        (name.parse().unwrap(), HeaderValue::from_bytes(value).unwrap())
    };
    headers.iter().map(pair).collect()
}

impl Call {
    pub fn send_headers(&mut self) -> SendStream<Bytes> {
        let head = Response::builder().header("content-type", "application/grpc");
        self.respond.send_response(head.body(()).unwrap(), false).unwrap()
    }

    /// Sends a status, either after response headers or as the only headers.
    pub fn end_with(mut self, status: &[(&'static str, &[u8])], has_headers: bool) {
        if has_headers {
            _ = self.send_headers().send_trailers(header_map(status));
        } else {
            let mut head = Response::new(());
            *head.headers_mut() = header_map(status);
            _ = self.respond.send_response(head, true);
        }
    }

    /// Reads all that is sent, and answers nothing.
    pub async fn swallow(mut self) {
        _ = self.requests.flow_control().release_capacity(self.first.len());
        while let Some(Ok(data)) = self.requests.data().await {
            _ = self.requests.flow_control().release_capacity(data.len());
        }
    }

    /// Answers up to `games` games, and then sends the status. It fails if the client cancels.
    pub async fn answer(
        mut self,
        mut games: usize,
        status: &[(&'static str, &[u8])],
    ) -> Result<(), h2::Error> {
        let mut replies = self.send_headers();
        let mut unread = BytesMut::new();
        let mut next = Some(self.first);
        while let Some(data) = next {
            self.requests.flow_control().release_capacity(data.len())?;
            unread.extend(data);
            while let Some(length) =
                unread.get(1..5).map(|mut prefix| 5 + prefix.get_u32() as usize)
                && unread.len() >= length
                && games > 0
            {
                unread.advance(length);
                replies.send_data(Bytes::from_static(REPLY), false)?;
                games -= 1;
            }
            next = if games > 0 { self.requests.data().await.transpose()? } else { None };
        }
        replies.send_trailers(header_map(status))
    }

    pub async fn answer_all(self) -> Result<(), h2::Error> {
        self.answer(usize::MAX, &[("grpc-status", b"0")]).await
    }
}
