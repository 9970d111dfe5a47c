//! `treecolor solve --json --server` on files of generated games, with each compression.

use std::{
    fs::{self, File},
    path::Path,
    process::Command,
    time::Instant,
};

use serde_json::Value;

use crate::{report, server::Server};

const ROUNDS: usize = 3;
/// After its name come the flags that generate a file.
const FILES: [(&str, &[&str]); 2] = [
    ("300,000 games of 99 nodes", &["--count", "300000", "--nodes", "99"]),
    ("10 games of 1,000,001 nodes", &["--count", "10", "--nodes", "1000001"]),
];

pub fn run(binary: &Path) {
    let server = Server::treecolor(binary, &[]);
    let ways: [(&str, &[&str]); 4] = [
        ("in process", &[]),
        ("`--server`", &["--server", server.address()]),
        ("with gzip", &["--server", server.address(), "--compression", "gzip"]),
        ("with zstd", &["--server", server.address(), "--compression", "zstd"]),
    ];
    let folder = tempfile::tempdir().unwrap();
    let games = folder.path().join("games");
    let answers = folder.path().join("answers");

    report::head("seconds for `treecolor solve --json`", ways.map(|(name, _)| name));
    for (name, flags) in FILES {
        run_into(Command::new(binary).arg("generate").args(flags), &games);
        let expected = column(&games, "expected");
        let solve = |(_, flags): &(_, &[&str])| {
            let mut command = Command::new(binary);
            command.args(["solve", "--json"]).args(*flags).arg(&games);
            let seconds = run_into(&mut command, &answers);
            assert!(column(&answers, "second_player_wins") == expected, "an answer is wrong");
            seconds
        };
        let rounds: Vec<_> = (0..ROUNDS).map(|_| ways.iter().map(solve).collect()).collect();
        report::row(name, report::medians(&rounds).iter().map(|seconds| format!("{seconds:.2}")));
    }
}

/// Runs a command with its output in a file, and returns the seconds that it took.
fn run_into(command: &mut Command, output: &Path) -> f64 {
    command.stdout(File::create(output).unwrap());
    let start = Instant::now();
    assert!(command.status().unwrap().success());
    start.elapsed().as_secs_f64()
}

/// The id of each line of a file, with the truth that it has under `key`.
fn column(file: &Path, key: &str) -> Vec<(Value, bool)> {
    let text = fs::read_to_string(file).unwrap();
    let lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.map(|line| (line["id"].clone(), line[key].as_bool().unwrap())).collect()
}
