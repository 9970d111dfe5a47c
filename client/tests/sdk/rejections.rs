//! What a rejection says as data, by number and by key.

use fastrand::Rng;
use treecolor_client::{
    Client, Game, KeyedGame, KeyedTree, NodeName, Reason, Rejection, Solvable, Tree,
};

use crate::tcp_server::TcpServer;

async fn connect(max_nodes: usize) -> (TcpServer, Client) {
    let server = TcpServer::started(|config| config.max_nodes = max_nodes);
    let client = server.builder().connect().await.unwrap();
    (server, client)
}

async fn rejection(client: &Client, game: impl Solvable) -> Rejection {
    client.solve(game).await.err().unwrap().rejection().unwrap().clone()
}

fn key(node: i32) -> String {
    format!("k{node}")
}

/// The rejection of a game on these edges, which must be the same by number and by key.
async fn by_number_and_key(
    client: &Client,
    edges: &[[i32; 2]],
    played: &[i32],
    n: Option<i32>,
) -> Rejection {
    let mut game = Game::opening(Tree::edges(edges));
    let mut keyed = KeyedGame::opening(KeyedTree::edges(edges.iter().map(|edge| edge.map(key))));
    for &node in played {
        game = game.play(node);
        keyed = keyed.play(key(node));
    }
    if let Some(n) = n {
        game = game.n(n);
        keyed = keyed.n(n);
    }
    let by_number = rejection(client, game).await;
    let by_key = rejection(client, keyed).await;

    let keys = by_number.nodes.iter().map(|node| NodeName::Text(key(node.value().unwrap())));
    assert_eq!(by_key.nodes, Vec::from_iter(keys));
    assert_eq!(by_key.reason, by_number.reason);
    assert_eq!(by_key.index, by_number.index);
    assert_eq!(&by_key.field, &by_number.field);
    assert_eq!(by_key.message.replace("\"k", "").replace('"', ""), by_number.message);
    by_number
}

#[tokio::test]
async fn each_fault_of_edges_and_moves_has_its_data_by_number_and_by_key() {
    let (_server, client) = connect(5).await;
    let path = &[[9, 7], [7, 5], [5, 3]][..];
    let long = Vec::from_iter((1..9).map(|node| [node, node + 1]));
    for (edges, played, n, reason, nodes, index) in [
        (&[][..], &[9][..], None, Reason::EmptyTree, &[][..], None),
        (&[[9, 7], [7, 7]], &[9], None, Reason::NotATree, &[7, 7], Some(1)),
        (&[[9, 7], [7, 9]], &[9], None, Reason::NotATree, &[7, 9], Some(1)),
        (&[[9, 7], [7, 5], [5, 9]], &[9], None, Reason::NotATree, &[5, 9], Some(2)),
        (&[[9, 7], [5, 3]], &[9], None, Reason::NotATree, &[9, 5], None),
        (path, &[9], Some(3), Reason::CountMismatch, &[], None),
        (path, &[8], None, Reason::UnknownNode, &[8], None),
        (path, &[9, 3, 7, 8, 6], None, Reason::UnknownNode, &[8], None),
        (path, &[9, 9, 8], None, Reason::IllegalMove, &[9], None),
        (path, &[9, 3, 5], None, Reason::IllegalMove, &[5], None),
        (path, &[9, 3, 7, 5, 5], None, Reason::IllegalMove, &[5], None),
        (&long, &[1], None, Reason::TooLarge, &[], None),
    ] {
        let found = by_number_and_key(&client, edges, played, n).await;
        assert_eq!(found.reason, reason, "{found}");
        assert_eq!(found.index, index, "{found}");
        assert_eq!(found.offset, None, "{found}");
        assert_eq!(found.nodes, nodes, "{found}");
        assert_eq!(found.message_format.is_empty(), nodes.is_empty(), "{found}");
    }
}

