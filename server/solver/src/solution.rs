//! What the solver says about a position.

use std::{cmp::Ordering, fmt};

use crate::Branch;

/// How a position ends under perfect play.
///
/// ```
/// use treecolor_solver::{Player, Question, Side, Tree};
///
/// let mut question = Question::after(2);
/// question.include_line = true;
/// let solution = "[1,2,3]".parse::<Tree>()?.solve(&question)?;
/// assert_eq!(solution.score.of(Player::Second), 2);
/// assert_eq!((solution.regions[0].size, solution.regions[0].side), (2, Some(Side::Parent)));
/// assert_eq!(Vec::from_iter(solution.line.iter().map(|step| step.node)), [1, 3]);
/// # Ok::<(), treecolor_solver::Rejection>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// The final node counts.
    pub score: Score,
    /// Whose turn it is, unless the game is over.
    pub to_move: Option<Player>,
    /// The best node for the player to move. Among equal moves it is the step toward the opponent
    /// while uncolored nodes lie between the colors, and otherwise the smallest value.
    pub best_move: Option<i32>,
    /// The three largest regions around x, by size and then by value.
    pub regions: Vec<Region>,
    /// As many rated moves as were asked for, best first.
    pub top_moves: Vec<RatedMove>,
    /// A perfect game to the end, if one was asked for.
    pub line: Vec<Move>,
    /// x, y and the later moves, each with the player who made it, if they were asked for.
    pub played: Vec<Move>,
    /// Every node in the order of [`Tree::nodes`](crate::Tree::nodes), if the board was asked for.
    pub board: Vec<BoardNode>,
}

impl Solution {
    pub(crate) fn new(score: Score, best: Option<Move>) -> Self {
        Self {
            score,
            to_move: best.map(|best| best.player),
            best_move: best.map(|best| best.node),
            regions: Vec::new(),
            top_moves: Vec::new(),
            line: Vec::new(),
            played: Vec::new(),
            board: Vec::new(),
        }
    }
}

/// How many nodes each player ends with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Score {
    /// The first player's nodes.
    pub first: u32,
    /// The second player's nodes.
    pub second: u32,
}

impl Score {
    /// The score in which the second player gets `second` of so many `nodes`.
    #[inline]
    pub(crate) fn split(nodes: usize, second: u32) -> Self {
        Self { first: nodes as u32 - second, second }
    }

    /// The nodes that `player` ends with.
    pub fn of(self, player: Player) -> u32 {
        match player {
            Player::First => self.first,
            Player::Second => self.second,
        }
    }

    /// Who has more.
    pub fn outcome(self) -> Outcome {
        match self.first.cmp(&self.second) {
            Ordering::Greater => Outcome::FirstWins,
            Ordering::Less => Outcome::SecondWins,
            Ordering::Equal => Outcome::Draw,
        }
    }
}

/// How a game ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// The first player has more nodes.
    FirstWins,
    /// The second player has more nodes.
    SecondWins,
    /// Both have as many.
    Draw,
}

/// One of the two players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::First => "first",
            Self::Second => "second",
        })
    }
}

/// One of the parts that the tree falls into when x is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Region {
    /// The neighbour of x in the region.
    pub node: i32,
    /// The number of nodes in the region.
    pub size: u32,
    /// Where it lies, unless the tree was given as edges.
    pub side: Option<Side>,
}

/// Where a region lies, seen from x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
pub struct RatedMove {
    /// The node to color.
    pub node: i32,
    /// The final node counts, under perfect play after it.
    pub score: Score,
}

/// One move of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// Who moves.
    pub player: Player,
    /// The node colored.
    pub node: i32,
}

/// One node of the board: where it hangs in the tree, and its state in the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BoardNode {
    /// The node's value.
    pub node: i32,
    /// Its parent's value. The root has none.
    pub parent: Option<i32>,
    /// Which child it is. The root, and the nodes of a tree given as edges, are neither.
    pub branch: Option<Branch>,
    /// Who has colored it so far.
    pub color: Option<Player>,
    /// Who has it at the end, under perfect play.
    pub owner: Player,
    /// Whether the player to move may color it.
    pub is_legal_move: bool,
}
