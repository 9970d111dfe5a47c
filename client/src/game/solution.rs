//! What the server says about a position.

use std::{cmp::Ordering, convert::Infallible, fmt};

/// How a position ends when both players play perfectly.
///
/// `K` is the type of a node: its value, or its key in a [`KeyedTree`](crate::KeyedTree).
///
/// ```
/// # use treecolor_client::*;
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
/// let solution = client.solve(Game::new(Tree::level_order(1..=11), 3)).await?;
/// assert_eq!(solution.outcome(), Outcome::SecondWins);
/// assert_eq!(solution.score(), Score { first: 3, second: 8 });
/// assert_eq!(solution.to_move(), Some(Player::Second));
/// assert_eq!(solution.best_move(), Some(1));
/// # Ok(()) }
/// ```
///
/// With the `serde` feature, a solution has the JSON of `treecolor solve --json`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution<K = i32> {
    pub(crate) score: Score,
    pub(crate) best: Option<Move<K>>,
    pub(crate) regions: Vec<Region<K>>,
    pub(crate) top_moves: Vec<RatedMove<K>>,
    pub(crate) played: Vec<Move<K>>,
    pub(crate) line: Vec<Move<K>>,
    pub(crate) board: Vec<BoardNode<K>>,
}

impl<K> Solution<K> {
    /// Whether the second player can force a win. A draw is not a win.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let solution = client.solve(Game::new(Tree::text("[1,2]"), 1)).await?;
    /// assert_eq!(solution.outcome(), Outcome::Draw);
    /// assert!(!solution.second_player_wins());
    /// # Ok(()) }
    /// ```
    pub fn second_player_wins(&self) -> bool {
        self.outcome() == Outcome::SecondWins
    }

    /// Who wins, or that the game is a draw.
    pub fn outcome(&self) -> Outcome {
        self.score.outcome()
    }

    /// How many nodes each player ends with.
    pub fn score(&self) -> Score {
        self.score
    }

    /// Whose turn it is, unless the game is over.
    pub fn to_move(&self) -> Option<Player> {
        self.best.as_ref().map(|best| best.player)
    }

    /// The best node for the player to move, unless the game is over.
    ///
    /// Among equally good moves, it is the step toward the opponent while uncolored nodes lie
    /// between the two colors. Otherwise it is the smallest value.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// // Both players follow the hints to the end.
    /// let mut game = Game::new(Tree::text("[1,2,3]"), 2);
    /// while let Some(hint) = client.solve(game.clone()).await?.best_move() {
    ///     game = game.play(hint);
    /// }
    /// assert!(game.played().eq([2, 1, 3]));
    /// # Ok(()) }
    /// ```
    pub fn best_move(&self) -> Option<K>
    where
        K: Clone,
    {
        self.best.as_ref().map(|best| best.node.clone())
    }

    /// The three largest regions around x, ordered by size and then by value.
    ///
    /// There are none for a game without x.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let solution = client.solve(Game::new(Tree::level_order(1..=11), 3)).await?;
    /// assert!(solution.regions().iter().map(|region| region.size).eq([8, 1, 1]));
    /// assert_eq!(solution.regions()[0].side, Some(Side::Parent));
    /// # Ok(()) }
    /// ```
    pub fn regions(&self) -> &[Region<K>] {
        &self.regions
    }

    /// The moves asked for with [`Game::top_moves`](crate::Game::top_moves), best first.
    pub fn top_moves(&self) -> &[RatedMove<K>] {
        &self.top_moves
    }

    /// The moves so far with their players, asked for with
    /// [`Game::include_played`](crate::Game::include_played). Together with [`Self::line`], they
    /// give the owner of every node at the end.
    pub fn played(&self) -> &[Move<K>] {
        &self.played
    }

    /// The perfect game asked for with [`Game::include_line`](crate::Game::include_line). A pass
    /// shows as one player moving twice running.
    pub fn line(&self) -> &[Move<K>] {
        &self.line
    }

    /// The nodes asked for with [`Game::include_board`](crate::Game::include_board): the root
    /// first, and each parent before its children. The order and the parents depend only on the
    /// tree, and not on the moves.
    pub fn board(&self) -> &[BoardNode<K>] {
        &self.board
    }

    /// The same solution, with each node replaced by what `replace` gives for it.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let solution = client.solve(Game::new(Tree::text("[1,2,3]"), 2)).await?;
    /// let solution = solution.map_nodes(|node| format!("room {node}"));
    /// assert_eq!(solution.best_move().unwrap(), "room 1");
    /// # Ok(()) }
    /// ```
    pub fn map_nodes<T>(self, replace: impl Fn(K) -> T) -> Solution<T> {
        let Ok(solution) = self.try_map_nodes(|node| Ok::<_, Infallible>(replace(node)));
        solution
    }

