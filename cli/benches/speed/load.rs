//! Games to send, and the clients that send them.

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpStream},
    sync::Arc,
};

use fastrand::Rng;
use prost::Message;
use tonic::transport::Channel;
use treecolor_client::{Client, Game};
use treecolor_proto::v1::{self, solver_service_client::SolverServiceClient};

use crate::trees::{Shape, Tree, Values};

/// Random binary trees with shuffled values, to be sent round and round.
#[derive(Clone)]
pub struct Games(Arc<[Sample]>);

struct Sample {
    slots: Vec<i32>,
    x: i32,
    score: i32,
}

impl Sample {
    fn request(&self) -> v1::SolveRequest {
        let form = v1::tree::Form::LevelOrder(v1::LevelOrder { values: self.slots.clone() });
        v1::SolveRequest {
            tree: Some(v1::Tree { form: Some(form) }),
            x: Some(self.x),
            ..Default::default()
        }
    }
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
            Sample { slots: tree.level_order(), x: tree.values[x], score: tree.score(x) }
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
        (self.at(index).request(), self.at(index).score)
    }

    /// Streams games with the generated client and its defaults. The answers must be right, or all
    /// `constant` if that is given.
    pub async fn send_plain(self, address: String, count: usize, constant: Option<i32>) {
        let games = self.clone();
        let requests = tokio_stream::iter((0..count).map(move |index| games.at(index).request()));
        let mut client = SolverServiceClient::new(channel(&address).await);
        let mut responses = client.solve(requests).await.unwrap().into_inner();
        for index in 0..count {
            let score = score_of(responses.message().await.unwrap().unwrap());
            assert_eq!(score, constant.unwrap_or(self.at(index).score));
        }
    }

    /// Streams games with the SDK, building each tree from its values as the plain client must.
    pub async fn send_with_sdk(self, address: String, count: usize) {
        let game = |index| {
            Game::new(treecolor_client::Tree::level_order(&self.at(index).slots), self.at(index).x)
        };
        let mut answers = Client::connect(address).await.unwrap().solve_all((0..count).map(game));
        for index in 0..count {
            let score = answers.next().await.unwrap().result.unwrap().score();
            assert_eq!(score.second.cast_signed(), self.at(index).score);
        }
    }

    /// The bytes of each game once, with gRPC's prefix.
    pub fn bytes(&self) -> Vec<u8> {
        self.0
            .iter()
            .flat_map(|sample| [vec![0; 5], sample.request().encode_to_vec()])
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
