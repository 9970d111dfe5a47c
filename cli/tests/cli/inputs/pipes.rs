//! Input that comes through a pipe, which may pause.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
};

use crate::support::{run, treecolor};

/// Sends `first`, waits for a line of output, and then sends `rest`. Returns all the output.
fn with_a_pause(flags: &[&str], first: &str, rest: &str) -> String {
    let mut child = treecolor(&[&["solve"], flags].concat()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(first.as_bytes()).unwrap();
    let mut stdout = BufReader::new(child.stdout.take().unwrap());
    let mut output = String::new();
    stdout.read_line(&mut output).unwrap();
    stdin.write_all(rest.as_bytes()).unwrap();
    drop(stdin);
    stdout.read_to_string(&mut output).unwrap();
    child.wait().unwrap();
    output
}

#[test]
fn a_json_game_is_answered_at_its_closing_brace() {
    for game in
        [r#"{"root":[1,2,3],"x":2}"#, r#"[{"x":2,"val":1,"left":{"val":2},"right":{"val":3}}"#]
    {
        let output = with_a_pause(&[], game, "");
        assert!(output.starts_with("The second player wins 2 to 1"), "{output}");
    }
}

#[test]
fn an_array_of_trees_without_a_move_is_answered_at_its_closing_bracket() {
    let trees = r#"[{"val":1,"left":{"val":2}},{"val":1,"right":{"val":3}}]"#;
    let output = with_a_pause(&["--json", "-x", "1"], trees, "");
    assert_eq!(output.matches("\"score\"").count(), 2, "{output}");
}

#[test]
fn a_pause_changes_no_game() {
    for (flags, first, rest) in [
        ("--json", "root = [1], x = 1\nroot = [1,2,3], x = 2\n", "y = 3\n"),
        ("--json --opening", "2\n2\n1 2\n3\n1 2\n", "2 3\n"),
        ("--json", "{\"root\":[1],\"x\":1} oops\n{\"root\":[1,2", ",3],\"x\":2}"),
    ] {
        let flags: Vec<_> = flags.split(' ').collect();
        let whole = run(&[&["solve"], &flags[..]].concat(), [first, rest].concat()).stdout;
        assert_eq!(with_a_pause(&flags, first, rest), whole);
        assert!(
            whole.lines().last().unwrap().contains(r#""first":2"#)
                || whole.contains(r#""second":2"#),
            "{whole}"
        );
    }
}

#[test]
fn in_a_file_nothing_depends_on_time_or_on_where_a_read_ends() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("games.txt");
    // The second game takes a long time to reach, and reads end at several places in those after it.
    let prose = "Some words: about the [game].\n".repeat(20_000);
    let games = "root = [1,2,3], x = 2\ny = 3\n\n".repeat(20_000);
    fs::write(&file, format!("Input: root = [1], x = 1\n{prose}{games}")).unwrap();
    let run = run(&["solve", file.to_str().unwrap()], "");
    assert!(run.stdout.starts_with("1: ") && run.status == 0, "{}", run.stderr);
    assert_eq!(run.stdout.matches("The first player wins 2 to 1").count(), 20_000);
}
