//! Single games.

use std::{cell::RefCell, rc::Rc};

use treecolor_client::{
    Client, Compression, ErrorKind, Game, Outcome, Player, Reason, Score, Side, Tree,
};

use crate::{fixtures::complete, tcp_server::TcpServer};

async fn connect() -> (TcpServer, Client) {
    let server = TcpServer::started(|_| {});
    let client = Client::connect(server.address().replace("127.0.0.1", "localhost")).await.unwrap();
    (server, client)
}

#[tokio::test]
async fn every_form_of_a_tree_is_solved() {
    let (_server, client) = connect().await;
    for tree in [
        Tree::level_order(1..=11),
        Tree::level_order((1..=11).map(Some).chain([None])),
        Tree::text("[1,2,3,4,5,6,7,8,9,10,11]"),
        Tree::edges((2..=11).map(|child| (child, child / 2))),
    ] {
        let solution = client.solve(Game::new(tree, 3).n(11)).await.unwrap();
        assert!(solution.second_player_wins());
        assert_eq!(solution.score(), Score { first: 3, second: 8 });
        assert_eq!(solution.best_move(), Some(1));
    }
}

#[tokio::test]
async fn every_position_can_be_asked_about() {
    let (_server, client) = connect().await;
    let tree = || Tree::level_order(1..=11);
    assert_eq!(client.winning_moves(Game::new(tree(), 3)).await.unwrap(), [1, 2, 4, 5]);
    assert_eq!(client.winning_moves(Game::opening(tree())).await.unwrap(), [2]);
    assert_eq!(client.winning_moves(Game::new(Tree::text("1 2 3 4"), 2)).await.unwrap(), [0; 0]);

    let game = Game::new(tree(), 3).y(2).moves([1, 4]).top_moves(2).include_line();
    let solution = client.solve(game).await.unwrap();
    assert_eq!(solution.outcome(), Outcome::SecondWins);
    assert_eq!(solution.to_move(), Some(Player::First));
    assert_eq!(solution.regions()[0].side, Some(Side::Parent));
    assert_eq!(solution.top_moves().iter().map(|rated| rated.node).collect::<Vec<_>>(), [6, 7]);
    let line = solution.line();
    assert_eq!(line.len(), 7);
    assert_eq!(line[0].player, Player::First);
    assert_eq!(line[0].node, 6);
}

#[tokio::test]
async fn winning_moves_are_found_among_more_moves_than_a_server_lists() {
    let server = TcpServer::started(|config| config.max_listed_moves = 4);
    let client = server.builder().connect().await.unwrap();
    let game = Game::new(Tree::level_order(1..=11), 3);
    assert!(client.solve(game.clone().all_moves()).await.is_err());
    assert_eq!(client.winning_moves(game).await.unwrap(), [1, 2, 4, 5]);
}

#[tokio::test]
async fn a_rejection_says_why() {
    let (_server, client) = connect().await;
    for (game, reason, field) in [
        (complete(3).n(9), Reason::CountMismatch, "n"),
        (Game::new(Tree::text("[1,2,3]"), 9), Reason::UnknownNode, "x"),
        (Game::new(Tree::text("[1,2,3]"), None), Reason::MissingMove, "x"),
        (Game::new(Tree::level_order([0; 0]), 1), Reason::EmptyTree, "tree.level_order"),
        (Game::new(Tree::text(""), 1), Reason::EmptyTree, "tree.text"),
        (Game::new(Tree::edges([(0, 0); 0]), 1), Reason::EmptyTree, "tree.edges"),
        (Game::new(Tree::level_order([Some(1), Some(-1)]), 1), Reason::Malformed, "tree"),
        (complete(3).id("a".repeat(2000)), Reason::Malformed, "id"),
    ] {
        let error = client.solve(game).await.unwrap_err();
        let rejection = error.rejection().unwrap();
        assert_eq!(error.kind(), ErrorKind::Rejected);
        assert_eq!(rejection.reason, reason);
        assert_eq!(&*rejection.field, field);
    }
}

#[tokio::test]
async fn a_zero_in_a_list_is_a_node_and_never_taken_for_a_null() {
    let (_server, client) = connect().await;
    let solution = client.solve(Game::new(Tree::level_order([3, 1, 5, 0, 2, 4, 6]), 0)).await;
    assert_eq!(solution.unwrap().score(), Score { first: 1, second: 6 });
    let error = client.solve(Game::new(Tree::level_order([1, 0, 0]), 1)).await.unwrap_err();
    assert!(error.to_string().starts_with("the value 0 appears twice"), "{error}");
}

#[tokio::test]
async fn boxed_nodes_convert_at_any_depth() {
    struct Node {
        value: i32,
        right: Option<Box<Node>>,
    }
    let mut chain = None;
    for value in (0..1_000_000).rev() {
        chain = Some(Box::new(Node { value, right: chain }));
    }
    let tree = Tree::linked(chain.as_deref(), |node| (node.value, None, node.right.as_deref()));
    // Dropping the chain at once would overflow the stack.
    while let Some(node) = chain {
        chain = node.right;
    }
    let (_server, client) = connect().await;
    let solution = client.solve(Game::new(tree, 10)).await.unwrap();
    assert_eq!(solution.score().first, 11);
    assert_eq!(solution.regions()[0].side, Some(Side::Right));
}

