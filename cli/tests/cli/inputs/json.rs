//! JSON games, and trees as other programs export them.

use serde_json::{Value, json};

use super::{BAD, check, refused, solve};
use crate::support::run;

#[test]
fn json_in_any_layout() {
    let game = json!({"id": 7, "root": [1, 2, 3, 4, 5], "x": 3, "meta": {"tags": [{"a": "}\"{"}]}});
    let pretty = serde_json::to_string_pretty(&game).unwrap();
    check(&pretty, "", &[4]);
    check(format!("{pretty}\n{game}\n\n{pretty}{game} {game}"), "", &[4; 5]);
    check(pretty.replace("  ", ""), "", &[4]);
    check(json!([game, game]).to_string(), "", &[4, 4]);
    check(serde_json::to_string_pretty(&json!([game, game])).unwrap(), "", &[4, 4]);
    assert_eq!(solve(pretty, "").json()[0]["id"], "7");
    for game in [
        r#"{"X": "3", "ROOT": "[1, 2, 3, 4, 5]", "N": 5.0, "y": null}"#,
        r#"{"root": "1 2 3 4 5", "x": 3}"#,
        r#"{"root": "[\"1\",2,3,4,5]", "x": 3}"#,
        r#"{"edges": [[1,2],["3",1],[2,4],[2,5]], "x": 3, "y": 1, "moves": [2]}"#,
        r#"{"x":3,"root":{"Right":{"val":"3"},"left":{"val":2,"left":{"val":4,"name":"}"},"right":{"val":5,"left":null}},"val":1}}"#,
    ] {
        check(game, "", &[4]);
    }
}

