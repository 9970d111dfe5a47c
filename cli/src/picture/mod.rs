//! Pictures of a game.
//!
//! A [`Board`] says what there is to show of each node. An [`outline`] keeps the nodes that matter
//! and folds the others into counts, a [`layout`] places them, and [`text`] or [`svg`] draws them.

mod board;
mod layout;
mod outline;
pub(crate) mod svg;
pub(crate) mod text;

pub(crate) use self::board::{Board, View};
