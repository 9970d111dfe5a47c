//! Games against the solver.

use crate::support::{EXAMPLE, run};

const MET: &str =
    "The colors have met, so no move can change the score. To finish, press Enter or type finish.";

/// What is said, without the boards and the first line.
fn dialogue(flags: &[&str], entries: impl AsRef<[u8]>) -> Vec<String> {
    let run = run(&[&["play"], flags].concat(), entries);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    let said = run.stdout.lines().skip(1).filter(|line| line.starts_with(char::is_alphabetic));
    said.map(str::to_owned).collect()
}

#[test]
fn following_the_hint_wins_and_the_solver_passes() {
    let expected = [
        "Your move (any uncolored node): hint",
        "Take node 1. With perfect play you win 2 to 1.",
        "Your move (any uncolored node): 1",
        "The solver takes node 2.",
        "You take node 3, your only move.",
        "You win 2 to 1.",
    ];
    assert_eq!(dialogue(&["[1,2,3]"], "hint\n1\n3\n"), expected);
    let expected = [
        "Your move (any uncolored node): 1",
        "The solver has no move and must pass.",
        "You take node 3, your only move.",
        "You win 2 to 1.",
    ];
    assert_eq!(dialogue(&["[1,2,3]", "-x", "2"], "1\n3\n"), expected);
}

#[test]
fn the_solver_takes_the_rest_when_you_must_pass() {
    let expected = [
        "The solver takes node 2.",
        "Your move (any uncolored node): 8",
        "The solver takes node 4.",
        "You have no move and must pass. The solver takes 8 more nodes.",
        "You lose 1 to 10.",
    ];
    assert_eq!(dialogue(&[EXAMPLE, "--as", "second"], "8\n"), expected);
}

#[test]
fn a_wrong_entry_is_explained_and_asked_again() {
    let long = format!("6{}\n", " ".repeat(1 << 20));
    let entries = [b"undo\n3\n99\n1\n9\n\xff\x1b[2J\n", long.as_bytes(), b"QUIT\n6\n"].concat();
    let mut said = dialogue(&[EXAMPLE], entries);
    assert!(said.iter().all(|line| line.len() < 100 && !line.contains('\x1b')));
    said.retain(|line| !line.starts_with("Your move"));
    let unclear = "That is not a move. Enter a node, or hint, undo or quit.";
    let expected = [
        "You have made no move to undo.",
        "The solver takes node 1.",
        MET,
        "The tree has no node 99.",
        "Node 1 is already colored.",
        "Node 9 is not next to any of yours.",
        unclear,
        unclear,
        "You left the game.",
    ];
    assert_eq!(said, expected);
}

#[test]
fn an_entry_may_take_1024_bytes_with_its_line_end() {
    for (length, is_read) in [(1024, true), (1025, false)] {
        let said = dialogue(&["[1,2,3]"], format!("1{}\n", " ".repeat(length - 2)));
        assert_eq!(said[1] == "The solver takes node 2.", is_read, "{said:?}");
    }
}

#[test]
fn undo_takes_back_a_move_and_its_reply() {
    let expected = [
        "Your move (any uncolored node): 3",
        "The solver takes node 1.",
        MET,
        "Your move (6, 7): u",
        "You take back node 3.",
        "Your move (any uncolored node): 2",
        "The solver takes node 1.",
        MET,
        "Your move (4, 5): ",
        "You left the game.",
    ];
    assert_eq!(dialogue(&[EXAMPLE], "3\nu\n2"), expected);
}

#[test]
fn once_the_colors_have_met_the_game_can_be_finished() {
    for finish in ["finish", ""] {
        let said = dialogue(&[EXAMPLE], format!("finish\n2\n{finish}\n"));
        assert_eq!(said[1], "The colors have not met, so the score is still open.");
        assert_eq!(said[4..], [MET, &format!("Your move (4, 5): {finish}"), "You win 7 to 4."]);
    }
}

#[test]
fn a_long_run_of_forced_moves_stops_to_ask() {
    let chain: Vec<_> = (1..1000).map(|node| [node, node + 1]).collect();
    let said = dialogue(&[&format!("{chain:?}"), "-x", "1"], "2\nfinish\n");
    assert_eq!(said.iter().filter(|line| line.ends_with("your only move.")).count(), 50);
    assert_eq!(said.last().unwrap(), "You win 999 to 1.");
}

#[test]
fn enter_goes_on_with_forced_moves_before_the_colors_have_met() {
    let chain: Vec<_> = (1..1000).map(|node| [node, node + 1]).collect();
    let said = dialogue(&[&format!("{chain:?}"), "-x", "1"], "1000\n\n");
    let count = |text| said.iter().filter(|line| line.contains(text)).count();
    assert_eq!(count("your only move."), 100, "{said:?}");
    assert_eq!(count("You have only one move."), 2, "{said:?}");
}

#[test]
fn nodes_go_by_their_names() {
    let said = dialogue(&["child,parent\nb,a\nq,b\nNew York,q\nz,q", "-x", "b"], "hint\nq\nz\n");
    assert_eq!(said[1], "Take node q. With perfect play you win 3 to 2.");
    assert!(said.contains(&"Your move (New York, z): z".to_owned()), "{said:?}");
    assert_eq!(said.last().unwrap(), "You win 3 to 2.");
}

#[test]
fn the_board_gives_nothing_away() {
    let board = run(&["play", "[1,2,3]", "-x", "2"], "").stdout;
    assert!(board.contains("[2]x"), "{board}");
    assert!(!board.contains('*') && !board.contains("(1)") && !board.contains("(3)"), "{board}");
}

#[test]
fn a_random_tree_can_be_played_again() {
    let first = run(&["play"], "").stdout;
    let flags = first.split(['(', ')']).nth(1).unwrap();
    let again = run(&["play"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>(), "");
    assert_eq!(again.stdout, first);
}

#[test]
fn a_game_that_cannot_be_played_is_refused() {
    for (input, status, words) in [
        ("-", 2, "standard input is for your moves"),
        ("[1,1,2]", 1, "twice"),
        ("[1,?]", 1, "<argument>:1:"),
        ("missing.txt", 1, "missing.txt: "),
    ] {
        let run = run(&["play", input], "");
        assert_eq!((run.status, run.stdout.as_str()), (status, ""));
        assert!(run.stderr.contains(words), "{run:?}");
    }
}
