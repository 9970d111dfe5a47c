//! Honest callers, with stock clients, get every answer however busy they keep the server.

use std::{process::Command, thread, time::Duration};

use futures_util::{
    StreamExt,
    future::{join_all, try_join_all},
    stream,
};
use prost::Message;
use tokio::{sync::mpsc, time::sleep};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Code, Status, Streaming, transport::Channel};
use treecolor_proto::v1::{self, SolveRequest, solver_service_client::SolverServiceClient};

use super::{
    MIB, SharedServer, assert_nobody_was_turned_away, complete,
    flood::{SOLVE, with_prefix},
    rated, with_token,
};
use crate::support::{
    EXAMPLE,
    process::{Process, memory},
    run,
};

async fn connect(server: &Process) -> SolverServiceClient<Channel> {
    let endpoint = Channel::from_shared(format!("http://{}", server.address)).unwrap();
    SolverServiceClient::new(endpoint.connect().await.unwrap())
}

async fn solution(responses: &mut Streaming<v1::SolveResponse>) -> v1::Solution {
    match responses.message().await.unwrap().unwrap().result.unwrap() {
        v1::solve_response::Result::Solution(solution) => solution,
        other => panic!("{other:?}"),
    }
}

/// A stream that stays open, and has one tiny game at a time.
struct Session(mpsc::UnboundedSender<SolveRequest>, Streaming<v1::SolveResponse>);

impl Session {
    async fn open(mut client: SolverServiceClient<Channel>) -> Result<Self, Status> {
        let (games, queued) = mpsc::unbounded_channel();
        let responses = client.solve(with_token("g", UnboundedReceiverStream::new(queued))).await?;
        Ok(Self(games, responses.into_inner()))
    }

    async fn play(&mut self) {
        self.0.send(complete(3)).unwrap();
        assert_eq!(solution(&mut self.1).await.score.unwrap().second(), 2);
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "heavy"]
async fn streams_of_rated_games_that_are_read_all_finish() {
    for (connections, streams) in [(80, 80), (1, 100)] {
        let server = Process::serve(&["--max-memory", "256MiB", "--metrics-listen", "127.0.0.1:0"]);
        let clients = join_all((0..connections).map(|_| connect(&server))).await;
        let streams = clients.into_iter().cycle().take(streams).map(|mut client| {
            tokio::spawn(async move {
                let games = stream::repeat(rated(15_001)).take(30).chain(stream::pending());
                let mut responses = client.solve(games).await.unwrap().into_inner();
                for _ in 0..30 {
                    assert_eq!(solution(&mut responses).await.top_moves.len(), 15_000);
                }
                responses
            })
        });
        let _still_open = try_join_all(streams).await.unwrap();
        println!("on {connections} connections: peak {} MiB", memory(server.id(), "VmHWM") / MIB);
        assert_nobody_was_turned_away(&server);
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "heavy"]
async fn a_caller_with_all_the_streams_that_it_can_get_leaves_room_for_another() {
    let server = SharedServer::start(&["--max-memory", "4GiB"], false);
    let clients = join_all((0..16).map(|_| connect(&server.process))).await;
    let opened = join_all(clients.into_iter().cycle().take(8192).map(Session::open)).await;
    assert!(
        opened.iter().filter_map(|it| it.as_ref().err()).all(|it| it.code() == Code::Unavailable)
    );
    let mut sessions: Vec<_> = opened.into_iter().flatten().collect();
    assert_eq!(sessions.len(), 6144);
    for _ in 0..4 {
        let playing = join_all(sessions.iter_mut().map(Session::play));
        let (_, time) = tokio::join!(playing, server.ask(99));
        println!("beside 6,144 busy streams: {time:.1?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "heavy"]
async fn two_and_a_half_thousand_clients_connect_at_once() {
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let server = SharedServer::start(&[], false);
    let client = async |_| {
        let mut session = Session::open(connect(&server.process).await).await.unwrap();
        session.play().await;
        session
    };
    let mut sessions = join_all((0..2500).map(client)).await;
    println!("beside 2,500 clients: {:.1?}", server.ask(99).await);
    assert_eq!(run(&["health", "--server", &server.process.address], "").status, 0);
    join_all(sessions.iter_mut().map(Session::play)).await;
    assert_nobody_was_turned_away(&server.process);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "heavy"]
async fn a_slow_upload_of_20_mb_keeps_no_other_waiting() {
    let server = SharedServer::start(&["--max-memory", "512MiB"], false);
    let socket = tokio::net::TcpStream::connect(&server.process.address).await.unwrap();
    let (mut client, connection) = h2::client::handshake(socket).await.unwrap();
    tokio::spawn(connection);
    let head = http::Request::post(format!("http://test{SOLVE}"))
        .header("content-type", "application/grpc")
        .header("authorization", "Bearer g");
    let (response, mut body) = client.send_request(head.body(()).unwrap(), false).unwrap();
    let game = with_prefix(0, &complete(5_000_000).encode_to_vec());
    let (start, rest) = game.split_at(400_000);
    for piece in start.chunks(100_000) {
        body.send_data(piece.to_vec().into(), false).unwrap();
        let (time, ()) = tokio::join!(server.ask(5_000_000), sleep(Duration::from_secs(1)));
        println!("beside the slow upload: {time:.1?}");
    }
    body.send_data(rest.to_vec().into(), true).unwrap();
    assert!(response.await.unwrap().into_body().data().await.unwrap().unwrap().len() > 5);
    assert_nobody_was_turned_away(&server.process);
}

#[test]
#[ignore = "heavy"]
fn sixteen_batches_are_answered_by_eight_workers_in_the_least_memory() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_treecolor"));
    command.args(["serve", "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"]);
    command.args(["--max-memory", "64MiB"]).env("TOKIO_WORKER_THREADS", "8");
    let server = Process::start(&mut command);
    let games = format!("{{\"root\":{EXAMPLE},\"x\":3}}\n").repeat(50_000);
    thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| {
                let run = run(&["solve", "--json", "--server", &server.address], &games);
                assert_eq!((run.status, run.stdout.matches(r#""second":8"#).count()), (0, 50_000));
            });
        }
    });
    let peak = memory(server.id(), "VmHWM") / MIB;
    println!("sixteen batches: peak {peak} MiB");
    assert!(peak < 64);
    assert_nobody_was_turned_away(&server);
}
