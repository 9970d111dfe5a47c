//! A caller who sends far ahead is slowed down, and loses nothing.

use std::time::Duration;

use futures_util::future::join_all;
use prost::Message;
use tonic::Code;
use treecolor_proto::v1::SolveRequest;

use crate::support::{SOLVE, TestServer, complete, frame};

#[tokio::test(flavor = "multi_thread")]
async fn tiny_unbatched_messages_wait_for_a_caller_who_does_not_read() {
    const GAMES: i32 = 150_000;
    let server = TestServer::start(|config| config.stall_timeout = Duration::from_millis(1)).await;
    let peer = server.connect().await;
    let mut slow = peer.open(SOLVE, &[]).await;
    for game in 0..GAMES {
        slow.send(&complete(game % 3 + 1));
    }
    slow.finish();

    let mut other = peer.open(SOLVE, &[]).await;
    for _ in 0..1000 {
        other.send(&complete(5));
        assert_eq!(other.score().await, 4);
    }
    assert!(server.metric("solve_seconds_count").await < f64::from(GAMES / 2), "it was held back");

    for game in 0..GAMES {
        assert_eq!(slow.score().await, game % 3);
    }
    slow.ends(Code::Ok, None).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn tiny_messages_queued_behind_a_tree_that_waits_for_budget_are_all_answered() {
    // One caller's uploads may take three sixteenths of this, which is too little for both trees.
    let server = TestServer::start(|config| config.memory_budget = 6 << 20).await;
    let peer = server.connect().await;
    let large = frame(0, &complete(420_000).encode_to_vec());
    let mut ahead = peer.open(SOLVE, &[]).await;
    ahead.send_bytes(large[..1000].to_vec());
    server.until("budget_used_bytes", |used| used > 0.0).await;

    let mut behind = peer.open(SOLVE, &[]).await;
    behind.send(&complete(180_000));
    for _ in 0..12_000 {
        behind.send(&complete(2));
    }
    behind.flush().await;
    assert_eq!(server.metric("budget_used_bytes").await, (large.len() - 5) as f64, "it waits");

    ahead.send_bytes(large[1000..].to_vec());
    assert_eq!((ahead.score().await, behind.score().await), (419_999, 179_999));
    for _ in 0..12_000 {
        assert_eq!(behind.score().await, 1);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_burst_of_cancelled_calls_leaves_the_connection_standing() {
    let server = TestServer::start(|_| {}).await;
    let peer = server.connect().await;
    let mut lasting = peer.open(SOLVE, &[]).await;
    drop(join_all((0..500).map(|_| peer.open(SOLVE, &[]))).await);
    lasting.send(&complete(3));
    assert_eq!(lasting.score().await, 2);
    server.until("open_streams", |open| open == 1.0).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_caller_who_does_not_read_holds_no_budget_for_small_requests_or_small_replies() {
    let server = TestServer::start(|_| {}).await;
    let mut call = server.solve().await;
    // The first reply alone is more than the caller's window, so all the rest happens unread.
    call.send(&SolveRequest { top_moves: i32::MAX, ..complete(8_000) });
    for _ in 0..3 {
        call.send(&complete(500_000));
    }
    server.until("solve_seconds_count", |solved| solved == 4.0).await;
    server.until("budget_used_bytes", |used| used == 0.0).await;

    assert_eq!(call.solution().await.top_moves.len(), 7_999);
    for _ in 0..3 {
        assert_eq!(call.score().await, 499_999);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn games_that_run_on_several_threads_are_answered_in_order() {
    let server = TestServer::start(|_| {}).await;
    let mut call = server.solve().await;
    let mut rng = fastrand::Rng::with_seed(1);
    let sizes: Vec<_> = (0..200).map(|_| 2 + (rng.i32(0..60_000) >> rng.u32(0..12))).collect();
    for &nodes in &sizes {
        call.send(&SolveRequest { include_line: true, ..complete(nodes) });
    }
    for nodes in sizes {
        assert_eq!(call.score().await, nodes - 1);
    }
}
