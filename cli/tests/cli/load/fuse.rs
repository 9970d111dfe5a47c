//! Beside a caller who reads nothing, the server stays within its memory and answers another.

use std::{
    thread,
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use prost::{Message, bytes::Bytes};
use tokio::{sync::mpsc, task::JoinSet, time::sleep};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::Channel;
use treecolor_proto::v1::{self, solver_service_client::SolverServiceClient};

use super::{
    MIB, STRANGERS, SharedServer, complete,
    flood::{self, Flood, SOLVE, with_prefix},
    poll_until, rated, with_token,
};
use crate::support::process::memory;

fn server(has_tls: bool) -> SharedServer {
    SharedServer::start(&["--max-memory", "256MiB"], has_tls)
}

/// Lets `modest` ask until the load has been sent, and for some seconds. `stop` then ends the load.
async fn watch(
    name: &str,
    mut server: SharedServer,
    is_sent: impl Fn() -> bool,
    stop: impl FnOnce(),
) {
    let start = Instant::now();
    let mut longest = Duration::ZERO;
    while !is_sent() || start.elapsed() < Duration::from_secs(5) {
        longest = longest.max(server.ask(1_000_000).await);
    }
    stop();
    let id = server.process.id();
    let waited = tokio::task::block_in_place(|| poll_until(|| memory(id, "VmRSS") < 64 * MIB));
    let peak = memory(id, "VmHWM") / MIB;
    println!("{name}: peak {peak} MiB, under 64 after {waited:.1?}, longest game {longest:.1?}");
    assert!(peak < 256 && waited <= Duration::from_secs(10));
    server.process.signal("TERM");
    let (_, log) = server.process.wait();
    assert!(!log.contains(r#"caller="modest" reason="max_memory""#), "{log}");
}

/// Sends the flood on so many connections, `at_once` at a time. They all stay open.
async fn withstands(name: &str, connections: usize, at_once: usize, flood: Flood, has_tls: bool) {
    let server = server(has_tls);
    let write = |_| {
        let address = server.process.address.clone();
        let flood = flood.clone();
        let authority = has_tls.then(|| server.files.path("ca.pem"));
        thread::spawn(move || {
            let one = |_| {
                let mut socket = flood::connect(&address, authority.as_deref(), b"h2");
                _ = flood.send(&mut socket);
                socket
            };
            (0..connections / at_once).map(one).collect::<Vec<_>>()
        })
    };
    let writers = std::cell::RefCell::new((0..at_once).map(write).collect::<Vec<_>>());
    let is_sent = || writers.borrow().iter().all(|writer| writer.is_finished());
    let stop = || {
        for writer in writers.take() {
            drop(writer.join().unwrap());
        }
    };
    watch(name, server, is_sent, stop).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "heavy"]
async fn streams_of_rated_games() {
    withstands("400 rated streams", 4, 4, Flood::of(100, &rated(15_001)), false).await;
    withstands("100 x 20 rated streams", 100, 100, Flood::of(20, &rated(15_001)), false).await;
    withstands("the same with TLS", 100, 100, Flood::of(20, &rated(15_001)), true).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "heavy"]
async fn streams_of_one_node_games() {
    let flood = Flood::of(100, &complete(1)).with_a_frame_for_each_message();
    withstands("300 one-node streams", 3, 3, flood.clone(), false).await;
    let cancelled = Flood { streams: 4, cancels: true, ..flood };
    withstands("40 x 4 one-node streams, cancelled in turn", 40, 1, cancelled, false).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "heavy"]
async fn streams_of_compressed_games() {
    let games = Flood::of(6, &rated(12_000)).gzipped();
    withstands("640 x 6 gzip streams", 640, 640, games.clone(), false).await;
    withstands("the same with TLS", 640, 640, games, true).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "heavy"]
async fn streams_of_messages_that_expand_to_a_bad_list() {
    let list = v1::tree::Form::LevelOrder(v1::LevelOrder { values: vec![1; 7_500_000] });
    let bad = v1::SolveRequest { tree: Some(v1::Tree { form: Some(list) }), ..complete(1) };
    withstands("640 x 6 streams of 30 MB", 640, 640, Flood::of(6, &bad).gzipped(), false).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "heavy"]
async fn health_checks_that_never_finish() {
    let message = with_prefix(0, &[0; 60_000])[..59_000].into();
    let path = "/grpc.health.v1.Health/Check";
    let flood = Flood { path, message, is_once: true, ..Flood::of(128, &complete(1)) };
    withstands("300 x 128 health checks", 300, 300, flood, false).await;
}

/// The fuse closes the connections that hold memory now, and forgets what others held long ago.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "heavy"]
async fn a_caller_that_was_busy_twelve_seconds_ago_is_not_cut() {
    let server = server(false);
    let endpoint = Channel::from_shared(format!("http://{}", server.process.address)).unwrap();
    let mut client = SolverServiceClient::new(endpoint.connect().await.unwrap());
    let large_call = |_| {
        let mut client = client.clone();
        async move { client.solve_one(with_token("m", complete(250_000))).await.unwrap() }
    };
    join_all((0..128).map(large_call)).await;
    let (games, queued) = mpsc::unbounded_channel();
    let tiny_stream = client.solve(with_token("m", UnboundedReceiverStream::new(queued))).await;
    let mut tiny_stream = tiny_stream.unwrap().into_inner();
    sleep(Duration::from_secs(12)).await;

    // No connection of the flood holds as much as the busy one did. Each is another caller's.
    let flood = Flood::of(4, &complete(1)).with_a_frame_for_each_message();
    let mut sockets = Vec::new();
    for caller in 0..STRANGERS {
        let mut socket = flood::connect(&server.process.address, None, b"h2");
        _ = Flood { token: format!("s{caller}"), ..flood.clone() }.send(&mut socket);
        sockets.push(socket);
    }
    assert!(!server.process.scrape().contains(r#"closed_connections_total{limit="max_memory"} 0"#));

    games.send(complete(3)).unwrap();
    assert!(tiny_stream.message().await.unwrap().is_some());
}

/// These requests are longer than a window, which takes a client that obeys flow control.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "heavy"]
async fn streams_of_huge_rated_games() {
    let server = server(false);
    let mut connections = JoinSet::new();
    let mut calls = Vec::new();
    let request = Bytes::from(with_prefix(0, &rated(1_000_000).encode_to_vec()));
    for _ in 0..32 {
        let socket = tokio::net::TcpStream::connect(&server.process.address).await.unwrap();
        let (mut client, connection) = h2::client::handshake(socket).await.unwrap();
        connections.spawn(connection);
        for _ in 0..2 {
            let head = http::Request::post(format!("http://test{SOLVE}"))
                .header("content-type", "application/grpc")
                .header("authorization", "Bearer g");
            client = client.ready().await.unwrap();
            let (response, mut body) = client.send_request(head.body(()).unwrap(), false).unwrap();
            for _ in 0..4 {
                body.send_data(request.clone(), false).unwrap();
            }
            calls.push((response, body));
        }
    }
    watch("64 streams of a million rated nodes", server, || true, || drop(connections)).await;
}
