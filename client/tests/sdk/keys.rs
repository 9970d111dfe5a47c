//! Trees with the user's own keys.

use std::collections::HashMap;

use treecolor_client::{Client, Game, KeyedGame, KeyedTree, Reason, Tree};

use crate::tcp_server::TcpServer;

async fn connect() -> (TcpServer, Client) {
    let server = TcpServer::started(|_| {});
    let client = server.builder().connect().await.unwrap();
    (server, client)
}

/// A tree from edges such as "a-b b-c".
fn named(edges: &str) -> KeyedTree<String> {
    let edges = edges.split_whitespace().map(|edge| edge.split_once('-').unwrap());
    KeyedTree::edges(edges.map(|(a, b)| (a.to_owned(), b.to_owned())))
}

#[tokio::test]
async fn a_keyed_game_gets_the_solution_of_the_plain_game_in_its_keys() {
    let (_server, client) = connect().await;
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        // Nodes first appear in the order of their values, so ties fall alike in both games.
        let nodes = rng.i32(4..200);
        let edges: Vec<_> = (1..nodes).map(|child| [rng.i32(0..child), child]).collect();
        let keys: Vec<u64> = (0..nodes).map(|_| rng.u64(..)).collect();
        let key = |node: i32| keys[node as usize];
        let x = rng.i32(0..nodes);
        let y = (x + rng.i32(1..nodes)) % nodes;

        let plain = Game::new(Tree::edges(&edges), x).y(y).all_moves().include_line();
        let plain = client.solve(plain).await.unwrap();
        let tree = KeyedTree::edges(edges.iter().map(|edge| edge.map(key)));
        let keyed = KeyedGame::new(tree, key(x)).y(key(y)).n(nodes).all_moves().include_line();
        let keyed = client.solve(keyed).await.unwrap();

        assert_eq!(keyed.score(), plain.score());
        assert_eq!(keyed.to_move(), plain.to_move());
        assert_eq!(keyed.best_move(), plain.best_move().map(key));
        let regions = plain.regions().iter().map(|region| (key(region.node), region.size));
        assert!(keyed.regions().iter().map(|region| (region.node, region.size)).eq(regions));
        let rated = plain.top_moves().iter().map(|rated| (key(rated.node), rated.score));
        assert!(keyed.top_moves().iter().map(|rated| (rated.node, rated.score)).eq(rated));
        let line = plain.line().iter().map(|step| (step.player, key(step.node)));
        assert!(keyed.line().iter().map(|step| (step.player, step.node)).eq(line));
    }
}

#[cfg(feature = "serde")]
#[tokio::test]
async fn a_keyed_board_names_nodes_and_parents_by_their_keys() {
    let (_server, client) = connect().await;
    let game = KeyedGame::new(named("ann-bob bob-cy"), "cy").include_board();
    let solution = client.solve(game).await.unwrap();
    let written = serde_json::to_value(&solution).unwrap();
    let expected = serde_json::json!([
        {"node": "ann", "owner": "second", "is_legal_move": true},
        {"node": "bob", "parent": "ann", "owner": "second", "is_legal_move": true},
        {"node": "cy", "parent": "bob", "color": "first", "owner": "first"},
    ]);
    assert_eq!(written["board"], expected);

    let read_back: treecolor_client::Solution<String> = serde_json::from_value(written).unwrap();
    assert_eq!(read_back, solution);
}

#[tokio::test]
async fn a_tie_goes_to_the_key_that_appears_first() {
    let (_server, client) = connect().await;
    for (edges, best) in [("hub-z hub-a hub-m", "z"), ("m-hub hub-a hub-z", "m")] {
        let solution = client.solve(KeyedGame::new(named(edges), "hub")).await.unwrap();
        assert_eq!(solution.best_move().as_deref(), Some(best));
    }
}

#[tokio::test]
async fn a_keyed_tree_may_have_one_node() {
    let (_server, client) = connect().await;
    let game = KeyedGame::new(KeyedTree::single("ann"), "ann").n(1).include_played();
    let solution = client.solve(game).await.unwrap();
    assert_eq!(solution.score().to_string(), "1 to 0");
    assert_eq!(solution.played()[0].node, "ann");
}

