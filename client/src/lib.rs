//! The Rust SDK for treecolor, which solves the Binary Tree Coloring Game exactly.
//!
//! ```no_run
//! use treecolor_client::{Client, Game, Tree};
//!
//! # #[tokio::main] async fn main() -> Result<(), treecolor_client::Error> {
//! let client = Client::connect("localhost:50051").await?;
//! let tree = Tree::level_order([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
//! let solution = client.solve(Game::new(tree, 3)).await?;
//! assert!(solution.second_player_wins());
//! assert_eq!(solution.best_move(), Some(1));
//! # Ok(()) }
//! ```
//!
//! A [`Client`], set up by a [`Builder`], takes a [`Game`] on a [`Tree`] and returns a [`Solution`]
//! or an [`Error`]. For many games it returns [`Answers`]: exactly one [`Answer`] for each, in
//! order, whatever happens to a server on the way. The `blocking` feature adds a client that needs
//! no async runtime. The SDK never prints: it reports through `tracing`.
//!
//! A [`KeyedGame`] on a [`KeyedTree`] names nodes by your own keys. With the `serde` feature, games
//! can be saved and loaded, and solutions, errors and answers have the JSON of
//! `treecolor solve --json`.
//!
//! Inside the crate, each stream or call of `solve` is a `submitter`, which hands its games to a
//! `driver` task. The driver asks the `engine` what to do, and does it through the `transport`.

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
