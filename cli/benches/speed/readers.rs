//! `treecolor solve --json` on one large tree, in each kind of file.

use std::{fs, process::Command, time::Instant};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    median,
    trees::{Shape, Tree, Values},
};

const NODES: usize = 1_000_001;
const ROUNDS: usize = 5;

pub fn run() {
    let tree = Tree::new(NODES, Shape::Bushy, Values::Dense, &mut Rng::with_seed(1));
    let (x, file) = (tree.values[1].to_string(), tempfile::NamedTempFile::new().unwrap());
    println!("\n| a million nodes as | seconds | MB/s |\n|---|---|---|");
    for (name, prefix, text) in files(&tree.level_order()) {
        fs::write(&file, &text).unwrap();
        let round = |_| {
            let mut solve = Command::new(env!("CARGO_BIN_EXE_treecolor"));
            solve.args(["solve", "--json", "-x", &format!("{prefix}{x}")]).arg(file.path());
            let (start, output) = (Instant::now(), solve.output().unwrap());
            let seconds = start.elapsed().as_secs_f64();
            let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
            assert_eq!(answer["score"]["second"], tree.score(1), "{name}");
            seconds
        };
        let seconds = median((0..ROUNDS).map(round).collect());
        println!("| {name} | {seconds:.2} | {:.0} |", text.len() as f64 / 1e6 / seconds);
    }
}

/// Each kind of file, with what comes before a node's number in it.
fn files(slots: &[i32]) -> [(&'static str, &'static str, String); 6] {
    let nodes = Vec::from_iter(slots.iter().copied().filter(|&slot| slot >= 0));
    let below = slots[1..].iter().enumerate().filter(|&(_, &slot)| slot >= 0);
    let edges = Vec::from_iter(below.map(|(at, &child)| (nodes[at / 2], child)));
    let objects = |first: &str, second: &str| {
        Value::from_iter(edges.iter().map(|(parent, child)| json!({first: parent, second: child})))
    };
    let table = |prefix: &str| {
        let rows =
            edges.iter().map(|(parent, child)| format!("{prefix}{child},{prefix}{parent}\n"));
        format!("child,parent\n{}", rows.collect::<String>())
    };
    let list = Vec::from_iter(slots.iter().map(|&slot| (slot >= 0).then_some(slot)));
    [
        ("a JSON list", "", json!({"root": list}).to_string()),
        ("JSON pairs", "", json!({"edges": edges}).to_string()),
        ("JSON links", "", json!({"edges": objects("source", "target")}).to_string()),
        ("JSON rows", "", objects("parent", "child").to_string()),
        ("a table of numbers", "", table("")),
        ("a table of names", "n", table("n")),
    ]
}
