//! A call that holds budget must keep moving bytes.

use std::time::Duration;

use prost::Message;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, duplex, split},
    time::sleep,
};
use tonic::Code;
use treecolor_proto::v1::SolveRequest;
use treecolor_server::{Config, Server};

use crate::support::{Peer, SOLVE, SOLVE_ONE, TestServer, complete, frame, half_sent};

#[tokio::test]
async fn a_sender_who_stalls_loses_the_budget_after_the_earlier_answers() {
    let server =
        TestServer::start(|config| config.stall_timeout = Duration::from_millis(300)).await;
    let mut call = server.solve().await;
    call.send(&complete(3));
    call.send_bytes(frame(0, &complete(500_000).encode_to_vec())[..1000].to_vec());
    assert_eq!(call.score().await, 2);
    let status = call.ends(Code::Unavailable, Some("STALLED")).await;
    assert!(status.message().contains("--stall-timeout"));

    half_sent(&server, SOLVE_ONE, &[]).await.ends(Code::Unavailable, Some("STALLED")).await;
    assert_eq!(server.metric("budget_used_bytes").await, 0.0);
}

#[tokio::test(start_paused = true)]
async fn a_trickle_counts_as_a_stall() {
    let mut call = slow_link(30_000).await.open(SOLVE, &[]).await;
    call.send_bytes(&[0, 0, 16, 0, 0][..]);
    while call.send.send_data(vec![0].into(), false).is_ok() {
        sleep(Duration::from_millis(20)).await;
    }
    call.ends(Code::Unavailable, Some("STALLED")).await;
}

#[tokio::test]
async fn a_reader_who_stalls_on_a_large_reply_loses_the_budget() {
    let server =
        TestServer::start(|config| config.stall_timeout = Duration::from_millis(1000)).await;
    let mut call = server.solve().await;
    call.send(&SolveRequest { top_moves: i32::MAX, ..complete(200_000) });
    server.until("solve_seconds_count", |solved| solved == 1.0).await;
    server.until("budget_used_bytes", |used| used == 0.0).await;
    let stalls = r#"refusals_total{cause="stalled"}"#;
    assert_eq!(server.metric(stalls).await, 1.0, "it is counted before the caller reads on");
    call.ends(Code::Unavailable, Some("STALLED")).await;
    assert_eq!(server.metric(stalls).await, 1.0);
}

/// A connection in memory that carries so many bytes a second to a server with a stall timeout of
/// three seconds. Its frames are as large as the server allows.
async fn slow_link(rate: usize) -> Peer {
    let mut config = Config::default();
    config.stall_timeout = Duration::from_secs(3);
    let (client, near) = duplex(1 << 10);
    let (far, server) = duplex(1 << 10);
    let (mut from_client, mut to_client) = split(near);
    let (mut from_server, mut to_server) = split(far);
    tokio::spawn(Server::new(config).unwrap().serve_connection(server));
    tokio::spawn(async move { tokio::io::copy(&mut from_server, &mut to_client).await });
    tokio::spawn(async move {
        let mut bytes = [0; 500];
        while let Ok(length @ 1..) = from_client.read(&mut bytes).await
            && to_server.write_all(&bytes[..length]).await.is_ok()
        {
            sleep(Duration::from_secs_f64(length as f64 / rate as f64)).await;
        }
    });
    let peer = Peer::over(client).await;
    // After this, the client has the server's settings.
    peer.round_trip().await;
    peer
}

#[tokio::test(start_paused = true)]
async fn a_steady_upload_needs_one_frame_in_each_timeout() {
    for (rate, is_fast_enough) in [(30_000, true), (24_000, true), (3_000, false)] {
        let mut call = slow_link(rate).await.open(SOLVE, &[]).await;
        let message = frame(0, &complete(175_000).encode_to_vec());
        call.send_bytes(message[..5].to_vec());
        call.send_bytes(message[5..].to_vec());
        if is_fast_enough {
            assert_eq!(call.score().await, 174_999);
        } else {
            call.ends(Code::Unavailable, Some("STALLED")).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn another_calls_bytes_do_not_keep_a_stalled_call_alive() {
    let peer = slow_link(30_000).await;
    let mut stopped = peer.open(SOLVE, &[]).await;
    let mut steady = peer.open(SOLVE, &[]).await;
    stopped.send_bytes(&[0, 0, 16, 0, 0][..]);
    steady.send(&complete(175_000));
    let start = tokio::time::Instant::now();
    stopped.ends(Code::Unavailable, Some("STALLED")).await;
    assert_eq!(start.elapsed().as_secs(), 3);
    assert_eq!(steady.score().await, 174_999);
}
