//! What a call and a game cost the server's CPU, beside a server that does no work.

use std::path::Path;

use tonic::codec::CompressionEncoding::{self, Gzip, Zstd};

use crate::{
    baselines::{Baseline, CONSTANT_SCORE},
    games::{Caller, Games},
    report,
    server::Server,
};

const ROUNDS: usize = 3;

#[derive(Clone, Copy)]
enum Call {
    Stream,
    Compressed(CompressionEncoding),
    Unary,
}

/// After the call come the nodes in a tree and the games in a round.
const LOADS: [(&str, Call, usize, usize); 6] = [
    ("a stream, 11 nodes", Call::Stream, 11, 400_000),
    ("a stream, 99 nodes", Call::Stream, 99, 250_000),
    ("the same, each in gzip", Call::Compressed(Gzip), 99, 15_000),
    ("the same, each in zstd", Call::Compressed(Zstd), 99, 15_000),
    ("a stream, 1,000,001 nodes", Call::Stream, 1_000_001, 32),
    ("`SolveOne`, 99 nodes", Call::Unary, 99, 15_000),
];

pub async fn run(binary: &Path) {
    let servers = [
        ("no-op", Server::baseline(Baseline::NoOp), Some(CONSTANT_SCORE)),
        ("treecolor", Server::treecolor(binary, &[]), None),
        ("with TLS, a token and metrics", Server::deployed(binary), None),
    ];
    report::head("games for a second of the server's CPU", servers.iter().map(|(name, ..)| name));
    for (name, call, nodes, count) in LOADS {
        let games = Games::new(nodes, (4_000_000 / nodes).min(4096));
        let mut rounds = Vec::new();
        for _ in 0..=ROUNDS {
            let mut rates = Vec::new();
            for (_, server, constant_score) in &servers {
                let caller =
                    Caller { constant_score: *constant_score, ..Caller::new(&server.endpoint) };
                let clock = server.cpu_clock();
                send(caller, call, games.clone(), count).await;
                rates.push(count as f64 / clock.seconds());
            }
            rounds.push(rates);
        }
        // The first round only warms up.
        report::row(name, report::medians(&rounds[1..]).into_iter().map(report::figure));
    }
}

async fn send(caller: Caller, call: Call, games: Games, count: usize) {
    let sending = match call {
        Call::Stream => tokio::spawn(caller.send_stream(games, count)),
        Call::Compressed(compression) => {
            let caller = Caller { compression: Some(compression), ..caller };
            tokio::spawn(caller.send_stream(games, count))
        }
        Call::Unary => tokio::spawn(caller.send_unary(games, count)),
    };
    sending.await.unwrap();
}
