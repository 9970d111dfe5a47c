//! Each kind of input, as people write it.

use std::fs;

use serde_json::json;

use crate::support::{Run, run};

/// Stands for a rejected game among the second player's scores.
const BAD: i64 = -1;

fn solve(text: impl AsRef<[u8]>, flags: &str) -> Run {
    run(&[&["solve", "--json"], &flags.split_whitespace().collect::<Vec<_>>()[..]].concat(), text)
}

/// Asserts the second player's score in each game, from a pipe and from a file.
#[track_caller]
fn check(text: impl AsRef<[u8]>, flags: &str, expected: &[i64]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, &text).unwrap();
    for run in [solve(&text, flags), solve("", &format!("{flags} {}", file.path().display()))] {
        let scores: Vec<_> =
            run.json().iter().map(|it| it["score"]["second"].as_i64().unwrap_or(BAD)).collect();
        let input = String::from_utf8_lossy(text.as_ref());
        assert_eq!(
            (&scores[..], run.status),
            (expected, i32::from(expected.contains(&BAD))),
            "{input:.300}\n{run:?}"
        );
    }
}

#[track_caller]
fn refused(text: &str, flags: &str, words: &str) {
    let run = solve(text, flags);
    assert!(run.status == 1 && !run.stdout.contains("\"score\""), "{text}\n{run:?}");
    assert!(run.stdout.contains(words) || run.stderr.contains(words), "{text}\n{run:?}");
}

#[test]
fn a_list_in_any_spelling() {
    for list in [
        "[1,2,null,3,4]",
        "{1; 2; #; 3; 4}",
        "{\"1\",\"2\",\"#\",\"3\",\"4\"}",
        "1 2 N 3 4\n\n",
        "root = 1,2,nil,3,4",
        "root = \\[1,2,None,3,4\\]",
        "［1，2，null，3，4］",
        "\"[1 2 <nil> 3 4]\"",
        "[\n  1, 2, -1,\n\n  3, 4,\n]",
        "```json\n[1,2,null,3,4]\n```\n",
        "// the tree\n`[1,2,null,3,4]`",
    ] {
        check(list, "-x 1", &[3]);
        assert_eq!(
            run(&["solve", "--json", list, "-x", "1"], "").json()[0]["score"]["second"],
            3,
            "{list}"
        );
    }
}

#[test]
fn example_lines_with_all_around_them() {
    for (text, scores) in [
        ("Input: root = [1,2,3,4,5], n = 5, x = 3", &[4][..]),
        ("**Input:** `root = [1,2,3,4,5]`, `n = 5`, `x = 3`.", &[4]),
        ("输入：root = [1,2,3,4,5]，n = 5，x = 3\n输出：true\n解释：选 1\n", &[4]),
        ("Input:\nroot\n=\n[1,2,\n3,4,5],\nn =\n5\n, x\n= 3\nOutput:\ntrue\n", &[4]),
        ("x = 3, n = 5, root = [1,2,3,4,5]\nx = 1, n = 3, root = [1,2,3]", &[4, 1]),
        ("root = [1,2,3,4,5], x = 3,\ny = 4, moves = [1]", &[3]),
        ("root = [1,2,3], x = 1\nn = 9\n", &[BAD]),
        ("edges = [[1,2],[2,3]], x = 1", &[2]),
        ("edges = [0,1,2,3], x = 1", &[BAD]),
        ("Input: root = [1],\nx = 1 Output: false Input: root = [1,2,3], x = 2", &[0, 2]),
        ("Input: [1,2,3]\n3\n2", &[2]),
        ("root = [1,2,3,4,5]\nn = 5\nx = 4\ny = 5", &[1]),
        ("root = [1,2,3,4,5], x = 4\ny = 5, root = [1,2,3,4,5], x = 4", &[4, 1]),
        ("Example 1: root = [1], x = 1\nOutput: false\nExample 2: x = 2, root = [1,2,3]", &[0, 2]),
        ("Input: root = [1], x = 1\nOutput: false\nInput root = [1,2,3], x = 2", &[0, 2]),
        ("Example 1:\nn = 9\nx = 1\nroot = [1,2,3]", &[BAD]),
        (
            "1145. A game\nTwo play on 1 to n.\n\n### Example 1:\n> Input: root = [1,2,3], n = 3, x = 2\n> Output: true\n\
             > Explanation: With x = 2, take\n1 and then 3.\n\nExample 2\nInput: root = [1], n = 1, x = 1\nConstraints:\n1 <= x <= n",
            &[2, 0],
        ),
        (
            "Example 1: Input: root = [1,2,3], x = 2 Output: true Example 2: Input: root = [1], x = 1",
            &[2, 0],
        ),
    ] {
        check(text, "", scores);
    }
}

