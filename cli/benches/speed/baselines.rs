//! What we are measured against: stock tonic and prost with default settings, and bare TCP. The
//! gRPC servers only take longer messages, and compressed ones.

use std::{io, thread};

use clap::ValueEnum;
use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use tonic::{
    Request, Response, Status, Streaming,
    codec::CompressionEncoding,
    transport::{Server, server::TcpIncoming},
};
use treecolor_proto::v1::{
    self,
    solver_service_server::{SolverService, SolverServiceServer},
};

use crate::plain;

#[derive(Clone, Copy, ValueEnum)]
pub enum Baseline {
    /// Decodes each request, and returns a constant.
    NoOp,
    /// Solves each request with [`plain`].
    Plain,
    /// Reads bytes from bare sockets.
    Tcp,
}

impl Baseline {
    pub async fn serve(self) {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        eprintln!("listening on {}", listener.local_addr().unwrap());
        let solver = match self {
            Self::NoOp => Solver(no_op),
            Self::Plain => Solver(|request| plain::solve(request).unwrap()),
            Self::Tcp => return sink(listener.into_std().unwrap()),
        };
        let service = SolverServiceServer::new(solver)
            .max_decoding_message_size(usize::MAX)
            .accept_compressed(CompressionEncoding::Gzip)
            .accept_compressed(CompressionEncoding::Zstd);
        // This is the default of `Server::serve`, which a listener of one's own does not inherit.
        let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
        Server::builder().add_service(service).serve_with_incoming(incoming).await.unwrap();
    }
}

/// Reads each connection to its end, and closes it.
fn sink(listener: std::net::TcpListener) {
    listener.set_nonblocking(false).unwrap();
    for socket in listener.incoming() {
        let mut socket = io::BufReader::with_capacity(256 << 10, socket.unwrap());
        thread::spawn(move || io::copy(&mut socket, &mut io::sink()));
    }
}

struct Solver(fn(v1::SolveRequest) -> v1::Solution);

#[tonic::async_trait]
impl SolverService for Solver {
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

/// Its solution has all the fields that ours has, so that the client does the same work for each.
fn no_op(request: v1::SolveRequest) -> v1::Solution {
    std::hint::black_box(request);
    let region = |(node, size)| v1::Region { node: Some(node), size, side: v1::Side::Left.into() };
    let regions = [(1, CONSTANT_SCORE), (6, 1), (7, 1)].map(region).to_vec();
    v1::Solution { regions, ..plain::solution(11, CONSTANT_SCORE, Some((v1::Player::Second, 1))) }
}
