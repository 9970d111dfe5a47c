//! A server on a loopback port. It has a runtime of its own, so that it can be killed.

use std::net::SocketAddr;

use tokio::{net::TcpListener, runtime::Runtime, sync::oneshot};
use treecolor_client::{Builder, Client};
use treecolor_server::{Config, Server};

use crate::{fixtures::Port, metrics::scrape};

pub struct TcpServer {
    port: Port,
    config: Config,
    running: Option<ServerRuntime>,
}

struct ServerRuntime {
    runtime: Runtime,
    metrics: SocketAddr,
    drain: Option<oneshot::Sender<()>>,
}

impl TcpServer {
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
        let listener = listen(self.port.address());
        let scrapes = listen(([127, 0, 0, 1], 0).into());
        let server = Server::new(self.config.clone()).unwrap();
        let metrics = scrapes.local_addr().unwrap();
        let (drain, drained) = oneshot::channel();
        runtime.spawn(server.clone().serve_metrics(scrapes));
        runtime.spawn(server.serve(listener, async { _ = drained.await }));
        drop(inside);
        self.running = Some(ServerRuntime { runtime, metrics, drain: Some(drain) });
    }

    pub fn drain(&mut self) {
        self.running.as_mut().unwrap().drain = None;
    }

    /// Closes every socket at once, without draining.
    pub fn kill(&mut self) {
        if let Some(ServerRuntime { runtime, drain: _after_the_runtime, .. }) = self.running.take()
        {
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
        scrape(self.running.as_ref().unwrap().metrics, name)
    }

    pub fn games(&self) -> f64 {
        self.metric("solve_seconds_count")
    }
}

impl Drop for TcpServer {
    fn drop(&mut self) {
        self.kill();
    }
}
