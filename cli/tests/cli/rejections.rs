//! What a rejection says in `--json`: its nodes, by number or by the input's own keys, and its index.

use serde_json::{Value, json};

use crate::support::run;

#[track_caller]
fn rejection(game: &str, flags: &[&str]) -> Value {
    let run = run(&[&["solve", "--json"], flags].concat(), game);
    assert_eq!(run.status, 1, "{game}\n{run:?}");
    run.json()[0]["rejection"].take()
}

/// The kinds of key by which an input can know its nodes.
#[derive(Clone, Copy, PartialEq)]
enum Keys {
    SmallNumbers,
    /// Each name holds `{1}`, which must not be taken for a part of a message's format.
    Names,
    LargeNumbers,
}

impl Keys {
    const ALL: [Self; 3] = [Self::SmallNumbers, Self::Names, Self::LargeNumbers];

    fn in_json(self, node: u64) -> Value {
        match self {
            Self::SmallNumbers => json!(node),
            Self::Names => json!(format!("{{1}} {node}")),
            Self::LargeNumbers => json!(self.in_message(node)),
        }
    }

    fn all_in_json(self, nodes: &[u64]) -> Vec<Value> {
        nodes.iter().map(|&node| self.in_json(node)).collect()
    }

    fn in_message(self, node: u64) -> String {
        match self {
            Self::SmallNumbers => node.to_string(),
            Self::Names => format!("\"{{1}} {node}\""),
            Self::LargeNumbers => (node + (1 << 60)).to_string(),
        }
    }
}

/// A game as its edges and its moves, and then the reason, the field, the nodes and the index.
type Case<'a> = (&'a [[u64; 2]], &'a [u64], &'a str, &'a str, &'a [u64], Option<u32>);

#[test]
fn each_fault_of_edges_or_moves_has_its_nodes_by_number_and_by_key() {
    let chain = &[[5, 6], [6, 7], [7, 8], [8, 9]];
    let cases: [Case<'_>; 10] = [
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
    for (edges, moves, reason, field, nodes, index) in cases {
        let mut formats = Vec::new();
        for keys in Keys::ALL {
            let edges: Vec<_> = edges.iter().map(|edge| keys.all_in_json(edge)).collect();
            let moves = keys.all_in_json(moves);
            let game = json!({
                "edges": edges, "x": moves.first(), "y": moves.get(1), "moves": moves.get(2..),
            });
            let found = rejection(&game.to_string(), &[]);
            assert_eq!(found["reason"], reason, "{game}");
            assert_eq!(found["field"], field, "{game}");
            assert_eq!(found["index"], json!(index), "{game}");
            let nodes_found = found["nodes"].as_array().cloned().unwrap_or_default();
            assert_eq!(nodes_found, keys.all_in_json(nodes), "{game}");

            let message = found["message"].as_str().unwrap();
            if let Some(&node) = nodes.first() {
                assert!(message.contains(&keys.in_message(node)), "{message}");
            }
            let quotes_a_name = keys == Keys::Names && !nodes.is_empty();
            assert_eq!(message.contains('"'), quotes_a_name, "{message}");
            formats.push(found["message_format"].clone());
        }
        assert!(formats.iter().all(|format| *format == formats[0]), "{formats:?}");
    }
}

#[test]
fn the_other_reasons_have_their_nodes_by_number_and_by_key() {
    for keys in Keys::ALL {
        let a = keys.in_json(5);
        let b = keys.in_json(6);
        let twins = json!({"id": a, "children": [{"id": b}, {"id": b}]});
        let two_roots = json!([{"id": a, "parent": null}, {"id": b, "parent": null}]);
        for (game, flags, reason, nodes) in [
            (twins, &[][..], "duplicate_node", json!([b])),
            (two_roots, &[], "not_a_tree", json!([a, b])),
            (json!({"edges": [[a, b]], "n": 3}), &[], "count_mismatch", Value::Null),
            (json!({"edges": [[a, b]]}), &["--max-nodes", "1"], "too_large", Value::Null),
            (json!({"edges": [], "nodes": []}), &[], "empty_tree", Value::Null),
            (json!({"edges": [[a]]}), &[], "malformed", Value::Null),
        ] {
            let found = rejection(&game.to_string(), &[flags, &["--opening"]].concat());
            assert_eq!(found["reason"], reason, "{game}");
            assert_eq!(found["nodes"], nodes, "{game}");
            assert_eq!(found["index"], Value::Null, "{game}");
            let names_b = found["message"].as_str().unwrap().contains(&keys.in_message(6));
            assert_eq!(names_b, !nodes.is_null(), "{found}");
        }
    }
}

#[test]
fn an_index_or_an_offset_is_given_only_where_it_holds_for_the_input() {
    for (game, format, expected) in [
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
        assert_eq!(json!([found["nodes"], found["index"], found["offset"]]), expected, "{game}");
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
