//! The blocking client.

use treecolor_client::{ErrorKind, blocking::Client};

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
    (1..20_000).for_each(|index| assert_numbered(answers.next(), index));
    assert!(answers.next().is_none());
}
