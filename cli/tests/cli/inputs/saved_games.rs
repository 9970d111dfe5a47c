//! Games that the SDK has saved are the same games on the command line.

use serde::Serialize;
use serde_json::{Value, to_string, to_value};
use treecolor_client::{Builder, Game, KeyedGame, KeyedTree, Solvable, Tree};
use treecolor_server::{Config, Server};

use crate::support::run;

async fn check<G: Solvable<Node: Serialize> + Serialize>(game: G) {
    let saved = to_string(&game).unwrap();
    let server = Server::new(Config::default()).unwrap();
    let client = Builder::in_process(move |io| server.clone().serve_connection(io));
    let solution = client.connect().await.unwrap().solve(game).await.unwrap();
    let mut expected = to_value(solution).unwrap();
    expected["id"] = Value::from("1");
    assert_eq!(run(&["solve", "--json"], &saved).json(), [expected], "{saved}");
}

#[tokio::test]
async fn a_saved_game_gets_the_same_answer() {
    for tree in [
        Tree::level_order([1, 0, -1, 2, 3]),
        Tree::text("1, 0, None, 2, 3"),
        Tree::edges([(0, 1), (1, 2), (2, 3)]),
    ] {
        let game = Game::new(tree, 1).play(3).play(0);
        check(game.clone().all_moves().include_line().include_played()).await;
        check(game.clone().undo().undo().only_winning()).await;
        check(game.undo().undo().undo()).await;
    }
}

#[tokio::test]
async fn a_saved_keyed_game_gets_the_same_answer() {
    for [a, b, c, d] in
        [["z", "hub", "a", "m"], ["7", "07", "seven", "-7"], ["null", "NA", "#", "\"\n"]]
    {
        let tree = KeyedTree::edges([(a, b), (b, c), (b, d)]);
        check(KeyedGame::new(tree.clone(), b).all_moves()).await;
        check(KeyedGame::new(tree, a).play(d).play(b).include_played().include_line()).await;
    }
    check(KeyedGame::opening(KeyedTree::single("ann"))).await;
}
