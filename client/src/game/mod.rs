//! The words of the game: a [`Game`] on a [`Tree`] gets a [`Solution`] or a [`Rejection`].

mod answer;
mod node_name;
mod rejection;
mod solution;
mod solvable;
mod tree;

use std::time::Duration;

use treecolor_proto::v1;

pub use self::{
    answer::Answer,
    node_name::NodeName,
    rejection::{Reason, Rejection},
    solution::{BoardNode, Move, Outcome, Player, RatedMove, Region, Score, Side, Solution},
    solvable::Solvable,
    tree::{Edge, Slot, Tree},
};
pub(crate) use self::{solvable::Numbered, tree::EncodedTree};
use crate::settings::CENTURY;

/// A tree, the moves made on it so far, and what to report.
///
/// ```
/// use treecolor_client::{Game, Tree};
///
/// # #[tokio::main] async fn main() -> Result<(), treecolor_client::Error> {
/// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
/// let tree = Tree::text("[1,2,3,4,5,6,7,8,9,10,11]");
/// let classic = Game::new(tree.clone(), 3);
/// assert!(client.solve(classic).await?.second_player_wins());
///
/// let midgame = Game::new(tree.clone(), 3).play(2).play(1).play(4).top_moves(3).id("round 7");
/// assert_eq!(client.solve(midgame).await?.top_moves().len(), 2);
///
/// let opening = Game::opening(tree).include_line();
/// assert_eq!(client.solve(opening).await?.line().len(), 11);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Game {
    pub(crate) tree: Tree,
    /// Every field of the request but the tree.
    pub(crate) request: v1::SolveRequest,
    pub(crate) deadline: Option<Duration>,
}

impl Game {
    /// The first player has colored `x`. With `None` the game is rejected because x is missing.
    pub fn new(tree: Tree, x: impl Into<Option<i32>>) -> Self {
        Self {
            tree,
            request: v1::SolveRequest { x: x.into(), ..Default::default() },
            deadline: None,
        }
    }

    /// The board is empty: where should the first player open?
    pub fn opening(tree: Tree) -> Self {
        Self {
            tree,
            request: v1::SolveRequest { find_opening: true, ..Default::default() },
            deadline: None,
        }
    }

    /// Your label for the game, of at most 1,024 bytes. Its [`Answer`](crate::Answer) carries it.
    pub fn id(mut self, id: impl Into<String>) -> Self {
        self.request.id = id.into();
        self
    }

    /// Has the game rejected unless the tree has `n` nodes.
    pub fn n(mut self, n: i32) -> Self {
        self.request.n = Some(n);
        self
    }

    /// The second player has replied with `y`. This replaces any earlier y, and leaves the later moves.
    pub fn y(mut self, y: i32) -> Self {
        self.request.y = Some(y);
        self
    }

    /// Adds the next move, whether that is x, y or a later one.
    pub fn play(mut self, node: i32) -> Self {
        match (self.request.x, self.request.y) {
            (None, _) => (self.request.x, self.request.find_opening) = (Some(node), false),
            (Some(_), None) => self.request.y = Some(node),
            (Some(_), Some(_)) => self.request.moves.push(node),
        }
        self
    }

    /// Takes back the last move. Taking back x leaves the question of [`Self::opening`], and an empty
    /// board stays as it is.
    ///
    /// ```
    /// # use treecolor_client::{Game, Tree};
    /// let game = Game::new(Tree::level_order(1..=11), 3).play(2).play(1).undo();
    /// assert!(game.played().eq([3, 2]));
    /// ```
    pub fn undo(mut self) -> Self {
        let request = &mut self.request;
        if request.moves.pop().or_else(|| request.y.take()).is_none() {
            request.find_opening |= request.x.take().is_some();
        }
        self
    }

    /// The moves so far: x, y and the later ones. To learn who made each, use
    /// [`Self::include_played`].
    pub fn played(&self) -> impl DoubleEndedIterator<Item = i32> {
        let request = &self.request;
        request.x.iter().chain(&request.y).chain(&request.moves).copied()
    }

