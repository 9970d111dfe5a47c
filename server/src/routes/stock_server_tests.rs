//! The guards and the service need nothing from `http2`: here they run on tonic's own server.

use std::fs;

use futures_util::{StreamExt, stream};
use tokio::net::TcpListener;
use tonic::{
    Code, Request, Status, Streaming,
    transport::{Channel, Server, server::TcpIncoming},
};
use treecolor_proto::v1::{
    self, SolveRequest, SolveResponse, solve_response, solver_service_client::SolverServiceClient,
};

use super::*;

type Client = SolverServiceClient<Channel>;

async fn mount(config: Config) -> Client {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "sesame").unwrap();
    let (_, tokens) = watch::channel(Tokens::load(file.path()).unwrap());
    let handler = Routes::new(config, Some(tokens)).handler().unwrap();

    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(Server::builder().serve_with_incoming(handler, TcpIncoming::from(listener)));
    Client::new(Channel::from_shared(address).unwrap().connect().await.unwrap())
}

fn with_token<T>(message: T) -> Request<T> {
    let mut request = Request::new(message);
    request.metadata_mut().insert("authorization", "Bearer sesame".parse().unwrap());
    request
}

/// A complete tree opened at its last leaf, so that the second player scores `nodes - 1`.
fn complete(nodes: i32, top_moves: i32) -> SolveRequest {
    let form = v1::tree::Form::LevelOrder(v1::LevelOrder { values: (1..=nodes).collect() });
    let tree = Some(v1::Tree { form: Some(form) });
    SolveRequest { tree, x: Some(nodes), top_moves, ..SolveRequest::default() }
}

fn summary(solution: v1::Solution) -> (i32, i32) {
    (solution.score.unwrap().second() + 1, solution.top_moves.len() as i32)
}

async fn next(responses: &mut Streaming<SolveResponse>) -> Result<(i32, i32), Status> {
    match responses.message().await?.unwrap().result.unwrap() {
        solve_response::Result::Solution(solution) => Ok(summary(solution)),
        rejection => panic!("{rejection:?}"),
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn small_and_large_requests_and_replies_keep_their_order() {
    let mut client = mount(Config::default()).await;
    let games = [(3, 0), (300_000, 0), (5, 2), (15_000, 14_000), (100_000, 90_000), (7, 0)];
    let requests = stream::iter(games.repeat(3)).map(|(nodes, rated)| complete(nodes, rated));
    let mut responses = client.solve(with_token(requests)).await.unwrap().into_inner();
    for game in games.repeat(3) {
        assert_eq!(next(&mut responses).await.unwrap(), game);
    }
    assert!(responses.message().await.unwrap().is_none());

    for (nodes, rated) in games {
        let solution = client.solve_one(with_token(complete(nodes, rated))).await.unwrap();
        assert_eq!(summary(solution.into_inner()), (nodes, rated));
    }
}

#[tokio::test]
async fn the_token_size_and_stream_limits_hold() {
    let config = Config { max_message_size: 1 << 20, max_streams: 1, ..Config::default() };
    let mut client = mount(config).await;
    assert_eq!(client.solve_one(complete(3, 0)).await.unwrap_err().code(), Code::Unauthenticated);

    let requests = stream::iter([complete(260_000, 0), complete(263_000, 0)]);
    let mut responses = client.solve(with_token(requests)).await.unwrap().into_inner();
    assert_eq!(next(&mut responses).await.unwrap(), (260_000, 0));
    assert_eq!(next(&mut responses).await.unwrap_err().code(), Code::ResourceExhausted);

    let _open = client.solve(with_token(stream::pending())).await.unwrap();
    let status = client.solve_one(with_token(complete(3, 0))).await.unwrap_err();
    assert!(status.code() == Code::Unavailable && status.message().contains("--max-streams"));
}
