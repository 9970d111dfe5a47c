//! Games a second, beside the baselines.

use std::time::Instant;

use futures_util::future::join_all;

use crate::{baselines, load::Games, median, process::Process};

const ROUNDS: usize = 9;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Ours { streams: usize },
    Released,
    Sdk,
    NoOp,
    Textbook,
    Tcp,
}

const ROUTES: [(&str, Route); 8] = [
    ("treecolor", Route::Ours { streams: 1 }),
    ("no-op", Route::NoOp),
    ("textbook", Route::Textbook),
    ("treecolor, through the SDK", Route::Sdk),
    ("treecolor, 8 streams", Route::Ours { streams: 8 }),
    ("treecolor, 64 streams", Route::Ours { streams: 64 }),
    ("the release", Route::Released),
    ("raw TCP, the same bytes", Route::Tcp),
];

pub async fn run() {
    let ours = Process::serve(&[]);
    let [no_op, textbook, tcp] = ["no-op", "textbook", "tcp"].map(baselines::start);
    let released = baselines::start_released(&[]);
    for (nodes, distinct, count) in [(99, 4096, 512 * 1024), (1_000_001, 8, 64)] {
        let games = Games::new(nodes, distinct);
        let bytes = games.bytes();
        let mut rates = ROUTES.map(|_| Vec::new());
        // The first round only warms up.
        for round in 0..=ROUNDS {
            for ((_, route), rates) in ROUTES.into_iter().zip(&mut rates) {
                let count = if route == Route::Textbook { count / 4 } else { count };
                let plain = |server: &Process, count, constant| {
                    tokio::spawn(games.clone().send_plain(server.address.clone(), count, constant))
                };
                let start = Instant::now();
                let tasks = match route {
                    Route::Ours { streams } => {
                        (0..streams).map(|_| plain(&ours, count / streams, None)).collect()
                    }
                    Route::NoOp => vec![plain(&no_op, count, Some(baselines::CONSTANT_SCORE))],
                    Route::Textbook => vec![plain(&textbook, count, None)],
                    Route::Released => match &released {
                        Some(released) => vec![plain(released, count, None)],
                        None => continue,
                    },
                    Route::Sdk => {
                        vec![tokio::spawn(games.clone().send_with_sdk(ours.address.clone(), count))]
                    }
                    Route::Tcp => {
                        games.send_bare(&bytes, &tcp.address, count);
                        Vec::new()
                    }
                };
                join_all(tasks).await.into_iter().for_each(Result::unwrap);
                rates.extend((round > 0).then(|| count as f64 / start.elapsed().as_secs_f64()));
            }
        }

        let rates = rates.map(|rates| if rates.is_empty() { f64::NAN } else { median(rates) });
        println!(
            "\n| {nodes}-node trees | games/s | ns a node | against no-op | against textbook |"
        );
        println!("|---|---|---|---|---|");
        for ((name, _), rate) in ROUTES.into_iter().zip(rates).filter(|(_, rate)| !rate.is_nan()) {
            let (per_node, no_op, textbook) =
                (1e9 / rate / nodes as f64, rate / rates[1], rate / rates[2]);
            println!("| {name} | {rate:.0} | {per_node:.1} | {no_op:.2}x | {textbook:.2}x |");
        }
    }
}
