//! Pictures of a game.
//!
//! A [`Board`] says what there is to show of each node. Of a large tree, a [`selection`] picks the
//! nodes that matter, and an [`outline`] folds the others into counts. A [`layout`] places what is
//! left, and [`text`] or [`svg`] draws it.

mod board;
mod layout;
mod outline;
mod selection;
pub(crate) mod svg;
pub(crate) mod text;

pub(crate) use self::board::{Board, View};
