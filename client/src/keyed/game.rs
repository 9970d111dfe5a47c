//! A game on a tree with the user's own keys.

use std::{fmt::Display, hash::Hash, time::Duration};

use super::{IntoKey, KeyedTree, translation::Translation};
use crate::{Error, Game, Solution, Solvable, game::Numbered};

/// A game on a [`KeyedTree`], whose moves are your own keys.
///
/// A client takes it wherever it takes a [`Game`]. Its solution or rejection names keys too, and
/// the keys never leave your process.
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
/// assert_eq!(solution.top_moves()[0].node, "cy");
/// assert_eq!(solution.line()[1].node, "dee");
///
/// let error = client.solve(KeyedGame::new(tree, "bob").y("zed")).await.unwrap_err();
/// assert_eq!(error.to_string(), r#"y is "zed", but the tree has no such node"#);
/// # Ok(()) }
/// ```
///
/// With the `serde` feature, a keyed game can be saved and loaded. Its deadline is not saved.
#[derive(Clone, Debug)]
#[must_use]
pub struct KeyedGame<K> {
    pub(crate) game: Game,
    pub(crate) keys: Translation<K>,
}

impl<K> KeyedGame<K> {
    /// Asks where the first player should open on an empty board.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let tree = KeyedTree::edges([("ann", "bob"), ("bob", "cy")]);
    /// assert_eq!(client.solve(KeyedGame::opening(tree)).await?.best_move(), Some("bob"));
    /// # Ok(()) }
    /// ```
    pub fn opening(tree: KeyedTree<K>) -> Self {
        Self { game: Game::opening(tree.numbered()), keys: Translation::new(tree) }
    }

    /// Takes back the last move.
    ///
    /// Taking back x leaves the question of [`KeyedGame::opening`]. An empty board stays as it is.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// let tree = KeyedTree::edges([("ann", "bob"), ("bob", "cy")]);
    /// let game = KeyedGame::new(tree, "ann").play("cy").undo();
    /// assert!(game.played().eq(&["ann"]));
    /// ```
    pub fn undo(mut self) -> Self {
        if let Some(last) = self.game.played().next_back() {
            self.keys.forget(last);
        }
        Self { game: self.game.undo(), ..self }
    }

    /// The keys of the moves so far: x, y and the later ones.
    ///
    /// To learn who made each, use [`include_played`](Self::include_played).
    pub fn played(&self) -> impl DoubleEndedIterator<Item = &K> {
        self.game.played().filter_map(|number| self.keys.key(number))
    }

    /// Labels the game, with at most 1,024 bytes.
    ///
    /// Its [`Answer`](crate::Answer) carries the label, and the server logs it if the game is slow
    /// or rejected.
    pub fn id(self, id: impl Into<String>) -> Self {
        Self { game: self.game.id(id), ..self }
    }

    /// Has the game rejected unless the tree has `n` nodes.
    pub fn n(self, n: i32) -> Self {
        Self { game: self.game.n(n), ..self }
    }

    /// Asks for the `count` best moves, each with its score, in [`Solution::top_moves`].
    ///
    /// If there are fewer legal moves, it gives them all.
    pub fn top_moves(self, count: usize) -> Self {
        Self { game: self.game.top_moves(count), ..self }
    }

    /// Asks for every legal move, each with its score, in [`Solution::top_moves`].
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let tree = KeyedTree::edges([("ann", "bob"), ("bob", "cy")]);
    /// let solution = client.solve(KeyedGame::new(tree, "ann").all_moves()).await?;
    /// assert!(solution.top_moves().iter().map(|rated| rated.node).eq(["bob", "cy"]));
    /// # Ok(()) }
    /// ```
    pub fn all_moves(self) -> Self {
        Self { game: self.game.all_moves(), ..self }
    }

    /// Lists only the moves that win for the player to move, in [`Solution::top_moves`].
    ///
    /// Without [`top_moves`](Self::top_moves), this asks for all such moves.
    pub fn only_winning(self) -> Self {
        Self { game: self.game.only_winning(), ..self }
    }

    /// Asks for a perfect game from this position to the end, in [`Solution::line`].
    pub fn include_line(self) -> Self {
        Self { game: self.game.include_line(), ..self }
    }

    /// Asks for the moves so far, each with its player, in [`Solution::played`].
    pub fn include_played(self) -> Self {
        Self { game: self.game.include_played(), ..self }
    }

    /// Asks for every node with its place in the tree and its state, in [`Solution::board`].
    pub fn include_board(self) -> Self {
        Self { game: self.game.include_board(), ..self }
    }

    /// Limits how long this game may take once the client has read it, retries included.
    ///
    /// This replaces the client's own [deadline](crate::Builder::deadline).
    pub fn deadline(self, deadline: Duration) -> Self {
        Self { game: self.game.deadline(deadline), ..self }
    }
}

impl<K: Hash + Eq> KeyedGame<K> {
    /// Asks the classic question: the first player has colored `x`, so who wins?
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let tree = KeyedTree::edges([("ann", "bob"), ("bob", "cy")]);
    /// assert!(client.solve(KeyedGame::new(tree, "ann")).await?.second_player_wins());
    /// # Ok(()) }
    /// ```
    pub fn new(tree: KeyedTree<K>, x: impl IntoKey<K>) -> Self {
        Self::opening(tree).play(x)
    }

    /// Adds the next move, whether that is x, y or a later one.
    ///
    /// A key that is not in the tree has the game rejected when it is solved.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// let tree = KeyedTree::edges([("ann", "bob"), ("bob", "cy")]);
    /// let game = KeyedGame::opening(tree).play("ann").play("cy");
    /// assert!(game.played().eq(&["ann", "cy"]));
    /// ```
    pub fn play(mut self, node: impl IntoKey<K>) -> Self {
        let node = self.keys.number(node.into_key());
        Self { game: self.game.play(node), ..self }
    }

    /// Sets the second player's reply. This replaces any earlier y, and leaves the later moves.
    pub fn y(mut self, y: impl IntoKey<K>) -> Self {
        let y = self.keys.number(y.into_key());
        Self { game: self.game.y(y), ..self }
    }

    /// Sets all the moves after x and y, in place of any earlier ones.
    ///
    /// The rules say who made each move, so passes are not listed.
    pub fn moves(mut self, moves: impl IntoIterator<Item: IntoKey<K>>) -> Self {
        let moves = moves.into_iter().map(|key| self.keys.number(key.into_key()));
        Self { game: self.game.moves(moves), ..self }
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
        translation: Translation<K>,
        result: Result<Solution, Error>,
    ) -> Result<Solution<K>, Error> {
        translation.apply(result)
    }
}
