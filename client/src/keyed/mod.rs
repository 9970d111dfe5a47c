//! Games whose nodes have the caller's own keys.
//!
//! The server knows only numbers. So a [`Numbering`] gives each key one, the game is solved in
//! numbers, and the solution is translated back. A rejection is worded again in keys, by [`wording`].

mod game;
mod numbering;
mod solve;
mod tree;
mod wording;

pub use game::KeyedGame;
pub use numbering::Numbering;
pub use tree::KeyedTree;
