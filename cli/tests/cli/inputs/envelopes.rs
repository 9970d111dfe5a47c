//! JSON in which the tree is wrapped, has other nodes beside it, or is spread over many entries.

use serde_json::{Value, json};

use super::{BAD, check, refused, solve};

/// The value on one line, and on many.
fn layouts(value: &Value) -> [String; 2] {
    [value.to_string(), serde_json::to_string_pretty(value).unwrap()]
}

#[test]
fn the_one_member_that_holds_a_tree_is_the_game() {
    let nested = json!({"id": 1, "children": [{"id": 2}, {"id": 3}]});
    let rows = json!([{"id": 1}, {"id": 2, "parent": 1}, {"id": 3, "parent": 1}]);
    for game in [
        json!({"input": {"root": [1, 2, 3], "n": 3, "x": 2}, "output": true}),
        json!({"id": "case 1", "x": 2, "args": {"edges": [[1, 2], [1, 3]]}}),
        json!({"code": 200, "x": 2, "data": [nested]}),
        json!({"name": "case 1", "a": {"x": 2, "b": [{"c": nested}]}}),
        json!({"input": {"nodes": rows, "x": 2}}),
    ] {
        for text in layouts(&game) {
            check(&text, "", &[2]);
            check(format!("[{text},\n{text}]"), "", &[2, 2]);
        }
    }
    check("{\"cases\": [\n  {\"root\": [1,2,3], \"x\": 2}\n]}", "", &[2]);
    check("{\"input\":\n{\"root\": [1,2,3], \"x\": 2}}", "", &[2]);
}

