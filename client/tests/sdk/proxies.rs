//! HTTP proxies between the client and its server.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, mpsc},
    time::Duration,
};

use bytes::Bytes;
use h2::{RecvStream, SendStream, client::SendRequest, server::SendResponse};
use http::{Request, Response};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    task::spawn_blocking,
    time::advance,
};
use treecolor_client::{Client, ErrorKind};

use crate::{
    fixtures::{assert_numbered, complete, numbered},
    tcp_server::TcpServer,
};

/// Starts an HTTP/2 proxy, and returns its address. It answers its first calls with pages of these
/// statuses. It passes the rest on, but holds their response headers back until more follows.
async fn proxy(server: &TcpServer, pages: impl IntoIterator<Item = u16>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let socket = TcpStream::connect(server.address()).await.unwrap();
    let (upstream, connection) = h2::client::handshake(socket).await.unwrap();
    tokio::spawn(connection);
    let pages = Arc::new(Mutex::new(VecDeque::from_iter(pages)));
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let upstream = upstream.clone();
            let pages = pages.clone();
            tokio::spawn(async move {
                let mut connection = h2::server::handshake(socket).await.ok()?;
                while let Some(Ok((request, respond))) = connection.accept().await {
                    match pages.lock().unwrap().pop_front() {
                        Some(status) => _ = send_page(status, respond),
                        None => _ = tokio::spawn(pass_on(request, respond, upstream.clone())),
                    }
                }
                Some(())
            });
        }
    });
    address
}

fn send_page(status: u16, mut respond: SendResponse<Bytes>) -> Result<(), h2::Error> {
    let head = Response::builder().status(status).header("content-type", "text/html");
    respond.send_response(head.body(()).unwrap(), false)?.send_data("<h1>Sorry</h1>".into(), true)
}

async fn pass_on(
    request: Request<RecvStream>,
    mut respond: SendResponse<Bytes>,
    upstream: SendRequest<Bytes>,
) -> Result<(), h2::Error> {
    let (head, requests) = request.into_parts();
    let (response, to_server) =
        upstream.ready().await?.send_request(Request::from_parts(head, ()), false)?;
    tokio::spawn(copy(None, requests, to_server));
    let (head, mut replies) = response.await?.into_parts();
    let first = replies.data().await;
    copy(first, replies, respond.send_response(Response::from_parts(head, ()), false)?).await
}

async fn copy(
    mut first: Option<Result<Bytes, h2::Error>>,
    mut from: RecvStream,
    mut to: SendStream<Bytes>,
) -> Result<(), h2::Error> {
    while let Some(data) = if first.is_some() { first.take() } else { from.data().await } {
        let data = data?;
        from.flow_control().release_capacity(data.len())?;
        to.send_data(data, false)?;
    }
    match from.trailers().await? {
        Some(trailers) => to.send_trailers(trailers),
        None => to.send_data(Bytes::new(), true),
    }
}

#[tokio::test]
async fn an_error_page_is_judged_by_its_status_and_the_message_gives_it() {
    use ErrorKind::{Protocol, Refused, Unavailable};
    let server = TcpServer::started(|_| {});
    for (status, kind) in [
        (200, Protocol),
        (302, Protocol),
        (401, Refused),
        (403, Refused),
        (404, Protocol),
        (429, Unavailable),
        (500, Unavailable),
        (502, Unavailable),
        (503, Unavailable),
        (504, Unavailable),
    ] {
        let builder = Client::builder(proxy(&server, [status; 3]).await);
        let error = builder.clone().connect().await.unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
        assert!(error.to_string().contains(&format!("HTTP {status}")), "{error}");

        let result = builder.connect_lazy().unwrap().solve(complete(3)).await;
        assert_eq!(result.err().map(|error| error.kind()), (kind != Unavailable).then_some(kind));
    }
}

#[tokio::test(start_paused = true)]
async fn one_page_that_says_not_found_sets_a_replica_aside_for_two_seconds() {
    // While a blocking task runs, a paused clock moves only by `advance`. So no timeout passes
    // while the test waits for a real socket.
    let (_until_the_test_ends, ended) = mpsc::channel::<()>();
    spawn_blocking(move || ended.recv());

    let server = TcpServer::started(|_| {});
    let client = Client::builder(proxy(&server, [404]).await).connect_lazy().unwrap();
    assert_eq!(client.solve(complete(3)).await.unwrap_err().kind(), ErrorKind::Protocol);
    advance(Duration::from_millis(1999)).await;
    assert_eq!(client.solve(complete(3)).await.unwrap_err().kind(), ErrorKind::Protocol);
    advance(Duration::from_millis(1)).await;
    assert_eq!(client.solve(complete(3)).await.unwrap().score().second, 2);
}

#[tokio::test]
async fn a_proxy_may_hold_response_headers_back() {
    let server = TcpServer::started(|_| {});
    let builder = Client::builder(proxy(&server, []).await).retry_for(Duration::ZERO);
    let mut answers = builder.connect().await.unwrap().solve_all((0..1000).map(numbered));
    for index in 0..1000 {
        assert_numbered(answers.next().await, index);
    }
}

#[tokio::test]
async fn a_server_of_http_1_is_named_as_such() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    tokio::spawn(async move {
        let (mut socket, _) = listener.accept().await.unwrap();
        socket.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").await.unwrap();
        _ = socket.read_to_end(&mut Vec::new()).await;
    });
    let error = Client::connect(address).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Protocol);
    assert!(error.to_string().contains("HTTP 400 Bad Request, over HTTP/1"), "{error}");
}
