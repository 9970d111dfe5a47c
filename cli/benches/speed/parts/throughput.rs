//! Games a second from generated clients, beside the baselines.

use std::{path::Path, time::Instant};

use tokio::task::JoinSet;

use crate::{
    baselines::Baseline,
    games::{self, Caller, Games},
    report,
    server::Server,
};

const ROUNDS: usize = 3;
/// With fewer, a round would measure a burst of new callers, and not a steady load.
const LEAST_GAMES_A_STREAM: usize = 8;

struct Load {
    nodes: usize,
    distinct: usize,
    games_a_round: usize,
}

const LOADS: [Load; 2] = [
    Load { nodes: 99, distinct: 4096, games_a_round: 384 << 10 },
    Load { nodes: 1_000_001, distinct: 8, games_a_round: 48 },
];

pub async fn run(binary: &Path) {
    const ROWS: [&str; 4] =
        ["one stream", "64 streams", "plain, one stream", "raw TCP, the same bytes"];
    let ours = Server::treecolor(binary, &[]);
    let plain = Server::baseline(Baseline::Plain);
    let sink = Server::baseline(Baseline::Tcp);
    let mut columns = Vec::new();
    for Load { nodes, distinct, games_a_round } in LOADS {
        let games = Games::new(nodes, distinct);
        let bytes = games.bytes();
        let mut rounds = Vec::new();
        for _ in 0..=ROUNDS {
            rounds.push(vec![
                on_streams(&ours, 1, &games, games_a_round).await,
                on_streams(&ours, 64, &games, games_a_round).await,
                on_streams(&plain, 1, &games, games_a_round).await,
                rate(games_a_round, async {
                    games::send_bare(sink.address(), &bytes, games_a_round / distinct);
                })
                .await,
            ]);
        }
        // The first round only warms up.
        columns.push(report::medians(&rounds[1..]));
    }
    report::head("games a second, from generated clients", ["99 nodes", "1,000,001 nodes"]);
    for (index, name) in ROWS.into_iter().enumerate() {
        report::row(name, columns.iter().map(|column| report::figure(column[index])));
    }
}

/// Games a second, when about `count` are spread over so many `streams`, each on its own connection.
async fn on_streams(server: &Server, streams: usize, games: &Games, count: usize) -> f64 {
    let each = (count / streams).max(LEAST_GAMES_A_STREAM);
    let stream = |_| Caller::new(&server.endpoint).send_stream(games.clone(), each);
    rate(each * streams, async {
        (0..streams).map(stream).collect::<JoinSet<_>>().join_all().await
    })
    .await
}

async fn rate(games: usize, sending: impl Future) -> f64 {
    let start = Instant::now();
    sending.await;
    games as f64 / start.elapsed().as_secs_f64()
}
