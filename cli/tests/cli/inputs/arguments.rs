//! A game on the command line, whole or as the shell has split it.

use crate::support::{Run, run};

/// Runs a command line as a shell would split it without quotes.
fn run_split(command: &str) -> Run {
    run(&command.split(' ').collect::<Vec<_>>(), "")
}

#[test]
fn n_and_x_may_follow_a_list() {
    let expected = run(&["solve", "--json", "[1,2,3,null,4]", "-x", "1"], "").stdout;
    for words in ["[1,2,3,null,4] 4 1", "[1,2,3,null,4] n=4 x=1", "root=[1,2,3,null,4], x=1"] {
        let run = run_split(&format!("solve --json {words}"));
        assert_eq!((&run.stdout, run.status), (&expected, 0), "{words}: {run:?}");
    }
}

#[test]
fn whole_games_stay_apart() {
    for games in [["[1,2]", "[1,3,4]"], ["1,2", "1,3,4"], ["root=[1,2]", "root=[1,3,4]"]] {
        assert_eq!(run(&["solve", "--json", "-x", "1", games[0], games[1]], "").json().len(), 2);
    }
}

#[test]
fn what_cannot_be_joined_gets_the_right_command() {
    for (words, advice) in [
        ("tree.txt 3 1", "-n 3 -x 1"),
        ("1,2,3 3 1", "-n 3 -x 1"),
        ("[1, -1, 2]", "in quotes"),
        ("[1, 2, 3] -x 1", "in quotes"),
        ("1, 2, 3 -x 1", "in quotes"),
        ("1 null 3 -x 1", "in quotes"),
        ("root = [1,2,3] -x 1", "in quotes"),
    ] {
        let run = run_split(&format!("solve {words}"));
        assert!(run.status == 2 && run.stderr.contains(advice), "{words}: {run:?}");
    }
}
