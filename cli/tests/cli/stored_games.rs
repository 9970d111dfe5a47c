//! Games that an earlier release of the SDK saved still open, in the SDK and on the command line.
//!
//! The files hold what the SDK of the commit in their name wrote, and what its server answered.

use std::fs;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, from_str, to_string, to_value};
use treecolor_client::{Client, Game, KeyedGame, Solvable};

use crate::support::{process::Process, run};

fn file(name: &str) -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/generated");
    fs::read_to_string(format!("{folder}/sdk-11d96d1-{name}.jsonl")).unwrap()
}

/// Opens each saved game, checks that nothing of it is lost, and returns its solution or its error.
async fn answers_of_the_sdk<G>(saved: &str) -> Vec<Value>
where
    G: Solvable<Node: Serialize> + Serialize + DeserializeOwned,
{
    let server = Process::serve(&[]);
    let client = Client::connect(&server.address).await.unwrap();
    let mut answers = Vec::new();
    for line in saved.lines() {
        let game: G = from_str(line).unwrap();
        assert_eq!(to_string(&game).unwrap(), line);
        answers.push(match client.solve(game).await {
            Ok(solution) => to_value(solution).unwrap(),
            Err(error) => to_value(error).unwrap(),
        });
    }
    answers
}

fn answers_of_the_command_line(saved: &str) -> Vec<Value> {
    let mut answers = run(&["solve", "--json"], saved).json();
    for answer in &mut answers {
        answer.as_object_mut().unwrap().remove("id");
    }
    answers
}

async fn check_answers<G>(name: &str)
where
    G: Solvable<Node: Serialize> + Serialize + DeserializeOwned,
{
    let saved = file(name);
    let answers = file(&format!("{name}.answers"));
    let expected: Vec<Value> = answers.lines().map(|line| from_str(line).unwrap()).collect();
    assert!(!expected.is_empty());
    assert_eq!(answers_of_the_sdk::<G>(&saved).await, expected);
    assert_eq!(answers_of_the_command_line(&saved), expected);
}

#[tokio::test]
async fn plain_games_get_the_same_answers() {
    check_answers::<Game>("plain").await;
}

#[tokio::test]
async fn keyed_games_get_the_same_answers() {
    check_answers::<KeyedGame<String>>("keyed").await;
}

#[tokio::test]
async fn games_with_a_node_0_get_the_same_answers() {
    check_answers::<Game>("zero").await;
}

/// These were read from requests that have a node 0 without its mark, and saved as they were.
#[tokio::test]
async fn a_game_without_the_mark_opens_whole_and_is_rejected_as_its_request_is() {
    let saved = file("unmarked");
    for answers in [answers_of_the_sdk::<Game>(&saved).await, answers_of_the_command_line(&saved)] {
        assert_eq!(answers.len(), 4);
        for answer in answers {
            let rejection = &answer["rejection"];
            assert_eq!(rejection["reason"], "malformed", "{answer}");
            assert!(rejection["message"].as_str().unwrap().contains("if 0 is a node"), "{answer}");
        }
    }
}
