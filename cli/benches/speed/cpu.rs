//! What a call and a small game cost the server's CPU, beside a server that does no work.

use std::{collections::HashMap, ffi::OsString, fs};

use crate::{
    baselines::{self, CONSTANT_SCORE},
    load::Games,
    median,
    process::Process,
};

const ROUNDS: usize = 5;

#[derive(Clone, Copy)]
enum Call {
    Solve,
    SolveOne,
}

/// After the call come the nodes in a tree and the games in a round.
const LOADS: [(&str, Call, usize, usize); 3] = [
    ("a stream, 11 nodes", Call::Solve, 11, 500_000),
    ("a stream, 99 nodes", Call::Solve, 99, 300_000),
    ("`SolveOne`, 99 nodes", Call::SolveOne, 99, 20_000),
];

/// The CPU time that a process uses. Linux gives that of a thread in nanoseconds, but that of a whole
/// process only in ticks of 10 ms.
pub struct CpuClock {
    process: u32,
    start: HashMap<OsString, u64>,
}

impl CpuClock {
    pub fn start(process: &Process) -> Self {
        Self { process: process.id(), start: Self::by_thread(process.id()) }
    }

    /// A thread that has ended meanwhile is left out. It had been idle for ten seconds.
    pub fn seconds(&self) -> f64 {
        let since_start = |(thread, time)| time - self.start.get(&thread).unwrap_or(&0);
        Self::by_thread(self.process).into_iter().map(since_start).sum::<u64>() as f64 / 1e9
    }

    fn by_thread(process: u32) -> HashMap<OsString, u64> {
        let threads = fs::read_dir(format!("/proc/{process}/task")).unwrap().flatten();
        let time = |thread: fs::DirEntry| {
            let figures = fs::read_to_string(thread.path().join("schedstat")).ok()?;
            Some((thread.file_name(), figures.split(' ').next().unwrap().parse().unwrap()))
        };
        threads.filter_map(time).collect()
    }
}

pub async fn run() {
    let servers = [
        ("no-op", baselines::start("no-op"), Some(CONSTANT_SCORE)),
        ("treecolor", Process::serve(&[]), None),
        ("treecolor, with metrics", Process::serve(&["--metrics-listen", "127.0.0.1:0"]), None),
    ];

    let names: String = servers.iter().map(|(name, ..)| format!(" {name} |")).collect();
    println!("\n| games for a second of CPU |{names}\n|---|{}", "---|".repeat(servers.len()));
    for (name, call, nodes, count) in LOADS {
        let games = Games::new(nodes, 4096);
        let mut rates = vec![Vec::new(); servers.len()];
        // The first round only warms up.
        for round in 0..=ROUNDS {
            for ((_, server, score), rates) in servers.iter().zip(&mut rates) {
                let (games, address) = (games.clone(), server.address.clone());
                let clock = CpuClock::start(server);
                let sending = match call {
                    Call::Solve => tokio::spawn(games.send_stream(address, count, *score)),
                    Call::SolveOne => tokio::spawn(games.send_unary(address, count, *score)),
                };
                sending.await.unwrap();
                let seconds = clock.seconds();
                rates.extend((round > 0).then(|| count as f64 / seconds));
            }
        }
        let rates: Vec<_> = rates.into_iter().map(median).collect();
        let cell = |rate: &f64| format!(" {rate:.0} ({:.2}x) |", rate / rates[0]);
        println!("| {name} |{}", rates.iter().map(cell).collect::<String>());
    }
}
