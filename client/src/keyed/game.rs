//! A game on a tree with the user's own keys.

use std::{borrow::Borrow, fmt::Display, hash::Hash, time::Duration};

use super::{KeyedTree, wording::RejectedGame};
use crate::{Error, ErrorKind, Game, Solution};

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
/// let later = KeyedGame::new(tree.clone(), "ann").y("eve").moves(["bob"]).n(5);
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
    /// The moves that name no node, as text. They are sent as -1, -2 and so on, which leaves it to
    /// the server to say which of a game's faults comes first.
    unknown: Vec<String>,
}

impl<K> KeyedGame<K> {
    /// The board is empty: where should the first player open?
    pub fn opening(tree: KeyedTree<K>) -> Self {
        Self { game: Game::opening(tree.numbered()), tree, unknown: Vec::new() }
    }

    /// A game that is rejected because x is missing, unless its tree has a fault.
    #[doc(hidden)]
    pub fn without_x(tree: KeyedTree<K>) -> Self {
        Self { game: Game::new(tree.numbered(), None), tree, unknown: Vec::new() }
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

    /// The game as the server sees it, for a stream. [`Self::with_keys`] translates its result.
    ///
    /// ```
    /// # use treecolor_client::{KeyedGame, KeyedTree};
    /// # #[tokio::main] async fn main() -> Result<(), treecolor_client::Error> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let tree = KeyedTree::edges([[7_u64 << 40, 8], [8, 9]]);
    /// let games = [KeyedGame::new(tree.clone(), &9), KeyedGame::opening(tree)];
    /// let tagged = games.map(|game| (game.clone(), game.numbered()));
    /// let mut answers = client.solve_tagged(tokio_stream::iter(tagged));
    /// while let Some((game, answer)) = answers.next().await {
    ///     let solution = game.with_keys(answer.result)?;
    ///     assert_eq!(solution.best_move(), Some(8));
    /// }
    /// # Ok(()) }
    /// ```
    pub fn numbered(&self) -> Game {
        self.game.clone()
    }

    /// The numbers of x, y and the later moves, in order.
    #[doc(hidden)]
    pub fn numbered_moves(&self) -> Vec<i32> {
        let request = &self.game.request;
        request.x.iter().chain(&request.y).chain(&request.moves).copied().collect()
    }

    /// Translates the result of [`Self::numbered`] into keys.
    pub fn with_keys(&self, result: Result<Solution, Error>) -> Result<Solution<K>, Error>
    where
        K: Clone + Display,
    {
        let rejected =
            RejectedGame { tree: &self.tree, request: &self.game.request, unknown: &self.unknown };
        let solution = result.map_err(|error| match error.rejection() {
            Some(rejection) => rejected.reword(rejection).into(),
            None => error,
        })?;
        solution.map_nodes(|number| self.tree.key(number).cloned()).ok_or_else(|| {
            Error::new(ErrorKind::Protocol, "the answer names a node that is not in this tree")
        })
    }
}

/// A move is borrowed as the key of a `HashMap` is, so a `&str` will do for a `String`.
impl<K: Hash + Eq> KeyedGame<K> {
    /// The first player has colored `x`.
    pub fn new<Q>(tree: KeyedTree<K>, x: &Q) -> Self
    where
        K: Borrow<Q>,
        Q: Hash + Eq + Display + ?Sized,
    {
        let mut keyed = Self::without_x(tree);
        keyed.game.request.x = Some(keyed.number(x));
        keyed
    }

    /// The second player has replied with `y`.
    pub fn y<Q>(mut self, y: &Q) -> Self
    where
        K: Borrow<Q>,
        Q: Hash + Eq + Display + ?Sized,
    {
        self.game.request.y = Some(self.number(y));
        self
    }

    /// The nodes colored after x and y. The rules say whose each is; passes are not listed.
    pub fn moves<'a, Q>(mut self, moves: impl IntoIterator<Item = &'a Q>) -> Self
    where
        K: Borrow<Q>,
        Q: Hash + Eq + Display + ?Sized + 'a,
    {
        self.game.request.moves = moves.into_iter().map(|key| self.number(key)).collect();
        self
    }

    fn number<Q>(&mut self, key: &Q) -> i32
    where
        K: Borrow<Q>,
        Q: Hash + Eq + Display + ?Sized,
    {
        self.tree.number(key).unwrap_or_else(|| {
            self.unknown.push(key.to_string());
            i32::try_from(self.unknown.len()).map_or(i32::MIN, |count| -count)
        })
    }
}
