//! The limit on connections, and peers that do not answer.

use std::{
    io::Write,
    time::{Duration, Instant},
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::support::{DATA, GOAWAY, PREFACE_AND_SETTINGS, RawPeer, SOLVE, TestServer, complete};

const CLOSED: &str = r#"closed_connections_total{limit="max_connections"}"#;

#[tokio::test]
async fn a_new_connection_evicts_the_oldest_without_calls_though_it_watches_health() {
    let server = TestServer::start(|config| config.max_connections = 3).await;
    let mut busy = server.solve().await;
    busy.send(&complete(3));
    assert_eq!(busy.score().await, 2);
    let mut oldest = RawPeer::connect(&server).await;
    let idle = server.connect().await;
    idle.round_trip().await;
    oldest.call("/grpc.health.v1.Health/Watch", &[]).await;
    oldest.read_until(DATA).await.unwrap();

    HealthClient::new(server.channel().await).check(HealthCheckRequest::default()).await.unwrap();
    assert!(oldest.read_until(GOAWAY).await.is_some());
    assert!(oldest.read_until(DATA).await.is_none(), "it is closed without having replied");
    for call in [&mut busy, &mut idle.open(SOLVE, &[]).await] {
        call.send(&complete(3));
        assert_eq!(call.score().await, 2);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rush_of_silent_sockets_keeps_no_newcomer_waiting() {
    let server = TestServer::start(|config| config.max_connections = 16).await;
    let mut silent = Vec::new();
    for _ in 0..400 {
        silent.push(TcpStream::connect(server.address).await.unwrap());
    }
    let mut call = server.solve().await;
    call.send(&complete(3));
    assert_eq!(call.score().await, 2);
    assert_eq!(server.metric("connections").await, 16.0);
    assert_eq!(server.metric(CLOSED).await, 385.0);
}

#[tokio::test]
async fn a_socket_that_never_speaks_is_evicted_too() {
    let server = TestServer::start(|config| config.max_connections = 1).await;
    let mut silent = TcpStream::connect(server.address).await.unwrap();
    let start = Instant::now();
    let mut call = server.solve().await;
    call.send(&complete(3));
    assert_eq!(call.score().await, 2);
    silent.read_to_end(&mut Vec::new()).await.unwrap();
    assert!(start.elapsed() < Duration::from_secs(10), "that is the handshake's own timeout");
}

#[tokio::test]
async fn a_connection_that_is_evicted_before_its_first_bytes_still_gets_goaway() {
    let server = TestServer::start(|config| config.max_connections = 1).await;
    let mut slow = RawPeer(TcpStream::connect(server.address).await.unwrap());
    for _ in 0..10 {
        let closed = server.metric(CLOSED).await;
        let newcomer = TcpStream::connect(server.address).await.unwrap();
        server.until(CLOSED, |now| now > closed).await;
        slow.0.write_all(PREFACE_AND_SETTINGS).await.unwrap();
        assert!(slow.read_until(GOAWAY).await.is_some());
        slow = RawPeer(newcomer);
    }
}

#[tokio::test]
async fn a_connection_past_the_limit_is_closed_if_all_have_calls() {
    let server = TestServer::start(|config| config.max_connections = 1).await;
    let mut first = server.solve().await;
    first.send(&complete(3));
    assert_eq!(first.score().await, 2);
    let mut second = TcpStream::connect(server.address).await.unwrap();
    assert_eq!(second.read_to_end(&mut Vec::new()).await.unwrap(), 0);
    assert_eq!(server.metric(CLOSED).await, 1.0);
    first.send(&complete(5));
    assert_eq!(first.score().await, 4);
}

#[tokio::test(start_paused = true)]
async fn a_peer_that_never_speaks_or_stops_answering_pings_is_dropped() {
    let server = TestServer::start(|_| {}).await;
    for (said, seconds) in [(&[][..], 10), (PREFACE_AND_SETTINGS, 180)] {
        let mut socket = std::net::TcpStream::connect(server.address).unwrap();
        Write::write_all(&mut socket, said).and_then(|()| socket.set_nonblocking(true)).unwrap();
        let mut socket = TcpStream::from_std(socket).unwrap();
        let start = tokio::time::Instant::now();
        socket.read_to_end(&mut Vec::new()).await.unwrap();
        assert!(start.elapsed() >= Duration::from_secs(seconds));
    }
}

#[test]
fn connections_have_no_age_limit_unless_one_is_asked_for() {
    assert_eq!(treecolor_server::Config::default().max_connection_age, Duration::MAX);
}

#[tokio::test]
async fn an_old_connection_gets_goaway_and_its_calls_go_on() {
    let age = Duration::from_millis(500);
    let server = TestServer::start(|config| config.max_connection_age = age).await;
    let start = Instant::now();
    let peer = server.connect().await;
    let mut call = peer.open(SOLVE, &[]).await;
    while peer.0.clone().ready().await.is_ok() {
        call.send(&complete(3));
        assert_eq!(call.score().await, 2);
    }
    assert!(start.elapsed() >= age * 4 / 5);
    // A second connection has aged by the time of its own GOAWAY, well past any grace for the first.
    assert!(RawPeer::connect(&server).await.read_until(GOAWAY).await.is_some());
    call.send(&complete(100_000));
    call.finish();
    assert_eq!(call.score().await, 99_999);
    call.ends(tonic::Code::Ok, None).await;
}