    /// Replaces the nodes colored after x and y. The rules say whose each is; passes are not listed.
    pub fn moves(mut self, moves: impl IntoIterator<Item = i32>) -> Self {
        self.request.moves = moves.into_iter().collect();
        self
    }

    /// Asks for the `count` best moves, rated. More than there are gives all.
    pub fn top_moves(mut self, count: usize) -> Self {
        self.request.top_moves = count.try_into().unwrap_or(i32::MAX);
        self
    }

    /// Asks for every legal move, rated, in [`Solution::top_moves`].
    pub fn all_moves(self) -> Self {
        self.top_moves(usize::MAX)
    }

    /// Leaves out of [`Self::top_moves`] the moves that do not win for the player to move. The
    /// server's limit on listed moves then counts only the rest. Alone, it asks for them all.
    ///
    /// ```
    /// # use treecolor_client::{Game, Tree};
    /// # #[tokio::main] async fn main() -> Result<(), treecolor_client::Error> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let game = Game::new(Tree::level_order(1..=11), 3).all_moves().only_winning();
    /// assert_eq!(client.solve(game).await?.top_moves().len(), 4);
    /// # Ok(()) }
    /// ```
    pub fn only_winning(mut self) -> Self {
        self.request.only_winning = true;
        self
    }

    /// Asks for a perfect game from this position to the end.
    pub fn include_line(mut self) -> Self {
        self.request.include_line = true;
        self
    }

    /// Asks for the moves so far, each with its player, in [`Solution::played`].
    ///
    /// ```
    /// # use treecolor_client::{Game, Player::{First, Second}, Tree};
    /// # #[tokio::main] async fn main() -> Result<(), treecolor_client::Error> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// // The first player is shut in at node 2, and must pass.
    /// let game = Game::new(Tree::text("[1,2,3]"), 2).play(1).play(3).include_played();
    /// let solution = client.solve(game).await?;
    /// assert!(solution.played().iter().map(|it| it.player).eq([First, Second, Second]));
    /// # Ok(()) }
    /// ```
    pub fn include_played(mut self) -> Self {
        self.request.include_played = true;
        self
    }

    /// Asks for every node with its place in the tree and its state, in [`Solution::board`]. That
    /// is all that drawing the game takes.
    ///
    /// ```
    /// # use treecolor_client::{Game, Player::First, Side, Tree};
    /// # #[tokio::main] async fn main() -> Result<(), treecolor_client::Error> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let solution = client.solve(Game::new(Tree::text("[1,null,2]"), 2).include_board()).await?;
    /// let [root, child] = solution.board() else { panic!("the tree has two nodes") };
    /// assert!(root.is_legal_move);
    /// assert_eq!(child.parent, Some(1));
    /// assert_eq!(child.side, Some(Side::Right));
    /// assert_eq!(child.color, Some(First));
    /// # Ok(()) }
    /// ```
    pub fn include_board(mut self) -> Self {
        self.request.include_board = true;
        self
    }

    /// How long this game may take once the client has taken it in, instead of the client's own
    /// [deadline](crate::Builder::deadline).
    ///
    /// ```
    /// # use std::{future::pending, io, time::Duration};
    /// # use treecolor_client::{Builder, ErrorKind, Game, Tree};
    /// # #[tokio::main] async fn main() -> Result<(), treecolor_client::Error> {
    /// # let client = Builder::with_connector(pending::<io::Result<tokio::io::Empty>>).connect_lazy()?;
    /// let game = Game::new(Tree::text("[1,2,3]"), 1).deadline(Duration::from_millis(20));
    /// // This client's server never answers.
    /// assert_eq!(client.solve(game).await.unwrap_err().kind(), ErrorKind::DeadlineExceeded);
    /// # Ok(()) }
    /// ```
    pub fn deadline(mut self, deadline: Duration) -> Self {
        self.deadline = Some(deadline.min(CENTURY));
        self
    }
}
