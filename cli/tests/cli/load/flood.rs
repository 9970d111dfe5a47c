//! The caller `greedy`, who sends far ahead and reads nothing, in HTTP/2 frames that it writes itself.

use std::{
    io::{self, Read, Write},
    net::TcpStream,
    path::Path,
    sync::Arc,
    time::Duration,
};

use prost::Message;
use tokio_rustls::rustls::{
    ClientConfig, ClientConnection, RootCertStore, StreamOwned,
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, pem::PemObject},
};
use treecolor_proto::v1::SolveRequest;

pub const SOLVE: &str = "/treecolor.v1.SolverService/Solve";

const DATA: u8 = 0;
const HEADERS: u8 = 1;
const RST_STREAM: u8 = 3;
const SETTINGS: u8 = 4;
const PING: u8 = 6;
const WINDOW_UPDATE: u8 = 8;

pub trait Socket: Read + Write + Send {}

impl<T: Read + Write + Send> Socket for T {}

/// What each connection of a flood sends.
#[derive(Clone)]
pub struct Flood {
    pub path: &'static str,
    pub token: String,
    pub streams: u32,
    /// Each stream repeats these bytes until its window is full.
    pub message: Arc<[u8]>,
    /// Whether a stream sends them only once instead.
    pub is_once: bool,
    pub frame_length: usize,
    /// Whether it then cancels its streams.
    pub cancels: bool,
}

pub fn with_prefix(flag: u8, message: &[u8]) -> Vec<u8> {
    [&[flag][..], &(message.len() as u32).to_be_bytes(), message].concat()
}

fn frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    let length = (payload.len() as u32).to_be_bytes();
    [&length[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat()
}

/// The payload of the next frame of this kind.
fn read_until(socket: &mut dyn Socket, kind: u8) -> io::Result<Vec<u8>> {
    loop {
        let mut header = [0; 9];
        socket.read_exact(&mut header)?;
        let mut payload = vec![0; u16::from_be_bytes([header[1], header[2]]).into()];
        socket.read_exact(&mut payload)?;
        if header[3] == kind {
            return Ok(payload);
        }
    }
}

/// The socket has TLS if there is an `authority`, and then names its `protocol` to the server.
pub fn connect(address: &str, authority: Option<&Path>, protocol: &[u8]) -> Box<dyn Socket> {
    let socket = TcpStream::connect(address).unwrap();
    let patience = Some(Duration::from_secs(30));
    socket.set_write_timeout(patience).and(socket.set_read_timeout(patience)).unwrap();
    let Some(authority) = authority else { return Box::new(socket) };
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(authority).unwrap()).unwrap();
    let config = ClientConfig::builder_with_provider(aws_lc_rs::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap();
    let mut config = config.with_root_certificates(roots).with_no_client_auth();
    config.alpn_protocols = vec![protocol.to_vec()];
    let session = ClientConnection::new(config.into(), "solver.test".try_into().unwrap());
    Box::new(StreamOwned::new(session.unwrap(), socket))
}

impl Flood {
    pub fn of(streams: u32, request: &SolveRequest) -> Self {
        let message = with_prefix(0, &request.encode_to_vec()).into();
        Self {
            path: SOLVE,
            token: "g".to_owned(),
            streams,
            message,
            is_once: false,
            frame_length: 16 << 10,
            cancels: false,
        }
    }

    pub fn gzipped(self) -> Self {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
        gzip.write_all(&self.message[5..]).unwrap();
        Self { message: with_prefix(1, &gzip.finish().unwrap()).into(), ..self }
    }

    pub fn with_a_frame_for_each_message(self) -> Self {
        Self { frame_length: self.message.len(), ..self }
    }

    /// Fails if the server closes the connection. It grants no window beyond HTTP/2's first.
    pub fn send(&self, socket: &mut dyn Socket) -> io::Result<()> {
        let end_headers = 4;
        let ack = 1;
        let initial_window_size = 4;
        let cancel = 8_u32;
        socket.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")?;
        socket.write_all(&frame(SETTINGS, 0, 0, &[]))?;
        let settings = read_until(socket, SETTINGS)?;
        let window = settings.chunks(6).find(|it| it[1] == initial_window_size).unwrap();
        let window = u32::from_be_bytes(window[2..].try_into().unwrap()) as usize;
        // Only the server's first window update leaves room for all that follows.
        read_until(socket, WINDOW_UPDATE)?;
        socket.write_all(&frame(SETTINGS, ack, 0, &[]))?;

        let text = |text: &str| [&[text.len() as u8], text.as_bytes()].concat();
        let fields = [
            (":method", "POST"),
            (":scheme", "http"),
            (":path", self.path),
            ("content-type", "application/grpc"),
            ("grpc-encoding", "gzip"),
            ("authorization", &format!("Bearer {}", self.token)),
        ];
        let block =
            fields.map(|(name, value)| [vec![0], text(name), text(value)].concat()).concat();
        let messages =
            self.message.repeat(if self.is_once { 1 } else { window / self.message.len() });
        let streams = (0..self.streams).map(|index| 2 * index + 1);
        for stream in streams.clone() {
            let mut bytes = frame(HEADERS, end_headers, stream, &block);
            for payload in messages.chunks(self.frame_length) {
                bytes.extend(frame(DATA, 0, stream, payload));
            }
            socket.write_all(&bytes)?;
        }
        if self.cancels {
            for stream in streams {
                socket.write_all(&frame(RST_STREAM, 0, stream, &cancel.to_be_bytes()))?;
            }
            socket.write_all(&frame(PING, 0, 0, &[0; 8]))?;
            read_until(socket, PING)?;
        }
        Ok(())
    }
}
