//! Games for a second of the server's CPU, which is what an operator pays for.

use crate::{
    baselines::{self, CONSTANT_SCORE},
    load::Games,
    median,
    process::Process,
};

const ROUNDS: usize = 5;
/// Nodes in a tree, distinct trees, and games in a round.
const LOADS: [(usize, usize, usize); 3] =
    [(11, 4096, 1_500_000), (99, 4096, 800_000), (1_000_001, 8, 128)];

pub fn cpu_seconds(process: &Process) -> f64 {
    const TICKS_A_SECOND: f64 = 100.0;
    process.cpu_ticks() as f64 / TICKS_A_SECOND
}

pub async fn run() {
    let servers = [
        ("no-op", baselines::start("no-op"), Some(CONSTANT_SCORE)),
        ("treecolor", Process::serve(&[]), None),
        ("treecolor, with metrics", Process::serve(&["--metrics-listen", "127.0.0.1:0"]), None),
    ];

    let mut rows: Vec<_> = servers.iter().map(|(name, ..)| format!("| {name} |")).collect();
    for (nodes, distinct, count) in LOADS {
        let games = Games::new(nodes, distinct);
        let mut rates = vec![Vec::new(); servers.len()];
        // The first round only warms up.
        for round in 0..=ROUNDS {
            for ((_, server, score), rates) in servers.iter().zip(&mut rates) {
                let before = cpu_seconds(server);
                let sending = games.clone().send_plain(server.address.clone(), count, *score);
                tokio::spawn(sending).await.unwrap();
                let seconds = cpu_seconds(server) - before;
                rates.extend((round > 0).then(|| count as f64 / seconds));
            }
        }
        let rates: Vec<_> = rates.into_iter().map(median).collect();
        for (row, rate) in rows.iter_mut().zip(&rates) {
            *row += &format!(" {rate:.0} ({:.2}x) |", rate / rates[0]);
        }
    }
    println!("\n| games for a second of CPU | 11 nodes | 99 nodes | 1,000,001 nodes |");
    println!("|---|---|---|---|\n{}", rows.join("\n"));
}
