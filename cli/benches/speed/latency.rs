//! The round trip of a small game, on an idle server and beside a stream of huge trees.

use std::{
    process::Command,
    time::{Duration, Instant},
};

use futures_util::stream;
use hdrhistogram::Histogram;
use tokio::{sync::mpsc, time::timeout};
use treecolor_proto::v1::solver_service_client::SolverServiceClient;

use crate::{
    load::{Games, channel, score_of},
    process::Process,
};

const TRIPS: usize = 4000;
/// Without a pause between them, nearly all trips would fall into the calm moments.
const PAUSE: Duration = Duration::from_millis(1);

pub async fn run() {
    let server = Process::serve(&[]);
    println!("\n| round trip of a 99-node game | median | p99 | longest |\n|---|---|---|---|");
    measure("idle", &server).await;
    let mut flooder = Command::new(std::env::current_exe().unwrap());
    let _flooder = Process::start(flooder.args(["flood", &server.address]));
    measure("beside 10-million-node trees", &server).await;
}

/// Streams huge trees until it is killed, or for a minute.
pub async fn flood(address: &str) {
    let games = Games::new(10_000_001, 2);
    games.clone().send_plain(address.to_owned(), 1, None).await;
    eprintln!("listening on nothing");
    _ = timeout(Duration::from_secs(60), games.send_plain(address.to_owned(), usize::MAX, None))
        .await;
}

async fn measure(name: &str, server: &Process) {
    let games = Games::new(99, 256);
    let (requests, mut queue) = mpsc::unbounded_channel();
    let mut client = SolverServiceClient::new(channel(&server.address).await);
    let mut responses =
        client.solve(stream::poll_fn(move |cx| queue.poll_recv(cx))).await.unwrap().into_inner();
    let mut times = Histogram::<u32>::new(3).unwrap();
    for index in 0..TRIPS {
        let (request, score) = games.request(index);
        let start = Instant::now();
        requests.send(request).unwrap();
        assert_eq!(score_of(responses.message().await.unwrap().unwrap()), score);
        times.record(start.elapsed().as_micros() as u64).unwrap();
        tokio::time::sleep(PAUSE).await;
    }
    let [median, p99, longest] =
        [0.5, 0.99, 1.0].map(|share| times.value_at_quantile(share) as f64 / 1e3);
    println!("| {name} | {median:.2} ms | {p99:.2} ms | {longest:.2} ms |");
}
