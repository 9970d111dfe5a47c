//! Games whose nodes have the user's own keys.
//!
//! The server knows only numbers. So a [`Numbering`] gives each key a number, the game is solved in
//! numbers, and the solution is translated back. [`wording`] rewrites a rejection to name keys.

mod components;
mod game;
mod numbering;
mod solve;
mod tree;
mod wording;

pub use game::KeyedGame;
pub use numbering::Numbering;
pub use tree::KeyedTree;
