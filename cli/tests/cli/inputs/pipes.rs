//! Input that comes through a pipe, which may pause.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
};

use crate::support::{Run, run, treecolor};

/// Sends `first`, waits for a line of output, and then sends `rest`. Returns that line and the run.
fn with_a_pause(flags: &[&str], first: &str, rest: &str) -> (String, Run) {
    let mut child = treecolor(&[&["solve"], flags].concat()).spawn().unwrap();
    let (mut stdin, mut line) = (child.stdin.take().unwrap(), String::new());
    stdin.write_all(first.as_bytes()).unwrap();
    let mut stdout = BufReader::with_capacity(1, child.stdout.take().unwrap());
    stdout.read_line(&mut line).unwrap();
    stdin.write_all(rest.as_bytes()).unwrap();
    drop(stdin);
    child.stdout = Some(stdout.into_inner());
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (line, Run { status: output.status.code().unwrap(), stdout, stderr })
}

#[test]
fn a_quiet_pipe_gets_its_answer() {
    for (flags, game) in [
        (&[][..], "root = [1,2,3], x = 2\n"),
        (&[], "root = [1,2,3]\nx = 2\nOutput:\n"),
        (&[], "{\"root\":[1,2,3],\"x\":2}"),
        (&["-x", "2"], "[1,2,3]\n"),
    ] {
        let (line, run) = with_a_pause(flags, game, "");
        assert_eq!(
            (&line[..], run.status),
            ("The second player wins 2 to 1 by taking node 1.\n", 0)
        );
    }
}

#[test]
fn a_move_that_comes_after_the_answer_is_an_error() {
    for late in ["y = 3\n", "y = 1, moves = [3]\n", "moves = [3]\n", "n = 9\n"] {
        let rest = format!("{late}root = [1,2,3], x = 1\n");
        let (_, run) = with_a_pause(&["--json"], "root = [1,2,3], x = 2\n", &rest);
        let [late, next] = &run.json()[..] else { panic!("{run:?}") };
        assert!(late["rejection"]["message"].as_str().unwrap().contains("had paused"), "{run:?}");
        assert_eq!((run.status, &next["best_move"]), (1, &2.into()));
    }
}

#[test]
fn what_changes_no_answer_may_come_late() {
    for late in ["Output: true\nExplanation: take 1.\n", "n = 3\n"] {
        let (_, run) = with_a_pause(&["--json"], "Input: root = [1,2,3], x = 2\n", late);
        assert_eq!((run.status, &run.stdout[..], &run.stderr[..]), (0, "", ""));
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
