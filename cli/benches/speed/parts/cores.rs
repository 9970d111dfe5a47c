//! How many cores one stream of costly games keeps busy.

use std::{path::Path, time::Instant};

use futures_util::stream;
use prost::{Message, bytes::Bytes};
use treecolor_proto::{raw::solver_service_client::SolverServiceClient, v1::SolveRequest};

use crate::{
    games::{Games, score_of},
    report,
    server::Server,
};

const ROUNDS: usize = 5;
const DISTINCT: usize = 8;
/// Nodes in a tree, and games in a round. The first size is a small message, and the second a large one.
const LOADS: [(usize, usize); 2] = [(7001, 4000), (100_001, 300)];

pub async fn run(binary: &Path) {
    let server = Server::treecolor(binary, &[]);
    report::head("one stream that rates every reply", ["games a second", "cores busy"]);
    for (nodes, count) in LOADS {
        let games = Games::new(nodes, DISTINCT);
        let mut rounds = Vec::new();
        for _ in 0..ROUNDS {
            rounds.push(measure(&server, &games, count).await);
        }
        let name = format!("{} nodes", report::count(nodes));
        report::row(&name, report::medians(&rounds).into_iter().map(report::figure));
    }
}

/// Games a second, and the server's CPU time for each second. Asking for the thousand best moves makes
/// the server rate them all, but leaves the client little to do.
async fn measure(server: &Server, games: &Games, count: usize) -> Vec<f64> {
    let encode = |index| SolveRequest { top_moves: 1000, ..games.request(index) }.encode_to_vec();
    let requests: Vec<_> = (0..DISTINCT).map(encode).map(Bytes::from).collect();
    let requests = stream::iter(requests.into_iter().cycle().take(count));
    let mut client = SolverServiceClient::new(server.endpoint.connect().await);

    let start = Instant::now();
    let clock = server.cpu_clock();
    let mut responses = client.solve(requests).await.unwrap().into_inner();
    for index in 0..count {
        let response = Message::decode(responses.message().await.unwrap().unwrap()).unwrap();
        assert_eq!(score_of(response), games.score(index));
    }
    let seconds = start.elapsed().as_secs_f64();
    vec![count as f64 / seconds, clock.seconds() / seconds]
}
