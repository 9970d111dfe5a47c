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
//! A [`Server`] runs under a [`Config`], and [`Tls`] and [`Tokens`] secure it.
//!
//! Inside, a request travels in one direction: `accept` takes its socket, tonic's server carries its
//! call, the `layers` apply one limit each, and the `service` decodes it with `wire` and asks the solver.
//! `routes` stacks those up, and `connect` lets a plain POST take the same way.
//! They share the `resources`, and report to `observe`.

mod accept;
mod access;
mod config;
mod connect;
mod error;
mod layers;
mod limits;
mod observe;
mod resources;
mod routes;
mod server;
mod service;
mod status;
mod wire;

pub use access::{Tls, Tokens};
pub use config::Config;
pub use error::Error;
pub use server::Server;