#[tokio::test]
async fn a_keyed_game_lists_and_takes_back_its_moves_even_unknown_ones() {
    let (_server, client) = connect().await;
    let game = KeyedGame::new(named("a-b b-c"), "p").play("c").play("q");
    assert!(game.played().eq(["p", "c", "q"]));
    let game = game.undo().play("r");
    assert!(game.played().eq(["p", "c", "r"]));
    let empty = game.undo().undo().undo().undo();
    assert_eq!(empty.played().count(), 0);
    assert_eq!(client.solve(empty).await.unwrap().best_move().unwrap(), "b");
}

#[tokio::test]
async fn keyed_games_stream_and_list_their_winning_moves_in_keys() {
    let (_server, client) = connect().await;
    let tree = named("a-b b-c c-d d-e");
    let games = ["a", "e", "zed"].map(|x| KeyedGame::new(tree.clone(), x));
    let expected = [Ok("b"), Ok("d"), Err(r#"x is "zed", but the tree has no such node"#)];
    let mut plain = client.solve_all(games.clone());
    let mut tagged = client.solve_tagged(tokio_stream::iter(expected.into_iter().zip(games)));
    for _ in expected {
        let (expected, answer) = tagged.next().await.unwrap();
        for answer in [answer, plain.next().await.unwrap()] {
            let best = answer.result.map(|solution| solution.best_move().unwrap());
            let best = best.map_err(|error| error.to_string());
            assert_eq!(best.as_deref().map_err(String::as_str), expected);
        }
    }
    assert_eq!(client.winning_moves(KeyedGame::new(tree, "b")).await.unwrap(), ["c"]);
}

#[tokio::test]
async fn a_move_is_a_key_a_reference_or_a_str() {
    let (_server, client) = connect().await;
    let keys = ["d".to_owned()];
    let mut game = KeyedGame::opening(named("a-b b-c c-d")).play("a").play(keys.first().unwrap());
    for expected in ["b", "c"] {
        let best = client.solve(game.clone()).await.unwrap().best_move().unwrap();
        assert_eq!(best, expected);
        game = game.play(best);
    }
    assert_eq!(client.solve(game).await.unwrap().to_move(), None);

    let tree = KeyedTree::edges([(7_u64 << 40, 8), (8, 9), (9, 10)]);
    let game = KeyedGame::new(tree, 10).y(7 << 40).moves(vec![9]);
    assert_eq!(client.solve(game).await.unwrap().best_move(), Some(8));
}

#[tokio::test]
async fn edges_are_taken_as_people_hold_them() {
    let (_server, client) = connect().await;
    let tuples = vec![(1, 2), (2, 3)];
    let arrays = [[1, 2], [2, 3]];
    let parents = HashMap::from([(2, 1), (3, 2)]);
    for tree in [
        Tree::edges(&tuples),
        Tree::edges(&tuples[..]),
        Tree::edges(arrays),
        Tree::edges(&arrays[..]),
        Tree::edges(arrays.iter().collect::<Vec<_>>().iter()),
        Tree::edges(&parents),
    ] {
        assert_eq!(client.solve(Game::new(tree, 1)).await.unwrap().score().second, 2);
    }
}

#[tokio::test]
async fn a_zero_at_the_end_of_a_chain_is_a_node_by_number_and_by_key() {
    let (_server, client) = connect().await;
    for edges in [[(0, 1), (1, 2)], [(1, 0), (2, 1)]] {
        let game = Game::new(Tree::edges(edges), 1);
        assert_eq!(client.solve(game.clone()).await.unwrap().score().to_string(), "2 to 1");
        let error = client.solve(game.n(2)).await.unwrap_err();
        assert_eq!(error.rejection().unwrap().reason, Reason::CountMismatch);
    }
    let solution = client.solve(KeyedGame::new(named("a-b b-c"), "b")).await.unwrap();
    assert_eq!(solution.score().to_string(), "2 to 1");
}
