//! Games to send, and the clients that send them.

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpStream},
    sync::Arc,
};

use fastrand::Rng;
use futures_util::future::join_all;
use prost::Message;
use tonic::transport::Channel;
use treecolor_proto::v1::{self, solver_service_client::SolverServiceClient};

use crate::trees::{Form, Shape, Tree, Values};

/// Random binary trees with shuffled values, to be sent round and round.
#[derive(Clone)]
pub struct Games(Arc<[Sample]>);

struct Sample {
    request: v1::SolveRequest,
    score: i32,
}

pub async fn channel(address: &str) -> Channel {
    Channel::from_shared(format!("http://{address}")).unwrap().connect().await.unwrap()
}

pub fn score_of(response: v1::SolveResponse) -> i32 {
    match response.result {
        Some(v1::solve_response::Result::Solution(solution)) => solution.score.unwrap().second(),
        other => panic!("{other:?}"),
    }
}

impl Games {
    /// Every other game has x among the first few nodes, where the regions take the most counting.
    pub fn new(nodes: usize, distinct: usize) -> Self {
        let mut rng = Rng::with_seed(nodes as u64);
        let sample = |index| {
            let tree = Tree::new(nodes, Shape::Bushy, Values::Dense, &mut rng);
            let x = rng.usize(..if index % 2 == 0 { 4 } else { nodes });
            let request = Message::decode(&tree.request(Form::LevelOrder, x, 0)[..]).unwrap();
            Sample { request, score: tree.score(x) }
        };
        Self((0..distinct).map(sample).collect())
    }

    fn at(&self, index: usize) -> &Sample {
        &self.0[index % self.0.len()]
    }

    pub fn score(&self, index: usize) -> i32 {
        self.at(index).score
    }

    pub fn request(&self, index: usize) -> (v1::SolveRequest, i32) {
        (self.at(index).request.clone(), self.at(index).score)
    }

    /// Streams games with the generated client and its defaults. The answers must be right, or all
    /// `constant` if that is given.
    pub async fn send_stream(self, address: String, count: usize, constant: Option<i32>) {
        let games = self.clone();
        let requests = tokio_stream::iter((0..count).map(move |index| games.request(index).0));
        let mut client = SolverServiceClient::new(channel(&address).await);
        let mut responses = client.solve(requests).await.unwrap().into_inner();
        for index in 0..count {
            let score = score_of(responses.message().await.unwrap().unwrap());
            assert_eq!(score, constant.unwrap_or(self.at(index).score));
        }
    }

    /// As [`Self::send_stream`], but with `SolveOne`, 64 calls at a time on one connection.
    pub async fn send_unary(self, address: String, count: usize, constant: Option<i32>) {
        const CALLS: usize = 64;
        let client = SolverServiceClient::new(channel(&address).await);
        let call_after_call = |first| {
            let (games, mut client) = (self.clone(), client.clone());
            tokio::spawn(async move {
                for (request, score) in (first..count).step_by(CALLS).map(|it| games.request(it)) {
                    let solution = client.solve_one(request).await.unwrap().into_inner();
                    assert_eq!(solution.score.unwrap().second(), constant.unwrap_or(score));
                }
            })
        };
        join_all((0..CALLS).map(call_after_call)).await.into_iter().for_each(Result::unwrap);
    }

    /// The bytes of each game once, with gRPC's prefix.
    pub fn bytes(&self) -> Vec<u8> {
        self.0
            .iter()
            .flat_map(|sample| [vec![0; 5], sample.request.encode_to_vec()])
            .flatten()
            .collect()
    }

    /// Writes [`Self::bytes`] to a bare socket, as often as it takes for so many games.
    pub fn send_bare(&self, bytes: &[u8], address: &str, count: usize) {
        let mut socket = TcpStream::connect(address).unwrap();
        (0..count / self.0.len()).for_each(|_| socket.write_all(bytes).unwrap());
        socket.shutdown(Shutdown::Write).unwrap();
        assert_eq!(socket.read(&mut [0]).unwrap(), 0);
    }
}
