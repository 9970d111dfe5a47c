//! Links that are slow, frozen or cut.

use std::time::Duration;

use treecolor_client::{Client, ErrorKind};

use crate::{
    fixtures::{assert_numbered, complete, numbered},
    relay::{Link, Relay},
    tcp_server::TcpServer,
};

#[tokio::test]
async fn a_slow_or_frozen_replica_gets_few_games_and_holds_none_up() {
    let slow = Link { rate: Some(100e3), ..Link::default() };
    let frozen = Link { freezes_after: Some(5000), ..Link::default() };
    for link in [slow, frozen] {
        let (good, bad) = (TcpServer::started(|_| {}), TcpServer::started(|_| {}));
        let relay = Relay::start(&bad.address(), link);
        // A ping would take longer than this to find the frozen replica.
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
            assert_eq!((error.kind(), error.is_outage()), (ErrorKind::Unavailable, false));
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
