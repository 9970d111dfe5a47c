//! A server on a port of its own, and an HTTP/2 client that can misbehave.

use std::{future::poll_fn, net::SocketAddr, time::Duration};

use bytes::{Buf, Bytes, BytesMut};
use h2::{
    RecvStream, SendStream,
    client::{ResponseFuture, SendRequest},
};
use prost::Message;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::oneshot,
    task::JoinHandle,
};
use tonic::{Code, Status, transport::Channel};
use tonic_types::StatusExt;
use treecolor_proto::v1::{self, solve_response, tree::Form};
use treecolor_server::{Config, Server};

pub const SOLVE: &str = "/treecolor.v1.SolverService/Solve";
pub const SOLVE_ONE: &str = "/treecolor.v1.SolverService/SolveOne";

pub struct Running {
    pub address: SocketAddr,
    metrics: SocketAddr,
    stop: Option<oneshot::Sender<()>>,
    pub task: JoinHandle<()>,
}

impl Running {
    pub async fn start(adjust: impl FnOnce(&mut Config)) -> Self {
        let mut config = Config::default();
        adjust(&mut config);
        let server = Server::new(config).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let scrapes = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, metrics) = (listener.local_addr().unwrap(), scrapes.local_addr().unwrap());
        let (stop, stopped) = oneshot::channel();
        tokio::spawn(server.clone().serve_metrics(scrapes));
        let task = tokio::spawn(server.serve(listener, async { _ = stopped.await }));
        Self { address, metrics, stop: Some(stop), task }
    }

    pub fn shut_down(&mut self) {
        self.stop = None;
    }

    pub async fn channel(&self) -> Channel {
        Channel::from_shared(format!("http://{}", self.address)).unwrap().connect().await.unwrap()
    }

    /// Its streams have the default window of 64 KiB, so not reading soon holds the server back.
    pub async fn connect(&self) -> Peer {
        let socket = TcpStream::connect(self.address).await.unwrap();
        socket.set_nodelay(true).unwrap();
        let mut settings = h2::client::Builder::new();
        let handshake = settings.initial_connection_window_size(1 << 30).handshake(socket);
        let (requests, connection) = handshake.await.unwrap();
        tokio::spawn(connection);
        Peer(requests)
    }

    pub async fn solve(&self) -> Call {
        self.connect().await.open(SOLVE, &[]).await
    }

    pub async fn metric(&self, name: &str) -> f64 {
        let mut socket = TcpStream::connect(self.metrics).await.unwrap();
        socket.write_all(b"GET /metrics HTTP/1.1\r\nhost: test\r\n\r\n").await.unwrap();
        let mut page = String::new();
        socket.read_to_string(&mut page).await.unwrap();
        let value = page.lines().find_map(|line| line.strip_prefix(&format!("treecolor_{name} ")));
        value.unwrap_or_else(|| panic!("no {name} in {page}")).parse().unwrap()
    }

    pub async fn until(&self, metric: &str, holds: impl Fn(f64) -> bool) {
        let poll = async {
            while !holds(self.metric(metric).await) {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(60), poll).await.expect(metric);
    }
}

#[derive(Clone)]
pub struct Peer(SendRequest<Bytes>);

impl Peer {
    pub async fn open(&self, path: &str, headers: &[(&str, &str)]) -> Call {
        let mut request = http::Request::post(format!("http://test{path}"));
        for &(name, value) in
            [("content-type", "application/grpc"), ("te", "trailers")].iter().chain(headers)
        {
            request = request.header(name, value);
        }
        let mut requests = self.0.clone().ready().await.unwrap();
        let (head, send) = requests.send_request(request.body(()).unwrap(), false).unwrap();
        Call { send, head, body: None, buffer: BytesMut::new() }
    }
}

pub struct Call {
    pub send: SendStream<Bytes>,
    head: ResponseFuture,
    body: Option<RecvStream>,
    buffer: BytesMut,
}

impl Call {
    /// Queues the bytes as one frame or more, however full the window is.
    pub fn send_bytes(&mut self, bytes: impl Into<Bytes>) {
        // The server may have ended the call, which the test then reads.
        _ = self.send.send_data(bytes.into(), false);
    }

    pub fn send(&mut self, request: &v1::SolveRequest) {
        self.send_bytes(frame(0, &request.encode_to_vec()));
    }

    pub fn finish(&mut self) {
        _ = self.send.send_data(Bytes::new(), true);
    }

    /// Resolves once all that was queued has gone out.
    pub async fn flush(&mut self) {
        self.send.reserve_capacity(1);
        while self.send.capacity() == 0 {
            poll_fn(|cx| self.send.poll_capacity(cx)).await.unwrap().unwrap();
        }
    }

    /// The next message, or the status that ends the call.
    pub async fn message(&mut self) -> Result<Bytes, Status> {
        if self.body.is_none() {
            let (head, body) = (&mut self.head).await.unwrap().into_parts();
            Status::from_header_map(&head.headers).map_or(Ok(()), Err)?;
            self.body = Some(body);
        }
        let body = self.body.as_mut().unwrap();
        loop {
            if let Some(mut length) = self.buffer.get(1..5)
                && let end = 5 + length.get_u32() as usize
                && self.buffer.len() >= end
            {
                return Ok(self.buffer.split_to(end).freeze().slice(5..));
            }
            let Some(data) = body.data().await.map(Result::unwrap) else {
                return Err(
                    Status::from_header_map(&body.trailers().await.unwrap().unwrap()).unwrap()
                );
            };
            body.flow_control().release_capacity(data.len()).unwrap();
            self.buffer.extend_from_slice(&data);
        }
    }

    pub async fn response(&mut self) -> v1::SolveResponse {
        Message::decode(self.message().await.unwrap()).unwrap()
    }

    pub async fn solution(&mut self) -> v1::Solution {
        match self.response().await.result.unwrap() {
            solve_response::Result::Solution(solution) => solution,
            other => panic!("{other:?}"),
        }
    }

    /// The second player's score in the next solution.
    pub async fn score(&mut self) -> i32 {
        self.solution().await.score.unwrap().second()
    }

    /// The next rejection, and its id.
    pub async fn rejection(&mut self) -> (v1::Rejection, String) {
        match self.response().await {
            v1::SolveResponse { id, result: Some(solve_response::Result::Rejection(it)) } => {
                (it, id)
            }
            other => panic!("{other:?}"),
        }
    }

    /// Asserts that the call ends here, with this code and `ErrorInfo` reason.
    pub async fn ends(&mut self, code: Code, reason: Option<&str>) -> Status {
        let status = self.message().await.map(|message| message.len()).unwrap_err();
        let info = status.get_details_error_info();
        assert_eq!(status.code(), code, "{status}");
        assert_eq!(
            info.as_ref().map(|info| (&*info.domain, &*info.reason)),
            reason.map(|it| ("treecolor", it))
        );
        status
    }
}

pub fn frame(flag: u8, message: &[u8]) -> Vec<u8> {
    [&[flag][..], &(message.len() as u32).to_be_bytes(), message].concat()
}

pub fn game(form: Form, x: i32) -> v1::SolveRequest {
    v1::SolveRequest { tree: Some(v1::Tree { form: Some(form) }), x: Some(x), ..Default::default() }
}

pub fn text(list: &str, x: i32) -> v1::SolveRequest {
    game(Form::Text(list.to_owned()), x)
}

/// A complete tree opened at its last leaf, so that the second player scores `nodes - 1`.
pub fn complete(nodes: i32) -> v1::SolveRequest {
    game(Form::LevelOrder(v1::LevelOrder { values: (1..=nodes).collect() }), nodes)
}
