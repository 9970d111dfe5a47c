//! `only_winning`.

use treecolor_proto::v1::{self, Reason};

use crate::support::{TestServer, complete};

fn all_winning(nodes: i32, x: i32) -> v1::SolveRequest {
    v1::SolveRequest { x: Some(x), only_winning: true, ..complete(nodes) }
}

#[tokio::test]
async fn the_one_winning_move_is_found_among_two_million() {
    let server = TestServer::start(|_| {}).await;
    let mut call = server.solve().await;
    call.send(&all_winning(2_000_001, 1));
    let listed = call.solution().await.top_moves;
    assert_eq!(listed.iter().map(|rated| rated.node()).collect::<Vec<_>>(), [2]);
}

#[tokio::test]
async fn the_limit_on_listed_moves_counts_only_those_that_win() {
    // Four of the ten replies win.
    let request = all_winning(11, 3);
    let server = TestServer::start(|config| config.max_listed_moves = 4).await;
    let mut call = server.solve().await;
    call.send(&request);
    assert_eq!(call.solution().await.top_moves.len(), 4);

    let server = TestServer::start(|config| config.max_listed_moves = 3).await;
    let mut call = server.solve().await;
    call.send(&request);
    let (rejection, _) = call.rejection().await;
    assert_eq!((rejection.reason(), &*rejection.field), (Reason::TooLarge, "top_moves"));
    assert!(rejection.message.contains("would list 4 moves"), "{rejection:?}");
}

#[tokio::test]
async fn top_moves_limits_the_winning_moves_only_if_it_is_given() {
    let server = TestServer::start(|_| {}).await;
    let mut call = server.solve().await;
    for (top_moves, expected) in [(0, &[1, 2, 4, 5][..]), (2, &[1, 2]), (9, &[1, 2, 4, 5])] {
        call.send(&v1::SolveRequest { top_moves, ..all_winning(11, 3) });
        let listed = call.solution().await.top_moves;
        assert_eq!(listed.iter().map(|rated| rated.node()).collect::<Vec<_>>(), expected);
    }
}
