//! What `treecolor solve` prints, and how it exits.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use serde_json::json;

use crate::{
    fixtures::Port,
    relay::{Link, Relay},
    support::{EXAMPLE, Run, process::Process, run, treecolor},
};

#[test]
fn one_game_is_explained_in_words() {
    let run = run(&["solve", EXAMPLE, "-x", "3"], "");
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    assert!(run.stdout.starts_with("The second player wins 8 to 3 by taking node 1.\n"), "{run:?}");
    assert!(run.stdout.contains("8 nodes  through its parent, node 1"), "{run:?}");
}

#[test]
fn the_classic_question_gets_the_judges_word_and_the_other_winning_replies() {
    for (tree, x, expected) in [
        (EXAMPLE, "3", "Answer: true. 3 other replies win: 2, 4, 5."),
        (
            "[[1,2],[2,3],[3,4],[4,5],[5,6],[6,7],[7,8],[8,9]]",
            "1",
            "Answer: true. 6 other replies win, such as 3, 4, 5, 6, 7.",
        ),
        ("[1,2,3]", "2", "Answer: true. No other reply wins."),
        ("[1,2,3]", "1", "Answer: false. No reply wins."),
    ] {
        assert_eq!(run(&["solve", tree, "-x", x], "").stdout.lines().nth(1), Some(expected));
    }
    assert!(!run(&["solve", EXAMPLE, "-x", "3", "-y", "1"], "").stdout.contains("Answer"));
}

#[test]
fn the_short_help_leaves_the_server_to_the_long_one() {
    for command in ["solve", "play"] {
        let [short, long] = ["-h", "--help"].map(|flag| run(&[command, flag], "").stdout);
        assert!(
            short.contains("-x <NODE>") && !short.contains("--tls") && !short.contains("--server")
        );
        assert!(long.contains("--tls-ca") && long.contains("--server"));
    }
}

#[test]
fn a_batch_gets_a_line_a_game_and_ids_stay_text() {
    let games = r#"{"root":[1,2,3],"x":1,"id":"a\u001b[2J\nb\u202e"}
{"root":[1,2,3],"x":9}
{"root":[1,2,3,4],"x":2}
{"root":[1],"x":1}"#;
    let run = run(&["solve"], games);
    let expected = [
        r"a\u{1b}[2J\nb\u{202e}: The first player wins 2 to 1. The second player's best move is node 2. Answer: false. No reply wins.",
        "3: It is a draw, 2 to 2. The second player's best move is node 1. Answer: false. No reply wins.",
        "4: The first player wins 1 to 0. The game is over. Answer: false. No reply wins.",
    ];
    assert_eq!(run.stdout.lines().collect::<Vec<_>>(), expected);
    assert_eq!(run.stderr, "error: <stdin>:2: game 2: x is 9, but the tree has no such node\n");
    assert_eq!(run.status, 1);
}

