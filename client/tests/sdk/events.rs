//! What the SDK reports through `tracing`.

use std::time::Duration;

use treecolor_client::Client;

use crate::{
    fixtures::{assert_numbered, complete, numbered},
    log::Log,
    relay::{Link, Relay},
    tcp_server::TcpServer,
};

#[tokio::test]
async fn connects_retries_hedges_and_giving_up_are_reported_but_not_games() {
    let log = Log::capture();
    let mut server = TcpServer::started(|_| {});
    let builder = server.builder().token("hunter2").retry_for(Duration::from_millis(100));
    let client = builder.connect().await.unwrap();
    let mut answers = client.solve_all((0..1000).map(numbered));
    for index in 0..1000 {
        assert_numbered(answers.next().await, index);
    }
    let text = log.take();
    assert!(text.lines().count() == 1 && text.contains("connected replica=127.0.0.1"), "{text}");

    let frozen =
        Relay::start(&server.address(), Link { freezes_after: Some(1000), ..Link::default() });
    let hedging =
        Client::connect(format!("{},{}", server.address(), frozen.address)).await.unwrap();
    while !log.take().contains("hedging overdue games") {
        hedging.solve(complete(99)).await.unwrap();
    }

    let cutting =
        Relay::start(&server.address(), Link { cuts_at: Some(b"marked"), ..Link::default() });
    let retrying = Client::connect(&cutting.address).await.unwrap();
    retrying.solve(complete(3).id("marked")).await.unwrap_err();
    server.kill();
    client.solve(complete(3)).await.unwrap_err();
    let text = log.take();
    for words in ["a replica failed", "retrying", "giving up on one game", "giving up until"] {
        assert!(text.contains(words) && !text.contains("hunter2"), "{words}: {text}");
    }
}
