//! One client, shared by many tasks and by several runtimes.

use std::{rc::Rc, time::Duration};

use futures_util::{FutureExt, future::join_all};
use tokio::{
    runtime::{Builder, Handle, Runtime},
    time::{Instant, sleep},
};
use treecolor_client::{Answers, Client, ErrorKind, Game, Tree};

use crate::{
    fixtures::{assert_numbered, complete, numbered},
    in_memory_server::InMemoryServer,
    tcp_server::TcpServer,
};

fn runtime() -> Runtime {
    Builder::new_current_thread().enable_all().build().unwrap()
}

#[tokio::test]
async fn a_thousand_tasks_share_one_call() {
    let server = TcpServer::started(|config| config.max_streams = 2);
    let client = server.builder().retry_for(Duration::ZERO).connect().await.unwrap();
    let solutions = join_all((1..=1000).map(|nodes| client.solve(complete(nodes % 50 + 1)))).await;
    for (solution, nodes) in solutions.into_iter().zip(1..) {
        assert_eq!(solution.unwrap().score().second, nodes % 50);
    }
    assert_eq!(server.metric("open_streams"), 1.0);
}

#[tokio::test]
async fn neither_an_unread_stream_nor_a_cancelled_game_holds_up_the_others() {
    let server = TcpServer::started(|_| {});
    let client = server.builder().connect().await.unwrap();
    let mut unread = client.solve_all((0..).map(numbered));
    assert_numbered(unread.next().await, 0);
    for nodes in 1..100 {
        assert!(client.solve(complete(nodes * 1000)).now_or_never().is_none());
        assert_eq!(client.solve(complete(nodes)).await.unwrap().score().second, nodes as u32 - 1);
    }
    for index in 1..10_000 {
        assert_numbered(unread.next().await, index);
    }
}

#[tokio::test(start_paused = true)]
async fn dropping_the_last_clone_ends_all_tasks() {
    let server = InMemoryServer::started(|_| {}).await;
    let tasks = || Handle::current().metrics().num_alive_tasks();
    let without_client = tasks();
    let client = server.builder().connect().await.unwrap();
    let mut answers = client.clone().solve_all(std::iter::repeat(complete(100_000)));
    drop(client);
    answers.next().await.unwrap().result.unwrap();
    assert!(server.metric("open_streams").await > 0.0, "the stream keeps the client alive");

    drop(answers);
    // The calls of a dropped client get a second to end.
    sleep(Duration::from_millis(1001)).await;
    assert_eq!(tasks(), without_client);
    assert_eq!(server.metric("open_streams").await, 0.0);
}

#[test]
fn a_client_works_when_its_first_runtime_stands_still_or_is_gone() {
    let server = TcpServer::started(|_| {});
    let first = runtime();
    let client = first.block_on(server.builder().retry_for(Duration::ZERO).connect()).unwrap();
    let mut answers = client.solve_all((0..10_000).map(numbered));
    assert_numbered(first.block_on(answers.next()), 0);

    assert_eq!(runtime().block_on(client.solve(complete(3))).unwrap().score().second, 2);
    drop(first);
    runtime().block_on(async {
        assert_eq!(client.solve(complete(5)).await.unwrap().score().second, 4);
        for index in 1..10_000 {
            assert_numbered(answers.next().await, index);
        }
    });
}

#[tokio::test(start_paused = true)]
async fn after_giving_up_every_game_fails_at_once_until_a_server_is_back() {
    const RETRY_FOR: Duration = Duration::from_secs(1);
    let server = InMemoryServer::started(|_| {}).await;
    let client = server.builder().retry_for(RETRY_FOR).connect().await.unwrap();
    server.kill();
    let started = Instant::now();
    assert_eq!(client.solve(complete(3)).await.unwrap_err().kind(), ErrorKind::Unavailable);
    assert_eq!(started.elapsed(), RETRY_FOR);

    // A game that had to wait would pass this deadline first.
    let hurried = complete(3).deadline(Duration::from_millis(1));
    assert_eq!(client.clone().solve(hurried).await.unwrap_err().kind(), ErrorKind::Unavailable);

    server.start();
    // The longest backoff between probes is a second.
    sleep(Duration::from_millis(1001)).await;
    assert_eq!(client.solve(complete(3)).await.unwrap().score().second, 2);
}

#[tokio::test]
async fn a_tag_comes_back_with_its_answer_whatever_that_is() {
    let server = TcpServer::started(|_| {});
    let client = server.builder().deadline(Duration::ZERO).connect().await.unwrap();
    let patient = |game: Game| game.deadline(Duration::MAX);
    let games = [
        (None, patient(complete(3))),
        (Some(ErrorKind::Rejected), patient(complete(3).n(4))),
        (Some(ErrorKind::Rejected), Game::new(Tree::level_order([Some(-1)]), 1)),
        (Some(ErrorKind::DeadlineExceeded), complete(3)),
    ];
    // A tag need not be `Send`.
    let mut answers =
        client.solve_tagged(tokio_stream::iter(games.map(|(kind, game)| (Rc::new(kind), game))));
    for index in 0..4 {
        let (kind, answer) = answers.next().await.unwrap();
        assert_eq!(answer.index, index);
        assert_eq!(answer.result.err().map(|error| error.kind()), *kind);
    }
    assert!(answers.next().await.is_none());
}

#[tokio::test]
#[cfg(unix)]
async fn addresses_are_taken_as_grpc_users_write_them() {
    let server = TcpServer::started(|_| {});
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("solver.sock");
    let listener = tokio::net::UnixListener::bind(&path).unwrap();
    let behind = treecolor_server::Server::new(Default::default()).unwrap();
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            tokio::spawn(behind.clone().serve_connection(socket));
        }
    });
    let path = path.display();
    for address in
        [format!("dns:///{}", server.address()), format!("unix:{path}"), format!("unix://{path}")]
    {
        let client = Client::connect(address).await.unwrap();
        assert_eq!(client.solve(complete(3)).await.unwrap().score().second, 2);
    }
}

#[test]
fn what_is_no_address_is_refused() {
    let lists = ["", "a:1,", ":1", "a:", "a:99999", "a:b", "a b", "a:1/path", "me@a:1"];
    let schemes = ["ftp://a", "dns:///", "dns://resolver/a:1", "unix:", "unix://a"];
    let builders = lists.into_iter().chain(schemes).map(Client::builder);
    for builder in builders.chain([Client::builder("http://a").tls(treecolor_client::Tls::new())]) {
        let error = builder.clone().connect_lazy().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidSetting, "{builder:?}");
    }
}

#[test]
fn the_public_types_keep_their_auto_traits() {
    fn is_shareable<T: Send + Sync + Unpin>() {}
    fn is_send(_: impl Send) {}
    is_shareable::<(Client, treecolor_client::Builder, Answers<tokio_stream::Empty<Game>>)>();
    let builder = Client::builder("localhost:1");
    is_send(builder.clone().connect());
    is_send(builder.connect_lazy().unwrap().solve(complete(3)));
}
