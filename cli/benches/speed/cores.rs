//! How many cores one stream of costly games keeps busy.

use std::time::Instant;

use futures_util::stream;
use prost::{Message, bytes::Bytes};
use treecolor_proto::{raw::solver_service_client::SolverServiceClient, v1::SolveRequest};

use crate::{
    cpu::CpuClock,
    load::{Games, channel, score_of},
    median,
    process::Process,
};

const ROUNDS: usize = 5;
const DISTINCT: usize = 8;
/// Nodes in a tree, and games in a round. The first size is a small message, and the second a large one.
const LOADS: [(usize, usize); 2] = [(7001, 4000), (100_001, 300)];

pub async fn run() {
    let server = Process::serve(&[]);
    println!("\n| one stream that rates every reply | games/s | cores busy |\n|---|---|---|");
    for (nodes, count) in LOADS {
        let (games, mut rounds) = (Games::new(nodes, DISTINCT), Vec::new());
        for _ in 0..ROUNDS {
            rounds.push(measure(&server, &games, count).await);
        }
        let (rates, cores) = rounds.into_iter().unzip();
        println!("| {nodes} nodes | {:.0} | {:.2} |", median(rates), median(cores));
    }
}

/// Games a second, and the server's CPU time for each second. Asking for the thousand best moves makes
/// the server rate them all, but leaves the client little to do.
async fn measure(server: &Process, games: &Games, count: usize) -> (f64, f64) {
    let encode = |index| SolveRequest { top_moves: 1000, ..games.request(index).0 }.encode_to_vec();
    let requests: Vec<_> = (0..DISTINCT).map(encode).map(Bytes::from).collect();
    let mut client = SolverServiceClient::new(channel(&server.address).await);
    let (start, clock) = (Instant::now(), CpuClock::start(server));
    let requests = stream::iter(requests.into_iter().cycle().take(count));
    let mut responses = client.solve(requests).await.unwrap().into_inner();
    for index in 0..count {
        let response = Message::decode(responses.message().await.unwrap().unwrap()).unwrap();
        assert_eq!(score_of(response), games.score(index));
    }
    let seconds = start.elapsed().as_secs_f64();
    (count as f64 / seconds, clock.seconds() / seconds)
}
