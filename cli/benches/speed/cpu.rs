//! Games for a second of the server's CPU, which is what an operator pays for.

use crate::{
    baselines::{self, CONSTANT_SCORE},
    load::{Field, Games},
    median,
    process::Process,
};

const ROUNDS: usize = 5;

#[derive(Clone, Copy)]
enum Call {
    Solve,
    SolveOne,
}

/// After the call and the field come the nodes in a tree, the distinct trees, and the games in a round.
const LOADS: [(&str, Call, Field, usize, usize, usize); 6] = [
    ("`level_order`, 11 nodes", Call::Solve, Field::LevelOrder, 11, 4096, 1_500_000),
    ("`level_order`, 99 nodes", Call::Solve, Field::LevelOrder, 99, 4096, 800_000),
    ("`level_order`, 1,000,001 nodes", Call::Solve, Field::LevelOrder, 1_000_001, 8, 128),
    ("`root`, 99 nodes", Call::Solve, Field::Root, 99, 4096, 200_000),
    ("`tree.text`, 99 nodes", Call::Solve, Field::Text, 99, 4096, 500_000),
    ("`SolveOne`, 99 nodes", Call::SolveOne, Field::LevelOrder, 99, 4096, 40_000),
];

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

    let names: String = servers.iter().map(|(name, ..)| format!(" {name} |")).collect();
    println!("\n| games for a second of CPU |{names}\n|---|{}", "---|".repeat(servers.len()));
    for (name, call, field, nodes, distinct, count) in LOADS {
        let games = Games::in_field(field, nodes, distinct);
        let mut rates = vec![Vec::new(); servers.len()];
        // The first round only warms up.
        for round in 0..=ROUNDS {
            for ((_, server, score), rates) in servers.iter().zip(&mut rates) {
                let (games, address) = (games.clone(), server.address.clone());
                let before = cpu_seconds(server);
                let sending = match call {
                    Call::Solve => tokio::spawn(games.send_plain(address, count, *score)),
                    Call::SolveOne => tokio::spawn(games.send_unary(address, count, *score)),
                };
                sending.await.unwrap();
                let seconds = cpu_seconds(server) - before;
                rates.extend((round > 0).then(|| count as f64 / seconds));
            }
        }
        let rates: Vec<_> = rates.into_iter().map(median).collect();
        let cell = |rate: &f64| format!(" {rate:.0} ({:.2}x) |", rate / rates[0]);
        println!("| {name} |{}", rates.iter().map(cell).collect::<String>());
    }
}
