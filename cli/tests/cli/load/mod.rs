//! The binary under load.
//!
//! Most of these tests move gigabytes. Those are ignored by default, and `.ci/release` runs them one at a
//! time. They print their times, and assert none that a busy machine could miss.

mod flood;
mod fuse;
mod honest;
mod http1;
mod memory;

use std::{
    thread,
    time::{Duration, Instant},
};

use tonic::Request;
use treecolor_client::{Client, Tls};
use treecolor_proto::v1;

use crate::{
    fixtures::{self, Credentials},
    support::process::Process,
};

const MIB: usize = 1 << 20;
/// How many further callers a [`SharedServer`] knows.
const STRANGERS: usize = 100;

/// Samples another process until `condition` holds, and returns how long that took. No event tells
/// when a process has freed its memory, or has stopped taking more.
#[track_caller]
fn poll_until(mut condition: impl FnMut() -> bool) -> Duration {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "the condition never held");
        thread::sleep(Duration::from_millis(100));
    }
    start.elapsed()
}

/// A complete tree opened at its last leaf, so that the second player scores `nodes - 1`.
fn complete(nodes: i32) -> v1::SolveRequest {
    let form = v1::tree::Form::LevelOrder(v1::LevelOrder { values: (1..=nodes).collect() });
    let tree = Some(v1::Tree { form: Some(form) });
    v1::SolveRequest { tree, x: Some(nodes), ..Default::default() }
}

fn rated(nodes: i32) -> v1::SolveRequest {
    v1::SolveRequest { top_moves: i32::MAX, ..complete(nodes) }
}

fn with_token<T>(token: &str, message: T) -> Request<T> {
    let mut request = Request::new(message);
    request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
    request
}

/// A server that knows the caller `greedy` by the token `g`, `modest` by `m`, and strangers by `s0`, `s1`
/// and so on.
struct SharedServer {
    process: Process,
    files: Credentials,
    has_tls: bool,
}

impl SharedServer {
    fn start(flags: &[&str], has_tls: bool) -> Self {
        let files = Credentials::new();
        let strangers: String = (0..STRANGERS).map(|index| format!("s{index}\n")).collect();
        files.write("tokens", &format!("g greedy\nm modest\n{strangers}"));
        let [tokens, certificate, key] = ["tokens", "server.pem", "server.key"]
            .map(|name| files.path(name).to_str().unwrap().to_owned());
        let tls = ["--tls-cert", &certificate, "--tls-key", &key];
        let tls = if has_tls { &tls[..] } else { &[] };
        let common = ["--token-file", &tokens, "--metrics-listen", "127.0.0.1:0"];
        Self { process: Process::serve(&[flags, &common, tls].concat()), files, has_tls }
    }

    /// As `modest`, on a new connection and without a retry, checks health and solves a game. Returns
    /// how long that took.
    async fn ask(&self, nodes: i32) -> Duration {
        let game = fixtures::complete(nodes);
        let start = Instant::now();
        let mut builder = Client::builder(&self.process.address).token("m");
        if self.has_tls {
            let authority = std::fs::read(self.files.path("ca.pem")).unwrap();
            builder = builder.tls(Tls::new().roots(authority));
        }
        let client = builder.retry_for(Duration::ZERO).connect().await.unwrap();
        client.check_health().await.unwrap();
        assert_eq!(client.solve(game).await.unwrap().score().second, nodes as u32 - 1);
        start.elapsed()
    }
}

fn assert_nobody_was_turned_away(server: &Process) {
    let page = server.scrape();
    let is_count = |line: &&str| {
        line.starts_with("treecolor_refusals_total") || line.starts_with("treecolor_closed_")
    };
    let counts: Vec<_> = page.lines().filter(is_count).collect();
    assert!(!counts.is_empty() && counts.iter().all(|line| line.ends_with(" 0")), "{counts:?}");
}
