//! When there is no room, the caller that holds the most gives way. While there is room, nobody does.

use std::{cell::Cell, time::Duration};

use futures_util::{
    FutureExt,
    future::{join_all, select_all},
};
use prost::Message;
use tokio::time::{sleep, timeout};
use tonic::Code;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use treecolor_proto::v1::SolveRequest;
use treecolor_server::{Config, Server, Tokens};

use crate::support::{Peer, RawCall, SOLVE, TestServer, complete, frame};

const GREEDY: &[(&str, &str)] = &[("authorization", "Bearer g")];
const MODEST: &[(&str, &str)] = &[("authorization", "Bearer m")];
const CHECK: &str = "/grpc.health.v1.Health/Check";
const WATCH: &str = "/grpc.health.v1.Health/Watch";

async fn start(adjust: impl FnOnce(&mut Config)) -> TestServer {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "g greedy\nm modest\n").unwrap();
    let tokens = Tokens::load(file.path()).unwrap();
    TestServer::start(|config| {
        (config.max_streams, config.max_connections, config.tokens) = (64, 16, Some(tokens));
        config.stall_timeout = Duration::MAX;
        adjust(config);
    })
    .await
}

/// A stream that has had one game answered.
async fn used_stream(peer: &Peer, token: &[(&str, &str)]) -> RawCall {
    let mut call = peer.open(SOLVE, token).await;
    call.send(&complete(3));
    assert_eq!(call.score().await, 2);
    call
}

/// Tries as a client does that retries UNAVAILABLE, and returns the stream that was answered.
async fn retry_until_answered(peer: &Peer, token: &[(&str, &str)]) -> RawCall {
    let retrying = async {
        loop {
            let mut call = peer.open(SOLVE, token).await;
            call.send(&complete(3));
            match call.message().await {
                Ok(_) => return call,
                Err(status) => assert_eq!(status.code(), Code::Unavailable),
            }
            sleep(Duration::from_millis(20)).await;
        }
    };
    timeout(Duration::from_secs(30), retrying).await.expect("it is locked out")
}

async fn check_health(server: &TestServer) {
    let mut health = HealthClient::new(server.channel().await);
    health.check(HealthCheckRequest::default()).await.unwrap();
}