#[tokio::test]
async fn a_fault_that_is_in_no_node_has_none() {
    let (_server, client) = connect(5).await;
    let game = Game::new(Tree::text("[1]"), 1);
    let keyed = KeyedGame::new(KeyedTree::single(1), 1);
    let id = "a".repeat(2000);
    for (game, keyed, reason) in [
        (game.clone().moves([1]), keyed.clone().moves([1]), Reason::MissingMove),
        (game.id(&id), keyed.id(&id), Reason::Malformed),
    ] {
        let found = rejection(&client, game).await;
        assert_eq!(found.reason, reason);
        assert!(found.nodes.is_empty());
        assert_eq!(rejection(&client, keyed).await, found);
    }
}

#[tokio::test]
async fn each_fault_of_a_list_has_its_data() {
    let (_server, client) = connect(100).await;
    let cycle = Tree::linked(Some(1), |node| (node, Some(node % 3 + 1), None));
    for (tree, reason, nodes, index, offset) in [
        (Tree::level_order([1, 7, -1, 7]), Reason::DuplicateNode, &[7][..], Some(3), None),
        (cycle, Reason::DuplicateNode, &[1], Some(5), None),
        (Tree::text("[1,null,null,2]"), Reason::NotATree, &[2], Some(3), None),
        (Tree::level_order([1, -5]), Reason::Malformed, &[], Some(1), None),
        (Tree::level_order([Some(1), None, Some(-1)]), Reason::Malformed, &[], Some(2), None),
        (Tree::text("[1,2,oops]"), Reason::Malformed, &[], None, Some(5)),
    ] {
        let found = rejection(&client, Game::new(tree, 1)).await;
        assert_eq!(found.reason, reason, "{found}");
        assert_eq!(found.index, index, "{found}");
        assert_eq!(found.offset, offset, "{found}");
        assert_eq!(found.nodes, nodes, "{found}");
    }
}

#[tokio::test]
async fn a_key_is_quoted_unless_it_is_a_number_and_stays_text() {
    let (_server, client) = connect(5).await;
    let found = rejection(&client, KeyedGame::new(KeyedTree::single(1), u64::MAX)).await;
    assert_eq!(found.nodes, [NodeName::Number(u64::MAX.into())]);
    assert!(found.message.starts_with("x is 18446744073709551615, but"), "{found}");

    let long = "é".repeat(200);
    for (a, b, shown) in [
        ("7", "-7", r#"from "-7" to "7""#),
        ("{0}", "{1}", r#"from "{1}" to "{0}""#),
        ("a\n", "", r#"from "" to "a\n""#),
        ("a", &long, r#"éé"... to "a""#),
    ] {
        let found = rejection(&client, KeyedGame::new(KeyedTree::edges([(a, b), (b, a)]), a)).await;
        assert_eq!(found.nodes, [b, a]);
        assert!(found.message.contains(shown), "{found}");
    }
}

#[tokio::test]
async fn a_tree_that_is_broken_in_one_place_is_rejected_at_that_place() {
    let (_server, client) = connect(1000).await;
    let mut rng = Rng::with_seed(32);
    for _ in 0..200 {
        let mut values = Vec::from_iter((1..rng.i32(4..60)).map(|node| node * 1009));
        rng.shuffle(&mut values);
        let edge = |child| [values[rng.usize(..child)], values[child]];
        let mut edges = Vec::from_iter((1..values.len()).map(edge));

        // The edges before `at` connect the nodes up to it, so one more among those is one too
        // many.
        let at = rng.usize(..=edges.len());
        let extra = [values[rng.usize(..=at)], values[rng.usize(..=at)]];
        edges.insert(at, extra);
        let found = by_number_and_key(&client, &edges, &values[..1], None).await;
        assert_eq!(found.reason, Reason::NotATree, "{found}");
        assert_eq!(found.index, Some(at as u32), "{found}");
        assert_eq!(found.nodes, extra);

        let at = rng.usize(1..values.len());
        values[at] = values[rng.usize(..at)];
        let found = rejection(&client, Game::new(Tree::level_order(&values), values[0])).await;
        assert_eq!(found.reason, Reason::DuplicateNode);
        assert_eq!(found.index, Some(at as u32));
        assert_eq!(found.nodes, [values[at]]);
    }
}
