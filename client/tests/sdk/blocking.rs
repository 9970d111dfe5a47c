//! The blocking client.

use treecolor_client::{ErrorKind, KeyedGame, KeyedTree, blocking::Client};

use crate::{
    fixtures::{assert_numbered, complete, numbered},
    tcp_server::TcpServer,
};

#[test]
fn it_solves_and_resumes_without_a_runtime_of_the_users() {
    let mut server = TcpServer::stopped(|_| {});
    assert_eq!(Client::connect(server.address()).unwrap_err().kind(), ErrorKind::Unavailable);
    let client = Client::connect_lazy_with(server.builder()).unwrap();
    server.start();
    assert_eq!(client.solve(complete(5)).unwrap().score().second, 4);
    assert_eq!(client.winning_moves(complete(3)).unwrap(), [1]);

    let mut answers = client.solve_all((0..20_000).map(numbered));
    assert_numbered(answers.next(), 0);
    server.kill();
    server.start();
    for index in 1..20_000 {
        assert_numbered(answers.next(), index);
    }
    assert!(answers.next().is_none());
}

#[test]
fn it_has_tags_keys_and_the_health_check() {
    let mut server = TcpServer::started(|_| {});
    let client = Client::connect(server.address()).unwrap();
    let game = KeyedGame::new(KeyedTree::edges([("a", "b"), ("b", "c")]), "a");
    assert_eq!(client.solve(game.clone()).unwrap().best_move(), Some("b"));
    assert_eq!(client.winning_moves(game.clone()).unwrap(), ["b"]);
    let (tag, answer) = client.solve_tagged([(7, game)]).next().unwrap();
    assert_eq!(tag, 7);
    assert_eq!(answer.result.unwrap().best_move(), Some("b"));

    client.check_health().unwrap();
    server.kill();
    assert_eq!(client.check_health().unwrap_err().kind(), ErrorKind::Unavailable);
}

#[tokio::test]
async fn dropping_it_ends_its_calls_with_ok() {
    let (builder, mut calls) = crate::mock::start(std::time::Duration::from_secs(3600));
    let solving = tokio::task::spawn_blocking(|| {
        let mut answers = Client::connect_with(builder).unwrap().solve_all([complete(3)]);
        answers.next().unwrap().result.unwrap()
    });
    calls.recv().await.unwrap().answer_all().await.unwrap();
    assert_eq!(solving.await.unwrap().score().second, 2);
}
