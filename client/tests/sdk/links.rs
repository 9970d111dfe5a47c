//! Links that are slow, frozen or cut.

use std::time::Duration;

use tokio::{
    io::{self, AsyncReadExt, AsyncWriteExt},
    time::{Instant, sleep},
};
use treecolor_client::{Builder, Client, ErrorKind};

use crate::{
    fixtures::{assert_numbered, complete, numbered},
    in_memory_server::InMemoryServer,
    relay::{Link, Relay},
    tcp_server::TcpServer,
};

#[tokio::test]
async fn a_slow_or_frozen_replica_gets_few_games_and_holds_none_up() {
    let slow = Link { rate: Some(100e3), ..Link::default() };
    let frozen = Link { freezes_after: Some(5000), ..Link::default() };
    for link in [slow, frozen] {
        let good = TcpServer::started(|_| {});
        let bad = TcpServer::started(|_| {});
        let relay = Relay::start(&bad.address(), link);
        // A call stalls only after longer than this.
        let builder = Client::builder(format!("{},{}", good.address(), relay.address))
            .deadline(Duration::from_secs(30));
        let client = builder.connect().await.unwrap();
        while bad.games() == 0.0 {
            client.solve(complete(3)).await.unwrap();
        }
        let mut answers = client.solve_all((0..50_000).map(numbered));
        for index in 0..50_000 {
            assert_numbered(answers.next().await, index);
        }
        assert!(bad.games() < 10_000.0, "{}", bad.games());
    }
}

#[tokio::test]
async fn a_game_that_breaks_every_connection_fails_alone() {
    let server = TcpServer::started(|_| {});
    let relay =
        Relay::start(&server.address(), Link { cuts_at: Some(b"marked"), ..Link::default() });
    let client = Client::connect(&relay.address).await.unwrap();
    let game = |index| if index == 1000 { complete(3).id("marked") } else { numbered(index) };
    let mut answers = client.solve_all((0..3000).map(game));
    for index in 0..3000 {
        if index == 1000 {
            let error = answers.next().await.unwrap().result.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Unavailable);
            assert!(!error.is_outage());
            assert!(error.to_string().contains("breaks every connection"), "{error}");
        } else {
            assert_numbered(answers.next().await, index);
        }
    }
}

#[tokio::test]
async fn large_games_on_a_long_link_travel_on_several_calls() {
    let server = TcpServer::started(|_| {});
    let link = Link { delay: Duration::from_millis(10), ..Link::default() };
    let relay = Relay::start(&server.address(), link);
    let client = Client::connect(&relay.address).await.unwrap();
    let mut answers = client.solve_all(std::iter::repeat(complete(500_000)));
    while server.metric("open_streams") < 4.0 {
        assert_eq!(answers.next().await.unwrap().result.unwrap().score().second, 499_999);
    }
}

/// A link toward the server that carries `rate` bytes a second, after a queue of any length.
fn slow_link(server: InMemoryServer, rate: f64) -> Builder {
    Builder::with_connector(move || {
        let connection = server.connect();
        async move {
            let (from_server, mut to_server) = io::split(connection?);
            let (near, mut queue) = io::duplex(usize::MAX);
            tokio::spawn(async move {
                let mut packet = vec![0; 10_000];
                while let Ok(length @ 1..) = queue.read(&mut packet).await {
                    sleep(Duration::from_secs_f64(length as f64 / rate)).await;
                    _ = to_server.write_all(&packet[..length]).await;
                }
            });
            Ok(io::join(from_server, near))
        }
    })
}

#[tokio::test(start_paused = true)]
async fn a_game_of_20_million_nodes_crosses_a_link_of_30_kb_a_second_at_its_first_try() {
    let builder = slow_link(InMemoryServer::started(|_| {}).await, 30e3);
    let client = builder.retry_for(Duration::ZERO).connect().await.unwrap();
    let started = Instant::now();
    assert_eq!(client.solve(complete(20_000_000)).await.unwrap().score().first, 1);
    assert!(started.elapsed() > Duration::from_secs(80_000_000 / 30_000));
}

#[tokio::test(start_paused = true)]
async fn games_of_mixed_sizes_keep_their_deadlines_on_a_slow_link() {
    // A game of 16,384 nodes lies on the line between small and large, which have separate queues.
    for (seed, nodes) in [(0, 10_000..20_000), (10, 15_000..18_000), (2, 100..100_000)] {
        let mut rng = fastrand::Rng::with_seed(seed);
        let sizes: Vec<_> = (0..100).map(|_| rng.i32(nodes.clone())).collect();
        let builder = slow_link(InMemoryServer::started(|_| {}).await, 1e6);
        let client = builder.deadline(Duration::from_secs(2)).connect().await.unwrap();
        let started = Instant::now();
        let mut answers = client.solve_all(sizes.iter().copied().map(complete));
        while let Some(answer) = answers.next().await {
            assert!(answer.result.is_ok(), "seed {seed}: {answer:?}");
        }
        let at_best = 4.0 * f64::from(sizes.iter().sum::<i32>()) / 1e6;
        assert!(started.elapsed().as_secs_f64() < 1.3 * at_best, "seed {seed}");
    }
}
