//! What `treecolor generate` makes, and the wrong solutions that it catches.

use std::io::{BufRead, BufReader};

use serde_json::Value;

use crate::support::{Run, run, treecolor};

const SHAPES: [&str; 5] = ["mixed", "random", "complete", "chain", "caterpillar"];

/// A game, with the regions around x counted from its list.
#[derive(Clone, Copy, Debug)]
struct CountedGame {
    n: u64,
    left: u64,
    right: u64,
    parent: u64,
    expected: bool,
}

impl CountedGame {
    fn of(json: &Value) -> Self {
        let slots = json["root"].as_array().unwrap();
        let nodes: Vec<_> = (0..slots.len()).filter(|&slot| !slots[slot].is_null()).collect();
        // The children of the kth node are in slots 2k+1 and 2k+2.
        let mut sizes = vec![0; 2 * nodes.len() + 1];
        for (k, &slot) in nodes.iter().enumerate().rev() {
            sizes[slot] = 1 + sizes[2 * k + 1] + sizes[2 * k + 2];
        }
        let k = nodes.iter().position(|&slot| slots[slot] == json["x"]).unwrap();
        let n = json["n"].as_u64().unwrap();
        let left = sizes[2 * k + 1];
        let right = sizes[2 * k + 2];
        let expected = json["expected"].as_bool().unwrap();
        Self { n, left, right, parent: n - 1 - left - right, expected }
    }

    fn regions(self) -> [u64; 3] {
        [self.left, self.right, self.parent]
    }

    fn any_wins<const N: usize>(self, regions: [u64; N]) -> bool {
        regions.iter().any(|&region| region > self.n / 2)
    }
}

fn generate(flags: &[&str]) -> Run {
    let run = run(&[&["generate"], flags].concat(), "");
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    run
}

fn games(flags: &[&str]) -> Vec<CountedGame> {
    generate(flags).json().iter().map(CountedGame::of).collect()
}

/// Solves the same games in the two forms that `generate` writes.
#[track_caller]
fn assert_both_forms_get_the_expected_answers(jsonl: &str, leetcode: &str) {
    let games = jsonl.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let expected: Vec<_> = games.map(|game| game["expected"].clone()).collect();
    for text in [jsonl, leetcode] {
        let solved = run(&["solve", "--json"], text);
        assert_eq!(solved.status, 0, "{solved:?}");
        let answers: Vec<_> =
            solved.json().iter().map(|answer| answer["second_player_wins"].clone()).collect();
        assert_eq!(answers, expected, "{text}");
    }
}

#[test]
fn a_hundred_games_catch_each_usual_wrong_solution_many_times() {
    type WrongSolution = fn(CountedGame) -> bool;
    let wrong: [(&str, WrongSolution); 8] = [
        ("always true", |_| true),
        (">= for >", |game| game.regions().iter().any(|&region| region >= game.n / 2)),
        ("off by one", |game| game.regions().iter().any(|&region| region > game.n / 2 + 1)),
        ("no parent region", |game| game.any_wins([game.left, game.right])),
        ("no left region", |game| game.any_wins([game.right, game.parent])),
        ("no right region", |game| game.any_wins([game.left, game.parent])),
        ("child regions only at the root", |game| match game.parent {
            0 => game.any_wins([game.left, game.right]),
            _ => game.any_wins([game.parent]),
        }),
        ("adding two regions", |game| game.any_wins([game.left + game.right, game.parent])),
    ];
    for seed in 0..10 {
        let games = games(&["--seed", &seed.to_string()]);
        assert!(games.iter().all(|game| game.any_wins(game.regions()) == game.expected));
        for (name, solve) in wrong {
            let caught = games.iter().filter(|&&game| solve(game) != game.expected).count();
            assert!(caught >= 5, "seed {seed}: only {caught} games catch {name}");
        }
    }
}

