//! A server on the test's own runtime, reached through pipes in memory.
//!
//! It is for tests on tokio's paused clock, which moves only when the client and the server both
//! have nothing to do. There a `sleep` takes no real time, and is exact however busy the machine
//! is.

use std::{
    future::{pending, ready},
    io,
    net::SocketAddr,
    sync::{Arc, Mutex},
};

use tokio::{
    io::{DuplexStream, copy_bidirectional, duplex},
    net::TcpListener,
    task::{JoinSet, spawn_blocking},
};
use tokio_util::sync::CancellationToken;
use treecolor_client::Builder;
use treecolor_server::{Config, Server};

use crate::metrics::scrape;

#[derive(Clone)]
pub struct InMemoryServer {
    server: Server,
    metrics: SocketAddr,
    /// A task for each connection, or `None` while the server is down.
    connections: Arc<Mutex<Option<JoinSet<()>>>>,
    frozen: CancellationToken,
}

impl InMemoryServer {
    pub async fn started(adjust: impl FnOnce(&mut Config)) -> Self {
        let mut config = Config::default();
        adjust(&mut config);
        let server = Server::new(config).unwrap();
        let scrapes = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let metrics = scrapes.local_addr().unwrap();
        tokio::spawn(server.clone().serve_metrics(scrapes));
        let connections = Arc::new(Mutex::new(Some(JoinSet::new())));
        Self { server, metrics, connections, frozen: CancellationToken::new() }
    }

    /// Closes every connection, and refuses new ones until [`Self::start`].
    pub fn kill(&self) {
        *self.connections.lock().unwrap() = None;
    }

    /// From now on no connection carries a byte, though each stays open.
    pub fn freeze(&self) {
        self.frozen.cancel();
    }

    pub fn start(&self) {
        self.connections.lock().unwrap().get_or_insert_default();
    }

    pub fn connect(&self) -> io::Result<DuplexStream> {
        let mut connections = self.connections.lock().unwrap();
        let connections = connections.as_mut().ok_or(io::ErrorKind::ConnectionRefused)?;
        let (client_end, mut from_client) = duplex(1 << 16);
        let (mut to_server, server_end) = duplex(1 << 16);
        let frozen = self.frozen.clone();
        connections.spawn(self.server.clone().serve_connection(server_end));
        connections.spawn(async move {
            let relaying = copy_bidirectional(&mut from_client, &mut to_server);
            if frozen.run_until_cancelled(relaying).await.is_none() {
                pending::<()>().await;
            }
        });
        Ok(client_end)
    }

    pub fn builder(&self) -> Builder {
        let server = self.clone();
        Builder::with_connector(move || ready(server.connect()))
    }

    /// A paused clock stands still during a blocking task, so reading a metric takes no time.
    pub async fn metric(&self, name: &'static str) -> f64 {
        let endpoint = self.metrics;
        spawn_blocking(move || scrape(endpoint, name)).await.unwrap()
    }
}
