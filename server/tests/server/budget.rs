//! Large requests share the memory budget, and cannot sit on it.

use std::time::Duration;

use futures_util::future::join_all;
use prost::Message;
use tonic::Code;
use treecolor_proto::v1::{Reason, SolveRequest};

use crate::support::{Call, Running, SOLVE, SOLVE_ONE, complete, frame};

const MIB: usize = 1 << 20;

/// A call that has sent the start of a large tree, and so holds budget.
async fn half_sent(server: &Running, path: &str, headers: &[(&str, &str)]) -> Call {
    let mut call = server.connect().await.open(path, headers).await;
    call.send_bytes(frame(0, &complete(500_000).encode_to_vec())[..1000].to_vec());
    server.until("budget_used_bytes", |used| used > 0.0).await;
    call
}

#[tokio::test(flavor = "multi_thread")]
async fn more_large_requests_than_fit_are_all_answered_and_give_their_memory_back() {
    let server = Running::start(|config| config.memory_budget = 32 * MIB).await;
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

#[tokio::test]
async fn small_and_modest_requests_pass_a_large_one_that_waits() {
    let server = Running::start(|config| config.memory_budget = 256 * MIB).await;
    let mut holder = server.solve().await;
    holder.send_bytes([&[0][..], &(200 * MIB as u32).to_be_bytes()].concat());
    server.until("budget_used_bytes", |used| used > 0.0).await;
    let mut waiting = server.solve().await;
    waiting.send(&complete(200_000));
    waiting.flush().await;

    let mut passing = server.solve().await;
    for nodes in [3, 20_000] {
        passing.send(&complete(nodes));
        assert_eq!(passing.score().await, nodes - 1);
    }
    assert_eq!(server.metric("solve_seconds_count").await, 2.0);
    drop(holder);
    assert_eq!(waiting.score().await, 199_999);
}

#[tokio::test]
async fn only_a_request_that_could_never_fit_is_too_large() {
    let server = Running::start(|config| config.memory_budget = 8 * MIB).await;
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
async fn a_sender_who_stalls_loses_the_budget_after_the_earlier_answers() {
    let server = Running::start(|config| config.stall_timeout = Duration::from_millis(300)).await;
    let mut call = server.solve().await;
    call.send(&complete(3));
    call.send_bytes(frame(0, &complete(500_000).encode_to_vec())[..1000].to_vec());
    assert_eq!(call.score().await, 2);
    let status = call.ends(Code::Unavailable, Some("STALLED")).await;
    assert!(status.message().contains("--stall-timeout"));

    half_sent(&server, SOLVE_ONE, &[]).await.ends(Code::Unavailable, Some("STALLED")).await;
    assert_eq!(server.metric("budget_used_bytes").await, 0.0);
}

#[tokio::test]
async fn a_trickle_counts_as_a_stall() {
    let server = Running::start(|config| config.stall_timeout = Duration::from_millis(500)).await;
    let mut call = half_sent(&server, SOLVE, &[]).await;
    while call.send.send_data(vec![0].into(), false).is_ok() {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    call.ends(Code::Unavailable, Some("STALLED")).await;
}

#[tokio::test]
async fn a_reader_who_stalls_on_a_large_reply_loses_the_budget() {
    let server = Running::start(|config| config.stall_timeout = Duration::from_millis(1000)).await;
    let mut call = server.solve().await;
    call.send(&SolveRequest { top_moves: i32::MAX, ..complete(200_000) });
    server.until("solve_seconds_count", |solved| solved == 1.0).await;
    server.until("budget_used_bytes", |used| used == 0.0).await;
    call.ends(Code::Unavailable, Some("STALLED")).await;
}

#[tokio::test]
async fn a_cancelled_call_gives_its_budget_back() {
    let server = Running::start(|config| config.stall_timeout = Duration::MAX).await;
    for path in [SOLVE, SOLVE_ONE] {
        half_sent(&server, path, &[]).await.send.send_reset(h2::Reason::CANCEL);
        server.until("budget_used_bytes", |used| used == 0.0).await;
        server.until("open_streams", |open| open == 0.0).await;
    }
}

#[tokio::test]
async fn a_deadline_holds_for_the_whole_of_a_call() {
    let server = Running::start(|config| config.stall_timeout = Duration::MAX).await;
    for path in [SOLVE, SOLVE_ONE] {
        let mut call = server.connect().await.open(path, &[("grpc-timeout", "200m")]).await;
        call.send_bytes(frame(0, &complete(500_000).encode_to_vec())[..1000].to_vec());
        call.ends(Code::DeadlineExceeded, None).await;
        assert_eq!(server.metric("budget_used_bytes").await, 0.0);
    }
}
