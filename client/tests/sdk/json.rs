//! The `serde` feature.

use serde_json::{Value, from_str, from_value, json, to_string, to_value};
use treecolor_client::{
    Answer, Client, Error, ErrorKind, Game, KeyedGame, Outcome, Player, Reason, Rejection, Side,
    Solution,
};

use crate::tcp_server::TcpServer;

async fn answer(client: &Client, game: &str) -> String {
    let answer = client.solve_all([from_str::<Game>(game).unwrap()]).next().await.unwrap();
    let written = to_string(&answer).unwrap();
    assert_eq!(to_string(&from_str::<Answer>(&written).unwrap()).unwrap(), written);
    written
}

#[tokio::test]
async fn games_are_read_and_answers_are_written_as_the_command_line_does() {
    let server = TcpServer::started(|_| {});
    let client = server.builder().connect().await.unwrap();
    for (game, expected) in [
        (
            r#"{"id": 7, "root": [1, null, 2.0, 3], "n": 3, "x": 1, "y": null, "note": {}}"#,
            r#"{"id":"7","second_player_wins":true,"outcome":"second_wins","score":{"first":1,"second":2},"to_move":"second","best_move":2,"regions":[{"node":2,"size":2,"side":"right"}]}"#,
        ),
        (
            r#"{"id": "a", "edges": [[1, 2], [2, 3]], "x": 1, "y": 3, "topMoves": 5, "include_line": true}"#,
            r#"{"id":"a","second_player_wins":false,"outcome":"first_wins","score":{"first":2,"second":1},"to_move":"first","best_move":2,"regions":[{"node":2,"size":2}],"top_moves":[{"node":2,"outcome":"first_wins","score":{"first":2,"second":1}}],"line":[{"player":"first","node":2}]}"#,
        ),
        (
            r#"{"root": "[1, 2, 3]", "x": 1, "y": 2, "moves": [3]}"#,
            r#"{"id":"","second_player_wins":false,"outcome":"first_wins","score":{"first":2,"second":1},"regions":[{"node":2,"size":1,"side":"left"},{"node":3,"size":1,"side":"right"}]}"#,
        ),
        (
            r#"{"root": [4], "find_opening": true}"#,
            r#"{"id":"","second_player_wins":false,"outcome":"first_wins","score":{"first":1,"second":0},"to_move":"first","best_move":4}"#,
        ),
        (
            r#"{"id": "b", "root": [1, 2, 3], "n": 9, "x": 1}"#,
            r#"{"id":"b","rejection":{"reason":"count_mismatch","message":"n is 9, but the tree has 3 nodes","field":"n"}}"#,
        ),
        (
            r#"{"tree": {"text": "[1]"}, "x": "9"}"#,
            r#"{"id":"","rejection":{"reason":"unknown_node","message":"x is 9, but the tree has no such node","field":"x","nodes":[9],"message_format":"x is {0}, but the tree has no such node"}}"#,
        ),
        (
            r#"{"root": [4], "x": 4, "includePlayed": true, "topMoves": 9007199254740991}"#,
            r#"{"id":"","second_player_wins":false,"outcome":"first_wins","score":{"first":1,"second":0},"played":[{"player":"first","node":4}]}"#,
        ),
    ] {
        assert_eq!(answer(&client, game).await, expected);
    }
    assert!(answer(&client, r#"{"root": [1, -1, 2], "x": 1}"#).await.contains("malformed"));
}

#[tokio::test]
async fn a_keyed_game_is_read_and_solved_in_its_keys() {
    let server = TcpServer::started(|_| {});
    let client = server.builder().connect().await.unwrap();
    let game = json!({"edges": [[u64::MAX, 1], [1, 2], [2, 3]], "x": 1, "y": 3, "moves": [2]});
    let solution = client.solve(from_value::<KeyedGame<u64>>(game).unwrap()).await.unwrap();
    let written = to_value(&solution).unwrap();
    assert_eq!(written["best_move"], u64::MAX);
    assert_eq!(from_value::<Solution<u64>>(written).unwrap(), solution);
}

#[test]
fn a_game_of_the_wrong_shape_is_an_error_that_names_the_cause() {
    for (game, cause) in [
        (r#"{"x": 1}"#, "there is no tree"),
        (r#"{"root": [1], "edges": [], "x": 1}"#, "both root and edges are given"),
        (r#"{"tree": {"text": "[1]", "root": {"val": 1}}}"#, "keep one of the two"),
        (r#"{"tree": {"text": "[1]", "y": 1}}"#, "put it beside tree"),
        (r#"{"tree": {"edges": {"sources": [null], "targets": [1]}}}"#, "sources[0] is null"),
        (r#"{"tree": {"edges": [[1, 1], [2, 3]]}}"#, "pairs in the top-level edges"),
        (r#"{"tree": {"root": {"left": {"val": 1}}}}"#, "tree.root has no val"),
        (r#"{"root": [1, 2.5]}"#, "root[1] is 2.5"),
        (r#"{"root": [2147483648]}"#, "from 0 to 2147483647"),
        (r#"{"root": [[1]]}"#, "root[0] is a list"),
        (r#"{"root": [1], "move": [1]}"#, "did you mean moves?"),
        (r#"{"root": [1], "Y": 1}"#, "did you mean y?"),
        (r#"{"root": 1}"#, "root is 1; write a list"),
        (r#"{"root": [1], "y": null, "y": 2}"#, "y is given twice"),
        (r#"{"root": [1], "id": []}"#, "id is a list; write a string"),
        (r#"{"edges": [[1, 2, 3]]}"#, "at line 1 column"),
        ("7", "write one game as an object"),
    ] {
        let error = from_str::<Game>(game).unwrap_err().to_string();
        assert!(error.contains(cause), "{game}: {error}");
    }
    assert!(
        from_str::<Game>(r#"{"root": [2147483647], "z": {"a": [1]}, "ID": 1, "roots": 1}"#).is_ok()
    );
}

#[test]
fn an_answer_that_contradicts_itself_is_not_read() {
    let score = json!({"first": 2, "second": 1});
    assert!(from_value::<Answer>(json!({"score": score})).is_ok());
    for answer in [
        json!({"id": "a"}),
        json!({"score": score, "outcome": "draw"}),
        json!({"score": score, "second_player_wins": true}),
        json!({"score": score, "best_move": 1}),
        json!({"score": score, "top_moves": [{"node": 1, "outcome": "draw", "score": score}]}),
        json!({"score": score, "rejection": {"message": "no"}}),
        json!({"error": {"kind": "rejected", "message": "no"}}),
    ] {
        assert!(from_value::<Answer>(answer.clone()).is_err(), "{answer}");
    }
}

#[test]
fn errors_and_newer_reasons_are_kept() {
    let written = json!({"error": {"kind": "unavailable", "message": "nobody answered"}});
    let error: Error = from_value(written.clone()).unwrap();
    assert_eq!((error.kind(), to_value(&error).unwrap()), (ErrorKind::Unavailable, written));

    let newer = json!({"reason": "too_green", "message": "no", "file": "games.jsonl", "line": 1});
    let rejection: Rejection = from_value(newer).unwrap();
    assert_eq!(rejection.reason, Reason::Other);
    assert_eq!(to_value(rejection).unwrap(), json!({"message": "no"}));
}

#[test]
fn an_enum_displays_as_its_json() {
    fn check<T: serde::de::DeserializeOwned + ToString>(names: &str) {
        for name in names.split_whitespace() {
            assert_eq!(from_value::<T>(Value::from(name)).unwrap().to_string(), name);
        }
    }
    check::<Outcome>("first_wins second_wins draw");
    check::<Player>("first second");
    check::<Side>("left right parent");
    check::<ErrorKind>("rejected unavailable deadline_exceeded refused invalid_setting protocol");
    check::<Reason>(
        "empty_tree malformed not_a_tree duplicate_node count_mismatch missing_move unknown_node \
         illegal_move too_large other",
    );
}
