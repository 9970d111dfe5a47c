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
/// Nothing is checked until the game is solved. An illegal move then comes back as a [`Rejection`].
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
///
/// With the `serde` feature, a game can be saved and loaded. Its deadline is not saved.
#[derive(Clone, Debug)]
#[must_use]
pub struct Game {
    pub(crate) tree: Tree,
    /// Every field of the request but the tree.
    pub(crate) request: v1::SolveRequest,
    pub(crate) deadline: Option<Duration>,
}

impl Game {
    /// Asks the classic question: the first player has colored `x`, so who wins?
    ///
    /// With `None` for `x`, the game is rejected because that move is missing.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let solution = client.solve(Game::new(Tree::text("[1,2,3]"), 1)).await?;
    /// assert_eq!(solution.outcome(), Outcome::FirstWins);
    /// # Ok(()) }
    /// ```
    pub fn new(tree: Tree, x: impl Into<Option<i32>>) -> Self {
        Self {
            tree,
            request: v1::SolveRequest { x: x.into(), ..Default::default() },
            deadline: None,
        }
    }

    /// Asks where the first player should open on an empty board.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let solution = client.solve(Game::opening(Tree::text("[1,2,3]"))).await?;
    /// assert_eq!(solution.best_move(), Some(1));
    /// # Ok(()) }
    /// ```
    pub fn opening(tree: Tree) -> Self {
        Self {
            tree,
            request: v1::SolveRequest { find_opening: true, ..Default::default() },
            deadline: None,
        }
    }

    /// Labels the game, with at most 1,024 bytes.
    ///
    /// Its [`Answer`] carries the label, and the server logs it if the game is slow or rejected.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let mut answers = client.solve_all([Game::new(Tree::text("[1,2,3]"), 1).id("round 7")]);
    /// assert_eq!(answers.next().await.unwrap().id, "round 7");
    /// # Ok(()) }
    /// ```
    pub fn id(mut self, id: impl Into<String>) -> Self {
        self.request.id = id.into();
        self
    }

    /// Has the game rejected unless the tree has `n` nodes.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let error = client.solve(Game::new(Tree::text("[1,2,3]"), 1).n(5)).await.unwrap_err();
    /// assert_eq!(error.rejection().unwrap().reason, Reason::CountMismatch);
    /// # Ok(()) }
    /// ```
    pub fn n(mut self, n: i32) -> Self {
        self.request.n = Some(n);
        self
    }

    /// Sets the second player's reply. This replaces any earlier y, and leaves the later moves.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// let game = Game::new(Tree::level_order(1..=11), 3).y(2).y(1);
    /// assert!(game.played().eq([3, 1]));
    /// ```
    pub fn y(mut self, y: i32) -> Self {
        self.request.y = Some(y);
        self
    }

    /// Adds the next move, whether that is x, y or a later one.
    ///
    /// A pass is not a move: if one player is shut in, simply add the other's moves.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// let game = Game::opening(Tree::level_order(1..=11)).play(3).play(1).play(6);
    /// assert!(game.played().eq([3, 1, 6]));
    /// ```
    pub fn play(mut self, node: i32) -> Self {
        match (self.request.x, self.request.y) {
            (None, _) => {
                self.request.x = Some(node);
                self.request.find_opening = false;
            }
            (Some(_), None) => self.request.y = Some(node),
            (Some(_), Some(_)) => self.request.moves.push(node),
        }
        self
    }

    /// Takes back the last move.
    ///
    /// Taking back x leaves the question of [`Game::opening`]. An empty board stays as it is.
    ///
    /// ```
    /// # use treecolor_client::{Game, Tree};
    /// let game = Game::new(Tree::level_order(1..=11), 3).play(2).play(1).undo();
    /// assert!(game.played().eq([3, 2]));
    /// ```
    pub fn undo(mut self) -> Self {
        let request = &mut self.request;
        if !request.moves.is_empty() {
            request.moves.pop();
        } else if request.y.is_some() {
            request.y = None;
        } else if request.x.is_some() {
            request.x = None;
            request.find_opening = true;
        }
        self
    }

    /// The moves so far: x, y and the later ones.
    ///
    /// To learn who made each, use [`include_played`](Self::include_played).
    pub fn played(&self) -> impl DoubleEndedIterator<Item = i32> {
        let request = &self.request;
        request.x.iter().chain(&request.y).chain(&request.moves).copied()
    }

    /// Sets all the moves after x and y, in place of any earlier ones.
    ///
    /// The rules say who made each move, so passes are not listed.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// let game = Game::new(Tree::level_order(1..=11), 3).y(1).moves([6, 2]);
    /// assert!(game.played().eq([3, 1, 6, 2]));
    /// ```
    pub fn moves(mut self, moves: impl IntoIterator<Item = i32>) -> Self {
        self.request.moves = moves.into_iter().collect();
        self
    }

    /// Asks for the `count` best moves, each with its score, in [`Solution::top_moves`].
    ///
    /// If there are fewer legal moves, it gives them all.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let solution = client.solve(Game::new(Tree::level_order(1..=11), 3).top_moves(1)).await?;
    /// let [best] = solution.top_moves() else { panic!("one move was asked for") };
    /// assert_eq!(best.node, 1);
    /// assert_eq!(best.score, Score { first: 3, second: 8 });
    /// # Ok(()) }
    /// ```
    pub fn top_moves(mut self, count: usize) -> Self {
        self.request.top_moves = count.try_into().unwrap_or(i32::MAX);
        self
    }

    /// Asks for every legal move, each with its score, in [`Solution::top_moves`].
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let solution = client.solve(Game::new(Tree::level_order(1..=11), 3).all_moves()).await?;
    /// assert_eq!(solution.top_moves().len(), 10);
    /// # Ok(()) }
    /// ```
    pub fn all_moves(self) -> Self {
        self.top_moves(usize::MAX)
    }

    /// Lists only the moves that win for the player to move, in [`Solution::top_moves`].
    ///
    /// Without [`top_moves`](Self::top_moves), this asks for all such moves. The server's limit on
    /// listed moves counts only those that win.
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

    /// Asks for a perfect game from this position to the end, in [`Solution::line`].
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let solution = client.solve(Game::new(Tree::text("[1,2,3]"), 2).include_line()).await?;
    /// assert!(solution.line().iter().map(|step| step.node).eq([1, 3]));
    /// # Ok(()) }
    /// ```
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
    /// assert!(solution.played().iter().map(|step| step.player).eq([First, Second, Second]));
    /// # Ok(()) }
    /// ```
    pub fn include_played(mut self) -> Self {
        self.request.include_played = true;
        self
    }

    /// Asks for every node with its place in the tree and its state, in [`Solution::board`].
    ///
    /// That is all that drawing the game takes.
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

    /// Limits how long this game may take once the client has read it, retries included.
    ///
    /// This replaces the client's own [deadline](crate::Builder::deadline).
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
