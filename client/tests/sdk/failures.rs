//! Every game gets exactly one answer, in order, whatever happens to a server.

use std::time::Duration;

use futures_util::FutureExt;
use tokio::{
    io::{self, AsyncReadExt},
    net::TcpListener,
    sync::mpsc,
    time::{Instant, advance, sleep, timeout},
};
use tokio_stream::wrappers::ReceiverStream;
use treecolor_client::{Builder, Client, Compression, ErrorKind, Reason};

use crate::{
    fixtures::{assert_numbered, complete, numbered},
    in_memory_server::InMemoryServer,
    log::Log,
    tcp_server::TcpServer,
};

const BRIEFLY: Duration = Duration::from_millis(200);

/// A client whose connection lets only the first `bytes` through to the server, and then stays
/// open.
fn clogged(server: InMemoryServer, bytes: u64) -> Builder {
    Builder::with_connector(move || {
        let connection = server.connect();
        async move {
            let (from_server, mut to_server) = io::split(connection?);
            let (near, far) = io::duplex(1024);
            tokio::spawn(async move {
                let mut allowed = far.take(bytes);
                _ = io::copy(&mut allowed, &mut to_server).await;
                std::future::pending::<()>().await;
            });
            Ok(io::join(from_server, near))
        }
    })
}

#[tokio::test]
async fn connecting_to_nothing_names_each_address_and_its_cause() {
    let dead = TcpServer::stopped(|_| {});
    let mute = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mute = mute.local_addr().unwrap();
    let builder = Client::builder(format!("{},{mute}", dead.address())).connect_timeout(BRIEFLY);
    let error = builder.connect().await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unavailable);
    let message = error.to_string();
    assert!(message.contains(&format!("{}: Connection refused", dead.address())), "{message}");
    let cause = std::error::Error::source(&error).unwrap().downcast_ref::<io::Error>().unwrap();
    assert_eq!(cause.kind(), io::ErrorKind::ConnectionRefused);
    assert!(message.contains(&format!("{mute}: no answer within 200ms")), "{message}");
}

#[tokio::test]
async fn a_lazy_client_waits_for_its_server() {
    let log = Log::capture();
    let mut server = TcpServer::stopped(|_| {});
    let client = server.builder().connect_lazy().unwrap();
    let (solution, ()) = tokio::join!(client.solve(complete(3)), async {
        log.until("a replica failed").await;
        server.start();
    });
    assert_eq!(solution.unwrap().score().second, 2);
}

#[tokio::test]
async fn a_stream_outlives_restarts_of_its_only_server() {
    let mut server = TcpServer::started(|_| {});
    let mut answers =
        server.builder().connect().await.unwrap().solve_all((0..60_000).map(numbered));
    for index in 0..60_000 {
        assert_numbered(answers.next().await, index);
        if index % 15_000 == 100 {
            server.kill();
            server.start();
        }
    }
    assert!(answers.next().await.is_none());
}

#[tokio::test]
async fn a_draining_replica_is_left_and_a_returning_one_taken_back() {
    let mut first = TcpServer::started(|_| {});
    let mut second = TcpServer::stopped(|_| {});
    let client =
        Client::connect(format!("{},{}", first.address(), second.address())).await.unwrap();
    let mut answers = client.solve_all((0..).map(numbered));
    let mut index = 0;
    let mut take = async |count: u64| {
        for _ in 0..count {
            assert_numbered(answers.next().await, index);
            index += 1;
        }
    };
    take(1000).await;
    second.start();
    while second.games() == 0.0 {
        take(1000).await;
    }
    first.drain();
    while first.metric("open_streams") > 0.0 {
        take(1000).await;
    }
    take(20_000).await;
}

#[tokio::test]
async fn a_game_too_large_for_the_server_fails_alone() {
    let server = TcpServer::started(|config| config.max_message_size = 100_000);
    for builder in [server.builder(), server.builder().compression(Compression::Zstd)] {
        let client = builder.retry_for(Duration::ZERO).connect().await.unwrap();
        let game = |index| if index % 10 == 3 { complete(600_000) } else { numbered(index) };
        let mut answers = client.solve_all((0..40).map(game));
        for index in 0..40 {
            if index % 10 == 3 {
                let error = answers.next().await.unwrap().result.unwrap_err();
                assert_eq!(
                    error.rejection().map(|rejection| rejection.reason),
                    Some(Reason::TooLarge),
                    "{error}"
                );
            } else {
                assert_numbered(answers.next().await, index);
            }
        }
    }
}

#[tokio::test]
async fn giving_up_names_each_unanswered_game_and_the_stream_recovers_later() {
    for retry_for in [Duration::ZERO, BRIEFLY] {
        let log = Log::capture();
        let mut server = TcpServer::started(|_| {});
        let (games, input) = mpsc::channel(100);
        let client =
            server.builder().retry_for(retry_for).max_games_in_flight(10).connect().await.unwrap();
        let mut answers = client.solve_stream(ReceiverStream::new(input));
        games.send(numbered(0)).await.unwrap();
        assert_numbered(answers.next().await, 0);

        server.kill();
        for index in 1..100 {
            games.try_send(numbered(index)).unwrap();
        }
        for index in 1..100 {
            let answer = answers.next().await.unwrap();
            let error = answer.result.unwrap_err();
            assert_eq!(answer.index, index);
            assert_eq!(answer.id, index.to_string());
            assert_eq!(error.kind(), ErrorKind::Unavailable);
            assert!(error.to_string().contains(&server.address()), "{error}");
        }

        log.take();
        server.start();
        // Without retries, each game gets a try of its own, so there is nothing to wait for.
        if !retry_for.is_zero() {
            log.until("a server is back").await;
        }
        games.send(numbered(100)).await.unwrap();
        assert_numbered(answers.next().await, 100);
    }
}

