//! `SolveOne` as a plain POST over HTTP/1.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, duplex},
    net::TcpStream,
    time::Instant,
};
use treecolor_server::{Config, Server};

use crate::support::{SOLVE_ONE, TestServer};

const MIB: usize = 1 << 20;

/// An HTTP/1.1 client that sends what it is told to.
struct Client<S>(BufReader<S>);

impl Client<TcpStream> {
    async fn connect(server: &TestServer) -> Self {
        Self(BufReader::new(TcpStream::connect(server.address).await.unwrap()))
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> Client<S> {
    async fn send(&mut self, text: &str) {
        self.0.write_all(text.as_bytes()).await.unwrap();
    }

    /// The status and the body of the next response, or `None` if the connection closes first.
    async fn response(&mut self) -> Option<(u16, Value)> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            self.0.read_line(&mut head).await.ok().filter(|&length| length > 0)?;
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length.unwrap().parse().unwrap()];
        self.0.read_exact(&mut body).await.ok()?;
        let status = head.split(' ').nth(1).unwrap().parse().unwrap();
        Some((status, serde_json::from_slice(&body).unwrap_or_default()))
    }

    /// The second player's score in the next response.
    async fn score(&mut self) -> Value {
        let (status, solution) = self.response().await.unwrap();
        assert_eq!(status, 200, "{solution}");
        solution["score"]["second"].clone()
    }
}

fn head(length_header: &str) -> String {
    format!(
        "POST {SOLVE_ONE} HTTP/1.1\r\nhost: test\r\ncontent-type: application/json\r\n\
         {length_header}\r\n\r\n"
    )
}

fn post(body: &str) -> String {
    head(&format!("content-length: {}", body.len())) + body
}

fn chunked_post(body: &str) -> String {
    let mut request = head("transfer-encoding: chunked");
    for chunk in body.as_bytes().chunks(10_000).chain([&[][..]]) {
        request += &format!("{:x}\r\n{}\r\n", chunk.len(), str::from_utf8(chunk).unwrap());
    }
    request
}

/// A complete tree opened at its last leaf, so that the second player scores `nodes - 1`.
fn complete(nodes: i32, top_moves: i32) -> String {
    json!({"root": (1..=nodes).collect::<Vec<_>>(), "x": nodes, "topMoves": top_moves}).to_string()
}

#[tokio::test]
async fn one_connection_has_small_large_and_chunked_posts_answered_in_turn() {
    let server = TestServer::start(|_| {}).await;
    let mut client = Client::connect(&server).await;
    for nodes in [3, 5000, 100_000] {
        for request in [post(&complete(nodes, 0)), chunked_post(&complete(nodes, 5))] {
            client.send(&request).await;
            assert_eq!(client.score().await, nodes - 1);
        }
    }
    server.until("budget_used_bytes", |used| used == 0.0).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn chunked_posts_never_take_more_than_the_budget() {
    let server = TestServer::start(|config| config.memory_budget = 4 * MIB).await;
    let request = chunked_post(&complete(4000, 4000));
    let calls = join_all((0..24).map(async |_| {
        let mut client = Client::connect(&server).await;
        for _ in 0..4 {
            client.send(&request).await;
            assert_eq!(client.score().await, 3999);
        }
    }));
    tokio::select! {
        _ = calls => {}
        () = server.until("budget_used_bytes", |used| used > (4 * MIB) as f64) => panic!("overdrawn"),
    }
}

#[tokio::test]
async fn headers_are_taken_up_to_the_buffer_and_refused_beyond() {
    let server = TestServer::start(|_| {}).await;
    for (length, status) in [(30_000, 200), (70_000, 431)] {
        let cookie = format!("\r\ncookie: {}\r\nhost", "a".repeat(length));
        let mut client = Client::connect(&server).await;
        client.send(&post(&complete(3, 0)).replace("\r\nhost", &cookie)).await;
        assert_eq!(client.response().await.unwrap().0, status);
    }
}

#[tokio::test]
async fn a_broken_body_is_the_callers_fault() {
    let server = TestServer::start(|_| {}).await;
    let mut bad_chunk = Client::connect(&server).await;
    bad_chunk.send(&(head("transfer-encoding: chunked") + "not a length\r\n")).await;
    let mut too_short = Client::connect(&server).await;
    too_short.send(&(head("content-length: 100") + "{")).await;
    too_short.0.shutdown().await.unwrap();

    for mut client in [bad_chunk, too_short] {
        let (status, error) = client.response().await.unwrap();
        assert_eq!(status, 400, "{error}");
        assert!(error["message"].as_str().unwrap().contains("the request's body"), "{error}");
    }
}

#[tokio::test]
async fn a_refusal_reaches_a_caller_who_first_sends_all_of_its_body() {
    let server = TestServer::start(|config| config.max_streams = 1).await;
    let _holder = server.solve().await;
    server.until("open_streams", |open| open == 1.0).await;
    for _ in 0..20 {
        let mut client = Client::connect(&server).await;
        client.send(&post(&complete(150_000, 0))).await;
        assert_eq!(client.response().await.unwrap().0, 503);
    }
}

#[tokio::test(start_paused = true)]
async fn a_refused_post_that_is_slow_to_send_its_body_keeps_its_connection() {
    let (near, far) = duplex(1 << 16);
    tokio::spawn(Server::new(Config::default()).unwrap().serve_connection(far));
    let mut client = Client(BufReader::new(near));
    client.send(&head("content-length: 10\r\ncontent-encoding: br")).await;
    for _ in 0..10 {
        tokio::time::sleep(Duration::from_secs(1)).await;
        client.send(" ").await;
    }
    assert_eq!(client.response().await.unwrap().0, 501);
    client.send(&post(&complete(3, 0))).await;
    assert_eq!(client.score().await, 2);
}

/// The process is past the memory limit from the start, so the fuse closes whatever holds enough.
#[tokio::test(flavor = "multi_thread")]
async fn a_post_whose_connection_the_fuse_closes_never_gets_status_500() {
    let _ballast = std::hint::black_box(vec![1_u8; Config::MIN_MEMORY]);
    let server = TestServer::start(|config| *config = Config::for_memory(Config::MIN_MEMORY)).await;
    let mut clients = join_all((0..100).map(|_| Client::connect(&server))).await;
    for client in &mut clients {
        client.send(&(head("content-length: 100") + "{")).await;
    }
    let closed = r#"closed_connections_total{limit="max_memory"}"#;
    server.until(closed, |closed| closed >= 50.0).await;

    for mut client in clients {
        _ = client.0.write_all(&[b' '; 99]).await;
        if let Some((status, error)) = client.response().await {
            assert!([400, 503].contains(&status), "{error}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_idle_connection_is_closed_after_30_seconds() {
    let (near, far) = duplex(1 << 16);
    tokio::spawn(Server::new(Config::default()).unwrap().serve_connection(far));
    let mut client = Client(BufReader::new(near));
    for _ in 0..3 {
        client.send(&post(&complete(3, 0))).await;
        assert_eq!(client.score().await, 2);
        tokio::time::sleep(Duration::from_secs(29)).await;
    }
    let start = Instant::now();
    assert_eq!(client.response().await, None);
    assert_eq!(start.elapsed().as_secs(), 1);
}

#[tokio::test]
async fn a_caller_who_closes_its_half_has_cancelled_its_call() {
    let server = TestServer::start(|_| {}).await;
    let mut client = Client::connect(&server).await;
    client.send(&post(&complete(150_000, 150_000))).await;
    client.0.shutdown().await.unwrap();
    assert_eq!(client.response().await, None);
    server.until("open_streams", |open| open == 0.0).await;
}
