//! The treecolor gRPC server, as a library. `treecolor serve` is a thin shell around it.
//!
//! A [`Server`] runs under a [`Config`], which holds its limits. [`Tls`] and [`Tokens`] secure it. On one
//! port it serves gRPC with health and reflection, `SolveOne` as a plain POST, and a page for browsers.
//!
//! ```
//! use tokio::{
//!     io::{AsyncReadExt, AsyncWriteExt},
//!     net::{TcpListener, TcpStream},
//!     sync::oneshot,
//! };
//! use treecolor_server::{Config, Server};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut config = Config::default();
//! config.max_nodes = 1_000_000;
//! let listener = TcpListener::bind("127.0.0.1:0").await?;
//! let address = listener.local_addr()?;
//! let (stop, stopped) = oneshot::channel();
//! let serving = tokio::spawn(Server::new(config)?.serve(listener, async { _ = stopped.await }));
//!
//! // Any gRPC or HTTP client can call it now.
//! let request = "POST /treecolor.v1.SolverService/SolveOne HTTP/1.0\r\n\
//!                content-type: application/json\r\ncontent-length: 22\r\n\r\n\
//!                {\"root\":[1,2,3],\"x\":2}";
//! let mut socket = TcpStream::connect(address).await?;
//! socket.write_all(request.as_bytes()).await?;
//! let mut response = String::new();
//! socket.read_to_string(&mut response).await?;
//! assert!(response.contains(r#""secondPlayerWins":true"#));
//!
//! drop(socket);
//! _ = stop.send(());
//! serving.await?;
//! # Ok(()) }
//! ```
//!
//! The server logs through the `tracing` crate, so install a subscriber to see its log.

// A request travels through the modules in one direction:
//
// 1. `accept` takes its socket, and `transport` speaks HTTP on that.
// 2. `post` turns a plain POST into a gRPC call, and has `page` answer a browser.
// 3. `routes` reads its `headers`, wraps its `bodies`, and cuts it into `messages`.
// 4. The `service` gets the small messages from tonic, and the others from `large`.
// 5. `answer` decodes each with `wire`, and asks the solver.
//
// All of them share the `resources`, and report to `observe`. The top of `large` tells what a request
// holds in memory at each stage.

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
