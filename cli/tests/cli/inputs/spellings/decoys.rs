//! Tables and JSON rows with other columns that could pass for the child's.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::Value;

use super::{
    pick, solve_all,
    tables::{Keys, rows},
    tree::Tree,
};

/// The names of the child's column and the parent's. In all but the last, the one points to the other.
const HEADERS: [[&str; 2]; 4] =
    [["id", "parent_id"], ["code", "parent_code"], ["node", "parent"], ["emp_no", "manager"]];

struct Column {
    name: &'static str,
    cells: Vec<String>,
}

/// Writes the `rows` under the `header`, with up to three decoys.
fn with_decoys(header: [&'static str; 2], rows: &[[String; 2]], rng: &mut Rng) -> String {
    let real = |index: usize| Column {
        name: header[index],
        cells: rows.iter().map(|row| row[index].clone()).collect(),
    };
    let mut columns = vec![real(0), real(1)];
    let mut names = vec!["id", "row_no", "key", "sort_number", "dept_id", "position"];
    names.retain(|name| !header.contains(name));
    rng.shuffle(&mut names);
    for name in names.into_iter().take(rng.usize(1..=3)) {
        columns.push(Column { name, cells: decoy(rows.len(), rng) });
    }
    rng.shuffle(&mut columns);

    if rng.bool() {
        let object = |row: usize| {
            Value::from_iter(columns.iter().map(|column| (column.name, &column.cells[row][..])))
        };
        return Value::from_iter((0..rows.len()).map(object)).to_string();
    }
    let mut text = columns.iter().map(|column| column.name).collect::<Vec<_>>().join(",");
    for row in 0..rows.len() {
        let cells: Vec<_> = columns.iter().map(|column| &column.cells[row][..]).collect();
        text += &format!("\n{}", cells.join(","));
    }
    text
}

/// Row numbers, the same in any order, a few repeated numbers, or numbers that are no parents.
fn decoy(rows: usize, rng: &mut Rng) -> Vec<String> {
    let mut numbers: Vec<_> = (1..=rows).collect();
    match rng.u8(..4) {
        0 => {}
        1 => rng.shuffle(&mut numbers),
        2 => numbers.fill_with(|| rng.usize(1..=4)),
        _ => numbers = (101..).take(rows).collect(),
    }
    numbers.iter().map(usize::to_string).collect()
}

#[test]
fn a_decoy_column_gives_the_right_score_or_advice_that_does() {
    struct Game {
        text: String,
        flag: String,
        score: Value,
    }
    let mut rng = Rng::with_seed(2);
    let mut games = Vec::new();
    for _ in 0..3000 {
        let tree = Tree::random(&mut rng);
        let header = pick(&mut rng, &HEADERS);
        // A root with several children needs no row.
        let top = (tree.root_has_one_child() || rng.bool()).then_some("");
        let rows = rows(&tree, &mut rng, Keys::After(""), top);
        let text = with_decoys(header, &rows, &mut rng);
        let flag = format!("--columns {}", header.join(","));
        games.push(Game { text, flag, score: tree.score_of_opening() });
    }

    let mut advised = BTreeMap::<_, Vec<_>>::new();
    let answers = solve_all(games.iter().map(|game| &game.text[..]), "--opening");
    for (game, answer) in games.iter().zip(answers) {
        if let Some(message) = answer["rejection"]["message"].as_str() {
            assert!(message.contains(&game.flag), "{}\n{message}", game.text);
            advised.entry(&game.flag).or_default().push(game);
        } else {
            assert_eq!(answer["score"], game.score, "{}", game.text);
        }
    }
    let refusals: usize = advised.values().map(Vec::len).sum();
    assert!((300..2000).contains(&refusals), "{refusals} refusals");

    for (flag, games) in advised {
        let texts = games.iter().map(|game| &game.text[..]);
        for (game, answer) in games.iter().zip(solve_all(texts, &format!("--opening {flag}"))) {
            assert_eq!(answer["score"], game.score, "{}", game.text);
        }
    }
}

/// Once a parent's row is gone, the real column no longer makes a tree, while row numbers still may.
#[test]
fn a_table_that_has_lost_a_parent_s_row_is_not_answered_from_a_decoy() {
    let mut rng = Rng::with_seed(3);
    let mut texts = Vec::new();
    while texts.len() < 2000 {
        let tree = Tree::random(&mut rng);
        let lost = rng.usize(1..tree.len());
        // With only one parent left, and that without a row, no cell shows which column is the real one.
        let is_only_inner_node =
            tree.parents[1..].iter().all(|&parent| parent == lost || parent == 0)
                && tree.root_has_one_child();
        if tree.children(lost).next().is_none() || is_only_inner_node {
            continue;
        }
        let mut rows = rows(&tree, &mut rng, Keys::After(""), Some(""));
        rows.retain(|[child, _]| *child != tree.values[lost].to_string());
        texts.push(with_decoys(pick(&mut rng, &HEADERS), &rows, &mut rng));
    }
    let answers = solve_all(texts.iter().map(String::as_str), "--opening");
    for (text, answer) in texts.iter().zip(answers) {
        assert!(answer["score"].is_null(), "{text}\n{answer}");
    }
}
