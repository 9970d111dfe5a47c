//! Writing a tree as JSON.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{
    Written, any_case, pick,
    tables::{Header, Keys, rows},
    tree::Tree,
};

/// A game with its x.
pub fn game(tree: &Tree, rng: &mut Rng) -> Written {
    let x = tree.values[tree.x];
    let value = match rng.u8(..4) {
        0 => json!({any_case(rng, "root"): tree.list(), "x": x}),
        1 => json!([{"edges": tree.pairs(), "X": x.to_string()}]),
        2 => json!({"tree": {"text": tree.list().to_string()}, "x": x}),
        _ => json!({"root": with_sides(tree), "x": x}),
    };
    Written { text: any_layout(&value, rng), has_x: true, ..Written::default() }
}

/// A tree as some other program exports it.
pub fn export(tree: &Tree, rng: &mut Rng) -> Written {
    let keys = pick(rng, &[Keys::After(""), Keys::After("k"), Keys::Codes]);
    let value = match rng.u8(..8) {
        0 => with_sides(tree),
        1 => with_children(tree, "name", |node| format!("k{}", node / 2)),
        2 => with_children(tree, "id", |node| keys.of(tree.values[node])),
        3 => graph(tree, keys),
        4 => json!({"data": [rows_within_rows(tree)]}),
        _ => return flat_rows(tree, rng, keys),
    };
    Written { text: any_layout(&value, rng), ..Written::default() }
}

/// A game within one to three other values, with its x in any of them.
pub fn envelope(tree: &Tree, rng: &mut Rng) -> Written {
    let row = |[child, parent]: [String; 2]| json!({"node": child, "parent": parent});
    let mut value = match rng.u8(..7) {
        0 => json!({"root": tree.list(), "n": tree.len()}),
        1 => json!({"edges": tree.pairs()}),
        2 => json!({"tree": {"text": tree.list().to_string()}}),
        3 => with_sides(tree),
        4 => with_children(tree, "id", |node| tree.values[node].to_string()),
        5 => graph(tree, Keys::After("")),
        _ => {
            json!({"all": Value::from_iter(rows(tree, rng, Keys::After(""), Some("")).into_iter().map(row))})
        }
    };
    let layers = rng.usize(1..=3);
    let layer_with_x = rng.usize(..=layers);
    for layer in 0..=layers {
        if layer == layer_with_x {
            value["x"] = json!(tree.values[tree.x]);
        }
        if layer < layers {
            value = match rng.u8(..3) {
                0 => json!({"input": value, "tags": ["tree", "easy"]}),
                1 => json!({"code": 200, "data": [value], "message": "ok"}),
                _ => json!({"result": value, "margin": {"left": 10}}),
            };
        }
    }
    if rng.bool() {
        value = json!([value]);
    }
    Written { text: any_layout(&value, rng), has_x: true, ..Written::default() }
}

fn any_layout(value: &Value, rng: &mut Rng) -> String {
    if rng.bool() { value.to_string() } else { serde_json::to_string_pretty(value).unwrap() }
}

fn with_sides(tree: &Tree) -> Value {
    tree.nested(
        |node, [left, right]| json!({"val": tree.values[node], "left": left, "right": right}),
    )
}

fn with_children(tree: &Tree, key: &str, name: impl Fn(usize) -> String) -> Value {
    tree.nested(|node, sides| json!({key: name(node), "children": present(sides)}))
}

fn rows_within_rows(tree: &Tree) -> Value {
    tree.nested(|node, sides| {
        let parent = (node > 0).then(|| tree.values[tree.parents[node]]);
        json!({"id": tree.values[node], "parent": parent, "reports": present(sides)})
    })
}

fn present(sides: [Option<Value>; 2]) -> Vec<Value> {
    sides.into_iter().flatten().collect()
}

/// The tree as networkx writes it.
fn graph(tree: &Tree, keys: Keys) -> Value {
    let node = |&value: &u32| json!({"id": keys.of(value)});
    let link = |[from, to]: [u32; 2]| json!({"source": keys.of(from), "target": keys.of(to)});
    json!({
        "nodes": Value::from_iter(tree.values.iter().map(node)),
        "links": Value::from_iter(tree.pairs().into_iter().map(link)),
    })
}

fn flat_rows(tree: &Tree, rng: &mut Rng, keys: Keys) -> Written {
    let Header { child, parent, top, is_doubtful } = Header::random(tree, rng);
    let object = |row: [String; 2]| json!({child: row[0], parent: row[1], "size": 3});
    let objects: Vec<_> = rows(tree, rng, keys, top).into_iter().map(object).collect();
    let text = match rng.u8(..3) {
        0 => objects.iter().map(|object| format!("{object}\n")).collect(),
        1 => any_layout(&json!({"count": objects.len(), "items": objects}), rng),
        _ => any_layout(&json!(objects), rng),
    };
    Written { text, is_doubtful, ..Written::default() }
}
