//! What the SDK reports through `tracing`.

use std::{cell::RefCell, io, time::Duration};

use treecolor_client::Client;

use crate::{
    fixtures::{assert_numbered, complete, numbered},
    relay::{Link, Relay},
    replica::Replica,
};

thread_local! {
    /// The client runs on its test's own thread, so this holds no other test's events.
    static LOG: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

struct Log;

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        _ = LOG.try_with(|log| log.borrow_mut().extend(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn take_log() -> String {
    String::from_utf8(LOG.take()).unwrap()
}

#[tokio::test]
async fn connects_retries_hedges_and_giving_up_are_reported_but_not_games() {
    tracing_subscriber::fmt().with_writer(|| Log).init();
    let mut server = Replica::started(|_| {});
    let builder = server.builder().token("hunter2").retry_for(Duration::from_millis(100));
    let client = builder.connect().await.unwrap();
    let mut answers = client.solve_all((0..1000).map(numbered));
    for index in 0..1000 {
        assert_numbered(answers.next().await, index);
    }
    let log = take_log();
    assert!(log.lines().count() == 1 && log.contains("connected replica=127.0.0.1"), "{log}");

    let frozen =
        Relay::start(&server.address(), Link { freezes_after: Some(1000), ..Link::default() });
    let hedging =
        Client::connect(format!("{},{}", server.address(), frozen.address)).await.unwrap();
    while !take_log().contains("hedging overdue games") {
        hedging.solve(complete(99)).await.unwrap();
    }

    let cutting =
        Relay::start(&server.address(), Link { cuts_at: Some(b"marked"), ..Link::default() });
    let retrying = Client::connect(&cutting.address).await.unwrap();
    retrying.solve(complete(3).id("marked")).await.unwrap_err();
    server.kill();
    client.solve(complete(3)).await.unwrap_err();
    let log = take_log();
    for words in ["a replica failed", "retrying", "giving up on one game", "giving up until"] {
        assert!(log.contains(words) && !log.contains("hunter2"), "{words}: {log}");
    }
}
