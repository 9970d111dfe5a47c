//! The round trip of a small game, on an idle server and beside other callers' heavy loads.

use std::{
    process::Command,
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
    load::{Games, channel, score_of},
    process::Process,
};

const ROUNDS: usize = 4;
const TRIPS_A_ROUND: usize = 1500;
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
        name: "4 streams that rate every move of 16,000 nodes",
        streams: 4,
        nodes: 16_000,
        top_moves: i32::MAX,
    },
    Load { name: "64 streams of million-node trees", streams: 64, nodes: 1_000_001, top_moves: 0 },
];

pub async fn run() {
    let server = Process::serve(&[]);
    println!("\n| round trip of a 99-node game | median | p99 |\n|---|---|---|");
    for load in [None].into_iter().chain(LOADS.map(|load| Some(load.name))) {
        let mut times = Histogram::<u32>::new(3).unwrap();
        for _ in 0..ROUNDS {
            let mut flooder = Command::new(std::env::current_exe().unwrap());
            let _flooder =
                load.map(|load| Process::start(flooder.args(["flood", &server.address, load])));
            measure(&server, &mut times).await;
        }
        let load = load.map_or("idle".to_owned(), |load| format!("beside {load}"));
        let [median, p99] = [0.5, 0.99].map(|it| times.value_at_quantile(it) as f64 / 1e3);
        println!("| {load} | {median:.2} ms | {p99:.2} ms |");
    }
}

/// Sends a load until it is killed, or for a minute.
pub async fn flood(address: &str, name: &str) {
    let Load { streams, nodes, top_moves, .. } =
        LOADS.into_iter().find(|it| it.name == name).unwrap();
    let (request, score) = Games::new(nodes, 1).request(0);
    let request = Bytes::from(SolveRequest { top_moves, ..request }.encode_to_vec());
    let channel = channel(address).await;
    let calls = (0..streams).map(|_| async {
        let mut client = raw::solver_service_client::SolverServiceClient::new(channel.clone());
        let responses = client.solve(stream::repeat(request.clone())).await.unwrap().into_inner();
        let mut scores = responses.map(|it| score_of(Message::decode(it.unwrap()).unwrap()));
        assert_eq!(scores.next().await, Some(score));
        scores
    });
    let mut scores = stream::select_all(join_all(calls).await);
    eprintln!("listening on nothing");
    let checking = async {
        loop {
            assert_eq!(scores.next().await, Some(score));
        }
    };
    _ = timeout(Duration::from_secs(60), checking).await;
}

/// Adds each round trip to `times`, in microseconds.
async fn measure(server: &Process, times: &mut Histogram<u32>) {
    let games = Games::new(99, 256);
    let (requests, mut queue) = mpsc::unbounded_channel();
    let mut client = SolverServiceClient::new(channel(&server.address).await);
    let mut responses =
        client.solve(stream::poll_fn(move |cx| queue.poll_recv(cx))).await.unwrap().into_inner();
    for index in 0..TRIPS_A_ROUND {
        let (request, score) = games.request(index);
        let start = Instant::now();
        requests.send(request).unwrap();
        assert_eq!(score_of(responses.message().await.unwrap().unwrap()), score);
        times.record(start.elapsed().as_micros() as u64).unwrap();
        tokio::time::sleep(PAUSE).await;
    }
}
