//! Games whose nodes have the user's own keys.
//!
//! The server knows only numbers. So a [`KeyedTree`] gives each key a number, the game is solved in
//! numbers, and a [`translation`] puts its solution or its rejection back into keys.

mod game;
mod key;
mod translation;
mod tree;

pub use self::{game::KeyedGame, key::IntoKey, tree::KeyedTree};
