//! A caller past its share is refused at once, and nobody loses what they were given.

use std::time::Duration;

use futures_util::future::join_all;
use prost::Message;
use tokio::time::timeout;
use tonic::Code;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use treecolor_proto::v1::{SolveRequest, solver_service_client::SolverServiceClient};
use treecolor_server::{Config, Server, Tokens};

use crate::support::{Peer, RawCall, SOLVE, TestServer, complete, frame};

const MIB: usize = 1 << 20;
const GREEDY: &[(&str, &str)] = &[("authorization", "Bearer g")];
const MODEST: &[(&str, &str)] = &[("authorization", "Bearer m")];
const CHECK: &str = "/grpc.health.v1.Health/Check";
const WATCH: &str = "/grpc.health.v1.Health/Watch";

async fn start(adjust: impl FnOnce(&mut Config)) -> TestServer {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "g greedy\ng2 second\ng3 third\nm modest\n").unwrap();
    let tokens = Tokens::load(file.path()).unwrap();
    TestServer::start(|config| {
        config.max_streams = 64;
        config.max_connections = 16;
        config.tokens = Some(tokens);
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

async fn check_health(server: &TestServer) {
    let mut health = HealthClient::new(server.channel().await);
    health.check(HealthCheckRequest::default()).await.unwrap();
}

async fn assert_all_go_on(calls: &mut [RawCall]) {
    for call in calls {
        call.send(&complete(5));
        assert_eq!(call.score().await, 4);
    }
}

#[tokio::test]
async fn a_caller_has_three_quarters_of_the_streams_that_the_others_leave() {
    let server = start(|_| {}).await;
    let first = server.connect().await;
    let second = server.connect().await;
    let mut held = join_all((0..48).map(|_| used_stream(&first, GREEDY))).await;
    let status = second.open(SOLVE, GREEDY).await.ends(Code::Unavailable, Some("OVERLOADED")).await;
    assert!(status.message().contains("48 calls open, which is its share"), "{status}");
    assert!(status.message().contains("--max-streams"), "{status}");

    // They share a connection, as callers behind a proxy do.
    held.extend(join_all((0..12).map(|_| used_stream(&second, MODEST))).await);
    second.open(SOLVE, MODEST).await.ends(Code::Unavailable, Some("OVERLOADED")).await;
    assert_eq!(server.metric(r#"caller_open_streams{caller="greedy"}"#).await, 48.0);
    assert_eq!(server.metric(r#"refusals_total{cause="overloaded"}"#).await, 2.0);
    check_health(&server).await;
    assert_all_go_on(&mut held).await;

    let mut last = held.pop().unwrap();
    last.finish();
    last.ends(Code::Ok, None).await;
    used_stream(&second, MODEST).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stock_client_that_fans_out_past_its_share_queues_and_loses_nothing() {
    for max_streams in [1, 4, 64] {
        let server = TestServer::start(|config| config.max_streams = max_streams).await;
        let mut client = SolverServiceClient::new(server.channel().await);
        // After this, the client has the server's settings.
        client.solve_one(complete(3)).await.unwrap();
        let calls = (2..500).map(|nodes| {
            let mut client = client.clone();
            async move { client.solve_one(complete(nodes * 100)).await.unwrap().into_inner() }
        });
        for (solution, nodes) in join_all(calls).await.into_iter().zip(2..) {
            assert_eq!(solution.score.unwrap().second(), nodes * 100 - 1);
        }
    }
}

#[tokio::test]
async fn a_caller_has_its_share_of_the_connections_that_have_calls() {
    let server = start(|_| {}).await;
    let mut peers = Vec::new();
    let mut held = Vec::new();
    // Two of the sixteen connections are kept for those that have had no call.
    for _ in 0..11 {
        peers.push(server.connect().await);
        held.push(used_stream(peers.last().unwrap(), GREEDY).await);
    }
    for _ in 0..20 {
        peers.push(server.connect().await);
        let mut refused = peers.last().unwrap().open(SOLVE, GREEDY).await;
        let status = refused.ends(Code::Unavailable, Some("OVERLOADED")).await;
        assert!(status.message().contains("--max-connections"), "{status}");
    }
    held.push(used_stream(&peers[0], GREEDY).await);
    held.push(used_stream(&server.connect().await, MODEST).await);
    check_health(&server).await;
    assert_all_go_on(&mut held).await;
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
async fn a_paused_reader_whose_token_is_revoked_still_gets_the_answers_already_made() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "g greedy\nm modest\n").unwrap();
    let server = TestServer::start(|config| {
        config.tokens = Some(Tokens::load(file.path()).unwrap());
        config.stall_timeout = Duration::from_millis(100);
    })
    .await;
    let peer = server.connect().await;
    let mut paused = peer.open(SOLVE, GREEDY).await;
    let mut witness = used_stream(&peer, GREEDY).await;
    for _ in 0..20 {
        paused.send(&SolveRequest { top_moves: i32::MAX, ..complete(1000) });
    }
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
async fn an_unfinished_health_check_keeps_no_connection_and_takes_no_permit() {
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
    let watch = async |peer: &Peer| {
        let mut call = peer.open(WATCH, &[]).await;
        call.send_bytes(frame(0, &[]));
        call.finish();
        (call.message().await.map_err(|status| status.code()), call)
    };
    let watches = join_all((0..48).map(|_| watch(&peer))).await;
    assert!(watches.iter().all(|(first, _)| first.is_ok()));
    assert_eq!(watch(&server.connect().await).await.0, Err(Code::Unavailable));
    check_health(&server).await;
    used_stream(&server.connect().await, MODEST).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn three_callers_who_leave_large_replies_unread_block_no_fourth_and_lose_nothing() {
    let server = start(|config| {
        config.memory_budget = 64 * MIB;
        config.max_streams = 1000;
    })
    .await;
    let rated =
        frame(0, &SolveRequest { top_moves: i32::MAX, ..complete(100_000) }.encode_to_vec());
    let mut unread = Vec::new();
    for token in ["Bearer g", "Bearer g2", "Bearer g3"] {
        let peer = server.connect().await;
        for _ in 0..24 {
            let mut call = peer.open(SOLVE, &[("authorization", token)]).await;
            call.send_bytes(rated.clone());
            unread.push(call);
        }
    }
    server.until("solve_seconds_count", |solved| solved >= 12.0).await;

    let mut call = server.connect().await.open(SOLVE, MODEST).await;
    for _ in 0..10 {
        call.send(&SolveRequest { top_moves: i32::MAX, ..complete(200_000) });
        let answer = timeout(Duration::from_secs(60), call.score()).await;
        assert_eq!(answer.expect("it is locked out"), 199_999);
    }
    assert!(server.metric("solve_seconds_count").await < 50.0, "the three were held back");
    assert_eq!(join_all(unread.iter_mut().map(RawCall::score)).await, [99_999; 72]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_slow_upload_does_not_keep_another_callers_game_of_its_size_waiting() {
    let server = start(|config| config.memory_budget = 26 * MIB).await;
    let game = frame(0, &complete(500_000).encode_to_vec());
    let mut slow = server.connect().await.open(SOLVE, GREEDY).await;
    slow.send_bytes(game[..1000].to_vec());
    server.until("budget_used_bytes", |used| used > 0.0).await;

    let mut call = server.connect().await.open(SOLVE, MODEST).await;
    call.send_bytes(game.clone());
    assert_eq!(call.score().await, 499_999);
    slow.send_bytes(game[1000..].to_vec());
    assert_eq!(slow.score().await, 499_999);
}

#[tokio::test(flavor = "multi_thread")]
async fn one_callers_slow_uploads_leave_room_for_another() {
    let server = start(|config| {
        config.memory_budget = 64 * MIB;
        config.max_streams = 1000;
    })
    .await;
    let greedy = server.connect().await;
    let mut slow = Vec::new();
    for _ in 0..500 {
        let mut call = greedy.open(SOLVE, GREEDY).await;
        call.send_bytes([&[0][..], &(MIB as u32 / 4).to_be_bytes()].concat());
        slow.push(call);
    }
    greedy.round_trip().await;
    server.until("budget_used_bytes", |used| used == (12 * MIB) as f64).await;

    let mut call = server.connect().await.open(SOLVE, MODEST).await;
    call.send(&complete(750_000));
    assert_eq!(call.score().await, 749_999);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_game_that_needs_nearly_all_of_the_budget_is_not_starved_by_smaller_ones() {
    let server = start(|config| config.memory_budget = 32 * MIB).await;
    let smaller = frame(0, &SolveRequest { top_moves: 1, ..complete(100_000) }.encode_to_vec());
    let peer = server.connect().await;
    let keep_sending = async |_| {
        let mut call = peer.open(SOLVE, GREEDY).await;
        for _ in 0..3 {
            call.send_bytes(smaller.clone());
        }
        while call.score().await == 99_999 {
            call.send_bytes(smaller.clone());
        }
    };
    let large = async {
        server.until("solve_seconds_count", |solved| solved >= 20.0).await;
        let mut call = server.connect().await.open(SOLVE, MODEST).await;
        call.send(&SolveRequest { top_moves: 1, ..complete(550_000) });
        timeout(Duration::from_secs(60), call.score()).await.expect("it is starved")
    };
    tokio::select! {
        _ = join_all((0..24).map(keep_sending)) => panic!("a wrong answer"),
        score = large => assert_eq!(score, 549_999),
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_request_that_waits_for_the_budget_for_the_stall_timeout_is_refused() {
    let server = start(|config| {
        config.memory_budget = 32 * MIB;
        config.stall_timeout = Duration::from_secs(1);
    })
    .await;
    let mut steady = server.connect().await.open(SOLVE, GREEDY).await;
    steady.send_bytes([&[0][..], &(27 * MIB as u32).to_be_bytes()].concat());
    server.until("budget_used_bytes", |used| used > 0.0).await;
    let keep_moving = async {
        for _ in 0..400 {
            steady.send_bytes(vec![0; 64 << 10]);
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    // The first cannot have room for its message, and the second none for its solve.
    let wait = async |nodes| {
        let mut call = server.connect().await.open(SOLVE, MODEST).await;
        call.send(&complete(3));
        call.send(&complete(nodes));
        assert_eq!(call.score().await, 2);
        let status = call.ends(Code::Unavailable, Some("OVERLOADED")).await;
        assert!(status.message().contains("waited 1s (--stall-timeout)"), "{status}");
    };
    tokio::select! {
        () = keep_moving => panic!("they wait on"),
        () = async { wait(1_500_000).await; wait(600_000).await } => {}
    }
}
