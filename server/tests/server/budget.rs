//! Large requests share the memory budget, and cannot sit on it.

use std::time::Duration;

use futures_util::future::join_all;
use prost::Message;
use tonic::Code;
use treecolor_proto::v1::{Reason, SolveRequest};

use crate::support::{SOLVE, SOLVE_ONE, TestServer, complete, compressed, frame, half_sent};

const MIB: usize = 1 << 20;

#[tokio::test(flavor = "multi_thread")]
async fn more_large_requests_than_fit_are_all_answered_and_give_their_memory_back() {
    let server = TestServer::start(|config| config.memory_budget = 32 * MIB).await;
    let calls = (0..8).map(|_| async {
        let mut call = server.solve().await;
        call.send(&complete(1_000_000));
        call.send(&SolveRequest { top_moves: i32::MAX, ..complete(100_000) });
        assert_eq!(call.score().await, 999_999);
        assert_eq!(call.solution().await.top_moves.len(), 99_999);
        call
    });
    let _still_open = join_all(calls).await;
    server.until("budget_used_bytes", |used| used == 0.0).await;
    assert_eq!(server.metric("open_streams").await, 8.0);
}

/// Some of these are solved on the spot, and some on a thread.
#[tokio::test(flavor = "multi_thread")]
async fn requests_that_are_only_just_large_keep_their_order_and_their_limits() {
    let server = TestServer::start(|config| config.memory_budget = MIB).await;
    let mut call = server.solve().await;
    for nodes in [16_500, 3, 66_000, 17_000, 60_000] {
        call.send(&complete(nodes));
        call.send(&SolveRequest { x: Some(0), ..complete(nodes) });
    }
    call.send(&SolveRequest { x: None, find_opening: true, ..complete(18_000) });
    for nodes in [16_500, 3, 66_000, 17_000, 60_000] {
        assert_eq!(call.score().await, nodes - 1);
        assert_eq!(call.rejection().await.0.reason(), Reason::UnknownNode);
    }
    assert_eq!(call.rejection().await.0.reason(), Reason::TooLarge);
    server.until("budget_used_bytes", |used| used == 0.0).await;
}

#[tokio::test]
async fn small_requests_pass_a_large_one_that_waits() {
    let server = TestServer::start(|config| config.memory_budget = 64 * MIB).await;
    let mut holder = server.solve().await;
    holder.send_bytes([&[0][..], &(56 * MIB as u32).to_be_bytes()].concat());
    server.until("budget_used_bytes", |used| used > 0.0).await;
    let mut waiting = server.solve().await;
    waiting.send(&SolveRequest { include_line: true, ..complete(200_000) });
    waiting.flush().await;

    let mut passing = server.solve().await;
    for nodes in [3, 16_000] {
        passing.send(&complete(nodes));
        assert_eq!(passing.score().await, nodes - 1);
    }
    assert_eq!(server.metric("solve_seconds_count").await, 2.0);
    drop(holder);
    assert_eq!(waiting.score().await, 199_999);
}

#[tokio::test(flavor = "multi_thread")]
async fn slow_uploads_hold_only_their_length_and_keep_nobody_waiting() {
    let server = TestServer::start(|config| config.stall_timeout = Duration::MAX).await;
    let gzip = [("grpc-encoding", "gzip")];
    let mut slow = Vec::new();
    let mut declared = 0;
    for (count, flag, length) in [(8, 0, 820_000_u32), (4, 0, 40_000_000), (20, 1, 700_000)] {
        for _ in 0..count {
            let mut call = server.connect().await.open(SOLVE, &gzip).await;
            call.send_bytes([&[flag][..], &length.to_be_bytes()].concat());
            slow.push(call);
            declared += length;
        }
    }
    server.until("budget_used_bytes", |used| used == f64::from(declared)).await;

    let mut call = server.connect().await.open(SOLVE, &gzip).await;
    for nodes in [20_000, 100_000, 1_000_000] {
        call.send(&complete(nodes));
        call.send_bytes(compressed("gzip", &complete(nodes).encode_to_vec()));
        assert_eq!((call.score().await, call.score().await), (nodes - 1, nodes - 1));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn compressed_requests_that_fit_only_one_at_a_time_are_all_answered() {
    let server = TestServer::start(|config| config.memory_budget = 16 * MIB).await;
    let request = SolveRequest { top_moves: 3, ..complete(200_000) }.encode_to_vec();
    let message = compressed("zstd", &request);
    let calls = (0..6).map(|_| async {
        let mut call = server.connect().await.open(SOLVE, &[("grpc-encoding", "zstd")]).await;
        for _ in 0..2 {
            call.send_bytes(message.clone());
        }
        assert_eq!((call.score().await, call.score().await), (199_999, 199_999));
    });
    join_all(calls).await;
}

#[tokio::test]
async fn only_a_request_that_could_never_fit_is_too_large() {
    let server = TestServer::start(|config| config.memory_budget = 8 * MIB).await;
    let mut call = server.solve().await;
    let id = || "huge".to_owned();
    call.send(&complete(400_000));
    call.send(&SolveRequest { id: id(), include_line: true, ..complete(400_000) });
    call.send(&SolveRequest { id: id(), ..complete(3_000_000) });
    call.send(&complete(3));
    assert_eq!(call.score().await, 399_999);
    for _ in 0..2 {
        let (rejection, echoed) = call.rejection().await;
        assert_eq!((rejection.reason(), echoed), (Reason::TooLarge, id()));
        assert!(rejection.message.contains("8.0 MiB (--memory-budget)"), "{rejection:?}");
    }
    assert_eq!(call.score().await, 2);
}

#[tokio::test]
async fn a_cancelled_call_gives_its_budget_back() {
    let server = TestServer::start(|config| config.stall_timeout = Duration::MAX).await;
    for path in [SOLVE, SOLVE_ONE] {
        half_sent(&server, path, &[]).await.send.send_reset(h2::Reason::CANCEL);
        server.until("budget_used_bytes", |used| used == 0.0).await;
        server.until("open_streams", |open| open == 0.0).await;
    }
}

#[tokio::test]
async fn a_deadline_holds_for_the_whole_of_a_call() {
    let server = TestServer::start(|config| config.stall_timeout = Duration::MAX).await;
    for path in [SOLVE, SOLVE_ONE] {
        let mut call = server.connect().await.open(path, &[("grpc-timeout", "200m")]).await;
        call.send_bytes(frame(0, &complete(500_000).encode_to_vec())[..1000].to_vec());
        call.ends(Code::DeadlineExceeded, None).await;
        assert_eq!(server.metric("budget_used_bytes").await, 0.0);
    }
}
