//! What `--draw` and `--svg` show.

use std::{collections::BTreeSet, fs};

use serde_json::{Value, json};
use tempfile::tempdir;
use tokio::{net::TcpListener, runtime::Runtime};
use treecolor_server::{Config, Server};

use crate::support::{EXAMPLE, Run, run, treecolor};

/// The lines of the tree, without the words before them and the legend after.
fn drawing(flags: &[&str], stdin: &str) -> String {
    let run = run(&[&["solve", "--json", "--draw"], flags].concat(), stdin);
    assert_eq!(run.status, 0, "{run:?}");
    run.stderr.split("\n\n").nth(1).unwrap().to_owned()
}

/// Runs `solve --svg` with these environment `variables`, and returns the run and the file's text.
fn svg(flags: &[&str], variables: &[(&str, &str)], stdin: &str) -> (Run, String) {
    let folder = tempdir().unwrap();
    let mut command = treecolor(&[&["solve", "--svg", "game.svg"], flags].concat());
    let run = Run::of(command.current_dir(&folder).envs(variables.iter().copied()), stdin);
    (run, fs::read_to_string(folder.path().join("game.svg")).unwrap())
}

/// The labels drawn in `brackets`.
fn labels(drawing: &str, [open, close]: [char; 2]) -> impl Iterator<Item = &str> {
    drawing.split(open).skip(1).map(move |rest| rest.split(close).next().unwrap())
}

/// Checks that the nodes and folds of each player add up to their score, and that x and the best
/// move are in sight.
fn check(drawing: &str, x: &Value, solution: &Value) {
    for (player, brackets) in [("first", ['[', ']']), ("second", ['(', ')'])] {
        let counts = labels(drawing, brackets)
            .map(|label| label.strip_prefix('+').map_or(1, |count| count.parse().unwrap()));
        assert_eq!(solution["score"][player], counts.sum::<u64>(), "{drawing}");
    }
    assert!(x.is_null() || drawing.contains(&format!("[{x}]x")), "{drawing}");
    let best = &solution["best_move"];
    let is_starred = [']', ')'].iter().any(|close| drawing.contains(&format!("{best}{close}*")));
    assert_eq!(is_starred, !best.is_null(), "{drawing}");
}

#[test]
fn the_drawing_follows_the_same_words() {
    let words = run(&["solve", EXAMPLE, "-x", "3"], "").stdout;
    let expected = "
             (1)*
         ┌────┴─────┐
        (2)        [3]x
     ┌───┴────┐   ┌─┴─┐
    (4)      (5) [6] [7]
   ┌─┴─┐    ┌─┴──┐
  (8) (9) (10) (11)

  [ ] first player gets 3 nodes   ( ) second player gets 8 nodes
  x opening   * best move
";
    assert_eq!(run(&["solve", EXAMPLE, "-x", "3", "--draw"], "").stdout, words + expected);
}

#[test]
fn json_stays_as_it_is() {
    let flags = ["solve", EXAMPLE, "-x", "3", "--json", "--draw"];
    assert_eq!(run(&flags, "").stdout, run(&flags[..5], "").stdout);
}

#[test]
fn a_lone_child_leans_to_its_side() {
    assert_eq!(drawing(&["[1,2]", "-x", "1"], ""), "    [1]x\n   ┌─┘\n  (2)*");
    assert_eq!(drawing(&["[1,null,2]", "-x", "1"], ""), "  [1]x\n   └─┐\n    (2)*");
}

#[test]
fn the_reply_and_later_moves_are_marked() {
    let drawing = drawing(&[EXAMPLE, "-x", "3", "-y", "4", "--moves", "1,9"], "");
    for node in ["[3]x", "(4)y", "[1]•", "(9)•", "[2]*", "[5] ", "(8) "] {
        assert!(drawing.contains(node), "{node} in\n{drawing}");
    }
}

