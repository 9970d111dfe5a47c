//! The SDK on loopback and over a long link, and among replicas that misbehave.
//!
//! Each measurement is a fresh process that runs `sdk_load`.

use std::{env, io::Write, path::Path, process::Command, time::Duration};

use fastrand::Rng;
use tempfile::NamedTempFile;

use crate::{
    baselines, median,
    process::Process,
    relay::{Link, Relay},
    sdk_trees,
    trees::{Shape, Tree, Values},
};

const ROUNDS: usize = 5;

pub fn run() {
    sdk_trees::run();
    let (small, large) = (samples(99, 4096), samples(1_000_001, 8));
    with_one_server(small.path(), large.path());
    among_bad_replicas(small.path());
}

/// A file of random games for `sdk_load`. Every other game has x among the first few nodes.
fn samples(nodes: usize, count: usize) -> NamedTempFile {
    let (mut rng, mut file) = (Rng::with_seed(nodes as u64), NamedTempFile::new().unwrap());
    for index in 0..count {
        let tree = Tree::new(nodes, Shape::Bushy, Values::Dense, &mut rng);
        let (x, slots) = (rng.usize(..if index % 2 == 0 { 4 } else { nodes }), tree.level_order());
        let numbers =
            [slots.len() as i32 + 2, tree.values[x], tree.score(x)].into_iter().chain(slots);
        file.write_all(&numbers.flat_map(i32::to_le_bytes).collect::<Vec<_>>()).unwrap();
    }
    file
}

fn measure(addresses: &str, samples: &Path, way: &str, count: usize) -> f64 {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["sdk-load", addresses]).arg(samples).args([way, &count.to_string()]);
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().parse().unwrap()
}

/// The rows take turns within each round, so that their ratios hold on a noisy machine.
fn with_one_server(small: &Path, large: &Path) {
    let (server, sink) = (Process::serve(&[]), baselines::start("tcp"));
    let rows = [
        ("99 nodes, one stream, games/s", small, "stream", 500_000, false),
        ("99 nodes, 1,000 tasks that call `solve`, games/s", small, "tasks", 300_000, false),
        ("99 nodes, one blocking stream, games/s", small, "blocking-stream", 500_000, false),
        ("99 nodes, a lone `solve`, median µs", small, "lone", 4000, false),
        ("99 nodes, a lone blocking `solve`, median µs", small, "blocking-lone", 4000, false),
        ("1,000,001 nodes, one stream, games/s", large, "stream", 128, false),
        ("1,000,001 nodes, one blocking stream, games/s", large, "blocking-stream", 128, false),
        ("1,000,001 nodes, all games on one tree, games/s", large, "shared", 128, false),
        ("1,000,001 nodes, the same bytes over raw TCP, games/s", large, "tcp", 256, false),
        ("99 nodes, 20 ms away, games/s", small, "stream", 150_000, true),
        ("1,000,001 nodes, 20 ms away, games/s", large, "stream", 48, true),
    ];
    let round = |_| {
        rows.map(|(_, samples, way, count, is_far)| {
            let link = Link { delay: Duration::from_millis(10), ..Link::default() };
            let relay = is_far.then(|| Relay::start(&server.address, link));
            let near = if way == "tcp" { &sink.address } else { &server.address };
            measure(relay.as_ref().map_or(near, |relay| &relay.address), samples, way, count)
        })
    };
    let rounds = Vec::from_iter((0..ROUNDS).map(round));
    println!("\n| through the SDK | |\n|---|---|");
    for (at, (name, ..)) in rows.into_iter().enumerate() {
        println!("| {name} | {:.1} |", median(rounds.iter().map(|round| round[at]).collect()));
    }
}

fn among_bad_replicas(samples: &Path) {
    const GAMES: usize = 100_000;
    let [first, second, third] = [(); 3].map(|()| Process::serve(&[]));
    println!(
        "\n| 100,000 games of 99 nodes over two good replicas | median | longest |\n|---|---|---|"
    );
    for (name, link) in [
        ("alone", None),
        ("and a third at 100 KB/s", Some(Link { rate: Some(100e3), ..Link::default() })),
        (
            "and a third that freezes",
            Some(Link { freezes_after: Some(1 << 20), ..Link::default() }),
        ),
    ] {
        let relay = link.map(|link| Relay::start(&third.address, link));
        let addresses =
            [&first.address, &second.address].into_iter().chain(relay.iter().map(|it| &it.address));
        let addresses = addresses.cloned().collect::<Vec<_>>().join(",");
        let time = |_| GAMES as f64 / measure(&addresses, samples, "stream", GAMES);
        let times: Vec<_> = (0..ROUNDS).map(time).collect();
        let longest = times.iter().copied().fold(0.0, f64::max);
        println!("| {name} | {:.2} s | {longest:.2} s |", median(times));
    }
}