    pub(crate) fn try_map_nodes<T, E>(
        self,
        replace: impl Fn(K) -> Result<T, E>,
    ) -> Result<Solution<T>, E> {
        let step = |Move { player, node }| Ok(Move { player, node: replace(node)? });
        let rated = |RatedMove { node, score }| Ok(RatedMove { node: replace(node)?, score });
        let region = |Region { node, size, side }| Ok(Region { node: replace(node)?, size, side });
        let board_node = |BoardNode { node, parent, side, color, owner, is_legal_move }| {
            let node = replace(node)?;
            let parent = Option::map(parent, &replace).transpose()?;
            Ok(BoardNode { node, parent, side, color, owner, is_legal_move })
        };
        Ok(Solution {
            score: self.score,
            best: self.best.map(step).transpose()?,
            regions: self.regions.into_iter().map(region).collect::<Result<_, E>>()?,
            top_moves: self.top_moves.into_iter().map(rated).collect::<Result<_, E>>()?,
            played: self.played.into_iter().map(step).collect::<Result<_, E>>()?,
            line: self.line.into_iter().map(step).collect::<Result<_, E>>()?,
            board: self.board.into_iter().map(board_node).collect::<Result<_, E>>()?,
        })
    }
}

/// How many nodes each player ends with. The two sum to the number of nodes.
///
/// ```
/// # use treecolor_client::Score;
/// let score = Score { first: 3, second: 8 };
/// assert_eq!(format!("{score}, {}", score.outcome()), "3 to 8, second_wins");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Score {
    /// The first player's nodes.
    pub first: u32,
    /// The second player's nodes.
    pub second: u32,
}

impl Score {
    /// The nodes that `player` ends with.
    pub fn of(self, player: Player) -> u32 {
        match player {
            Player::First => self.first,
            Player::Second => self.second,
        }
    }

    /// Who has more nodes.
    pub fn outcome(self) -> Outcome {
        match self.first.cmp(&self.second) {
            Ordering::Greater => Outcome::FirstWins,
            Ordering::Less => Outcome::SecondWins,
            Ordering::Equal => Outcome::Draw,
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{} to {}", self.first, self.second))
    }
}

/// How a game ends. It displays as `first_wins`, `second_wins` or `draw`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Outcome {
    /// The first player has more nodes.
    FirstWins,
    /// The second player has more nodes.
    SecondWins,
    /// Both have as many.
    Draw,
}

impl Outcome {
    /// The winner, unless it is a draw.
    pub fn winner(self) -> Option<Player> {
        match self {
            Self::FirstWins => Some(Player::First),
            Self::SecondWins => Some(Player::Second),
            Self::Draw => None,
        }
    }
}

/// One of the two players. It displays as `first` or `second`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Player {
    /// The player who colors x.
    First,
    /// The player who colors y.
    Second,
}

impl Player {
    /// The other player.
    pub fn opponent(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
        }
    }
}

/// One of the parts that the tree falls into when x is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Region<K = i32> {
    /// The neighbour of x in the region.
    pub node: K,
    /// The number of nodes in the region.
    pub size: u32,
    /// Where it lies, unless the tree was given as edges.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub side: Option<Side>,
}

/// Where a region lies, seen from x, or which child a [`BoardNode`] is. It displays as `left`,
/// `right` or `parent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Side {
    /// The left subtree of x.
    Left,
    /// The right subtree of x.
    Right,
    /// All that is not below x.
    Parent,
}

/// A legal move and the score that it leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RatedMove<K = i32> {
    /// The node to color.
    pub node: K,
    /// The final node counts, under perfect play after it.
    pub score: Score,
}

/// One move, with the player who makes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Move<K = i32> {
    /// Who moves.
    pub player: Player,
    /// The node colored.
    pub node: K,
}

/// One node of the board: its place in the tree, and its state in the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BoardNode<K = i32> {
    /// The node.
    pub node: K,
    /// Its parent. The root has none. A tree given as edges hangs from a node that the server
    /// chooses.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub parent: Option<K>,
    /// Whether it is the left or the right child. The root, and the nodes of a tree given as edges,
    /// are neither.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub side: Option<Side>,
    /// Who has colored it so far.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub color: Option<Player>,
    /// Who has it at the end, under perfect play.
    pub owner: Player,
    /// Whether the player to move may color it.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "std::ops::Not::not"))]
    pub is_legal_move: bool,
}
