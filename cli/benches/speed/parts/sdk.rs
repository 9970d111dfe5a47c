//! The SDK on loopback and over a long link, and among replicas that misbehave.
//!
//! Each measurement is a fresh process that runs [`sdk_load`].

use std::{path::Path, time::Duration};

use crate::{
    baselines::Baseline,
    relay::{Link, Relay},
    report,
    sdk_load::{self, SampleFile, Way},
    server::Server,
};

const ROUNDS: usize = 3;

pub fn run(binary: &Path) {
    let small = SampleFile::new(99, 4096);
    let large = SampleFile::new(1_000_001, 8);
    let server = Server::treecolor(binary, &[]);
    throughput(&server, [&small, &large]);
    round_trips(&server, &small);
    among_bad_replicas(binary, &small);
}

/// The rows take turns within each round, so that their ratios hold on a noisy machine.
fn throughput(server: &Server, samples: [&SampleFile; 2]) {
    let sink = Server::baseline(Baseline::Tcp);
    let link = Link { delay: Duration::from_millis(10), ..Link::default() };
    let relay = Relay::start(server.address(), link);
    let near = server.address();
    // Each row ends with how many small games it sends, and how many large ones.
    let rows = [
        ("one stream", near, Way::Stream, [500_000, 96]),
        ("one blocking stream", near, Way::BlockingStream, [500_000, 96]),
        ("one stream, with gzip", near, Way::Gzip, [500_000, 16]),
        ("one stream, with zstd", near, Way::Zstd, [500_000, 32]),
        ("one stream, all on one tree", near, Way::OneTree, [500_000, 96]),
        ("one stream, 20 ms away", &relay.address, Way::Stream, [150_000, 32]),
        ("tasks that call `solve`, up to 1,000", near, Way::Tasks, [300_000, 96]),
        ("raw TCP, the same bytes", sink.address(), Way::Tcp, [2 << 20, 128]),
    ];
    let columns = [0, 1].map(|size| {
        let rate = |&(_, address, way, counts): &(_, &str, _, [usize; 2])| {
            sdk_load::measure(address, samples[size], way, counts[size])
        };
        let rounds: Vec<_> = (0..ROUNDS).map(|_| rows.iter().map(rate).collect()).collect();
        report::medians(&rounds)
    });
    report::head("games a second, through the SDK", ["99 nodes", "1,000,001 nodes"]);
    for (index, (name, ..)) in rows.into_iter().enumerate() {
        report::row(name, columns.iter().map(|column| report::figure(column[index])));
    }
}

fn round_trips(server: &Server, samples: &SampleFile) {
    report::head("one game of 99 nodes at a time", ["µs"]);
    for (name, way) in [("`solve`", Way::Lone), ("blocking `solve`", Way::BlockingLone)] {
        let round = |_| 1e6 / sdk_load::measure(server.address(), samples, way, 4000);
        report::row(name, [report::figure(report::median((0..ROUNDS).map(round).collect()))]);
    }
}

fn among_bad_replicas(binary: &Path, samples: &SampleFile) {
    const GAMES: usize = 100_000;
    let [first, second, third] = [(); 3].map(|()| Server::treecolor(binary, &[]));
    let slow = Link { rate: Some(100e3), ..Link::default() };
    let freezing = Link { freezes_after: Some(1 << 20), ..Link::default() };
    report::head("100,000 games of 99 nodes", ["seconds"]);
    for (name, link) in [
        ("over two replicas", None),
        ("with a third at 100 KB/s", Some(slow)),
        ("with a third that freezes", Some(freezing)),
    ] {
        let relay = link.map(|link| Relay::start(third.address(), link));
        let mut addresses = vec![first.address(), second.address()];
        addresses.extend(relay.as_ref().map(|relay| relay.address.as_str()));
        let addresses = addresses.join(",");
        let round = |_| GAMES as f64 / sdk_load::measure(&addresses, samples, Way::Stream, GAMES);
        report::row(name, [report::figure(report::median((0..ROUNDS).map(round).collect()))]);
    }
}