#[test]
fn nested_json_a_million_deep() {
    let opens: String = (0..1_000_000).map(|value| format!(r#"{{"val":{value},"left":"#)).collect();
    let run = solve(format!(r#"{{"x":9,"root":{opens}null{}}}"#, "}".repeat(1_000_000)), "");
    assert_eq!(run.json()[0]["score"]["first"], 10);
}

#[test]
fn a_bad_json_game_costs_no_other() {
    let good = r#"{"root":[1,2,3],"x":2}"#;
    for bad in [
        r#"{"root":[1,2,"#,
        r#"{"root":"#,
        r#"{"id":"a"#,
        r#"{"root":[1],}"#,
        "{",
        "oops",
        "[1,2]",
        "{}",
    ] {
        check(format!("{good}\n{bad}\n{good}\n"), "", &[2, BAD, 2]);
        check(format!("[\n {good},\n {bad},\n {good}\n]").replace("{,", "{"), "", &[2, BAD, 2]);
    }
    check(format!("{{\"root\":[1,\n{good}"), "", &[BAD, 2]);
    check(format!("[{good},{good}"), "", &[2, 2, BAD]);
    for first in ["oops", "{root:[1,2,3],x:1}", "{}"] {
        check(format!("{first}\n{good}\n{good}\n"), "", &[BAD, 2, 2]);
    }
    check(format!("// games\n```json\n{good}\n{good}\n```\n"), "", &[2, 2]);
    check([good.as_bytes(), b"\n{\"id\":\"\xff\"}\n", good.as_bytes()].concat(), "", &[2, BAD, 2]);
}

#[test]
fn a_byte_order_mark_between_games_is_skipped_and_no_other_character_is() {
    let good = r#"{"root":[1,2,3],"x":2}"#;
    check(format!("{good}\n\u{feff}{good}\n"), "", &[2, 2]);
    // In UTF-8, this character starts and ends with the same bytes as the mark.
    check(format!("{good}\n\u{ff3f}\n{good}\n"), "", &[2, BAD, 2]);
}

#[test]
fn what_json_cannot_mean_is_named() {
    for (game, words) in [
        (r#"{"root":{"val":1,"kids":[{"val":2}]}}"#, "kids"),
        (r#"{"root":{"val":1,"kids":[2,3]}}"#, "kids"),
        (r#"{"val":1,"children":[2,3]}"#, "a list of objects"),
        (r#"{"id":1,"children":[{"id":2},{"id":2}]}"#, "appears twice"),
        (r#"{"val":1,"left":{"val":"2x"},"right":{"val":3}}"#, "2x"),
        (r#"{"nodes":[{"id":"1","left":"2"},{"id":"2"}],"root":"1"}"#, "no tree"),
        (r#"{"root":"1","children":{"1":[2,3]}}"#, "a list of objects"),
        (r#"{"root":"1","byId":{"1":[2,3]}}"#, "no tree"),
        (
            r#"{"nodes":[{"id":1},{"id":2},{"id":3}],"links":[{"source":1,"target":2}]}"#,
            "not connected",
        ),
        (r#"{"nodes":[{"id":"a"},{"id":"b"}],"links":[{"source":"a","target":"c"}]}"#, "not among"),
        (r#"{"root":[1],"x":1,"find_opening":true}"#, "not both"),
        (r#"[{"id":1},{"id":2,"parent":1}"#, "ends too early"),
        (r#"{"root":{"val":1,"left":{"value":2}}}"#, "give every node"),
        (r#"{"root":{"val":1,"left":{"val":-1}}}"#, "is negative"),
        (r#"{"root":{"val":1,"left":2}}"#, "a node or null"),
        (r#"{"root":{"val":1,"left":null,"Left":{"val":2}}}"#, "twice"),
        (r#"{"root":[1],"x":1,"X":2}"#, "twice"),
        (r#"{"root":[1],"edges":[[1,2]]}"#, "not both"),
        (r#"{"root":[1],"n":1.5}"#, "1.5"),
        (r#"{"root":[1,2],"y":2,"moves":[null]}"#, "passes are not listed"),
        (r#"{"edges":[[1,2,3]]}"#, "must be a pair"),
        (r#"{"root":[1,2,3],"y":2,"move":[3]}"#, r#"to \"moves\""#),
        (r#"{"root":[1,2,3],"includeLines":true}"#, "includeLine"),
        (r#"{"data":[{"id":1,"parent":null,"kids":[{"id":2}]}]}"#, "name their parent"),
        (r#"{"tree":{"root":[1,2,3],"y":2}}"#, "belongs beside"),
        (r#"{"data":[{"id":1,"parent":null},{"id":2,"parent":1},{"key":3}]}"#, "among rows"),
        (r#"[{"id":1,"parent":null},{"id":2,"parent":1},{"id":3}]"#, "one root"),
        ("{\"val\":1,oops,\"left\":\n{\"val\":1}}", "JSON cannot be read"),
        ("{\"id\":1}\n{\"id\":2,\"parent\":1}\n{\"id\":3,,}\n", "JSON cannot be read"),
        (r#"{"forest":[1]}"#, "no tree"),
        ("{'root': [1]}", "JSON cannot be read"),
    ] {
        refused(game, "-x 1", words);
    }
}

/// Each of these is the tree 1-2, 2-3, 2-4.
#[test]
fn each_shape_however_it_is_wrapped() {
    let rows = json!([{"id": 1}, {"id": 2, "parentId": 1}, {"id": 3, "parentId": "2"}, {"id": 4, "parentId": 2}]);
    let binary = json!({"val": 1, "left": {"val": 2, "left": {"val": 3}, "right": {"val": 4}}});
    let links =
        json!([{"source": 1, "target": 2}, {"source": 2, "target": 3}, {"source": 2, "target": 4}]);
    let nodes = json!([{"id": 1}, {"id": 2}, {"id": 3}, {"id": 4}]);
    for shape in [
        json!({"tree": {"text": "[1,2,null,3,4]"}}),
        json!({"tree": {"level_order": {"values": [1, 2, -1, 3, 4]}}}),
        json!({"tree": {"levelOrder": {"values": [1, 2, -1, 3, 4]}}}),
        json!({"tree": {"edges": {"sources": [1, 2, 2], "targets": [2, 3, 4]}}}),
        json!({"tree": {"root": binary}}),
        json!({"tree": binary}),
        json!({"root": binary}),
        binary.clone(),
        json!({"id": 1, "x": 0.5, "children": [{"id": 2, "x": 7, "style": {"w": 1}, "children": [{"id": 3}, {"id": 4, "children": []}]}]}),
        rows.clone(),
        json!({"root": "1", "nodes": rows}),
        json!({"count": 4, "data": rows}),
        json!({"id": "game", "meta": {"from": 1, "to": 4}, "data": rows.as_array().unwrap()[..2], "more": rows.as_array().unwrap()[2..]}),
        json!({"1": rows[0], "2": rows[1], "3": rows[2], "4": rows[3]}),
        json!({"id": 1, "kids": [{"id": 2, "parentId": 1, "owner": {"id": 7}, "kids": [rows[2], rows[3]]}]}),
        json!([{"id": 1, "parentId": null, "children": [{"id": 2, "parentId": 1, "children": [rows[2], rows[3]]}]}]),
        json!([{"id": 1, "parent": null}, {"id": 2, "parent": {"id": 1}}, {"id": 3, "parent": {"id": 2}}, {"id": 4, "parent": {"id": 2}}]),
        links.clone(),
        json!({"directed": false, "graph": {}, "nodes": nodes, "links": links}),
        json!({"nodes": nodes, "edges": links}),
        json!({"nodes": [1, 2, 3, 4], "edges": [[1, 2], [2, 3], [2, 4]]}),
        json!({"nodes": nodes, "links": [{"source": 0, "target": 1}, {"source": 1, "target": 2}, {"source": 1, "target": 3}]}),
    ] {
        let compact = shape.to_string();
        let pretty = serde_json::to_string_pretty(&shape).unwrap();
        for text in [
            compact.replace('{', "\n{"),
            compact.replace(':', ":\n"),
            pretty.replace("  ", ""),
            pretty,
            compact,
        ] {
            check("// A note.\n".repeat(300) + &text, "-x 1", &[3]);
        }
    }
    let lines: String = rows.as_array().unwrap().iter().map(|row| format!("{row}\n")).collect();
    check(lines, "-x 1", &[3]);
    check(
        "{\"root\":[1],\"x\":1}\n{\"x\":1,\"root\":\n{\"val\":1,\n\"left\":{\"val\":2}}}\n",
        "",
        &[0, 1],
    );
    check("{\"id\":\"a\",\"x\":1}\n{\"root\":[1],\"x\":1}\n", "", &[BAD, 0]);
}

#[test]
fn a_game_has_one_tree_and_its_options_beside_it() {
    let edges = json!({"sources": [1], "targets": [9]});
    let forms = [
        ("text", json!("1")),
        ("levelOrder", json!({"values": [1]})),
        ("edges", edges),
        ("root", json!({"val": 1})),
    ];
    for (at, (first, one)) in forms.iter().enumerate() {
        for (second, other) in &forms[at + 1..] {
            let game = json!({"tree": {*first: one, *second: other}}).to_string();
            refused(&game, "-x 1", first);
            refused(&game, "-x 1", second);
        }
        for key in ["id", "n", "x", "moves", "topMoves", "include_line"] {
            refused(&json!({"tree": {*first: one, key: 1}}).to_string(), "-x 1", "belongs beside");
        }
    }
    refused(r#"{"root":[1,2],"children":[{"id":3}]}"#, "-x 1", "not both");
    refused(r#"{"root":[1,2],"links":[{"source":1,"target":3}]}"#, "-x 1", "not both");
    refused(r#"{"input":{"list":[1]},"output":true}"#, "-x 1", r#"[\"input\", \"output\"]"#);
}

#[test]
fn a_nested_node_has_any_usual_key() {
    for key in ["val", "id", "name", "value", "key", "data", "label", "text", "title"] {
        let tree =
            json!({key: 4, "left": {key: 2, "left": null}, "right": {key: 5}, "parent": null});
        check(tree.to_string(), "-x 2", &[2]);
        let hidden = json!({key: 4, "left": {key: 2, "kids": [{key: 7}]}});
        refused(&hidden.to_string(), "-x 2", "kids");
    }
    check(r#"{"label":"a","value":1,"children":[{"label":"a","value":2}]}"#, "-x 2", &[1]);
    for key in ["nodes", "_children", "childIds"] {
        let tree = |list| json!({"id": 1, "children": [{"id": 2, key: list}]}).to_string();
        refused(&tree(json!([4, 5])), "-x 1", key);
        refused(&tree(json!(["a"])), "-x 1", key);
        check(tree(json!([])), "-x 1", &[1]);
    }
}

#[test]
fn a_string_is_a_name_as_it_stands() {
    check(r#"{"edges":[["a","b"],["b","b "],["b ","c"],["c","d"]],"x":"b "}"#, "", &[2]);
    refused(r#"{"edges":[["a","b"],["b ","c"]]}"#, "-x a", "not connected");
    refused(r#"{"edges":[["a","b"]],"x":"b "}"#, "", r#"\"b \""#);
}

#[test]
fn an_n_beside_pairs_overrides_neither_their_nodes_nor_a_flag() {
    let game = json!({"edges": [["a", "b"], ["b", "c"]], "nodes": ["a", "b", "c", "d"], "n": 3});
    refused(&game.to_string(), "-x a", "not connected");
    let game = json!({"edges": [["none", "a"], ["a", "b"], ["a", "c"]], "n": 4});
    refused(&game.to_string(), "-x a --no-parent none", "3 nodes");
}

#[test]
fn pairs_keep_their_lines_and_a_bare_minus_one_among_names_is_no_node() {
    let run = solve("{\"edges\":[\n[1,2],\n[2,3],\n[3,-7]\n],\"x\":1}", "");
    assert_eq!(run.json()[0]["rejection"]["line"], 4);
    check("[('a',-1),('b','a'),('c','a')]", "-x b", &[2]);
}

#[test]
fn nodes_are_not_overlooked_for_having_another_of_the_keys() {
    let menu = json!({"label": "a", "children": [{"label": "b", "items": [{"text": "c"}]}]});
    refused(&menu.to_string(), "-x a", "items");
}

#[test]
fn with_their_n_pairs_may_have_any_keys() {
    for [a, b, c] in [
        [json!("07"), json!("7"), json!("7.0")],
        [json!("1"), json!("a"), json!("null")],
        [json!("Ren\u{e9}"), json!("Rene\u{301}"), json!("-")],
        [json!(-1), json!(-7), json!(0)],
    ] {
        let game = json!({"edges": [[a, b], [b, c]], "n": 3, "x": c, "y": b, "moves": [a]});
        check(game.to_string(), "", &[2]);
        check(json!({"tree": {"root": {"val": a}}, "x": a}).to_string(), "", &[0]);
    }
    check(r#"{"edges":[[-1,1],[1,2]],"n":2,"x":1}"#, "", &[1]);
    check(r#"{"edges":[[1.0,2.0],[2,3]],"n":3,"x":1}"#, "", &[2]);
    check(r#"{"edges":[[null,"a"],["a","b"]],"n":3,"x":"a"}"#, "", &[BAD]);
}

#[test]
fn the_options_of_a_request_are_obeyed() {
    for request in [
        r#"{"tree":{"text":"[1,2,3]"},"find_opening":true,"top_moves":2,"include_line":true}"#,
        r#"{"tree":{"text":"[1,2,3]"},"findOpening":true,"topMoves":"2","includeLine":true}"#,
    ] {
        assert_eq!(solve(request, "").json(), solve("[1,2,3]", "--opening --top 2 --line").json());
    }
    for key in ["include_played", "includePlayed"] {
        let game = json!({"edges": [["a", "b"], ["b", "c"], ["c", "d"]], "x": "b", "y": "a", "moves": ["c", "d"], key: true});
        let played = [("first", "b"), ("second", "a"), ("first", "c"), ("first", "d")];
        let played = played.map(|(player, node)| json!({"player": player, "node": node}));
        assert_eq!(solve(game.to_string(), "").json()[0]["played"], json!(played));
        let words = run(&["solve"], game.to_string()).stdout;
        assert!(words.contains("so far:\n  first   b\n  second  a\n  first   c, d"), "{words}");
    }
    let winning = solve(r#"{"root":[1,2,3],"x":2,"top_moves":9,"only_winning":true}"#, "");
    assert_eq!(winning.json(), solve("[1,2,3]", "-x 2 --top 1").json());
}

#[test]
fn names_come_back_and_a_repeated_one_gets_a_suffix() {
    let tree =
        json!({"name": "a", "children": [{"name": "lib"}, {"name": "lib#2"}, {"name": "lib"}]});
    let answer = &solve(tree.to_string(), "-x a").json()[0];
    let nodes: Vec<_> =
        answer["regions"].as_array().unwrap().iter().map(|it| &it["node"]).collect();
    assert_eq!(nodes, ["lib", "lib#2", "lib#3"]);

    let sided =
        json!({"x": "b", "root": {"name": "a", "right": {"name": "b", "left": {"name": "c"}}}});
    let expected: Value = json!([{"node": "a", "size": 1, "side": "parent"}, {"node": "c", "size": 1, "side": "left"}]);
    assert_eq!(solve(sided.to_string(), "").json()[0]["regions"], expected);
}

#[test]
fn nested_children_of_any_depth() {
    const DEPTH: usize = 300_000;
    let opens: String = (0..DEPTH).map(|it| format!(r#"{{"name":"n{it}","children":["#)).collect();
    let run = solve(opens + &"]}".repeat(DEPTH), "-x n9");
    assert_eq!(run.json()[0]["best_move"], "n10");
}

#[test]
fn in_a_packed_form_a_node_0_needs_its_mark() {
    let list = |values: Value| json!({"tree": {"level_order": {"values": values}}}).to_string();
    refused(&list(json!([1, 0, 2])), "-x 2", "if 0 is a node");
    refused(&list(json!([0, 1, -1, 2])), "-x 2 -n 3", "if 0 is a node");
    check(list(json!([1, 0, 2, -1])), "-x 2", &[2]);

    let mut game = json!({"tree": {"edges": {"sources": [0, 1], "targets": [1, 2]}}});
    refused(&game.to_string(), "-x 2", "if 0 is a node");
    check(game.to_string(), "-x 2 -n 3", &[2]);
    game["n"] = json!(3);
    check(game.to_string(), "-x 2", &[2]);

    for unpacked in [
        json!({"root": [1, 0, 2]}),
        json!({"edges": [[0, 1], [1, 2]]}),
        json!({"tree": {"text": "[1,0,2]"}}),
        json!({"tree": {"root": {"val": 1, "left": {"val": 0}, "right": {"val": 2}}}}),
    ] {
        check(unpacked.to_string(), "-x 2", &[2]);
    }
}

#[test]
fn a_bare_nan_is_null() {
    for text in [
        r#"[{"id":1,"parent":NaN},{"id":2,"parent":1.0,"age":NaN},{"id":3,"parent":1.0}]"#,
        r#"{"val":1,"left":{"val":2,"left":NaN},"right":{"val":3},"y":NaN}"#,
        r#"{"root":["1","2",NaN,"3"],"x":NaN}"#,
    ] {
        check(text, "-x 3", &[2]);
    }
    // The reader's pieces are 64 KiB long, and one of them ends within the word.
    for padding in 65_520..65_530 {
        check(format!(r#"{{"a":"{}","y":NaN,"root":[1,2]}}"#, " ".repeat(padding)), "-x 1", &[1]);
    }
    for text in [r#"{"root":[1],NaN:1}"#, r#"{"root":[1],"y":Na}"#, r#"{"root":[1],"y":NaNa}"#] {
        refused(text, "-x 1", "JSON cannot be read");
    }
}

#[test]
fn a_nested_leaf_that_is_named_like_a_null_is_refused() {
    for word in ["null", "nil", "None", "NIL"] {
        let leaf =
            json!({"name": "a", "children": [{"name": word, "children": []}, {"name": "b"}]});
        refused(&leaf.to_string(), "-x a", "may stand for a missing child");
        let inner =
            json!({"name": word, "children": [{"name": word, "children": [{"name": "b"}]}]});
        check(inner.to_string(), "-x b", &[2]);
    }
}
