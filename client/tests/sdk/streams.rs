//! Streams, while the servers are healthy.

use std::{cell::Cell, time::Duration};

use tokio::{
    sync::mpsc,
    time::{Instant, sleep},
};
use tokio_stream::{StreamExt, wrappers::ReceiverStream};
use treecolor_client::{Client, Game, Tree};

use crate::{
    fixtures::{assert_numbered, complete, numbered},
    in_memory_server::InMemoryServer,
    tcp_server::TcpServer,
};

#[tokio::test]
async fn rejections_and_solutions_come_in_the_order_of_their_games() {
    let server = TcpServer::started(|_| {});
    let client = server.builder().connect().await.unwrap();
    let game = |index| match index % 5 {
        0 => numbered(index).n(-1),
        1 => Game::new(Tree::level_order([Some(-1)]), 1),
        _ => numbered(index),
    };
    let mut answers = client.solve_all((0..20_000).map(game));
    for index in 0..20_000 {
        match index % 5 {
            0 | 1 => {
                assert!(answers.next().await.unwrap().result.unwrap_err().rejection().is_some())
            }
            _ => assert_numbered(answers.next().await, index),
        }
    }
    assert!(answers.next().await.is_none() && answers.next().await.is_none());
    assert!(client.solve_all(Vec::<Game>::new()).next().await.is_none());
}

#[tokio::test]
async fn each_game_may_wait_for_the_answer_before_it() {
    let server = TcpServer::started(|_| {});
    let (games, input) = mpsc::channel(1);
    let mut answers =
        server.builder().connect_lazy().unwrap().solve_stream(ReceiverStream::new(input));
    for index in 0..200 {
        games.send(numbered(index)).await.unwrap();
        assert_numbered(answers.next().await, index);
    }
}

#[tokio::test]
async fn an_endless_stream_is_pulled_only_as_fast_as_answers_are_taken() {
    let server = TcpServer::started(|_| {});
    for (builder, nodes, ahead) in [
        (server.builder().max_games_in_flight(100), 3, 100),
        (server.builder().max_bytes_in_flight(10_000), 1000, 3),
    ] {
        let pulled = Cell::new(0);
        let games = std::iter::repeat(complete(nodes)).inspect(|_| pulled.set(pulled.get() + 1));
        let mut answers = builder.connect().await.unwrap().solve_all(games);
        for taken in 0..2000 {
            answers.next().await.unwrap().result.unwrap();
            assert!(pulled.get() <= taken + ahead);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn dropping_the_answers_cancels_the_games_and_an_idle_client_lets_its_calls_go() {
    let server = InMemoryServer::started(|_| {}).await;
    let client = server.builder().connect().await.unwrap();
    for nodes in [3, 1_000_000] {
        let mut answers = client.solve_all(std::iter::repeat(complete(nodes)));
        answers.next().await.unwrap().result.unwrap();
        assert!(server.metric("open_streams").await >= 1.0);
    }
    // A call is finished after five idle seconds, and idle calls are checked once a second.
    sleep(Duration::from_millis(6100)).await;
    assert_eq!(server.metric("open_streams").await, 0.0);

    assert_eq!(client.solve(complete(3)).await.unwrap().score().second, 2);
    sleep(Duration::from_millis(4900)).await;
    assert_eq!(server.metric("open_streams").await, 1.0);
    sleep(Duration::from_millis(1200)).await;
    assert_eq!(server.metric("open_streams").await, 0.0);
}

#[tokio::test]
async fn a_stream_and_single_games_are_spread_over_the_replicas() {
    let replicas =
        [TcpServer::started(|_| {}), TcpServer::stopped(|_| {}), TcpServer::started(|_| {})];
    let client =
        Client::connect(replicas.each_ref().map(TcpServer::address).join(",")).await.unwrap();
    let mut answers = client.solve_all((0..50_000).map(numbered));
    for index in 0..50_000 {
        assert_numbered(answers.next().await, index);
    }
    let streamed = [replicas[0].games(), replicas[2].games()];
    // On a busy machine a few games are overdue, and are solved twice.
    assert!((50_000.0..60_000.0).contains(&(streamed[0] + streamed[1])), "{streamed:?}");
    assert!(streamed[0].min(streamed[1]) > 0.0, "{streamed:?}");

    while replicas[0].games() == streamed[0] || replicas[2].games() == streamed[1] {
        client.solve(complete(3)).await.unwrap();
    }
}

#[tokio::test]
async fn games_of_mixed_sizes_are_answered_by_a_server_that_takes_few_calls() {
    let nodes = |index| if (30..3030).contains(&index) { index % 97 + 1 } else { 200_000 + index };
    for max_streams in [1, 2, 4] {
        let server = TcpServer::started(|config| config.max_streams = max_streams);
        // With no retries, a game whose call was refused would fail.
        let client = server.builder().retry_for(Duration::ZERO).connect().await.unwrap();
        let mut answers = client.solve_all((0..3060).map(nodes).map(complete));
        for nodes in (0..3060).map(nodes) {
            let solution = answers.next().await.unwrap().result.unwrap();
            assert_eq!(solution.score().second as i32, nodes - 1);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn no_game_waits_for_a_call_that_the_server_has_no_room_for() {
    for max_streams in [1, 2, 4] {
        let server = InMemoryServer::started(|config| config.max_streams = max_streams).await;
        let client = server.builder().connect().await.unwrap();
        let games = [300_000, 3, 300_000, 300_000, 300_000, 3].map(complete);
        let stream = client.solve_all(games);
        let started = Instant::now();
        let answers = stream.collect::<Vec<_>>().await;
        assert!(answers.iter().all(|answer| answer.result.is_ok()), "{answers:?}");
        // A queued call would be let in only when another had been idle for five seconds.
        assert!(started.elapsed() < Duration::from_secs(5), "{max_streams}");
    }
}
