//! The clients' methods for keyed games.

use std::fmt::Display;

use super::KeyedGame;
use crate::{Client, Error, Solution};

impl Client {
    /// Solves one game on a tree with your own keys. [`KeyedGame`] has an example.
    pub async fn solve_keyed<K: Clone + Display>(
        &self,
        game: KeyedGame<K>,
    ) -> Result<Solution<K>, Error> {
        game.with_keys(self.solve(game.numbered()).await)
    }
}

#[cfg(feature = "blocking")]
impl crate::blocking::Client {
    /// Solves one game on a tree with your own keys, as [`Client::solve_keyed`] does.
    pub fn solve_keyed<K: Clone + Display>(
        &self,
        game: KeyedGame<K>,
    ) -> Result<Solution<K>, Error> {
        game.with_keys(self.solve(game.numbered()))
    }
}
