//! Random trees, written in every documented way. A clean one gets the right score. One with a
//! doubtful part gets that or a refusal, and never another score.

mod decoys;
mod examples;
mod json;
mod tables;
mod tree;

use std::{collections::BTreeMap, fs};

use fastrand::Rng;
use serde_json::Value;

use self::tree::Tree;
use crate::support::{Run, treecolor};

/// A tree as a text. It is asked for its best opening, unless the text gives x.
#[derive(Default)]
struct Written {
    text: String,
    flags: &'static str,
    has_x: bool,
    is_doubtful: bool,
}

type Writer = fn(&Tree, &mut Rng) -> Written;

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn one_in(rng: &mut Rng, count: u8) -> bool {
    rng.u8(..count) == 0
}

fn any_case(rng: &mut Rng, word: &str) -> String {
    if one_in(rng, 4) { word.to_uppercase() } else { word.to_owned() }
}

/// Solves each of the `texts` as a file of its own, in one run. Each must be one game.
fn solve_all<'a>(texts: impl Iterator<Item = &'a str>, flags: &str) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    let mut files = Vec::new();
    for (index, text) in texts.enumerate() {
        let name = format!("f{index}");
        fs::write(folder.path().join(&name), text).unwrap();
        files.push(name);
    }
    let mut command = treecolor(&["solve", "--json"]);
    command.args(flags.split_whitespace()).args(&files).current_dir(&folder);
    let run = Run::of(&mut command, "");
    let answers = run.json();
    assert_eq!((answers.len(), &run.stderr[..]), (files.len(), ""));
    answers
}

/// Writes a thousand random trees with `write`, and checks their scores.
fn check_writer(write: Writer) {
    let mut rng = Rng::with_seed(1);
    let mut games_by_flags = BTreeMap::<_, Vec<_>>::new();
    for _ in 0..1000 {
        let tree = Tree::random(&mut rng);
        let mut written = write(&tree, &mut rng);
        let mark = pick(&mut rng, &["", "\u{feff}"]);
        let line_break = pick(&mut rng, &["\n", "\r\n"]);
        written.text = format!("{mark}{}", written.text.replace('\n', line_break));
        let (question, score) = if written.has_x {
            ("", tree.score_after_x())
        } else {
            ("--opening", tree.score_of_opening())
        };
        let flags = format!("{} {question}", written.flags);
        games_by_flags.entry(flags).or_default().push((written, score));
    }

    let mut faults = Vec::new();
    for (flags, games) in games_by_flags {
        let answers = solve_all(games.iter().map(|(written, _)| &written.text[..]), &flags);
        for ((written, score), answer) in games.iter().zip(answers) {
            let is_fair_refusal = written.is_doubtful && answer["score"].is_null();
            if answer["score"] != *score && !is_fair_refusal {
                faults.push(format!("{flags} {:?}\n{answer}, not {score}", written.text));
            }
        }
    }
    let shown = &faults[..faults.len().min(10)];
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), shown.join("\n"));
}

#[test]
fn every_example_gets_the_right_score_or_a_refusal() {
    check_writer(examples::example);
}

#[test]
fn every_table_with_a_header_gets_the_right_score_or_a_refusal() {
    check_writer(tables::with_header);
}

#[test]
fn every_plain_list_of_edges_gets_the_right_score_or_a_refusal() {
    check_writer(tables::plain_edges);
}

#[test]
fn every_json_game_gets_the_right_score() {
    check_writer(json::game);
}

#[test]
fn every_json_export_gets_the_right_score_or_a_refusal() {
    check_writer(json::export);
}

#[test]
fn every_game_in_an_envelope_gets_the_right_score() {
    check_writer(json::envelope);
}
