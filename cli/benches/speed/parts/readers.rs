//! `treecolor solve --json` on one large tree, in each kind of file.

use std::{fs, path::Path, process::Command, time::Instant};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    report,
    trees::{Shape, Tree, Values},
};

const NODES: usize = 1_000_001;
const ROUNDS: usize = 5;

struct InputFile {
    name: &'static str,
    /// What comes before a node's number in its name.
    prefix: &'static str,
    text: String,
}

pub fn run(binary: &Path) {
    let tree = Tree::new(NODES, Shape::Bushy, Values::Dense, &mut Rng::with_seed(1));
    let file = tempfile::NamedTempFile::new().unwrap();
    report::head("a million nodes as", ["seconds", "MB/s"]);
    for InputFile { name, prefix, text } in files(&tree.level_order()) {
        fs::write(&file, &text).unwrap();
        let x = format!("{prefix}{}", tree.values[1]);
        let round = |_| {
            let mut solve = Command::new(binary);
            solve.args(["solve", "--json", "-x", &x]).arg(file.path());
            let start = Instant::now();
            let output = solve.output().unwrap();
            let seconds = start.elapsed().as_secs_f64();
            let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
            assert_eq!(answer["score"]["second"], tree.score(1), "{name}");
            seconds
        };
        let seconds = report::median((0..ROUNDS).map(round).collect());
        report::row(name, [seconds, text.len() as f64 / 1e6 / seconds].map(report::figure));
    }
}

fn files(slots: &[i32]) -> [InputFile; 6] {
    let list: Vec<_> = slots.iter().map(|&slot| (slot >= 0).then_some(slot)).collect();
    let nodes: Vec<_> = list.iter().flatten().collect();
    let children = list[1..].iter().enumerate();
    let edges: Vec<_> =
        children.filter_map(|(index, &child)| Some((nodes[index / 2], child?))).collect();
    let objects = |parent_key: &str, child_key: &str| {
        let object = |(parent, child): &_| json!({parent_key: parent, child_key: child});
        Value::from_iter(edges.iter().map(object))
    };
    let json_file = |name, json: Value| InputFile { name, prefix: "", text: json.to_string() };
    let table = |name, prefix| {
        let row = |(parent, child): &_| format!("{prefix}{child},{prefix}{parent}\n");
        let rows: String = edges.iter().map(row).collect();
        InputFile { name, prefix, text: format!("child,parent\n{rows}") }
    };
    [
        json_file("a JSON list", json!({"root": list})),
        json_file("JSON pairs", json!({"edges": edges})),
        json_file("JSON links", json!({"edges": objects("source", "target")})),
        json_file("JSON rows", objects("parent", "child")),
        table("a table of numbers", ""),
        table("a table of names", "n"),
    ]
}
