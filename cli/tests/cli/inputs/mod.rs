//! Each kind of input, as people write it.

mod arguments;
mod json;
mod lists;
mod pasted;
mod pipes;
mod tables;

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

/// Asserts that the input is solved, with a warning that has these words or, given none, with none.
#[track_caller]
fn warned(text: &str, flags: &str, words: Option<&str>) {
    let run = solve(text, flags);
    assert_eq!(run.status, 0, "{text}\n{run:?}");
    match words {
        Some(words) => assert!(run.stderr.contains(words), "{text}\n{run:?}"),
        None => assert_eq!(run.stderr, "", "{text}"),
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
fn a_game_may_be_exactly_as_long_as_the_size_limit() {
    for game in [r#"{"root":[1,2,3],"x":2}"#, "root = [1,2,3], x = 2", "1 2\n1 3\n"] {
        check(game, &format!("-x 2 --max-game-size {}B", game.len()), &[2]);
        refused(game, &format!("-x 2 --max-game-size {}B", game.len() - 1), "--max-game-size");
    }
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