#[test]
fn the_test_case_box_and_a_list_per_line() {
    check("[1,2,3]\n3\n2\n\n[1,2,3,4,5]\n5\n3", "", &[2, 4]);
    check(r#""[1,2,3]\n3\n2\n[1]\n1\n1""#, "", &[2, 0]);
    check("[1,2,3]\n3\n2\n[1,2,3]\n4\n2\n", "-x 1", &[1, BAD]);
    check("[1,2,3]\n[1]\n\n[1,2,null,3,null,4]\n", "--opening", &[1, 0, 2]);
}

#[test]
fn a_bad_pasted_game_costs_no_other() {
    for bad in [
        "[1,2\n3\n1",
        "[1,,2]\n3\n1",
        "[1,2,3]\n3x\n1",
        "[1,2,3]\n3\n1.5",
        "[1,2,3]\n3",
        "what",
        "root = [1,2, n = 3, x = 1",
        "root = [1], x = 1, z = 2",
        "root = [1], x = 1, x = 1",
    ] {
        check(format!("[1,2,3]\n3\n2\n{bad}\n[1]\n1\n1\n"), "", &[2, BAD, 0]);
    }
}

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
fn what_json_cannot_mean_is_named() {
    for (game, words) in [
        (r#"{"root":{"val":1,"children":[{"val":2}]}}"#, "children"),
        (r#"{"root":{"val":1,"left":{"value":2}}}"#, r#"no \"val\""#),
        (r#"{"root":{"val":1,"left":{"val":-1}}}"#, "-1 is negative"),
        (r#"{"root":{"val":1,"left":2}}"#, "a node or null"),
        (r#"{"root":{"val":1,"left":null,"Left":{"val":2}}}"#, "twice"),
        (r#"{"root":[1],"x":1,"X":2}"#, "twice"),
        (r#"{"root":[1],"edges":[[1,2]]}"#, "not both"),
        (r#"{"root":[1],"n":1.5}"#, "1.5"),
        (r#"{"root":[1,2],"y":2,"moves":[null]}"#, "passes are not listed"),
        (r#"{"edges":[[1,2,3]]}"#, "must be a pair"),
        (r#"{"tree":[1]}"#, "no tree"),
        ("{'root': [1]}", "JSON cannot be read"),
    ] {
        refused(game, "-x 1", words);
    }
}

#[test]
fn an_edge_table_in_any_layout() {
    for table in [
        "1 2\n2 3\n2 4",
        "4\n1\t2\n\n3\t2\n2\t4\n",
        "1, 2\n2, 3\n2, 4\n",
        "\"1\",\"2\"\n\"2\",\"3\"\n\"2\",\"4\"\n",
        "1，2\n2，3\n2，4\n",
        "# Nodes: 4 Edges: 3\n1 2\n2 3\n2 4\n",
        "Staff in 2024,,\n,,\n,boss,worker\n,1,2\n,,\n,2,3\n,2,4\n",
        "sep=;\nname;ID;Parent ID\n\"a;b\";1;\nb;2;1\nc;3;2\nd;4;2\n",
        "id,parent\n1,NaN\n2,1.0\n3,2.0\n4,2.0\n",
        "child parent\n2 1\n1\n3 2\n4 2\n",
        "1,\n2,1\n3,2\n4,2\n",
        "w;to;from\n0,5;2;1\n1,5;3;2\n2;4;2\n",
        "n m\n4 3\n1 2\n2 3\n2 4\n",
        "vertices,edges\n4,3\n1,2\n2,3\n2,4\n",
        "Sample input:\n2024-12-01\n4\n1 2\n2 3\n2 4\n",
        "4,\n1,2\n2,3\n2,4\n",
        "```csv\n1,2\n2,3\n2,4\n```\n",
        ",1\n1,2\n2,3\n2,4\n",
        "[[1, 2], [2, 3], [2, 4]]",
        "[\n  [\n    1,\n    2\n  ],\n  [2, 3],\n  [2, 4]\n]",
        "[(1, 2), (2, 3), (2, 4)]",
    ] {
        check(table, "-x 1", &[3]);
    }
    check("source target\n4 3\n0 1\n1 2\n1 3\n", "-x 0", &[4]);
    check("id,parent\n1,\n", "-x 1", &[0]);
}

#[test]
fn what_a_table_cannot_mean_is_named() {
    for (table, words) in [
        ("4 3\n0 1\n1 2\n1 3\n", "ambiguous"),
        ("My tree\n4 3\n0 1\n1 2\n1 3\n", "ambiguous"),
        ("5\n1 2\n2 3\n", "n is 5"),
        ("1,2,9\n1,3,8\n", "3 columns"),
        ("1,2x\n2,3\n", "line 1, column 3"),
        ("1x,2x\n2,3\n1,2\n", "1x"),
        ("1 2\nend\n", "end"),
        ("parent,child\n#DIV/0!,2\n1,3\n", "#DIV/0!"),
        ("1 2\n1,3\n1,4\n", "line 1"),
        ("1->2\n1 3\n1 4\n", "1->2"),
        ("1,2,9\n1 3\n1 4\n", "1,2,9"),
        ("parent,child\n1,2\n1,3\n3", "no node"),
        ("parent child\n1 2\n1 3\n3", "lacks a cell"),
        ("source,target\n1,2\n1,3\nN/A,3", "lacks a cell"),
        ("1,2\n1,3\n3,", "lacks a cell"),
        ("1 2\n3\n1 4\n", "one value"),
        ("1 2\n2 -3\n", "-3 is negative"),
        ("1 2\n2 1.000\n", "1.000"),
        ("1 2\n2 99999999999\n", "out of range"),
        ("id,parent\n1,\n2,1\n3,\n", "one root"),
        ("id,parent\n9,\n2,1\n", "not connected"),
        ("id,parent\n,1\n2,1\n", "no node"),
        ("w,from,to\n0,5,1,2\n", "more columns"),
        ("1 2\n2 3\n3 1\n", "cycle"),
        ("1 2\n3 4\n", "not connected"),
    ] {
        refused(table, "-x 1", words);
    }
}

#[test]
fn heap_and_parents_are_read_only_by_name() {
    let both = "[1,2,3,4,null,5,null,6,null,null,null,7]";
    check(both, "-x 1", &[4]);
    check(both, "-x 1 --format heap", &[3]);
    check(format!("{{\"root\":{both}}}"), "-x 1 --format heap", &[3]);
    check("[2,2,-1,0]\n[-1]\n", "-x 0 --format parents", &[2, 0]);
    refused("[1,null,2,null,null,null,3]", "-x 1", "--format heap");
    refused("[1,null,2,3]", "-x 1 --format heap", "no parent");
    for (parents, words) in [
        ("[-1,-1]", "2 roots"),
        ("[1,0]", "0 roots"),
        ("[-1,2]", "is 2"),
        ("[-1,2,1]", "not connected"),
    ] {
        refused(parents, "-x 0 --format parents", words);
    }
}

#[test]
fn any_encoding_and_line_ending() {
    for text in ["[1,2,3]\n3\n2\n", "{\"root\":[1,2,3],\n\"x\":2}", "Titre é\n1;2\n1;3\n"] {
        for text in ["\n", "\r\n", "\r"].map(|end| text.replace('\n', end)) {
            for text in [format!("\u{feff}{text}"), text] {
                check(&text, "-x 2", &[2]);
                check(
                    text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
                    "-x 2",
                    &[2],
                );
                check(
                    text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>(),
                    "-x 2",
                    &[2],
                );
            }
        }
    }
    check(b"Soci\xe9t\xe9\n1;2\n1;3\n", "-x 2", &[2]);
}

#[test]
fn an_error_gives_the_file_line_column_and_an_excerpt() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("games.txt");
    let name = file.to_str().unwrap();
    fs::write(&file, "[1]\n\nroot = ［1，2，\n  3，four］\n").unwrap();
    let stderr = run(&["solve", "-x", "1", name], "").stderr;
    assert!(
        stderr.starts_with(&format!("error: {name}:4:5: game 2: \"four\" is neither")),
        "{stderr}"
    );
    assert!(stderr.ends_with("(near `3，four］`)\n"), "{stderr}");

    let rejection = &run(&["solve", "-x", "1", "--json", name], "").json()[1]["rejection"];
    assert_eq!(
        [&rejection["reason"], &rejection["file"], &rejection["line"]],
        [&json!("malformed"), &json!(name), &json!(4)]
    );
}

#[test]
fn what_holds_no_game_is_an_error() {
    for text in ["", " \n\n", "just words\n", "Input:\nOutput: true\n"] {
        refused(text, "-x 1", "no game");
    }
    refused("PK\x03\x04\x14\0\0\0", "-x 1", "not text");
}

#[test]
fn the_size_limit_is_for_each_game() {
    for (game, long) in [
        ("[1,2,3]\n", format!("[{}", "1,\n".repeat(1000))),
        ("{\"root\":[1,2,3]}\n", format!("{{\"root\":[{}", "1,".repeat(1000))),
    ] {
        let run = solve(game.repeat(500) + &long, "-x 2 --max-game-size 1KiB");
        assert_eq!((run.status, run.json().len()), (1, 500), "{}", run.stderr);
        assert!(
            run.stderr.contains("longer than the limit of 1.0 KiB (--max-game-size)"),
            "{}",
            run.stderr
        );
    }
    refused(&"1 2\n".repeat(1000), "-x 1 --max-game-size 1KiB", "--max-game-size");
}

#[test]
fn no_mangled_input_makes_it_panic() {
    let samples = [
        "Example 1:\n**Input:** root = \\[1，2,null\\], n = 2, x = 1\nOutput: é\n[[1,2],(3,4)]\n",
        "[{\"id\":\"é\\n\",\"root\":{\"val\":1,\"left\":{\"val\":2}},\"moves\":\"1\"},\n{\"edges\":[[1,2]]}]",
        "Titre é;\n\"id\";parent\n1;\n2;1\n\n3，1\n",
    ];
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    for name in 0..3000 {
        let mut text = samples[name % 3].as_bytes().to_vec();
        for _ in 0..rng.usize(1..6) {
            let (at, byte) =
                (rng.usize(..text.len()), rng.choice(samples.concat().into_bytes()).unwrap());
            text.splice(at..at + rng.usize(0..=1), rng.bool().then_some(byte));
        }
        fs::write(folder.path().join(format!("f{name}")), text).unwrap();
    }
    let mut command = crate::support::treecolor(&["solve", "--json", "-x", "1"]);
    let run =
        Run::of(command.args((0..3000).map(|name| format!("f{name}"))).current_dir(&folder), "");
    assert!(run.status == 1 && !run.stderr.contains("panicked"), "{}", run.stderr);
    assert!(run.json().len() > 3000);
}