#[test]
fn owners_agree_with_the_score_and_the_line_folded_or_not() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut games = run(&["generate", "--count", "200", "--nodes", "3..201"], "").json();
    for game in games.iter_mut().step_by(2) {
        let n = game["n"].as_u64().unwrap();
        let x = game["x"].as_u64().unwrap();
        // This is any node but x.
        game["y"] = json!((x + rng.u64(..n - 1)) % n + 1);
    }
    let input: String = games.iter().map(|game| format!("{game}\n")).collect();
    for flags in [&[][..], &["--opening"]] {
        let run = run(&[&["solve", "--json", "--draw", "--line"], flags].concat(), &input);
        let drawings: Vec<_> = run.stderr.split("\n\n").skip(1).step_by(3).collect();
        assert_eq!((run.status, drawings.len()), (0, games.len()));
        for ((game, solution), drawing) in games.iter().zip(run.json()).zip(drawings) {
            check(drawing, if flags.is_empty() { &game["x"] } else { &Value::Null }, &solution);
            let seconds: BTreeSet<_> = labels(drawing, ['(', ')']).collect();
            let firsts: BTreeSet<_> = labels(drawing, ['[', ']']).collect();
            for step in solution["line"].as_array().into_iter().flatten() {
                let others = if step["player"] == "first" { &seconds } else { &firsts };
                assert!(!others.contains(step["node"].to_string().as_str()), "{step}\n{drawing}");
            }
        }
    }
}

#[test]
fn large_trees_are_folded_into_counts() {
    let generated = ["random", "complete", "chain", "caterpillar"].map(|shape| {
        run(&["generate", "--count", "1", "--nodes", "100000", "--shape", shape], "").stdout
    });
    let star: String = (2..=100_000).map(|leaf| format!("1,{leaf}\n")).collect();
    for game in generated.iter().chain([&star]) {
        let (run, svg) = svg(&["--json", "--draw", "-x", "777", "-y", "4242"], &[], game);
        let drawing = run.stderr.split("\n\n").nth(1).unwrap();
        check(drawing, &json!(777), &run.json()[0]);
        assert!(drawing.contains("(4242)y"), "{drawing}");
        assert!(drawing.lines().count() < 40, "{drawing}");
        assert!(drawing.lines().all(|line| line.chars().count() <= 100), "{drawing}");
        assert!(svg.len() < 50_000 && svg.lines().any(|line| line == "777"), "{svg}");
    }
}

#[test]
fn of_many_siblings_those_with_the_smallest_values_are_shown() {
    for leaves in [Vec::from_iter(2..=90), Vec::from_iter((2..=90).rev())] {
        let star: String = leaves.iter().map(|leaf| format!("1,{leaf}\n")).collect();
        let run = run(&["solve", "--draw", "-x", "1"], star);
        let shown: Vec<_> = labels(&run.stdout, ['[', ']']).collect();
        assert!(shown.contains(&"3") && !shown.contains(&"90"), "{}", run.stdout);
    }
}

#[test]
fn the_picture_in_the_docs_is_current() {
    let (_, svg) = svg(&[EXAMPLE, "-x", "3"], &[], "");
    let command = format!("treecolor solve '{EXAMPLE}' -x 3 --svg docs/example.svg");
    assert!(svg == include_str!("../../../docs/example.svg"), "run: {command}");
}