#[tokio::test(start_paused = true)]
async fn a_program_that_stalls_through_an_outage_loses_nothing_if_the_server_is_back() {
    for is_back in [true, false] {
        let server = InMemoryServer::started(|_| {}).await;
        let client = server.builder().retry_for(Duration::from_secs(1)).connect().await.unwrap();
        server.kill();
        let mut answers = client.solve_all((0..1000).map(numbered));
        timeout(Duration::from_millis(10), answers.next()).await.unwrap_err();

        if is_back {
            server.start();
        }
        // The clock jumps past `retry_for` while no task runs.
        advance(Duration::from_millis(1200)).await;
        for index in 0..1000 {
            let answer = answers.next().await;
            if is_back {
                assert_numbered(answer, index);
            } else {
                assert_eq!(answer.unwrap().result.unwrap_err().kind(), ErrorKind::Unavailable);
            }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_consumer_that_stalls_on_large_replies_loses_nothing() {
    let server =
        InMemoryServer::started(|config| config.stall_timeout = Duration::from_millis(500)).await;
    let client = server.builder().retry_for(Duration::ZERO).connect().await.unwrap();
    let mut answers = client.solve_all(std::iter::repeat_n(complete(100_000).all_moves(), 6));
    for taken in 0..6 {
        assert_eq!(answers.next().await.unwrap().result.unwrap().top_moves().len(), 99_999);
        if taken == 0 {
            sleep(Duration::from_secs(1)).await;
        }
    }
    assert_eq!(server.metric("solve_seconds_count").await, 6.0);
}

#[tokio::test(start_paused = true)]
async fn answers_that_have_come_do_not_expire_while_the_consumer_is_away() {
    const GAMES: u64 = 500;
    let server = InMemoryServer::started(|_| {}).await;
    let client = server.builder().deadline(Duration::from_secs(2)).connect().await.unwrap();
    let (games, input) = mpsc::channel(GAMES as usize);
    let mut answers = client.solve_stream(ReceiverStream::new(input));
    for index in 0..100 {
        games.try_send(numbered(index)).unwrap();
    }
    assert!(answers.next().now_or_never().is_none());

    sleep(Duration::from_millis(2100)).await;
    // Taking these in uses up tokio's cooperative budget for this poll of the task.
    for index in 100..GAMES {
        games.try_send(numbered(index)).unwrap();
    }
    for index in 0..GAMES {
        assert_numbered(answers.next().await, index);
    }
}

#[tokio::test]
async fn an_overloaded_server_is_tried_again() {
    let server = TcpServer::started(|config| config.max_streams = 1);
    let mut holder = server.builder().connect_lazy().unwrap().solve_all((0..).map(numbered));
    holder.next().await;
    let log = Log::capture();
    let client = server.builder().connect().await.unwrap();
    let (solution, ()) = tokio::join!(client.solve(complete(3)), async {
        log.until("a replica failed").await;
        drop(holder);
    });
    assert_eq!(solution.unwrap().score().second, 2);
}

#[tokio::test(start_paused = true)]
async fn a_game_past_its_deadline_fails_alone() {
    // A half-sent message takes most of this caller's share of the budget, so its large games wait.
    let server = InMemoryServer::started(|config| {
        config.memory_budget = 8 << 20;
        config.stall_timeout = Duration::MAX;
    })
    .await;
    let stalled = clogged(server.clone(), 300_000).connect().await.unwrap();
    tokio::spawn(async move { stalled.solve(complete(700_000)).await });
    sleep(BRIEFLY).await;
    assert!(server.metric("budget_used_bytes").await > 0.0);

    let client = server
        .builder()
        .deadline(Duration::from_millis(500))
        .max_games_in_flight(1)
        .connect()
        .await
        .unwrap();
    let mut answers = client.solve_all([numbered(0), complete(200_000), numbered(2)]);
    let started = Instant::now();
    assert_numbered(answers.next().await, 0);
    assert_eq!(
        answers.next().await.unwrap().result.unwrap_err().kind(),
        ErrorKind::DeadlineExceeded
    );
    assert_eq!(started.elapsed(), Duration::from_millis(500));
    assert_numbered(answers.next().await, 2);
}

#[tokio::test]
async fn a_replica_that_accepts_and_says_nothing_gets_no_games() {
    let live = TcpServer::started(|_| {});
    let mute = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let builder = Client::builder(format!("{},{}", mute.local_addr().unwrap(), live.address()));
    let client =
        builder.connect_timeout(Duration::MAX).retry_for(Duration::MAX).connect().await.unwrap();
    let mut answers = client.solve_all((0..1000).map(numbered));
    for index in 0..1000 {
        assert_numbered(answers.next().await, index);
    }
}
