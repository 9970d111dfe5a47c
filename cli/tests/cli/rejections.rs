//! A rejection's nodes and place in `--json`, by number and in the input's own keys.

use serde_json::{Value, json};

use crate::support::run;

#[track_caller]
fn rejection(game: &str, flags: &[&str]) -> Value {
    let run = run(&[&["solve", "--json"], flags].concat(), game);
    assert_eq!(run.status, 1, "{game}\n{run:?}");
    run.json()[0]["rejection"].take()
}

/// A node's key in JSON, and how a message shows it.
type Keys = (fn(u64) -> Value, fn(u64) -> String);

/// Small numbers, names and large numbers.
const KEYS: [Keys; 3] = [
    (|node| json!(node), |node| node.to_string()),
    (|node| json!(format!("{{1}} {node}")), |node| format!("\"{{1}} {node}\"")),
    (|node| json!((node + (1 << 60)).to_string()), |node| (node + (1 << 60)).to_string()),
];

/// A game as its edges and its moves, and then the reason, the field, the nodes and the index.
type Fault<'a> = (&'a [[u64; 2]], &'a [u64], &'a str, &'a str, &'a [u64], Option<u32>);

#[test]
fn each_fault_of_edges_or_moves_has_its_nodes_by_number_and_by_key() {
    let chain = &[[5, 6], [6, 7], [7, 8], [8, 9]];
    let faults: [Fault<'_>; 10] = [
        (&[[5, 6], [7, 7]], &[5], "not_a_tree", "tree", &[7, 7], Some(1)),
        (&[[5, 6], [6, 7], [5, 6]], &[5], "not_a_tree", "tree", &[5, 6], Some(2)),
        (&[[5, 6], [6, 7], [7, 5]], &[5], "not_a_tree", "tree", &[7, 5], Some(2)),
        (&[[5, 6], [7, 8]], &[5], "not_a_tree", "tree", &[5, 7], None),
        (chain, &[], "missing_move", "x", &[], None),
        (chain, &[4], "unknown_node", "x", &[4], None),
        (chain, &[5, 9, 6, 4], "unknown_node", "moves[1]", &[4], None),
        (chain, &[5, 5], "illegal_move", "y", &[5], None),
        (chain, &[5, 9, 7], "illegal_move", "moves[0]", &[7], None),
        (&[[5, 6]], &[5, 6, 5], "illegal_move", "moves[0]", &[5], None),
    ];
    for (edges, moves, reason, field, nodes, index) in faults {
        let formats = KEYS.map(|(key, shown)| {
            let keys = |nodes: &[u64]| Vec::from_iter(nodes.iter().copied().map(key));
            let (edges, moves) = (Vec::from_iter(edges.iter().map(|it| keys(it))), keys(moves));
            let game = json!({"edges": edges, "x": moves.first(), "y": moves.get(1), "moves": moves.get(2..)});
            let found = rejection(&game.to_string(), &[]);
            let nodes_found = found["nodes"].as_array().cloned().unwrap_or_default();
            assert_eq!(
                json!([found["reason"], found["field"], nodes_found, found["index"]]),
                json!([reason, field, keys(nodes), index]),
                "{game}"
            );
            let message = found["message"].as_str().unwrap();
            assert!(nodes.first().is_none_or(|&it| message.contains(&shown(it))), "{message}");
            assert_eq!(message.contains('"'), key(0) == "{1} 0" && !nodes.is_empty(), "{message}");
            found["message_format"].clone()
        });
        assert!(formats.iter().all(|format| *format == formats[0]), "{formats:?}");
    }
}

#[test]
fn the_other_reasons_by_number_and_by_key() {
    for (key, shown) in KEYS {
        let [a, b] = [key(5), key(6)];
        for (game, flags, reason, nodes) in [
            (
                json!({"id": a, "children": [{"id": b}, {"id": b}]}),
                &[][..],
                "duplicate_node",
                json!([b]),
            ),
            (
                json!([{"id": a, "parent": null}, {"id": b, "parent": null}]),
                &[],
                "not_a_tree",
                json!([a, b]),
            ),
            (json!({"edges": [[a, b]], "n": 3}), &[], "count_mismatch", Value::Null),
            (json!({"edges": [[a, b]]}), &["--max-nodes", "1"], "too_large", Value::Null),
            (json!({"edges": [], "nodes": []}), &[], "empty_tree", Value::Null),
            (json!({"edges": [[a]]}), &[], "malformed", Value::Null),
        ] {
            let found = rejection(&game.to_string(), &[flags, &["--opening"]].concat());
            assert_eq!(
                json!([found["reason"], found["nodes"], found["index"]]),
                json!([reason, nodes, null])
            );
            assert_eq!(
                found["message"].as_str().unwrap().contains(&shown(6)),
                !nodes.is_null(),
                "{found}"
            );
        }
    }
}

#[test]
fn a_place_is_given_only_where_it_is_one_in_the_input() {
    for (game, format, place) in [
        ("[1,7,null,7]", "auto", json!([[7], 3, null])),
        ("[1,null,null,7]", "auto", json!([[7], 3, null])),
        ("[1, x]", "auto", json!([null, null, 4])),
        (r#"{"tree":{"text":" [1,x]"}}"#, "auto", json!([null, null, 4])),
        (r#"{"root":["1","x"]}"#, "auto", json!([null, null, null])),
        ("[1,7,null,7]", "preorder", json!([[7], null, null])),
        // The root's row is no edge.
        ("id,parent\n3,4\n4,3\n1,\n2,1\n", "auto", json!([[3, 4], 1, null])),
    ] {
        let found = rejection(game, &["-x", "1", "--format", format]);
        assert_eq!(json!([found["nodes"], found["index"], found["offset"]]), place, "{game}");
    }
}

#[test]
fn a_lone_zero_in_edges_is_a_node() {
    for game in [
        "[[0,1],[1,2]]",
        "0 1\n1 2\n",
        "parent,child\n1,0\n2,1\n",
        r#"{"edges":[[0,1],[1,2]]}"#,
        r#"{"tree":{"edges":{"sources":[0,1],"targets":[1,2]}},"n":3}"#,
    ] {
        let run = run(&["solve", "--json", "-x", "0"], game);
        assert_eq!(run.json()[0]["score"], json!({"first": 1, "second": 2}), "{game}\n{run:?}");
    }
}
