//! Games that are written with `serde`, and read back.

use std::fmt::Debug;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{from_str, to_string};
use treecolor_client::{Client, Game, KeyedGame, KeyedTree, Solvable, Tree};

use crate::tcp_server::TcpServer;

/// Checks that `game` is written as `expected`, and then reads as a game with the same result.
async fn check<G>(client: &Client, game: G, expected: &str)
where
    G: Solvable<Node: Debug + PartialEq> + Serialize + DeserializeOwned,
{
    assert_eq!(to_string(&game).unwrap(), expected);
    let loaded: G = from_str(expected).unwrap();
    assert_eq!(to_string(&loaded).unwrap(), expected);
    let result = async |game| client.solve(game).await.map_err(|error| error.rejection().cloned());
    assert_eq!(result(loaded).await, result(game).await);
}

#[tokio::test]
async fn a_game_reads_back_as_the_same_game() {
    let server = TcpServer::started(|_| {});
    let client = server.builder().connect().await.unwrap();
    let asked = Game::new(Tree::level_order([1, 0, -1, 2, 3]), 1).y(3).play(0).id("a\"").n(4);
    let read = |json| from_str::<Game>(json).unwrap();
    let doubtful_list = r#"{"tree":{"level_order":{"values":[1,0,2]}},"x":1}"#;
    let doubtful_edges = r#"{"tree":{"edges":{"sources":[0,1],"targets":[1,2]}},"x":1}"#;
    for (game, written) in [
        (
            asked.all_moves().only_winning().include_line().include_played().include_board(),
            r#"{"id":"a\"","root":[1,0,null,2,3],"n":4,"x":1,"y":3,"moves":[0],"top_moves":2147483647,"only_winning":true,"include_line":true,"include_played":true,"include_board":true}"#,
        ),
        (Game::opening(Tree::text("[1, 2]")), r#"{"tree":{"text":"[1, 2]"},"find_opening":true}"#),
        (
            Game::new(Tree::edges([(0, 1), (1, 2)]), 0),
            r#"{"tree":{"edges":{"sources":[0,1],"targets":[1,2]}},"n":3,"x":0}"#,
        ),
        (Game::new(Tree::level_order([0; 0]), None), r#"{"root":[]}"#),
        (read(doubtful_list), doubtful_list),
        (read(doubtful_edges), doubtful_edges),
    ] {
        check(&client, game, written).await;
    }
    let error = to_string(&Game::new(Tree::level_order([Some(-1)]), 1)).unwrap_err();
    assert!(error.to_string().contains("a node is -1"), "{error}");
}

#[tokio::test]
async fn a_keyed_game_reads_back_as_the_same_game() {
    let server = TcpServer::started(|_| {});
    let client = server.builder().connect().await.unwrap();
    let star = KeyedTree::edges([["z", "hub"], ["hub", "a"]].map(|edge| edge.map(String::from)));
    for (game, written) in [
        (
            KeyedGame::new(star.clone(), "hub"),
            r#"{"edges":[["z","hub"],["hub","a"]],"n":3,"x":"hub"}"#,
        ),
        (
            KeyedGame::opening(star.clone()).include_board(),
            r#"{"edges":[["z","hub"],["hub","a"]],"n":3,"find_opening":true,"include_board":true}"#,
        ),
        (
            KeyedGame::new(star, "z").play("a").play("nobody"),
            r#"{"edges":[["z","hub"],["hub","a"]],"n":3,"x":"z","y":"a","moves":["nobody"]}"#,
        ),
        (
            KeyedGame::opening(KeyedTree::single("a".to_owned())),
            r#"{"tree":{"root":{"val":"a"}},"find_opening":true}"#,
        ),
    ] {
        check(&client, game, written).await;
    }
    let game = KeyedGame::new(KeyedTree::edges([(u64::MAX, 0)]), 0);
    check(&client, game, r#"{"edges":[[18446744073709551615,0]],"n":2,"x":0}"#).await;
}

/// MessagePack can write a struct as a list of its fields, which in JSON would be refused.
#[test]
fn a_game_reads_back_from_message_pack() {
    let unmarked = r#"{"tree":{"level_order":{"values":[1,2,3]}},"x":1}"#;
    for game in [
        Game::new(Tree::edges([(1, 2), (1, 3)]), 1),
        Game::new(Tree::level_order([1, -1, 2]), 1).top_moves(2),
        from_str(unmarked).unwrap(),
    ] {
        for saved in [rmp_serde::to_vec(&game), rmp_serde::to_vec_named(&game)] {
            let loaded: Game = rmp_serde::from_slice(&saved.unwrap()).unwrap();
            assert_eq!(to_string(&loaded).unwrap(), to_string(&game).unwrap());
        }
    }
}
