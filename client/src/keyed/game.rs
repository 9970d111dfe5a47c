//! A game on a tree with the user's own keys.

use std::{fmt::Display, hash::Hash, time::Duration};

use super::{IntoKey, KeyedTree, translation::Translation};
use crate::{Error, Game, Solution, Solvable, game::Numbered};

/// A [`Game`] whose moves are keys of a [`KeyedTree`]. Its solution or rejection names keys too.
///
/// ```
/// use treecolor_client::{KeyedGame, KeyedTree};
///
/// # #[tokio::main] async fn main() -> Result<(), treecolor_client::Error> {
/// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
/// let tree = KeyedTree::edges([("ann", "bob"), ("bob", "cy"), ("cy", "dee"), ("cy", "eve")]);
/// let solution = client.solve(KeyedGame::new(tree.clone(), "bob")).await?;
/// assert_eq!(solution.best_move(), Some("cy"));
///
/// let later = KeyedGame::new(tree.clone(), "ann").play("eve").play("bob").n(5);
/// let solution = client.solve(later.all_moves().only_winning().include_line()).await?;
/// assert_eq!((solution.top_moves()[0].node, solution.line()[1].node), ("cy", "dee"));
///
/// let error = client.solve(KeyedGame::new(tree, "bob").y("zed")).await.unwrap_err();
/// assert_eq!(error.to_string(), r#"y is "zed", but the tree has no such node"#);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct KeyedGame<K> {
    pub(crate) game: Game,
    pub(crate) keys: Translation<K>,
}

impl<K> KeyedGame<K> {
    /// The board is empty: where should the first player open?
    pub fn opening(tree: KeyedTree<K>) -> Self {
        Self { game: Game::opening(tree.numbered()), keys: Translation::new(tree) }
    }

    /// See [`Game::undo`].
    pub fn undo(mut self) -> Self {
        if let Some(last) = self.game.played().next_back() {
            self.keys.forget(last);
        }
        Self { game: self.game.undo(), ..self }
    }

    /// See [`Game::played`].
    pub fn played(&self) -> impl DoubleEndedIterator<Item = &K> {
        self.game.played().filter_map(|number| self.keys.key(number))
    }

    /// See [`Game::id`].
    pub fn id(self, id: impl Into<String>) -> Self {
        Self { game: self.game.id(id), ..self }
    }

    /// See [`Game::n`].
    pub fn n(self, n: i32) -> Self {
        Self { game: self.game.n(n), ..self }
    }

    /// See [`Game::top_moves`].
    pub fn top_moves(self, count: usize) -> Self {
        Self { game: self.game.top_moves(count), ..self }
    }

    /// See [`Game::all_moves`].
    pub fn all_moves(self) -> Self {
        Self { game: self.game.all_moves(), ..self }
    }

    /// See [`Game::only_winning`].
    pub fn only_winning(self) -> Self {
        Self { game: self.game.only_winning(), ..self }
    }

    /// See [`Game::include_line`].
    pub fn include_line(self) -> Self {
        Self { game: self.game.include_line(), ..self }
    }

    /// See [`Game::include_played`].
    pub fn include_played(self) -> Self {
        Self { game: self.game.include_played(), ..self }
    }

    /// See [`Game::include_board`].
    pub fn include_board(self) -> Self {
        Self { game: self.game.include_board(), ..self }
    }

    /// See [`Game::deadline`].
    pub fn deadline(self, deadline: Duration) -> Self {
        Self { game: self.game.deadline(deadline), ..self }
    }
}

impl<K: Hash + Eq> KeyedGame<K> {
    /// The first player has colored `x`.
    pub fn new(tree: KeyedTree<K>, x: impl IntoKey<K>) -> Self {
        Self::opening(tree).play(x)
    }

    /// See [`Game::play`].
    pub fn play(mut self, node: impl IntoKey<K>) -> Self {
        let node = self.keys.number(node.into_key());
        Self { game: self.game.play(node), ..self }
    }

    /// See [`Game::y`].
    pub fn y(mut self, y: impl IntoKey<K>) -> Self {
        self.game.request.y = Some(self.keys.number(y.into_key()));
        self
    }

    /// See [`Game::moves`].
    pub fn moves(mut self, moves: impl IntoIterator<Item: IntoKey<K>>) -> Self {
        self.game.request.moves =
            moves.into_iter().map(|key| self.keys.number(key.into_key())).collect();
        self
    }
}

impl<K: Clone + Display> Solvable for KeyedGame<K> {
    type Node = K;
}

impl<K: Clone + Display> Numbered<K> for KeyedGame<K> {
    type Translation = Translation<K>;

    fn numbered(self) -> (Game, Translation<K>) {
        (self.game, self.keys)
    }

    fn translate(
        with: Translation<K>,
        result: Result<Solution, Error>,
    ) -> Result<Solution<K>, Error> {
        with.apply(result)
    }
}
