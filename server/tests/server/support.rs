//! A server on a port of its own, and an HTTP/2 client that can misbehave.

use std::{future::poll_fn, io::Write, net::SocketAddr, time::Duration};

use bytes::{Buf, Bytes, BytesMut};
use h2::{
    RecvStream, SendStream,
    client::{ResponseFuture, SendRequest},
};
use prost::Message;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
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

pub struct TestServer {
    pub address: SocketAddr,
    metrics: SocketAddr,
    stop: Option<oneshot::Sender<()>>,
    pub task: JoinHandle<()>,
}

impl TestServer {
    pub async fn start(adjust: impl FnOnce(&mut Config)) -> Self {
        let mut config = Config::default();
        adjust(&mut config);
        let server = Server::new(config).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let scrapes = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let metrics = scrapes.local_addr().unwrap();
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
        Peer::over(socket).await
    }

    pub async fn solve(&self) -> RawCall {
        self.connect().await.open(SOLVE, &[]).await
    }

    /// The whole HTTP response of the metrics port.
    pub async fn get(&self, path: &str, accept: &str) -> String {
        let mut socket = TcpStream::connect(self.metrics).await.unwrap();
        let request = format!("GET {path} HTTP/1.1\r\nhost: test\r\naccept: {accept}\r\n\r\n");
        socket.write_all(request.as_bytes()).await.unwrap();
        let mut page = String::new();
        socket.read_to_string(&mut page).await.unwrap();
        page
    }

    pub async fn metric(&self, name: &str) -> f64 {
        let page = self.get("/metrics", "*/*").await;
        let value = page.lines().find_map(|line| line.strip_prefix(&format!("treecolor_{name} ")));
        value.unwrap_or_else(|| panic!("no {name} in {page}")).parse().unwrap()
    }

    /// Polls a metric. This is only for what no caller is told, such as that memory has been freed.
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
pub struct Peer(pub SendRequest<Bytes>);

impl Peer {
    pub async fn over(io: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) -> Self {
        let mut settings = h2::client::Builder::new();
        let handshake = settings.initial_connection_window_size(1 << 30).handshake(io);
        let (requests, connection) = handshake.await.unwrap();
        tokio::spawn(connection);
        Self(requests)
    }

    /// Returns once the server has taken the connection on, and has read all that was sent on it.
    pub async fn round_trip(&self) {
        self.open("/", &[]).await.message().await.unwrap_err();
    }

    pub async fn open(&self, path: &str, headers: &[(&str, &str)]) -> RawCall {
        let mut request = http::Request::post(format!("http://test{path}"));
        for &(name, value) in
            [("content-type", "application/grpc"), ("te", "trailers")].iter().chain(headers)
        {
            request = request.header(name, value);
        }
        let mut requests = self.0.clone().ready().await.unwrap();
        let (head, send) = requests.send_request(request.body(()).unwrap(), false).unwrap();
        RawCall { send, head, body: None, buffer: BytesMut::new() }
    }
}

pub struct RawCall {
    pub send: SendStream<Bytes>,
    head: ResponseFuture,
    body: Option<RecvStream>,
    buffer: BytesMut,
}

impl RawCall {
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

pub fn compressed(encoding: &str, message: &[u8]) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let message = match encoding {
        "gzip" => gzip.write_all(message).and_then(|()| gzip.finish()),
        _ => zstd::encode_all(message, 1),
    };
    frame(1, &message.unwrap())
}

/// A call that has sent the start of a large tree, and so holds budget.
pub async fn half_sent(server: &TestServer, path: &str, headers: &[(&str, &str)]) -> RawCall {
    let mut call = server.connect().await.open(path, headers).await;
    call.send_bytes(frame(0, &complete(500_000).encode_to_vec())[..1000].to_vec());
    server.until("budget_used_bytes", |used| used > 0.0).await;
    call
}

/// An HTTP/2 client that sends only what it is told to, and so answers neither pings nor GOAWAY.
pub struct RawPeer(pub TcpStream);

pub const DATA: u8 = 0;
pub const HEADERS: u8 = 1;
pub const GOAWAY: u8 = 7;
pub const PREFACE_AND_SETTINGS: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";

impl RawPeer {
    /// Returns once the server has taken the connection on.
    pub async fn connect(server: &TestServer) -> Self {
        let mut peer = Self(TcpStream::connect(server.address).await.unwrap());
        peer.0.write_all(PREFACE_AND_SETTINGS).await.unwrap();
        peer.next_frame().await.unwrap();
        peer
    }

    /// Opens the connection's first call, and sends its only message.
    pub async fn call(&mut self, path: &str, message: &[u8]) {
        const END_STREAM: u8 = 1;
        const END_HEADERS: u8 = 4;
        let headers = [
            (":method", "POST"),
            (":scheme", "http"),
            (":path", path),
            ("content-type", "application/grpc"),
        ];
        let text = |text: &str| [&[text.len() as u8], text.as_bytes()].concat();
        let block =
            headers.map(|(name, value)| [vec![0], text(name), text(value)].concat()).concat();
        for (kind, flags, payload) in
            [(HEADERS, END_HEADERS, block), (DATA, END_STREAM, frame(0, message))]
        {
            let header = [0, 0, payload.len() as u8, kind, flags, 0, 0, 0, 1];
            self.0.write_all(&[&header[..], &payload].concat()).await.unwrap();
        }
    }

    /// The payload of the next frame of this kind, or `None` if the connection closes first.
    pub async fn read_until(&mut self, wanted: u8) -> Option<Vec<u8>> {
        loop {
            let (kind, payload) = self.next_frame().await?;
            if kind == wanted {
                return Some(payload);
            }
        }
    }

    async fn next_frame(&mut self) -> Option<(u8, Vec<u8>)> {
        let mut header = [0; 9];
        self.0.read_exact(&mut header).await.ok()?;
        let mut payload = vec![0; (&header[..]).get_uint(3) as usize];
        self.0.read_exact(&mut payload).await.ok()?;
        Some((header[3], payload))
    }
}
