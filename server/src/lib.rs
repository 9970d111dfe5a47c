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
//! Inside, a request passes three layers, and no layer depends on the one before it. `http2` serves
//! connections, the `guards` apply one limit each, and the `service` solves. `routes` stacks them
//! up. The service hands each request to `answer`, which decodes it with `wire` and asks the solver.

mod access;
mod activity;
mod answer;
mod callers;
mod compression;
mod config;
mod connection_info;
mod cost;
mod error;
mod guards;
mod handoff;
mod health;
mod http2;
mod lock;
mod metrics;
mod reflection;
mod routes;
mod scheduling;
mod server;
mod service;
mod size;
mod status;
mod wire;

pub use access::{Tls, Tokens};
pub use config::Config;
pub use error::Error;
pub use server::Server;
