//! The round trip of a small game, on an idle server and beside other callers' heavy loads.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, future::join_all, stream};
use hdrhistogram::Histogram;
use prost::{Message, bytes::Bytes};
use tokio::{sync::mpsc, time::timeout};
use treecolor_proto::{
    raw,
    v1::{SolveRequest, solver_service_client::SolverServiceClient},
};

use crate::{
    games::{Games, score_of},
    in_role,
    process::Process,
    report,
    server::{Endpoint, Server},
};

const TRIPS: usize = 3000;
/// Without a pause between them, nearly all trips would fall into the calm moments.
const PAUSE: Duration = Duration::from_millis(1);

/// What another process streams over one connection meanwhile.
struct Load {
    name: &'static str,
    streams: usize,
    nodes: usize,
    top_moves: i32,
}

const LOADS: [Load; 3] = [
    Load { name: "a stream of 10-million-node trees", streams: 1, nodes: 10_000_001, top_moves: 0 },
    Load {
        name: "4 streams that rate every reply on 16,000 nodes",
        streams: 4,
        nodes: 16_000,
        top_moves: i32::MAX,
    },
    Load { name: "64 streams of million-node trees", streams: 64, nodes: 1_000_001, top_moves: 0 },
];

pub async fn run(binary: &Path) {
    let server = Server::treecolor(binary, &[]);
    report::head("ms for a round trip of 99 nodes", ["median", "p99"]);
    report::row("idle", round_trips(&server).await);
    for (index, load) in LOADS.iter().enumerate() {
        let _flooder =
            Process::start(in_role("flood").arg(server.address()).arg(index.to_string()));
        report::row(&format!("beside {}", load.name), round_trips(&server).await);
    }
}

/// Sends the load with this index until the process is killed, or for a minute.
pub async fn flood(address: &str, load: usize) {
    let Load { streams, nodes, top_moves, .. } = LOADS[load];
    let games = Games::new(nodes, 1);
    let request = Bytes::from(SolveRequest { top_moves, ..games.request(0) }.encode_to_vec());
    let channel = Endpoint::open(address).connect().await;
    let calls = (0..streams).map(|_| async {
        let mut client = raw::solver_service_client::SolverServiceClient::new(channel.clone());
        let replies = client.solve(stream::repeat(request.clone())).await.unwrap().into_inner();
        let mut scores = replies.map(|reply| score_of(Message::decode(reply.unwrap()).unwrap()));
        assert_eq!(scores.next().await, Some(games.score(0)));
        scores
    });
    let mut scores = stream::select_all(join_all(calls).await);
    // These are the words that `Process::start` waits for.
    eprintln!("listening on nothing");
    let checking = async {
        loop {
            assert_eq!(scores.next().await, Some(games.score(0)));
        }
    };
    _ = timeout(Duration::from_secs(60), checking).await;
}

/// The median and the 99th percentile, in milliseconds.
async fn round_trips(server: &Server) -> [String; 2] {
    let games = Games::new(99, 256);
    let (sender, mut receiver) = mpsc::unbounded_channel();
    let requests = stream::poll_fn(move |context| receiver.poll_recv(context));
    let mut client = SolverServiceClient::new(server.endpoint.connect().await);
    let mut responses = client.solve(requests).await.unwrap().into_inner();
    let mut microseconds = Histogram::<u32>::new(3).unwrap();
    for index in 0..TRIPS {
        let request = games.request(index);
        let start = Instant::now();
        sender.send(request).unwrap();
        assert_eq!(score_of(responses.message().await.unwrap().unwrap()), games.score(index));
        microseconds.record(start.elapsed().as_micros() as u64).unwrap();
        tokio::time::sleep(PAUSE).await;
    }
    [0.5, 0.99]
        .map(|quantile| report::figure(microseconds.value_at_quantile(quantile) as f64 / 1e3))
}
