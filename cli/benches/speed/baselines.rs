//! What we are measured against: stock tonic and prost with default settings, the message limit
//! apart, and bare TCP.

use std::{cell::RefCell, collections::VecDeque, io, process::Command, rc::Rc, thread};

use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use tonic::{
    Request, Response, Status, Streaming,
    transport::{Server, server::TcpIncoming},
};
use treecolor_proto::v1::{
    self,
    solver_service_server::{SolverService, SolverServiceServer},
};

use crate::process::Process;

pub fn start(name: &str) -> Process {
    Process::start(Command::new(std::env::current_exe().unwrap()).args(["baseline", name]))
}

pub async fn serve(name: &str) {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    eprintln!("listening on {}", listener.local_addr().unwrap());
    let solve = match name {
        "no-op" => no_op,
        "textbook" => textbook,
        _ => return sink(listener.into_std().unwrap()),
    };
    let service = SolverServiceServer::new(Baseline(solve)).max_decoding_message_size(usize::MAX);
    // The default of `Server::serve`, which a listener of one's own does not inherit.
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
    Server::builder().add_service(service).serve_with_incoming(incoming).await.unwrap();
}

/// Reads each connection to its end, and closes it.
fn sink(listener: std::net::TcpListener) {
    listener.set_nonblocking(false).unwrap();
    for socket in listener.incoming() {
        let mut socket = io::BufReader::with_capacity(256 << 10, socket.unwrap());
        thread::spawn(move || io::copy(&mut socket, &mut io::sink()));
    }
}

struct Baseline(fn(v1::SolveRequest) -> v1::Solution);

#[tonic::async_trait]
impl SolverService for Baseline {
    type SolveStream = BoxStream<'static, Result<v1::SolveResponse, Status>>;

    async fn solve(
        &self,
        requests: Request<Streaming<v1::SolveRequest>>,
    ) -> Result<Response<Self::SolveStream>, Status> {
        let solve = self.0;
        let respond = move |mut request: v1::SolveRequest| v1::SolveResponse {
            id: std::mem::take(&mut request.id),
            result: Some(v1::solve_response::Result::Solution(solve(request))),
        };
        Ok(Response::new(requests.into_inner().map_ok(respond).boxed()))
    }

    async fn solve_one(
        &self,
        request: Request<v1::SolveRequest>,
    ) -> Result<Response<v1::Solution>, Status> {
        Ok(Response::new(self.0(request.into_inner())))
    }
}

/// The second player's score in every answer of the no-op server.
pub const CONSTANT_SCORE: i32 = 8;

fn no_op(request: v1::SolveRequest) -> v1::Solution {
    std::hint::black_box(request);
    solution(11, [(1, CONSTANT_SCORE), (6, 1), (7, 1)])
}

type Child = Option<Rc<RefCell<TreeNode>>>;

#[derive(Default)]
struct TreeNode {
    val: i32,
    left: Child,
    right: Child,
}

fn textbook(request: v1::SolveRequest) -> v1::Solution {
    fn count(link: &Child, x: i32, below_x: &mut [i32; 2]) -> i32 {
        let Some(node) = link else { return 0 };
        let node = node.borrow();
        let below = [count(&node.left, x, below_x), count(&node.right, x, below_x)];
        if node.val == x {
            *below_x = below;
        }
        1 + below[0] + below[1]
    }

    let x = request.x();
    let Some(v1::tree::Form::LevelOrder(list)) = request.tree.and_then(|tree| tree.form) else {
        panic!("the baseline reads only level order");
    };
    let link =
        |val| (val >= 0).then(|| Rc::new(RefCell::new(TreeNode { val, ..TreeNode::default() })));
    let mut slots = list.values.into_iter().map(link);
    let root = slots.next().flatten();
    let mut queue = VecDeque::from_iter(root.clone());
    while let Some(node) = queue.pop_front() {
        let mut node = node.borrow_mut();
        (node.left, node.right) = (slots.next().flatten(), slots.next().flatten());
        queue.extend(node.left.iter().chain(&node.right).cloned());
    }
    let mut below_x = [0; 2];
    let nodes = count(&root, x, &mut below_x);
    solution(nodes, [(x, nodes - 1 - below_x[0] - below_x[1]), (x, below_x[0]), (x, below_x[1])])
}

/// A solution with all the fields that ours has, so that the client does the same work for each.
/// Of the regions, those that are empty are left out.
fn solution(nodes: i32, regions: [(i32, i32); 3]) -> v1::Solution {
    let (best, second) = regions.into_iter().max_by_key(|&(_, size)| size).unwrap();
    let outcome = if 2 * second > nodes { v1::Outcome::SecondWins } else { v1::Outcome::FirstWins };
    let region = |(node, size)| v1::Region { node: Some(node), size, side: v1::Side::Left.into() };
    v1::Solution {
        second_player_wins: Some(2 * second > nodes),
        outcome: outcome.into(),
        score: Some(v1::Score { first: Some(nodes - second), second: Some(second) }),
        to_move: v1::Player::Second.into(),
        best_move: Some(best),
        regions: regions.into_iter().filter(|&(_, size)| size > 0).map(region).collect(),
        ..Default::default()
    }
}