#[tokio::test]
async fn a_caller_alone_has_every_stream_place_and_gives_up_the_longest_idle_one() {
    let server = start(|_| {}).await;
    let greedy = server.connect().await;
    let mut first = used_stream(&greedy, GREEDY).await;
    first.send(&complete(5));
    server.until("solve_seconds_count", |solved| solved == 2.0).await;
    let mut rest = join_all((1..64).map(|_| used_stream(&greedy, GREEDY))).await;
    assert_eq!(server.metric(r#"caller_open_streams{caller="greedy"}"#).await, 64.0);
    check_health(&server).await;

    let modest = server.connect().await;
    let keep_busy = async {
        loop {
            for call in &mut rest {
                call.send(&complete(3));
                call.score().await;
            }
        }
    };
    let _answered = tokio::select! {
        call = retry_until_answered(&modest, MODEST) => call,
        () = keep_busy => unreachable!(),
    };
    assert_eq!(first.score().await, 4, "the answer that was made comes first");
    let status = first.ends(Code::Unavailable, Some("OVERLOADED")).await;
    assert!(status.message().contains("--max-streams"), "{status}");
    assert_eq!(server.metric(r#"caller_open_streams{caller="greedy"}"#).await, 63.0);
    greedy.open(SOLVE, GREEDY).await.ends(Code::Unavailable, Some("OVERLOADED")).await;
}

#[tokio::test]
async fn the_largest_holder_gives_up_a_connection_whose_calls_are_idle() {
    let server = start(|_| {}).await;
    let mut streams = Vec::new();
    for _ in 0..16 {
        streams.push(used_stream(&server.connect().await, GREEDY).await);
    }
    let mut modest = used_stream(&server.connect().await, MODEST).await;
    let ends =
        streams.iter_mut().map(|it| Box::pin(it.ends(Code::Unavailable, Some("OVERLOADED"))));
    let (status, ..) = select_all(ends).await;
    assert!(status.message().contains("--max-connections"), "{status}");

    check_health(&server).await;
    modest.send(&complete(5));
    assert_eq!(modest.score().await, 4);
}

#[tokio::test]
async fn calls_with_a_wrong_token_keep_no_connection() {
    let server = start(|config| config.max_connections = 1).await;
    let intruder = server.connect().await;
    let keep_trying = async {
        while let Ok(mut requests) = intruder.0.clone().ready().await {
            let request = http::Request::post(format!("http://test{SOLVE}"))
                .header("content-type", "application/grpc");
            let Ok((refusal, _)) = requests.send_request(request.body(()).unwrap(), true) else {
                break;
            };
            _ = refusal.await;
        }
    };
    intruder.round_trip().await;
    let newcomer = async { used_stream(&server.connect().await, MODEST).await };
    let both = async { tokio::join!(keep_trying, newcomer) };
    timeout(Duration::from_secs(30), both).await.expect("it is locked out");
}

#[tokio::test]
async fn the_largest_holder_of_busy_connections_gives_up_a_place_and_loses_no_call() {
    let server = start(|config| config.max_connections = 4).await;
    let mut idle = used_stream(&server.connect().await, MODEST).await;
    let mut busy = Vec::new();
    for _ in 0..3 {
        busy.push(used_stream(&server.connect().await, GREEDY).await);
    }
    let is_served = Cell::new(false);
    let keep_busy = async {
        while !is_served.get() {
            for call in &mut busy {
                call.send(&complete(3));
                assert_eq!(call.score().await, 2);
            }
        }
    };
    tokio::join!(keep_busy, check_health(&server).map(|()| is_served.set(true)));
    for call in busy.iter_mut().chain([&mut idle]) {
        call.send(&complete(5));
        assert_eq!(call.score().await, 4);
    }
}

#[tokio::test]
async fn on_a_proxys_connection_one_callers_refusal_is_not_anothers() {
    let server = start(|config| config.max_streams = 2).await;
    let proxy = server.connect().await;
    let _held = [used_stream(&proxy, GREEDY).await, used_stream(&proxy, GREEDY).await];
    let after_each_refusal = async {
        loop {
            proxy.open(SOLVE, GREEDY).await.ends(Code::Unavailable, Some("OVERLOADED")).await;
            let mut call = proxy.open(SOLVE, MODEST).await;
            call.send(&complete(3));
            if call.message().await.is_ok() {
                break;
            }
            sleep(Duration::from_millis(60)).await;
        }
    };
    timeout(Duration::from_secs(30), after_each_refusal).await.expect("it is locked out");
}

#[tokio::test]
async fn a_paused_reader_whose_token_is_revoked_still_gets_the_answers_already_made() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "g greedy\nm modest\n").unwrap();
    let server = TestServer::start(|config| {
        config.tokens = Some(Tokens::load(file.path()).unwrap());
        config.stall_timeout = Duration::from_millis(100);
    })
    .await;
    let peer = server.connect().await;
    let (mut paused, mut witness) =
        (peer.open(SOLVE, GREEDY).await, used_stream(&peer, GREEDY).await);
    (0..20).for_each(|_| paused.send(&SolveRequest { top_moves: i32::MAX, ..complete(1000) }));
    server.until("solve_seconds_count", |solved| solved == 21.0).await;
    std::fs::write(&file, "m modest\n").unwrap();
    witness.ends(Code::Unauthenticated, None).await;

    // A call that began to stall later has been ended by now.
    let mut later = peer.open(SOLVE, MODEST).await;
    later.send_bytes(&[0, 0, 16, 0, 0][..]);
    later.ends(Code::Unavailable, Some("STALLED")).await;
    for _ in 0..20 {
        assert_eq!(paused.score().await, 999);
    }
    paused.ends(Code::Unauthenticated, None).await;
}

#[tokio::test]
async fn an_unfinished_health_check_keeps_no_connection_and_takes_no_place() {
    let server = start(|_| {}).await;
    let mut checks = Vec::new();
    for _ in 0..16 {
        let peer = server.connect().await;
        checks.extend(join_all((0..8).map(|_| peer.open(CHECK, &[]))).await);
        peer.round_trip().await;
    }
    assert_eq!(server.metric("connections").await, 16.0);
    used_stream(&server.connect().await, MODEST).await;
    check_health(&server).await;
}

#[tokio::test(start_paused = true)]
async fn an_unfinished_health_call_times_out() {
    let (near, far) = tokio::io::duplex(1 << 16);
    tokio::spawn(Server::new(Config::default()).unwrap().serve_connection(far));
    let peer = Peer::over(near).await;
    for path in [CHECK, WATCH] {
        let start = tokio::time::Instant::now();
        peer.open(path, &[]).await.ends(Code::DeadlineExceeded, None).await;
        assert_eq!(start.elapsed().as_secs(), 5);
    }
}

#[tokio::test]
async fn health_watchers_crowd_out_neither_checks_nor_games() {
    let server = start(|_| {}).await;
    let peer = server.connect().await;
    let watch = async || {
        let mut call = peer.open(WATCH, &[]).await;
        call.send_bytes(frame(0, &[]));
        call.finish();
        (call.message().await.map_err(|status| status.code()), call)
    };
    let watches = join_all((0..64).map(|_| watch())).await;
    assert!(watches.iter().all(|(first, _)| first.is_ok()));
    assert_eq!(watch().await.0, Err(Code::Unavailable));
    check_health(&server).await;
    used_stream(&server.connect().await, MODEST).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn unread_replies_give_up_the_budget_to_a_caller_that_waits() {
    let server = start(|config| config.memory_budget = 32 << 20).await;
    let rated =
        frame(0, &SolveRequest { top_moves: i32::MAX, ..complete(100_000) }.encode_to_vec());
    let mut unread = Vec::new();
    for _ in 0..14 {
        let mut call = server.connect().await.open(SOLVE, GREEDY).await;
        (0..2).for_each(|_| call.send_bytes(rated.clone()));
        unread.push(call);
    }
    server.until("solve_seconds_count", |solved| solved >= 9.0).await;

    let mut call = server.connect().await.open(SOLVE, MODEST).await;
    call.send(&SolveRequest { top_moves: 1, ..complete(400_000) });
    let answer = timeout(Duration::from_secs(60), call.score()).await;
    assert_eq!(answer.expect("it is locked out"), 399_999);
    assert!(server.metric(r#"refusals_total{cause="stalled"}"#).await > 0.0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_paused_reader_beside_free_memory_gets_all_its_answers() {
    let server = start(|config| config.max_memory = Some(1 << 40)).await;
    let mut paused = server.connect().await.open(SOLVE, GREEDY).await;
    (0..3).for_each(|_| paused.send(&SolveRequest { top_moves: i32::MAX, ..complete(100_000) }));
    server.until("solve_seconds_count", |solved| solved == 3.0).await;

    // Another caller uses the budget for longer than anyone may sit on it when it is scarce.
    let mut busy = server.connect().await.open(SOLVE, MODEST).await;
    let start = std::time::Instant::now();
    while start.elapsed() < Duration::from_secs(2) {
        busy.send(&complete(100_000));
        assert_eq!(busy.score().await, 99_999);
    }
    for _ in 0..3 {
        assert_eq!(paused.solution().await.top_moves.len(), 99_999);
    }
}
