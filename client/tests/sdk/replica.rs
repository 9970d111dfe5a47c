//! A server on a runtime of its own, so that it can be killed.

use std::{
    io::{Read, Write},
    net::{SocketAddr, TcpStream},
    time::Duration,
};

use tokio::{net::TcpListener, runtime::Runtime, sync::oneshot};
use treecolor_client::{Builder, Client};
use treecolor_server::{Config, Server};

use crate::fixtures::Port;

pub struct Replica {
    port: Port,
    config: Config,
    running: Option<Running>,
}

struct Running {
    runtime: Runtime,
    metrics: SocketAddr,
    drain: Option<oneshot::Sender<()>>,
}

impl Replica {
    pub fn stopped(adjust: impl FnOnce(&mut Config)) -> Self {
        let mut config = Config::default();
        adjust(&mut config);
        Self { port: Port::reserve(), config, running: None }
    }

    pub fn started(adjust: impl FnOnce(&mut Config)) -> Self {
        let mut replica = Self::stopped(adjust);
        replica.start();
        replica
    }

    pub fn start(&mut self) {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let inside = runtime.enter();
        let listen = |address| {
            let listener = std::net::TcpListener::bind(address).unwrap();
            listener.set_nonblocking(true).and_then(|()| TcpListener::from_std(listener)).unwrap()
        };
        let (listener, scrapes) = (listen(self.port.address()), listen(([127, 0, 0, 1], 0).into()));
        let (server, metrics) =
            (Server::new(self.config.clone()).unwrap(), scrapes.local_addr().unwrap());
        let (drain, drained) = oneshot::channel();
        runtime.spawn(server.clone().serve_metrics(scrapes));
        runtime.spawn(server.serve(listener, async { _ = drained.await }));
        drop(inside);
        self.running = Some(Running { runtime, metrics, drain: Some(drain) });
    }

    pub fn drain(&mut self) {
        self.running.as_mut().unwrap().drain = None;
    }

    /// Closes every socket without a word.
    pub fn kill(&mut self) {
        if let Some(Running { runtime, drain: _after_the_runtime, .. }) = self.running.take() {
            // A runtime cannot be waited for from within another.
            std::thread::spawn(|| drop(runtime)).join().unwrap();
        }
    }

    pub fn address(&self) -> String {
        self.port.address().to_string()
    }

    pub fn builder(&self) -> Builder {
        Client::builder(self.address())
    }

    pub fn metric(&self, name: &str) -> f64 {
        let mut socket = TcpStream::connect(self.running.as_ref().unwrap().metrics).unwrap();
        socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
        let mut page = String::new();
        socket.read_to_string(&mut page).unwrap();
        let prefix = format!("treecolor_{name} ");
        page.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap().parse().unwrap()
    }

    pub fn games(&self) -> f64 {
        self.metric("solve_seconds_count")
    }

    pub async fn until_streams(&self, open: f64) {
        while self.metric("open_streams") != open {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }
}

impl Drop for Replica {
    fn drop(&mut self) {
        self.kill();
    }
}
