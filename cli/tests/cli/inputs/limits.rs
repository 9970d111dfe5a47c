//! `--max-game-size`, `--max-nodes` and the limit on nesting.

use std::io::Write;

use super::{BAD, check, refused, solve};
use crate::support::treecolor;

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
fn a_game_may_be_exactly_as_long_as_the_size_limit() {
    for game in [r#"{"root":[1,2,3],"x":2}"#, "root = [1,2,3], x = 2", "1 2\n1 3\n"] {
        check(game, &format!("-x 2 --max-game-size {}B", game.len()), &[2]);
        refused(game, &format!("-x 2 --max-game-size {}B", game.len() - 1), "--max-game-size");
    }
}

#[test]
fn a_game_past_max_nodes_costs_no_other() {
    let many = |item: fn(usize) -> String| (2..150_000).map(item).collect::<String>();
    let items = many(|node| format!(",{node}"));
    let pairs = many(|node| format!(",[1,{node}]"));
    for (good, large) in [
        ("[1,2,3]\n", format!("[1{items}]\n")),
        ("[1,2,3]\n", format!("[1{}]\n", items.replace(',', ",\n"))),
        ("[1,2,3]\n", "[1,2,3,4]\n".to_owned()),
        ("{\"root\":[1,2,3]}", format!("{{\"root\":[1{items}]}}")),
        ("{\"root\":[1,2,3]}", format!("{{\"edges\":[[0,1]{pairs}]}}")),
    ] {
        check(format!("{good}{large}{good}"), "-x 2 --max-nodes 3", &[2, BAD, 2]);
        refused(&large, "-x 2 --max-nodes 3", "--max-nodes");
    }
    check("3\n2\n1 2\n6\n1 2\n1 3\n1 4\n1 5\n1 6\n2\n1 2\n", "-x 2 --max-nodes 3", &[1, BAD, 1]);
}

#[test]
fn nesting_that_holds_no_node_has_a_limit() {
    let list = "[1,2,3]\n";
    let object = "{\"root\":[1,2,3]}\n";
    for (good, start, level) in [
        (list, "", "["),
        (list, "edges = ", "("),
        (object, "{\"root\":", "["),
        (object, "", "{\"a\":"),
    ] {
        let deep = start.to_owned() + &level.repeat(200_000);
        refused(&deep, "-x 2", "more than 1000 deep");
        check(format!("{good}{deep}\n{good}"), "-x 2", &[2, BAD, 2]);
        refused(&deep.replace(level, &format!("{level}\n")), "-x 2", "the rest was not read");
    }
    check(
        format!(r#"{{"root":[1,2,3],"a":{}{}}}"#, "[".repeat(999), "]".repeat(999)),
        "-x 2",
        &[2],
    );

    // Each node's key comes after its child, as it does when keys are sorted.
    let ends: String = (1..=3000).map(|value| format!(r#","val":{value}}}"#)).collect();
    check(r#"{"left":"#.repeat(3000) + "null" + &ends, "-x 1", &[2999]);
    let rows = (1..=3000).map(|id| format!(r#"{{"id":{id},"parent":{},"reports":["#, id - 1));
    check(rows.collect::<String>() + &"]}".repeat(3000), "-x 1", &[2999]);
}

#[test]
fn a_table_is_not_read_beyond_max_nodes() {
    let mut child = treecolor(&["solve", "--opening", "--max-nodes", "1000"]).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let unread = (2..1_000_000).find(|node| writeln!(stdin, "1,{node}").is_err());
    drop(stdin);
    let stderr = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert!(unread.is_some() && stderr.contains("limit of 1000 nodes (--max-nodes)"), "{stderr}");
}