#[test]
fn json_has_the_documented_keys_in_order() {
    let solved = run(&["solve", "--json"], format!(r#"{{"id":"a","root":{EXAMPLE},"x":3}}"#));
    assert_eq!(
        solved.stdout.trim_end(),
        r#"{"id":"a","second_player_wins":true,"outcome":"second_wins","score":{"first":3,"second":8},"to_move":"second","best_move":1,"regions":[{"node":1,"size":8,"side":"parent"},{"node":6,"size":1,"side":"left"},{"node":7,"size":1,"side":"right"}]}"#
    );
    let rejected = run(&["solve", "--json", "[1,2,3]", "-x", "1", "-n", "9"], "");
    assert_eq!(
        rejected.stdout.trim_end(),
        r#"{"id":"1","rejection":{"reason":"count_mismatch","message":"n is 9, but the tree has 3 nodes","field":"n"}}"#
    );
    assert_eq!((solved.status, rejected.status), (0, 1));
}

#[test]
fn lists_and_a_finished_game_show_in_json() {
    let opening = run(&["solve", "--json", "[[0,1]]", "--opening", "--top", "1", "--line"], "");
    let score = json!({"first": 1, "second": 1});
    let expected = json!({
        "id": "1", "second_player_wins": false, "outcome": "draw", "score": score,
        "to_move": "first", "best_move": 0,
        "top_moves": [{"node": 0, "outcome": "draw", "score": score}],
        "line": [{"player": "first", "node": 0}, {"player": "second", "node": 1}],
    });
    assert_eq!(opening.json(), [expected]);

    let over = run(&["solve", "--json", "[[0,1]]", "-x", "0", "-y", "1", "--top", "all"], "");
    let expected = json!({
        "id": "1", "second_player_wins": false, "outcome": "draw", "score": score,
        "regions": [{"node": 1, "size": 1}],
    });
    assert_eq!(over.json(), [expected]);
}

#[test]
fn the_board_is_listed_for_the_flag_and_for_the_key() {
    let expected = json!([
        {"node": 1, "owner": "second", "is_legal_move": true},
        {"node": 2, "parent": 1, "side": "right", "color": "first", "owner": "first"},
    ]);
    let by_flag = run(&["solve", "--json", "--board", "[1,null,2]", "-x", "2"], "");
    assert_eq!(by_flag.json()[0]["board"], expected);
    let by_key = run(&["solve", "--json"], r#"{"root":[1,null,2],"x":2,"includeBoard":true}"#);
    assert_eq!(by_key.json()[0]["board"], expected);

    let without_json = run(&["solve", "--board", "[1]", "-x", "1"], "");
    assert_eq!(without_json.status, 2);
}

#[test]
fn the_board_of_a_table_has_the_tables_own_parents() {
    let table = "name,manager\nCy,Bo\nBo,Ada\nAda,\n";
    let expected = json!([
        {"node": "Ada", "owner": "second", "is_legal_move": true},
        {"node": "Bo", "parent": "Ada", "owner": "second", "is_legal_move": true},
        {"node": "Cy", "parent": "Bo", "color": "first", "owner": "first"},
    ]);
    let run = run(&["solve", "--json", "--board", "-x", "Cy"], table);
    assert_eq!(run.json()[0]["board"], expected);
}

#[test]
fn flags_replace_the_inputs_own_values() {
    let game = format!(r#"{{"root":{EXAMPLE},"n":5,"x":1,"y":3,"moves":[99]}}"#);
    let moved =
        run(&["solve", "--json", "-n", "11", "-x", "3", "-y", "2", "--moves", "6,1"], &game);
    assert_eq!(moved.json()[0]["score"], json!({"first": 3, "second": 8}));
    let opening = run(&["solve", "--json", "-n", "11", "--opening"], &game);
    assert_eq!(opening.json()[0]["best_move"], 2);
}

#[test]
fn an_illegal_move_is_named_with_its_turn_and_cause() {
    let run = run(&["solve", EXAMPLE, "-x", "3", "-y", "2", "--moves", "1,7"], "");
    let expected = "moves[1] is 7, on the second player's turn, but that node is not next to any \
         of theirs; choose one that is";
    assert_eq!((run.status, run.stderr), (1, format!("error: {expected}\n")));
}

#[test]
fn each_kind_of_failure_has_its_exit_status_and_one_line() {
    let port = Port::reserve();
    let closed = port.address().to_string();
    for (args, status, words) in [
        (&["solve", "no-such-file"][..], 1, "no-such-file: No such file"),
        (&["solve", "[1,2,3]", "-x", "1", "--max-nodes", "2"], 1, "--max-nodes"),
        (&["solve", "[1]", "--opening", "-x", "1"], 2, "cannot be used with"),
        (&["solve", "[1]", "--top", "many"], 2, "give a number, or all"),
        (&["solve", "[1]", "--server", "a b"], 2, "not an address"),
        (&["solve", "[1]", "-x", "1", "--server", &closed], 3, "refused"),
    ] {
        let run = run(args, "");
        assert_eq!(
            (run.status, run.stdout.as_str(), run.stderr.lines().count()),
            (status, "", 1),
            "{run:?}"
        );
        assert!(run.stderr.contains(words), "{run:?}");
    }
}

#[test]
fn a_tree_of_exactly_max_nodes_is_solved() {
    let status = |limit| run(&["solve", "[1,2,3]", "-x", "1", "--max-nodes", limit], "").status;
    assert_eq!(["3", "2"].map(status), [0, 1]);
}

#[test]
fn a_file_that_cannot_be_read_costs_no_other() {
    let run = run(&["solve", "--json", "-x", "1", "[1]", "no-such-file", "-"], "[1,2,3]");
    let ids: Vec<_> = run.json().iter().map(|answer| answer["id"].clone()).collect();
    assert_eq!((run.status, ids), (1, vec![json!("1"), json!("2")]));
}

#[test]
fn a_line_of_json_is_answered_before_the_next_comes() {
    let mut child = treecolor(&["solve", "--json"]).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    let good = (r#"{"root":[1,2,3],"x":2}"#, r#""second":2"#);
    for (line, answer) in [good, ("{}", "no tree"), good, (r#"{"id":"a"#, "not closed"), good] {
        writeln!(stdin, "{line}").unwrap();
        assert!(answers.next().unwrap().unwrap().contains(answer), "{line}");
    }
    drop(stdin);
    assert!(answers.next().is_none() && child.wait().unwrap().code() == Some(1));
}

#[test]
fn a_game_that_breaks_every_connection_costs_no_other() {
    // On the wire, this x is the four bytes at which the relay cuts a connection.
    let x = 0x61 | 0x62 << 7 | 0x63 << 14 | 0x64 << 21;
    let server = Process::serve(&[]);
    let link = Link { cuts_at: Some(b"\xe1\xe2\xe3\x64"), ..Link::default() };
    let relay = Relay::start(&server.address, link);
    let game = |id| json!({"id": id, "root": [1, 2, 3], "x": if id == 100 { x } else { 2 }});
    let games: String = (0..3000).map(|id| format!("{}\n", game(id))).collect();
    let run = run(&["solve", "--json", "--server", &relay.address], games);
    let answered = run.json().into_iter().map(|it| (it["id"].clone(), it["best_move"].clone()));
    let others = (0..3000).filter(|&id| id != 100).map(|id| (json!(id.to_string()), json!(1)));
    assert!(answered.eq(others), "{}", run.stderr);
    assert_eq!((run.status, run.stderr.lines().count()), (3, 1), "{}", run.stderr);
    assert!(run.stderr.starts_with("error: <stdin>:101: game 100: "), "{}", run.stderr);
}

#[test]
fn a_batch_ends_when_no_server_is_left() {
    let server = Process::serve(&[]);
    let args = ["solve", "--json", "--retry-for", "100ms", "--server", &server.address];
    let mut child = treecolor(&args).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let game = "{\"root\":[1],\"x\":1}\n";
    stdin.write_all(game.as_bytes()).unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    drop(server);
    // Standard input stays open, so only the outage can end the run.
    stdin.write_all(game.repeat(3).as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), stderr.lines().count()), (Some(3), 1), "{stderr}");
    assert!(stderr.contains("game 2 and all after it are unanswered"), "{stderr}");
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let mut child = treecolor(&["solve", "--json"]).spawn().unwrap();
    drop(child.stdout.take());
    let mut stdin = child.stdin.take().unwrap();
    writeln!(stdin, r#"{{"root":[1,2,3],"x":2}}"#).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_standard_error_that_cannot_be_written_costs_no_answer() {
    let warned_of = r#"{"root":[1,2,3],"x":1,"expected":true}"#;
    for flags in [&[][..], &["--json"], &["--json", "--draw"]] {
        let args = [&["solve", warned_of, "[1,1]", "no-such-file", warned_of], flags].concat();
        let expected = run(&args, "");
        assert!(expected.stdout.lines().count() >= 2 && expected.stderr.contains("warning"));
        let (_, closed_pipe) = std::io::pipe().unwrap();
        let full_disk = std::fs::File::create("/dev/full").unwrap();
        for stderr in [Stdio::from(closed_pipe), Stdio::from(full_disk)] {
            let run = Run::of(treecolor(&args).stderr(stderr), "");
            assert_eq!((run.status, &run.stdout), (1, &expected.stdout));
        }
    }
}

#[test]
fn help_version_and_completions_are_there() {
    for (args, words) in [
        (&["--help"][..], "Examples:"),
        (&["solve", "--help"], "Exit status:"),
        (&["serve", "--help"], "TREECOLOR_MEMORY_BUDGET"),
        (&["--version"], env!("CARGO_PKG_VERSION")),
        (&["completions", "bash"], "--opening"),
        (&["completions", "zsh"], "#compdef treecolor"),
        (&["completions", "fish"], "complete -c treecolor"),
    ] {
        let run = run(args, "");
        assert!(run.status == 0 && run.stdout.contains(words), "{args:?}: {run:?}");
    }
}

#[test]
fn a_flag_that_cannot_be_a_node_of_a_tree_of_numbers_is_wrong_usage() {
    for (flags, status) in [
        ("-x abc", 2),
        ("-x 99999999999", 2),
        ("-x 1 -y q", 2),
        ("-x 1 -y 2 --moves a", 2),
        ("-x 99", 1),
    ] {
        let run = run(&Vec::from_iter(["solve", EXAMPLE].into_iter().chain(flags.split(' '))), "");
        assert_eq!(run.status, status, "{flags}: {run:?}");
    }
}
