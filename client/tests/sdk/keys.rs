//! Trees with the user's own keys.

use std::collections::HashMap;

use treecolor_client::{Client, ErrorKind, Game, KeyedGame, KeyedTree, Numbering, Reason, Tree};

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
        let nodes = rng.i32(4..30);
        let edges: Vec<_> = (1..nodes).map(|child| [rng.i32(0..child), child]).collect();
        let keys: Vec<u64> = (0..nodes).map(|_| rng.u64(..)).collect();
        let key = |node: i32| keys[node as usize];
        let x = rng.i32(0..nodes);
        let y = (x + rng.i32(1..nodes)) % nodes;

        let plain = Game::new(Tree::edges(&edges), x).y(y).all_moves().include_line();
        let plain = client.solve(plain).await.unwrap();
        let tree = KeyedTree::edges(edges.iter().map(|edge| edge.map(key)));
        let keyed = KeyedGame::new(tree, &key(x)).y(&key(y)).n(nodes).all_moves().include_line();
        let keyed = client.solve_keyed(keyed).await.unwrap();

        assert_eq!((keyed.score(), keyed.to_move()), (plain.score(), plain.to_move()));
        assert_eq!(keyed.best_move(), plain.best_move().map(key));
        let regions = plain.regions().iter().map(|it| (key(it.node), it.size));
        assert!(keyed.regions().iter().map(|it| (it.node, it.size)).eq(regions));
        let rated = plain.top_moves().iter().map(|it| (key(it.node), it.score));
        assert!(keyed.top_moves().iter().map(|it| (it.node, it.score)).eq(rated));
        let line = plain.line().iter().map(|it| (it.player, key(it.node)));
        assert!(keyed.line().iter().map(|it| (it.player, it.node)).eq(line));
    }
}

#[tokio::test]
async fn a_tie_goes_to_the_key_that_appears_first() {
    let (_server, client) = connect().await;
    for (edges, best) in [("hub-z hub-a hub-m", "z"), ("m-hub hub-a hub-z", "m")] {
        let solution = client.solve_keyed(KeyedGame::new(named(edges), "hub")).await.unwrap();
        assert_eq!(solution.best_move().as_deref(), Some(best));
    }
}

#[tokio::test]
async fn a_rejection_names_keys() {
    let (_server, client) = connect().await;
    let on = |edges| KeyedGame::new(named(edges), "a");
    let path = || on("a-b b-c c-d");
    for (game, reason, message) in [
        (on(""), Reason::EmptyTree, "there are no edges"),
        (on("a-b b-b"), Reason::NotATree, r#"edge 2, from "b" to "b", is a self-loop"#),
        (on("a-b b-a"), Reason::NotATree, r#"edge 2, from "b" to "a", repeats edge 1"#),
        (on("a-b b-c c-a"), Reason::NotATree, r#"edge 3, from "c" to "a", closes a cycle"#),
        (on("a-b c-d"), Reason::NotATree, r#"nodes "a" and "c" are not connected"#),
        (on("b-c"), Reason::UnknownNode, r#"x is "a", but the tree has no such node"#),
        (path().y("p").moves(["q"]), Reason::UnknownNode, r#"y is "p", but"#),
        (path().y("d").moves(["b", "q\n"]), Reason::UnknownNode, r#"moves[1] is "q\n", but"#),
        (path().y("a").moves(["q"]), Reason::IllegalMove, r#"y is "a", but that node is already"#),
        (
            path().y("d").moves(["c"]),
            Reason::IllegalMove,
            r#"moves[0] is "c", but that node is not"#,
        ),
        (
            path().y("d").moves(["b", "c", "c"]),
            Reason::IllegalMove,
            r#"moves[2] is "c", but the game"#,
        ),
        (path().y("q").n(9), Reason::CountMismatch, "n is 9, but the tree has 4 nodes"),
        (path().moves(["b"]), Reason::MissingMove, "moves are given without y"),
    ] {
        let error = client.solve_keyed(game).await.unwrap_err();
        assert_eq!(error.rejection().unwrap().reason, reason, "{error}");
        assert!(error.to_string().starts_with(message), "{error}");
    }
}

#[tokio::test]
async fn a_key_on_no_edge_is_a_tree_only_if_it_is_alone() {
    let (_server, client) = connect().await;
    let game = |keys: &[&str], edges| {
        let mut numbering = Numbering::<String>::default();
        keys.iter().for_each(|&key| _ = numbering.number(key));
        KeyedGame::new(numbering.into_tree(edges), "a")
    };
    assert_eq!(client.solve_keyed(game(&["a", "a"], vec![])).await.unwrap().score().first, 1);
    let error = client.solve_keyed(game(&["a", "b", "c"], vec![(0, 1)])).await.unwrap_err();
    assert!(error.to_string().starts_with(r#"nodes "a" and "c" are not connected"#), "{error}");
}

#[tokio::test]
async fn a_solution_that_names_a_node_of_another_tree_is_an_error() {
    let (_server, client) = connect().await;
    let result = client.solve(Game::new(Tree::text("[0,2]"), 0)).await;
    let error = KeyedGame::new(named("a-b"), "a").with_keys(result).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Protocol);
}

#[tokio::test]
async fn edges_are_taken_as_people_hold_them() {
    let (_server, client) = connect().await;
    let (tuples, arrays) = (vec![(1, 2), (2, 3)], [[1, 2], [2, 3]]);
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