#[test]
fn verdicts_are_balanced_and_each_region_decides_by_one_node() {
    for shape in ["mixed", "random", "chain", "caterpillar"] {
        let games = games(&["--shape", shape]);
        assert_eq!((games.len(), games.iter().filter(|game| game.expected).count()), (100, 50));
        for region in 0..3 {
            for margin in [0, 1] {
                let is_narrow = |game: &&CountedGame| game.regions()[region] == game.n / 2 + margin;
                let narrow = games.iter().filter(is_narrow).count();
                assert!(narrow >= 6, "{shape}: region {region}, margin {margin}");
            }
        }
    }
}

#[test]
fn the_first_ten_games_include_the_edge_sizes() {
    for (nodes, wanted) in
        [("1..99", [1, 3, 99]), ("10..5000", [11, 13, 4999]), ("1..2", [1, 1, 1])]
    {
        for seed in 0..20 {
            let games = games(&["--nodes", nodes, "--count", "10", "--seed", &seed.to_string()]);
            let sizes: Vec<_> = games.iter().map(|game| game.n).collect();
            assert!(wanted.iter().all(|n| sizes.contains(n)), "seed {seed}: {sizes:?}");
            assert!(sizes.iter().all(|n| (wanted[0]..=wanted[2]).contains(n)), "{sizes:?}");
        }
    }
}

#[test]
fn games_are_classic_by_default() {
    for game in generate(&[]).json() {
        let n = game["n"].as_u64().unwrap();
        let slots = game["root"].as_array().unwrap();
        let mut values: Vec<_> = slots.iter().filter_map(Value::as_u64).collect();
        values.sort_unstable();
        assert!(n % 2 == 1 && n <= 100 && values.into_iter().eq(1..=n), "{game}");
        assert!(!slots.last().unwrap().is_null(), "{game}");
    }
}

#[test]
fn solve_reads_both_forms_back_and_gives_the_expected_answers() {
    for shape in SHAPES {
        for nodes in ["1", "2", "10", "1..99"] {
            let flags = ["--shape", shape, "--nodes", nodes, "--count", "30"];
            let jsonl = generate(&flags).stdout;
            let leetcode = generate(&[&flags[..], &["--format", "leetcode"]].concat()).stdout;
            assert_eq!(leetcode.lines().count(), 90);
            assert_both_forms_get_the_expected_answers(&jsonl, &leetcode);
        }
    }
}

#[test]
fn trees_have_the_shape_asked_for() {
    for n in 1..=17 {
        let complete =
            generate(&["--shape", "complete", "--nodes", &n.to_string(), "--count", "1"]);
        assert_eq!(complete.json()[0]["root"].as_array().unwrap().len(), n);
    }
    assert!(games(&["--shape", "chain"]).iter().all(|game| game.left.min(game.right) == 0));
    assert!(games(&["--shape", "caterpillar"]).iter().all(|game| game.left.min(game.right) <= 1));
}

#[test]
fn the_seed_decides_the_games() {
    let [one, again, other] = ["1", "1", "2"].map(|seed| generate(&["--seed", seed]).stdout);
    assert_eq!(one, again);
    assert_ne!(one, other);
}

#[test]
fn impossible_sizes_are_wrong_usage() {
    generate(&["--nodes", "1..20000000", "--count", "0"]);
    for nodes in ["0", "20000001", "99999999999999999999", "9..3", "4..4", "..5", "many"] {
        let run = run(&["generate", "--nodes", nodes], "");
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{nodes}");
        assert!(run.stderr.contains("size"), "{run:?}");
    }
    assert!(run(&["generate", "--nodes", "9..3"], "").stderr.contains("as in 3..9"));
}

#[test]
fn a_closed_pipe_ends_an_endless_run_quietly() {
    let mut child = treecolor(&["generate", "--count", &u64::MAX.to_string()]).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

/// Each file is what `generate --count 10 --nodes 1..21` wrote at the commit in its name.
/// 9090cf5 wrote the same as bcdd2da.
#[test]
fn saved_games_of_every_release_open_with_their_answers() {
    for (jsonl, leetcode) in [
        (include_str!("generated/6cc0bff.jsonl"), include_str!("generated/6cc0bff.txt")),
        (include_str!("generated/bcdd2da.jsonl"), include_str!("generated/bcdd2da.txt")),
    ] {
        assert_both_forms_get_the_expected_answers(jsonl, leetcode);
    }
}
