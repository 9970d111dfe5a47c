//! The treecolor gRPC server, as a library. `treecolor serve` is a thin shell around it.
//!
//! ```
//! use tokio::net::TcpListener;
//! use treecolor_server::{Config, Server};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut config = Config::default();
//! config.max_nodes = 1_000_000;
//! let listener = TcpListener::bind("127.0.0.1:0").await?;
//! let shutdown = async { /* wait for a signal */ };
//! Server::new(config)?.serve(listener, shutdown).await;
//! # Ok(()) }
//! ```
//!
//! A [`Server`] runs under a [`Config`], and [`Tls`] and [`Tokens`] guard it.
//!
//! Inside, `transport` carries calls from the socket to tonic's generated `service` and back, within
//! the `budget`. The service hands each request to `answer`, which decodes it with `wire` and asks
//! the solver.

mod access;
mod answer;
mod budget;
mod config;
mod cost;
mod error;
mod metrics;
mod routes;
mod server;
mod service;
mod status;
mod transport;
mod wire;

pub use access::{Tls, Tokens};
pub use config::Config;
pub use error::Error;
pub use server::Server;
