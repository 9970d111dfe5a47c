//! Classic games to send, and the generated clients that send them.

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpStream},
    sync::Arc,
};

use fastrand::Rng;
use prost::Message;
use tokio::task::JoinSet;
use tonic::{codec::CompressionEncoding, transport::Channel};
use treecolor_proto::v1::{self, solver_service_client::SolverServiceClient};

use crate::{
    kinds::Opening,
    server::Endpoint,
    trees::{Form, Shape, Values},
};

/// Random binary trees with shuffled values, to be sent round and round.
#[derive(Clone)]
pub struct Games(Arc<[Sample]>);

struct Sample {
    request: v1::SolveRequest,
    /// The second player's score.
    score: i32,
}

/// A generated client, with its default settings but for compression.
#[derive(Clone)]
pub struct Caller {
    pub endpoint: Endpoint,
    pub compression: Option<CompressionEncoding>,
    /// The score that it expects in every answer, in place of the right one.
    pub constant_score: Option<i32>,
}

pub fn solution_of(response: v1::SolveResponse) -> v1::Solution {
    match response.result {
        Some(v1::solve_response::Result::Solution(solution)) => solution,
        other => panic!("{other:?}"),
    }
}

/// The second player's score.
pub fn score_of(response: v1::SolveResponse) -> i32 {
    solution_of(response).score.unwrap().second()
}

impl Games {
    pub fn new(nodes: usize, distinct: usize) -> Self {
        let mut rng = Rng::with_seed(nodes as u64);
        let sample = |index| {
            let opening = Opening::random(index, nodes, (Shape::Bushy, Values::Dense), &mut rng);
            let request = opening.tree.request(Form::LevelOrder, opening.x, 0);
            Sample { request: Message::decode(&request[..]).unwrap(), score: opening.score() }
        };
        Self((0..distinct).map(sample).collect())
    }

    pub fn request(&self, index: usize) -> v1::SolveRequest {
        self.0[index % self.0.len()].request.clone()
    }

    pub fn score(&self, index: usize) -> i32 {
        self.0[index % self.0.len()].score
    }

    /// The bytes of each game once, with room for gRPC's prefix.
    pub fn bytes(&self) -> Vec<u8> {
        let framed = |sample: &Sample| [vec![0; 5], sample.request.encode_to_vec()].concat();
        self.0.iter().flat_map(framed).collect()
    }
}

/// Writes `bytes` to a bare socket so many `times`, and waits until the peer has read them.
pub fn send_bare(address: &str, bytes: &[u8], times: usize) {
    let mut socket = TcpStream::connect(address).unwrap();
    for _ in 0..times {
        socket.write_all(bytes).unwrap();
    }
    socket.shutdown(Shutdown::Write).unwrap();
    assert_eq!(socket.read(&mut [0]).unwrap(), 0);
}

impl Caller {
    pub fn new(endpoint: &Endpoint) -> Self {
        Self { endpoint: endpoint.clone(), compression: None, constant_score: None }
    }

    /// Sends so many games on one stream.
    pub async fn send_stream(self, games: Games, count: usize) {
        let source = games.clone();
        let requests = tokio_stream::iter((0..count).map(move |index| source.request(index)));
        let mut client = self.client().await;
        let response = client.solve(self.endpoint.request(requests)).await.unwrap();
        let mut responses = response.into_inner();
        for index in 0..count {
            let score = score_of(responses.message().await.unwrap().unwrap());
            assert_eq!(score, self.constant_score.unwrap_or(games.score(index)));
        }
    }

    /// Sends so many games with `SolveOne`, 64 calls at a time on one connection.
    pub async fn send_unary(self, games: Games, count: usize) {
        const AT_A_TIME: usize = 64;
        let client = self.client().await;
        let mut tasks = JoinSet::new();
        for first in 0..AT_A_TIME {
            let caller = self.clone();
            let games = games.clone();
            let mut client = client.clone();
            tasks.spawn(async move {
                for index in (first..count).step_by(AT_A_TIME) {
                    let request = caller.endpoint.request(games.request(index));
                    let solution = client.solve_one(request).await.unwrap().into_inner();
                    let expected = caller.constant_score.unwrap_or(games.score(index));
                    assert_eq!(solution.score.unwrap().second(), expected);
                }
            });
        }
        tasks.join_all().await;
    }

    async fn client(&self) -> SolverServiceClient<Channel> {
        let client = SolverServiceClient::new(self.endpoint.connect().await);
        match self.compression {
            Some(compression) => client.send_compressed(compression),
            None => client,
        }
    }
}