#[tokio::test]
async fn shared_nodes_convert_and_a_cycle_or_a_negative_value_is_rejected() {
    type SharedNode = Option<Rc<RefCell<Node>>>;
    struct Node {
        value: i32,
        left: SharedNode,
    }
    let link = |value, left| Some(Rc::new(RefCell::new(Node { value, left })));
    let game = |root: &SharedNode| {
        let tree = Tree::linked(root.clone(), |node| {
            let node = node.borrow();
            (node.value, node.left.clone(), None)
        });
        Game::new(tree, 1)
    };
    let (_server, client) = connect().await;
    let reason = async |root: &SharedNode| {
        client.solve(game(root)).await.unwrap_err().rejection().unwrap().reason
    };

    let leaf = link(3, None);
    let root = link(1, link(2, leaf.clone()));
    assert_eq!(client.solve(game(&root)).await.unwrap().score().second, 2);
    leaf.unwrap().borrow_mut().left.clone_from(&root);
    assert_eq!(reason(&root).await, Reason::DuplicateNode);
    assert_eq!(reason(&link(1, link(-1, None))).await, Reason::Malformed);
    assert_eq!(reason(&None).await, Reason::EmptyTree);
}

#[tokio::test]
async fn a_reply_over_4_mib_needs_no_setting() {
    let (_server, client) = connect().await;
    let solution = client.solve(complete(500_000).all_moves().include_line()).await.unwrap();
    assert_eq!(solution.top_moves().len(), 499_999);
    assert_eq!(solution.line().len(), 499_999);
}

#[tokio::test]
async fn requests_can_be_compressed() {
    let server = TcpServer::started(|_| {});
    for compression in [Compression::Gzip, Compression::Zstd] {
        let client = server.builder().compression(compression).connect().await.unwrap();
        for nodes in [3, 100_000] {
            assert_eq!(client.solve(complete(nodes)).await.unwrap().score().first, 1);
        }
    }
}

#[test]
fn compression_happens_on_a_blocking_thread() {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.max_blocking_threads(1).enable_all().build().unwrap();
    let server = TcpServer::started(|_| {});
    runtime.block_on(async {
        let plain = server.builder().connect().await.unwrap();
        let compressing = server.builder().compression(Compression::Gzip).connect().await.unwrap();
        let (release, released) = std::sync::mpsc::channel::<()>();
        tokio::task::spawn_blocking(move || released.recv());

        let mut compressed = std::pin::pin!(compressing.solve(complete(100_000)));
        for _ in 0..20 {
            tokio::select! {
                _ = &mut compressed => panic!("the only blocking thread was busy"),
                solution = plain.solve(complete(100_000)) => drop(solution.unwrap()),
            }
        }
        drop(release);
        compressed.await.unwrap();
    });
}

#[tokio::test]
async fn play_adds_whichever_move_is_next() {
    let (_server, client) = connect().await;
    let tree = || Tree::level_order(1..=11);
    let mut game = Game::opening(tree());
    for (node, same) in [
        (3, Game::new(tree(), 3)),
        (2, Game::new(tree(), 3).y(2)),
        (1, Game::new(tree(), 3).y(2).moves([1])),
        (4, Game::new(tree(), 3).y(2).moves([6]).moves([1, 4])),
    ] {
        game = game.play(node);
        assert_eq!(client.solve(game.clone()).await.unwrap(), client.solve(same).await.unwrap());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn clones_solve_from_many_tasks_at_once() {
    let (_server, client) = connect().await;
    let solve = |nodes| {
        let client = client.clone();
        tokio::spawn(async move { client.solve(complete(nodes)).await })
    };
    for (task, second) in (1..=300).map(solve).collect::<Vec<_>>().into_iter().zip(0..) {
        assert_eq!(task.await.unwrap().unwrap().score().second, second);
    }
}

#[tokio::test]
async fn undo_returns_to_each_earlier_position() {
    let (_server, client) = connect().await;
    let moves = [3, 2, 1, 4];
    let after = |count| {
        moves[..count].iter().copied().fold(Game::opening(Tree::level_order(1..=11)), Game::play)
    };
    let mut game = after(4);
    for count in [3, 2, 1, 0, 0] {
        game = game.undo();
        assert_eq!(Vec::from_iter(game.played()), moves[..count]);
        let expected = client.solve(after(count)).await.unwrap();
        assert_eq!(client.solve(game.clone()).await.unwrap(), expected);
    }
}

#[tokio::test]
async fn the_played_moves_and_the_line_give_each_node_its_owner() {
    let (_server, client) = connect().await;
    // The first player is shut in at node 4, and passes.
    let game = Game::new(Tree::level_order(1..=5), 4).play(2).play(5);
    let solution = client.solve(game.include_played().include_line()).await.unwrap();
    let moves =
        solution.played().iter().chain(solution.line()).map(|step| (step.node, step.player));
    let of_second = [2, 5, 1, 3].map(|node| (node, Player::Second));
    assert_eq!(Vec::from_iter(moves), [&[(4, Player::First)], &of_second[..]].concat());
}
