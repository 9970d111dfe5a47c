//! What the server says about a position.

use std::{cmp::Ordering, fmt};

/// How a position ends when both players play perfectly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    pub(crate) score: Score,
    pub(crate) best: Option<Move>,
    pub(crate) regions: Vec<Region>,
    pub(crate) top_moves: Vec<RatedMove>,
    pub(crate) line: Vec<Move>,
}

impl Solution {
    /// Whether the second player can force a win. A draw is not a win.
    pub fn second_player_wins(&self) -> bool {
        self.outcome() == Outcome::SecondWins
    }

    /// Who wins.
    pub fn outcome(&self) -> Outcome {
        self.score.outcome()
    }

    /// The final node counts.
    pub fn score(&self) -> Score {
        self.score
    }

    /// Whose turn it is, unless the game is over.
    pub fn to_move(&self) -> Option<Player> {
        self.best.map(|best| best.player)
    }

    /// Their best move. Among equals it is the step toward the opponent while uncolored nodes lie
    /// between the colors, and otherwise the smallest value.
    pub fn best_move(&self) -> Option<i32> {
        self.best.map(|best| best.node)
    }

    /// The three largest regions around x, by size and then by value. Empty without x.
    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    /// The moves asked for with [`Game::top_moves`](crate::Game::top_moves), best first.
    pub fn top_moves(&self) -> &[RatedMove] {
        &self.top_moves
    }

    /// The perfect game asked for with [`Game::include_line`](crate::Game::include_line). A pass
    /// shows as one player moving twice running.
    pub fn line(&self) -> &[Move] {
        &self.line
    }

    /// Those of the rated moves that win for the player to move.
    pub(crate) fn winning_moves(&self) -> Vec<i32> {
        let wins = |rated: &&RatedMove| rated.score.outcome().winner() == self.to_move();
        self.top_moves.iter().filter(wins).map(|rated| rated.node).collect()
    }
}

/// How many nodes each player ends with. The two sum to the number of nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// One move of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// Who moves.
    pub player: Player,
    /// The node colored.
    pub node: i32,
}
