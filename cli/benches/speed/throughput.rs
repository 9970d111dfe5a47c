//! Games a second, beside the baselines.

use std::time::Instant;

use futures_util::future::join_all;

use crate::{baselines, load::Games, median, process::Process};

const ROUNDS: usize = 5;
/// With fewer, a round would measure a burst of new callers, and not a steady load.
const LEAST_GAMES_A_STREAM: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Contender {
    Ours { streams: usize },
    NoOp,
    Plain,
    Tcp,
}

const CONTENDERS: [(&str, Contender); 6] = [
    ("treecolor", Contender::Ours { streams: 1 }),
    ("no-op", Contender::NoOp),
    ("plain", Contender::Plain),
    ("treecolor, 8 streams", Contender::Ours { streams: 8 }),
    ("treecolor, 64 streams", Contender::Ours { streams: 64 }),
    ("raw TCP, the same bytes", Contender::Tcp),
];

pub async fn run() {
    let ours = Process::serve(&[]);
    let [no_op, plain, tcp] = ["no-op", "plain", "tcp"].map(baselines::start);
    for (nodes, distinct, count) in [(99, 4096, 512 * 1024), (1_000_001, 8, 64)] {
        let games = Games::new(nodes, distinct);
        let bytes = games.bytes();
        let mut rates = CONTENDERS.map(|_| Vec::new());
        // The first round only warms up.
        for round in 0..=ROUNDS {
            for ((_, contender), rates) in CONTENDERS.into_iter().zip(&mut rates) {
                let count = match contender {
                    Contender::Ours { streams } => count.max(streams * LEAST_GAMES_A_STREAM),
                    _ => count,
                };
                let send = |server: &Process, count, constant| {
                    tokio::spawn(games.clone().send_stream(server.address.clone(), count, constant))
                };
                let start = Instant::now();
                let tasks = match contender {
                    Contender::Ours { streams } => {
                        (0..streams).map(|_| send(&ours, count / streams, None)).collect()
                    }
                    Contender::NoOp => vec![send(&no_op, count, Some(baselines::CONSTANT_SCORE))],
                    Contender::Plain => vec![send(&plain, count, None)],
                    Contender::Tcp => {
                        games.send_bare(&bytes, &tcp.address, count);
                        Vec::new()
                    }
                };
                join_all(tasks).await.into_iter().for_each(Result::unwrap);
                rates.extend((round > 0).then(|| count as f64 / start.elapsed().as_secs_f64()));
            }
        }

        let rates = rates.map(median);
        println!(
            "\n| {nodes}-node trees | games/s | ns a node | against no-op | against plain | against raw TCP |"
        );
        println!("|---|---|---|---|---|---|");
        for ((name, _), rate) in CONTENDERS.into_iter().zip(rates) {
            let [_, no_op, plain, .., tcp] = rates.map(|other| rate / other);
            let per_node = 1e9 / rate / nodes as f64;
            println!(
                "| {name} | {rate:.0} | {per_node:.1} | {no_op:.2}x | {plain:.2}x | {tcp:.2} |"
            );
        }
    }
}
