//! Each kind of input, as people write it.

mod arguments;
mod codes;
mod columns;
mod envelopes;
mod json;
mod limits;
mod lists;
mod parents;
mod pasted;
mod pipes;
mod saved_games;
mod spellings;
mod tables;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Run, run};

/// Stands for a rejected game among the second player's scores.
const BAD: i64 = -1;

fn solve(text: impl AsRef<[u8]>, flags: &str) -> Run {
    let mut args = vec!["solve", "--json"];
    args.extend(flags.split_whitespace());
    run(&args, text)
}

/// Asserts the second player's score in each game, from a pipe and from a file.
#[track_caller]
fn check(text: impl AsRef<[u8]>, flags: &str, expected: &[i64]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, &text).unwrap();
    let input = String::from_utf8_lossy(text.as_ref());
    let score = |answer: &Value| answer["score"]["second"].as_i64().unwrap_or(BAD);
    for run in [solve(&text, flags), solve("", &format!("{flags} {}", file.path().display()))] {
        let scores: Vec<_> = run.json().iter().map(score).collect();
        assert_eq!(scores, expected, "{input:.300}\n{run:?}");
        assert_eq!(run.status, i32::from(expected.contains(&BAD)), "{input:.300}\n{run:?}");
        assert_eq!(run.stderr, "", "{input:.300}");
    }
}

/// Asserts that no game is answered, and that the refusal has these `words`.
#[track_caller]
fn refused(text: &str, flags: &str, words: &str) {
    let run = solve(text, flags);
    assert!(run.status == 1 && !run.stdout.contains("\"score\""), "{text}\n{run:?}");
    assert!(run.stdout.contains(words) || run.stderr.contains(words), "{text}\n{run:?}");
}

#[test]
fn any_encoding_and_line_ending() {
    for text in ["[1,2,3]\n3\n2\n", "{\"root\":[1,2,3],\n\"x\":2}", "Titre é\n1;2\n1;3\n"] {
        for text in ["\n", "\r\n", "\r"].map(|end| text.replace('\n', end)) {
            let marked = format!("\u{feff}{text}");
            check(&text, "-x 2", &[2]);
            check(&marked, "-x 2", &[2]);
            for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
                let utf16 = |text: &str| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
                check(utf16(&marked), "-x 2", &[2]);
                let unmarked = solve(utf16(&text), "-x 2");
                assert!(unmarked.status == 1 && !unmarked.stdout.contains("score"), "{unmarked:?}");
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
    refused("PK\x03\x04\x14\0\0\0", "-x 1", "save a spreadsheet as CSV");
}

#[test]
fn nothing_that_could_be_a_node_or_a_game_is_dropped_in_silence() {
    let staff = "cto,ceo\ncfo,ceo\nmanager,cto\ndev1,manager\ndev2,manager\n";
    check(staff, "--columns 1,2 --root ceo -x cfo", &[5]);
    check("ann,boss\nbob,boss\ncy,boss\n", "--columns 1,2 -x ann", &[3]);
    refused("ann,boss\nbob,boss\ncy,boss\n", "--opening", "--columns");
    check("employee,manager\nmanager,\nann,manager\nbob,manager\n", "-x ann", &[2]);
    check("id,parent,\"Notes\n(free)\"\n1,,a\n2,1,b\n3,1,c\n", "-x 2", &[2]);

    check("child,parent\n-,-\n_,*\nb,*\nc,*\n", "-x b", &[3]);

    for list in ["[]", "[a,b,c]"] {
        check(format!("Input: [1,2,3], x = 2\nInput: {list}\n"), "", &[2, BAD]);
        check(format!("Test 1: [1,2,3], x = 2\nTest 2: {list}\n"), "", &[2, BAD]);
    }

    let rows = |children| {
        format!(r#"[{{"id":1,"parent":null,"children":{children}}},{{"id":2,"parent":1}}]"#)
    };
    check(rows("[2]"), "-x 2", &[1]);
    refused(&rows("[2,3]"), "-x 2", "has no row");
    refused(&rows(r#"["2","3"]"#), "-x 2", "has no row");
    refused(r#"{"tree":{"root":[1,2,3],"n":5},"x":1}"#, "", "belongs beside");
}