#[test]
fn no_color_leaves_only_greys() {
    let is_grey = |svg: &str| {
        let mut colors = svg.split("\"#").skip(1);
        colors.all(|rgb| rgb[..2] == rgb[2..4] && rgb[..2] == rgb[4..6])
    };
    let flags = [EXAMPLE, "-x", "3", "--draw"];
    let (run, picture) = svg(&flags, &[("CLICOLOR_FORCE", "1")], "");
    assert!(run.stdout.contains("\x1b[31m") && !is_grey(&picture));
    let (run, picture) = svg(&flags, &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")], "");
    assert!(!run.stdout.contains('\x1b') && is_grey(&picture));
}

#[test]
fn ids_stay_text() {
    let game = json!({"id": "<script>&\u{0}\u{1b}\u{ffff}", "root": [1], "x": 1});
    let (run, svg) = svg(&["--json", "--draw"], &[], &game.to_string());
    assert!(svg.contains(r"game &lt;script&gt;&amp;\u{0}\u{1b}\u{ffff}"), "{svg}");
    assert!(run.stderr.starts_with(r"<script>&\u{0}\u{1b}\u{ffff}: "), "{run:?}");
}

#[test]
fn of_several_games_the_file_gets_the_first_and_says_so() {
    let (run, svg) = svg(&["-x", "1", "--json"], &[], "[1]\n[1,2,3]\n[1,2]\n");
    assert!(svg.contains("wins 1 to 0"), "{svg}");
    assert_eq!((run.status, run.json().len(), run.stderr.lines().count()), (2, 3, 1));
    assert!(run.stderr.contains("game 2 and those after it are not in game.svg"), "{run:?}");
}

#[test]
fn a_file_that_cannot_be_written_does_not_cost_the_answer() {
    let folder = tempdir().unwrap();
    let run = run(&["solve", EXAMPLE, "-x", "3", "--svg", folder.path().to_str().unwrap()], "");
    assert!(run.stdout.starts_with("The second player wins"), "{run:?}");
    assert!(run.status == 1 && run.stderr.contains("cannot write"), "{run:?}");
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("game.txt");
    fs::write(&file, EXAMPLE).unwrap();
    let mut command = treecolor(&["solve", "game.txt", "-x", "3", "--svg", "./game.txt"]);
    assert_eq!(Run::of(command.current_dir(&folder), "").status, 2);
    fs::hard_link(&file, folder.path().join("link")).unwrap();
    let mut command = treecolor(&["solve", "-x", "3", "--svg", "link"]);
    let output = command.current_dir(&folder).stdin(fs::File::open(&file).unwrap()).output();
    assert_eq!(output.unwrap().status.code(), Some(2));
    assert_eq!(fs::read_to_string(file).unwrap(), EXAMPLE);
}

#[test]
fn the_extension_of_another_format_is_refused() {
    let folder = tempdir().unwrap();
    for (name, status) in [("game.PNG", 2), ("game.pdf", 2), ("game.SVG", 0), ("game", 0)] {
        let mut command = treecolor(&["solve", EXAMPLE, "-x", "3", "--svg", name]);
        assert_eq!(Run::of(command.current_dir(&folder), "").status, status);
        assert_eq!(folder.path().join(name).exists(), status == 0);
    }
}

#[test]
fn a_tree_without_x_is_drawn_without_colors() {
    let (plain, picture) = svg(&["[1,2,3]", "--draw"], &[], "");
    assert!(plain.status == 0 && plain.stdout.ends_with("   2   3\n\n  3 nodes\n"), "{plain:?}");
    assert!(picture.lines().any(|line| line == "3") && !picture.contains("gets"), "{picture}");

    let (json, _) = svg(&["[1,2,3]", "--draw", "--json"], &[], "");
    assert_eq!((json.status, json.stdout), (1, run(&["solve", "[1,2,3]", "--json"], "").stdout));
    assert_eq!(run(&["solve", "[1,2,2]", "--draw"], "").status, 1);
}

#[test]
fn a_tree_without_x_says_what_to_do_next() {
    let rejected = run(&["solve", "[1,2,3]"], "");
    assert_eq!(rejected.status, 1);
    assert!(["-x", "--draw", "--opening"].iter().all(|flag| rejected.stderr.contains(flag)));
    let (saved, _) = svg(&["[1,2,3]"], &[], "");
    assert!(saved.stdout.ends_with("The tree is drawn in game.svg.\n"), "{saved:?}");
}

#[test]
fn a_control_character_in_the_name_of_the_saved_file_is_shown_as_text() {
    let folder = tempdir().unwrap();
    let mut command = treecolor(&["solve", "[1,2,3]", "--svg", "a\nb.svg"]);
    let saved = Run::of(command.current_dir(&folder), "");
    assert!(saved.stdout.ends_with("The tree is drawn in a\\nb.svg.\n"), "{saved:?}");
}

#[test]
fn a_tall_tree_without_x_is_drawn_as_far_down_as_fits() {
    let chain: String = (1..99).map(|node| format!("{node},{}\n", node + 1)).collect();
    let (run, svg) = svg(&["--draw"], &[], &chain);
    let drawn: Vec<_> = run.stdout.lines().map(str::trim).collect();
    assert!(drawn.contains(&"15") && drawn.contains(&"+84"), "{}", run.stdout);
    assert!(svg.lines().any(|line| line == "99"), "{svg}");
}

#[test]
fn names_are_shown_and_stay_text() {
    let table = "child,parent\n<b>&\u{1b}[2J,top\n東京,top\nz,東京\n";
    let (run, svg) = svg(&["--draw", "-x", "z", "--top", "all", "--line"], &[], table);
    assert!(svg.contains(r"&lt;b&gt;&amp;\u{1b}[2J") && svg.contains("東京"), "{svg}");
    assert!(run.stdout.contains("(東京)*") && !run.stdout.contains('\x1b'), "{run:?}");
}

#[test]
fn a_server_that_lists_no_line_can_still_be_drawn_from() {
    let mut config = Config::default();
    config.max_listed_moves = 1;
    let server = Server::new(config).unwrap();
    let runtime = Runtime::new().unwrap();
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = listener.local_addr().unwrap().to_string();
    runtime.spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            tokio::spawn(server.clone().serve_connection(socket));
        }
    });
    let flags = [EXAMPLE, "-x", "3", "-y", "8", "--server", &address];
    assert_eq!(drawing(&flags, ""), drawing(&flags[..5], ""));
}
