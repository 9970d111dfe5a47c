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
//! Inside, a request travels in one direction:
//!
//! 1. `accept` takes its socket, and `transport` serves that with tonic.
//! 2. `post` turns a plain POST into a gRPC call, and has `page` answer a browser.
//! 3. `routes` reads its `headers`, wraps its `bodies`, and cuts it into `messages`.
//! 4. The `service` gets the small ones from tonic, and the others from `large`.
//! 5. `answer` decodes each with `wire`, and asks the solver.
//!
//! All of them share the `resources`, and report to `observe`.

mod accept;
mod access;
mod answer;
mod bodies;
mod config;
mod error;
mod headers;
mod large;
mod limits;
mod messages;
mod observe;
mod page;
mod post;
mod resources;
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
