//! `treecolor solve --json` on a file of generated games.

use std::{
    fs::{self, File},
    path::Path,
    process::Command,
    time::Instant,
};

use serde_json::Value;

use crate::median;

const GAMES: usize = 300_000;
const ROUNDS: usize = 5;
const OURS: &str = env!("CARGO_BIN_EXE_treecolor");

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let [games, answers] = ["games", "answers"].map(|name| folder.path().join(name));
    let mut generate = Command::new(OURS);
    generate.args(["generate", "--count", &GAMES.to_string()]);
    assert!(generate.stdout(File::create(&games).unwrap()).status().unwrap().success());
    let expected = column(&games, "expected");
    let megabytes = fs::metadata(&games).unwrap().len() as f64 / 1e6;

    let round = |_| {
        let mut solve = Command::new(OURS);
        solve.args(["solve", "--json"]).arg(&games).stdout(File::create(&answers).unwrap());
        let start = Instant::now();
        assert!(solve.status().unwrap().success());
        let seconds = start.elapsed().as_secs_f64();
        assert!(column(&answers, "second_player_wins") == expected, "an answer is wrong");
        seconds
    };
    let seconds = median((0..ROUNDS).map(round).collect());
    println!("\n| batch | seconds | MB/s |\n|---|---|---|");
    println!("| {GAMES} games | {seconds:.2} | {:.0} |", megabytes / seconds);
}

/// The id of each line of a file, with the truth that it has under `key`.
fn column(file: &Path, key: &str) -> Vec<(Value, bool)> {
    let text = fs::read_to_string(file).unwrap();
    let lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.map(|line| (line["id"].clone(), line[key].as_bool().unwrap())).collect()
}
