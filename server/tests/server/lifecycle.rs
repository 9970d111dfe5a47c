//! Shutting down.

use std::time::Duration;

use prost::Message;
use tokio::net::TcpStream;
use tonic::Code;
use tonic_health::pb::{
    HealthCheckRequest,
    health_check_response::ServingStatus::{NotServing, Serving},
    health_client::HealthClient,
};
use treecolor_proto::v1::{Solution, SolveRequest};

use crate::support::{DATA, GOAWAY, RawPeer, SOLVE_ONE, TestServer, complete, frame};

#[tokio::test]
async fn a_drain_answers_what_was_taken_in_and_then_ends_every_call() {
    let mut server = TestServer::start(|config| config.drain_timeout = Duration::MAX).await;
    let service = || HealthCheckRequest { service: "treecolor.v1.SolverService".into() };
    let mut watch =
        HealthClient::new(server.channel().await).watch(service()).await.unwrap().into_inner();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), Serving);
    let _silent = TcpStream::connect(server.address).await.unwrap();
    let mut idle = server.solve().await;
    let mut busy = server.solve().await;
    let large = frame(0, &complete(500_000).encode_to_vec());
    busy.send_bytes(large[..1000].to_vec());
    server.until("budget_used_bytes", |used| used > 0.0).await;
    let peer = server.connect().await;
    let mut unary = peer.open(SOLVE_ONE, &[]).await;
    peer.round_trip().await;
    assert!(server.get("/healthz", "*/*").await.starts_with("HTTP/1.1 200"));

    server.shut_down();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), NotServing);
    assert_eq!(watch.message().await.unwrap_err().code(), Code::Unavailable);
    idle.ends(Code::Unavailable, Some("DRAINING")).await;
    assert!(TcpStream::connect(server.address).await.is_err(), "the port has closed");
    assert!(server.get("/healthz", "*/*").await.starts_with("HTTP/1.1 503"));

    busy.send_bytes(large[1000..].to_vec());
    assert_eq!(busy.score().await, 499_999);
    busy.ends(Code::Unavailable, Some("DRAINING")).await;
    unary.send(&SolveRequest { include_line: true, ..complete(200_000) });
    unary.finish();
    assert_eq!(Solution::decode(unary.message().await.unwrap()).unwrap().line.len(), 199_999);
    unary.ends(Code::Ok, None).await;
    server.task.await.unwrap();
}

#[tokio::test]
async fn a_unary_call_that_crosses_the_goaway_is_answered() {
    let mut server = TestServer::start(|config| config.drain_timeout = Duration::MAX).await;
    let mut peer = RawPeer::connect(&server).await;
    server.shut_down();
    peer.read_until(GOAWAY).await.unwrap();
    peer.call(SOLVE_ONE, &complete(5).encode_to_vec()).await;
    let reply = peer.read_until(DATA).await.unwrap();
    assert_eq!(Solution::decode(&reply[5..]).unwrap().score.unwrap().second(), 4);
    assert!(peer.read_until(DATA).await.is_none());
    drop(peer);
    server.task.await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_caller_far_ahead_gets_every_answer_that_was_made_and_then_the_status() {
    let mut server = TestServer::start(|config| config.drain_timeout = Duration::MAX).await;
    let mut call = server.solve().await;
    for _ in 0..30_000 {
        call.send(&complete(99));
    }
    assert_eq!(call.score().await, 98);
    server.shut_down();
    let mut answers = 1.0;
    let status = loop {
        match call.message().await {
            Ok(_) => answers += 1.0,
            Err(status) => break status,
        }
    };
    assert_eq!(
        (status.code(), answers),
        (Code::Unavailable, server.metric("solve_seconds_count").await)
    );
}

#[tokio::test]
async fn a_caller_who_neither_sends_nor_reads_cannot_hold_up_the_end() {
    let mut server = TestServer::start(|config| {
        config.drain_timeout = Duration::from_millis(300);
        config.stall_timeout = Duration::MAX;
    })
    .await;
    let mut call = server.solve().await;
    call.send(&SolveRequest { include_line: true, ..complete(200_000) });
    call.send_bytes(&[0, 0, 100, 0, 0][..]);
    server.until("solve_seconds_count", |solved| solved == 1.0).await;
    server.shut_down();
    server.task.await.unwrap();
    assert!(TcpStream::connect(server.address).await.is_err());
}