#[test]
fn the_keys_around_it_apply() {
    let run = solve(r#"{"id":"a","input":{"root":[1,2,3],"x":2},"output":false}"#, "");
    assert_eq!(run.json()[0]["id"], "a");
    assert!(run.stderr.contains("the input says false, but the answer is true"), "{run:?}");
    refused(r#"{"n":4,"input":{"root":[1,2,3],"x":2}}"#, "", "n is 4");
    refused(r#"{"x":1,"input":{"root":[1,2,3],"x":2}}"#, "", r#"\"x\" is given twice"#);
    refused(r#"{"move":[3],"input":{"root":[1,2,3],"x":2}}"#, "", "rename it");
    refused(r#"{"nodes":[1,2,3],"graph":{"edges":[[1,2]]}}"#, "-x 1", "not connected");
}

#[test]
fn a_bad_envelope_costs_no_other() {
    let good = r#"{"input":{"root":[1,2,3],"x":2},"output":true}"#;
    for bad in [r#"{"input":{"root":[1,2,"#, r#"{"input":{"x":2}}"#, "oops"] {
        check(format!("{good}\n{bad}\n{good}\n"), "", &[2, BAD, 2]);
        check(format!("{bad}\n{good}\n{good}\n"), "", &[BAD, 2, 2]);
    }
}

#[test]
fn what_is_no_envelope_is_refused() {
    let nested = json!({"name": "b", "children": [{"name": "c"}]});
    for (value, words) in [
        (json!({"after": {"root": [1]}, "before": {"root": [2]}}), r#"\"after\" and \"before\""#),
        (json!({"data": {"a": nested, "b": [nested]}}), r#"\"a\" and \"b\""#),
        (json!({"data": [nested, {"name": "d"}]}), r#"\"data\" holds a tree and more"#),
        (json!({"name": "a", "items": [nested]}), "items"),
        (json!({"label": "a", "reports": [nested]}), "no tree"),
        (json!({"Ann": {"b": nested, "e": {"name": "e"}}}), "no tree"),
        (json!({"b": nested, "z": {"name": "z"}}), "no tree"),
        (json!({"input": [1, 2, 3, 4, 5], "output": {"root": [1, 2, 3]}}), "no tree"),
        (json!({"input": {"nums": [1, 2]}, "expected": nested}), "no tree"),
        (json!({"title": "a", "kids": [nested]}), "kids"),
        (json!({"data": {"name": "a", "kids": [nested]}}), "no tree"),
    ] {
        refused(&value.to_string(), "--opening", words);
    }
}

#[test]
fn nodes_beside_the_tree_are_refused() {
    let rows = json!([{"id": 1, "parent": null}, {"id": 2, "parent": 1}]);
    for (key, beside) in [
        ("nodes", rows.clone()),
        ("byId", json!({"1": rows[0], "2": rows[1]})),
        ("arrows", json!([{"from": 1, "to": 2}])),
        ("hierarchy", json!({"id": 1, "children": [{"id": 2}]})),
        ("nodes", json!([{"id": 1, "left": 2}, {"id": 2}])),
        ("1", json!([2, 3])),
        ("1", json!({"left": 2})),
        ("map", json!({"1": ["2"]})),
        ("graph", json!({"edges": [[1, 2], [1, 3]]})),
        ("nodes", json!([{"id": 1, "kids": [2, 3]}, {"id": 2}, {"id": 3}])),
        ("nodes", json!({"1": {"childIds": [2, 3]}})),
        ("nodes", json!({"1": {"parent": null}, "2": {"parent": 1}})),
    ] {
        for game in [
            json!({"root": [1], key: beside}),
            json!({"tree": {"text": "[1]"}, key: beside}),
            json!({"tree": {"root": [1], key: beside}}),
            json!({"input": {"root": [1], key: beside}}),
        ] {
            refused(&game.to_string(), "-x 1", "would be left out of the tree");
        }
    }
    refused(r#"{"root":{"name":"a","children":[{"name":"b"}]},"b":["c"]}"#, "-x a", "left out");
}

#[test]
fn notes_beside_the_tree_are_not() {
    for (key, note) in [
        ("meta", json!({"id": 7, "name": "case 1", "parent": "suite"})),
        ("margin", json!({"left": 10, "right": 10})),
        ("sizes", json!({"left": 1, "right": 1, "parent": 0})),
        ("regions", json!({"left": [2], "right": [3]})),
        ("explanation", json!({"left": {"size": 1}, "right": {"size": 1}})),
        ("layout", json!([{"left": 10, "top": 5}])),
        ("tags", json!([{"name": "easy"}])),
        ("9", json!([4, 5])),
        ("expected", json!({"board": [{"node": 1}, {"node": 2, "parent": 1}]})),
    ] {
        check(json!({"root": [1, 2, 3], key: note}).to_string(), "-x 2", &[2]);
    }
}

#[test]
fn entries_that_join_into_one_tree_get_no_answer() {
    let a = json!({"id": "a", "children": [{"id": "b"}, {"id": "c"}]});
    let b = json!({"id": "b", "children": [{"id": "d"}]});
    let d = json!({"id": "d"});
    for (entries, node) in [
        (json!([a, b, d]), "b"),
        (json!([b, a]), "b"),
        (json!([d, b, a]), "d"),
        (json!({"data": [a, b]}), "b"),
        (json!([{"node": a}, {"node": b}]), "b"),
        (json!([{"id": 1, "children": [{"id": 2}]}, {"id": 2.0, "children": [{"id": 3}]}]), "2.0"),
        (
            json!([
                {"id": 1, "name": "a", "children": [{"name": "b"}]},
                {"id": 2, "name": "b", "children": [{"name": "c"}]},
            ]),
            "b",
        ),
    ] {
        for text in layouts(&entries) {
            check(&text, "--opening", &[BAD]);
            refused(&text, "--opening", &format!(r#"\"{node}\" has an entry of its own"#));
        }
    }
    check(format!("[\n{a},\n{b},\n{{oops}},\n{b}\n]"), "--opening", &[BAD]);
}

#[test]
fn entries_of_a_faulty_tree_get_no_answer_either() {
    let a = json!({"id": "a", "children": [{"id": "b"}, {"id": "c"}]});
    let second_parent_of_c = json!({"id": "b", "children": [{"id": "c"}]});
    refused(&json!([a, second_parent_of_c]).to_string(), "--opening", "has an entry of its own");
}

#[test]
fn lines_that_join_into_one_tree_fail_at_the_end() {
    let a = json!({"id": "a", "children": [{"id": "b"}, {"id": "c"}]});
    let b = json!({"id": "b", "children": [{"id": "d"}]});
    let whole = json!({"id": "a", "children": [b, {"id": "c"}]});
    for (lines, scores) in [
        (format!("{a}\n{b}\n"), [1, 1, BAD]),
        (format!("{b}\n{a}\n"), [1, 1, BAD]),
        (format!("{whole:#}\n{b:#}\n"), [2, 1, BAD]),
        (format!("{}\n{}\n", json!({"node": a}), json!({"node": b})), [1, 1, BAD]),
    ] {
        check(&lines, "--opening", &scores);
        assert!(solve(&lines, "--opening").stdout.contains(r#"\"b\" has an entry of its own"#));
    }
    check(format!("{a}\n{}\n", json!({"root": b})), "--opening", &[1, 1]);
}

#[test]
fn a_batch_whose_largest_tree_has_the_tops_of_the_others_is_answered() {
    let large = json!({
        "val": 5,
        "left": {"val": 1, "left": {"val": 2}},
        "right": {"val": 3, "left": {"val": 4}},
    });
    let small = json!({"val": 1, "left": {"val": 3}, "right": {"val": 2}});
    check(json!([large, small]).to_string(), "-x 2", &[4, 2]);
    check(format!("{large}\n{small}\n"), "-x 2", &[4, 2]);
}

#[test]
fn trees_that_only_share_values_are_a_batch() {
    let one = json!({"val": 1, "left": {"val": 2}, "right": {"val": 3}});
    let two = json!({"val": 2, "left": {"val": 1}, "right": {"val": 3}});
    let below = json!({"val": 2, "left": {"val": 4}});
    check(json!([one, two]).to_string(), "-x 2", &[2, 1]);
    check(json!([{"data": one}, {"data": two}]).to_string(), "-x 2", &[2, 1]);
    check(json!([one, one, {"root": below}]).to_string(), "-x 2", &[2, 2, 1]);
    check(format!("[\n{one},\n{{oops}},\n{two}\n]"), "-x 2", &[2, BAD, 1]);
    check(format!("[{one},{two}"), "-x 2", &[2, 1, BAD]);

    let batch = Value::from(vec![one; 100]).to_string();
    check(&batch, "-x 2 --max-nodes 3", &[2; 100]);
    refused(&batch, "-x 2 --max-game-size 1KiB", "--max-game-size");
}

#[test]
fn rows_after_a_game_are_one_tree() {
    let game = json!({"root": [1, 2]});
    let rows = json!([{"id": 1, "parent": null}, {"id": 2, "parent": 1}, {"id": 3, "parent": 2}]);
    check(format!("{game}\n{rows}"), "-x 1", &[1, 2]);
    check(format!("{game}\n{rows}\n{game}"), "-x 1", &[1, BAD, 1]);
}
