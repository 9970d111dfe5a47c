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
/// let solution = client.solve_keyed(KeyedGame::new(tree.clone(), "bob")).await?;
/// assert_eq!(solution.best_move(), Some("cy"));
///
/// let later = KeyedGame::new(tree.clone(), "ann").play("eve").play("bob").n(5);
/// let solution = client.solve_keyed(later.all_moves().only_winning().include_line()).await?;
/// assert_eq!((solution.top_moves()[0].node, solution.line()[1].node), ("cy", "dee"));
///
/// let error = client.solve_keyed(KeyedGame::new(tree, "bob").y("zed")).await.unwrap_err();
/// assert_eq!(error.to_string(), r#"y is "zed", but the tree has no such node"#);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct KeyedGame<K> {
    tree: KeyedTree<K>,
    pub(crate) game: Game,
    /// The moves that name no node. They are sent as -1, -2 and so on, which leaves it to
    /// the server to say which of a game's faults comes first.
    unknown: Vec<K>,
}

impl<K> KeyedGame<K> {
    /// The board is empty: where should the first player open?
    pub fn opening(tree: KeyedTree<K>) -> Self {
        Self { game: Game::opening(tree.0.tree.clone()), tree, unknown: Vec::new() }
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
        let node = self.number(node);
        Self { game: self.game.play(node), ..self }
    }

    /// See [`Game::y`].
    pub fn y(mut self, y: impl IntoKey<K>) -> Self {
        self.game.request.y = Some(self.number(y));
        self
    }

    /// See [`Game::moves`].
    pub fn moves(mut self, moves: impl IntoIterator<Item: IntoKey<K>>) -> Self {
        self.game.request.moves = moves.into_iter().map(|key| self.number(key)).collect();
        self
    }

    fn number(&mut self, key: impl IntoKey<K>) -> i32 {
        let key = key.into_key();
        self.tree.0.keys.get_index_of(&key).map(|number| number as i32).unwrap_or_else(|| {
            self.unknown.push(key);
            i32::try_from(self.unknown.len()).map_or(i32::MIN, |count| -count)
        })
    }
}

impl<K: Clone + Display> Solvable for KeyedGame<K> {
    type Node = K;
}

impl<K: Clone + Display> Numbered<K> for KeyedGame<K> {
    type Translation = Translation<K>;

    fn numbered(self) -> (Game, Translation<K>) {
        let Self { tree, game, unknown } = self;
        let request = &game.request;
        let played = request.x.iter().chain(&request.y).chain(&request.moves).copied().collect();
        (game, Translation { tree, played, unknown })
    }

    fn translate(
        with: Translation<K>,
        result: Result<Solution, Error>,
    ) -> Result<Solution<K>, Error> {
        with.apply(result)
    }
}
