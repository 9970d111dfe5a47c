//! The Rust SDK for treecolor, which solves the Binary Tree Coloring Game exactly.
//!
//! The first player colors a node x of a tree, and the second a node y. Then they take turns to
//! color a neighbour of one of their own nodes, and whoever ends with more nodes wins. A treecolor
//! server says who wins and how, and this crate asks it.
//!
//! ```
//! use treecolor_client::{Client, Game, Tree};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let address = "localhost:50051"; // Where `treecolor serve` listens.
//! # let address = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/address.rs"));
//! let client = Client::connect(address).await?;
//!
//! let tree = Tree::level_order([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
//! let solution = client.solve(Game::new(tree, 3)).await?;
//! assert!(solution.second_player_wins());
//! assert_eq!(solution.best_move(), Some(1));
//! # Ok(()) }
//! ```
//!
//! Make one [`Client`] for the whole program, and use it from as many tasks as you like. It runs on
//! tokio.
//!
//! # Trees and questions
//!
//! A [`Tree`] comes from a [level-order list](Tree::level_order), from [pasted text](Tree::text),
//! from [edges](Tree::edges), or from [your own linked nodes](Tree::linked). A [`Game`] is a tree,
//! the moves so far, and what you want to know. The [`Solution`] has the answers.
//!
//! ```
//! # use treecolor_client::*;
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
//! let game = Game::new(Tree::text("[1,2,3,4,5,6,7]"), 4).play(7).top_moves(1);
//! let solution = client.solve(game).await?;
//! assert_eq!(solution.to_move(), Some(Player::First));
//! assert_eq!(solution.top_moves()[0].node, 2);
//! # Ok(()) }
//! ```
//!
//! If your nodes have names or ids of their own, use a [`KeyedGame`] on a [`KeyedTree`]. Solutions
//! and rejections then name your keys.
//!
//! ```
//! # use treecolor_client::*;
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
//! let tree = KeyedTree::edges([("ann", "bob"), ("bob", "cy"), ("cy", "dee"), ("cy", "eve")]);
//! let solution = client.solve(KeyedGame::new(tree, "bob")).await?;
//! assert_eq!(solution.best_move(), Some("cy"));
//! # Ok(()) }
//! ```
//!
//! # Many games
//!
//! [`Client::solve_all`] takes an iterator, and [`Client::solve_stream`] a stream. With
//! [`Client::solve_tagged`], a value of your own comes back with each answer. Every game gets
//! exactly one [`Answer`], in order, whatever happens to a server on the way. The input may be
//! endless, since it is read only as fast as you take answers.
//!
//! ```
//! # use treecolor_client::*;
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
//! let games = (1..=1000).map(|nodes| Game::new(Tree::level_order(1..=nodes), 1));
//! let mut answers = client.solve_all(games);
//! while let Some(answer) = answers.next().await {
//!     let score = answer.result?.score();
//!     assert_eq!(u64::from(score.first + score.second), answer.index + 1);
//! }
//! # Ok(()) }
//! ```
//!
//! A worker that must exit can [`stop`](Answers::stop) or [`cancel`](Answers::cancel) its stream,
//! and gets every job back.
//!
//! # Errors
//!
//! There is one [`Error`] type, whose [kind](ErrorKind) says what to do. A bad game gets a
//! [`Rejection`], which names the fault and the nodes involved. It affects no other game.
//!
//! ```
//! # use treecolor_client::*;
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
//! let error = client.solve(Game::new(Tree::text("[1,7,7]"), 1)).await.unwrap_err();
//! let rejection = error.rejection().unwrap();
//! assert_eq!(rejection.reason, Reason::DuplicateNode);
//! assert_eq!(rejection.nodes, [7]);
//! # Ok(()) }
//! ```
//!
//! # Retries
//!
//! You need no retry loop. When a connection breaks, or a server restarts or is overloaded, the
//! client sends the unanswered games again. It gives up when every server has failed for 30
//! seconds, or for the time that you give [`Builder::retry_for`]. Games then fail at once, with an
//! error that [is an outage](Error::is_outage), until a server is back.
//!
//! A [deadline](Builder::deadline) bounds the time for each game, retries included.
//!
//! # Replicas
//!
//! Give several addresses, or a name that resolves to several, and the games are spread over them
//! all. A slow replica gets fewer games, and those that are overdue there are also sent to another.
//!
//! ```
//! # use treecolor_client::*;
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let addresses = "10.0.0.1:50051,10.0.0.2:50051";
//! # let first = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/address.rs"));
//! # let second = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/address.rs"));
//! # let addresses = format!("{first},{second}");
//! let client = Client::connect(addresses).await?;
//! # assert!(client.check_health().await.is_ok());
//! # Ok(()) }
//! ```
//!
//! # TLS and tokens
//!
//! An `https://` address uses TLS, and trusts the system's roots. [`Tls`] takes other roots and a
//! client certificate. A [token](Builder::token) is sent with every call, and a
//! [token source](Builder::token_source) lets it change. No token crosses a network in the clear
//! unless you write the address with `http://`.
//!
//! ```no_run
//! # use treecolor_client::*;
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let client = Client::builder("https://solver.example.com")
//!     .tls(Tls::new().roots(std::fs::read("ca.pem")?))
//!     .token(std::env::var("TREECOLOR_TOKEN")?)
//!     .connect()
//!     .await?;
//! # Ok(()) }
//! ```
//!
//! # Tests and logs
//!
//! [`Builder::in_process`] runs the real server inside your test, with no port.
//!
//! The SDK never prints. It emits `tracing` events under the target `treecolor_client`.
//!
//! # Features
//!
//! Both are off by default.
//!
//! | feature | adds |
//! |---|---|
//! | `blocking` | the module `blocking`, with a client for programs that have no async runtime |
//! | `serde` | `Serialize` and `Deserialize` for games, solutions, rejections, errors and answers |

// Each stream or call of `solve` is a `submitter`, which hands its games to a `driver` task. The
// driver asks the `engine` what to do, and does it through the `transport`.

#[cfg(feature = "blocking")]
pub mod blocking;
mod builder;
mod client;
mod client_state;
mod driver;
mod engine;
mod error;
mod failure;
mod game;
#[cfg(feature = "serde")]
mod json;
mod keyed;
mod message;
mod settings;
mod stream;
mod submitter;
mod tls;
mod transport;
mod wire;

pub use builder::Builder;
pub use client::Client;
pub use error::{Error, ErrorKind};
pub use game::{
    Answer, BoardNode, Edge, Game, Move, NodeName, Outcome, Player, RatedMove, Reason, Region,
    Rejection, Score, Side, Slot, Solution, Solvable, Tree,
};
pub use keyed::{IntoKey, KeyedGame, KeyedTree};
pub use settings::{Compression, Setting};
pub use stream::{Answers, IterStream, TaggedAnswers};
pub use tls::Tls;
