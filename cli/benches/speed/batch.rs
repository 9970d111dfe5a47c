//! `treecolor solve --json` on a file of generated games, beside the released binary.

use std::{
    env,
    ffi::OsStr,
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

    let binaries = [Some(OURS.into()), env::var_os("TREECOLOR_RELEASED")];
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (binary, times) in binaries.iter().flatten().zip(&mut times) {
            times.push(solve(binary, &games, &answers));
            assert!(column(&answers, "second_player_wins") == expected, "an answer is wrong");
        }
    }
    let [ours, released] =
        times.map(|times| if times.is_empty() { f64::NAN } else { median(times) });
    println!("\n| batch | seconds | MB/s | released, seconds | against the release |");
    println!("|---|---|---|---|---|");
    let (rate, ratio) = (megabytes / ours, released / ours);
    println!("| {GAMES} games | {ours:.2} | {rate:.0} | {released:.2} | {ratio:.1}x |");
}

/// The seconds that one run takes.
fn solve(binary: &OsStr, games: &Path, answers: &Path) -> f64 {
    let mut command = Command::new(binary);
    command.args(["solve", "--json"]).arg(games).stdout(File::create(answers).unwrap());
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
