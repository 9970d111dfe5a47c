//! The stage in which both players have colored a node.
//!
//! One path of uncolored nodes, the gap, joins the two colors. Every other uncolored node hangs from
//! a colored node or from a node of the gap, and goes to the player who gets that node.

use super::{
    board, line,
    rank::Rank,
    ranking::Ranking,
    rooted::{Owners, Rooted},
};
use crate::{Move, Player, Question, RatedMove, Reason, Rejection, Score, Solution};

/// A position reached by legal moves.
#[derive(Debug)]
pub(super) struct Position<'a> {
    rooted: &'a Rooted<'a>,
    colors: Vec<Option<Player>>,
    /// How many nodes each player has colored.
    counts: [u32; 2],
    /// The path from x down to y.
    path: Vec<u32>,
    /// The index in the path of the last node that the first player holds.
    first_front: usize,
    /// The index in the path of the first node that the second player holds.
    second_front: usize,
    to_move: Option<Player>,
}

impl<'a> Position<'a> {
    /// The position after the reply `y`.
    pub(super) fn new(rooted: &'a Rooted<'a>, y: i32) -> Result<Self, Rejection> {
        let node = rooted.tree.find(y).ok_or_else(|| Rejection::unknown_node("y", y))?;
        if node == rooted.x {
            let mover = (rooted.node_count() > 1).then_some(Player::Second);
            return Err(illegal("y", y, mover, Some(Player::First)));
        }
        let mut path: Vec<u32> = rooted.path_from(node).map(|node| node as u32).collect();
        path.reverse();
        let mut colors = vec![None; rooted.node_count()];
        colors[rooted.x] = Some(Player::First);
        colors[node] = Some(Player::Second);
        let mut position = Self {
            rooted,
            colors,
            counts: [1, 1],
            first_front: 0,
            second_front: path.len() - 1,
            path,
            to_move: None,
        };
        position.end_turn(Player::Second);
        Ok(position)
    }

    /// Plays `moves`, each for the player whose turn it is, and passes each to `record`. `nodes` has
    /// their nodes, up to the first that is not in the tree.
    pub(super) fn replay(
        &mut self,
        moves: &[i32],
        nodes: &[u32],
        mut record: impl FnMut(Move),
    ) -> Result<(), Rejection> {
        for (index, &value) in moves.iter().enumerate() {
            let field = || format!("moves[{index}]");
            let Some(node) = nodes.get(index).map(|&node| node as usize) else {
                return Err(Rejection::unknown_node(&field(), value));
            };
            match self.to_move {
                Some(player) if self.is_legal(player, node) => {
                    record(Move { player, node: value });
                    self.play(player, node);
                }
                mover => return Err(illegal(&field(), value, mover, self.colors[node])),
            }
        }
        Ok(())
    }

    pub(super) fn solve(self, question: &Question) -> Result<Solution, Rejection> {
        let mut solution = Solution::new(self.score(self.mover()), self.best_move());
        if let Some(mover) = self.to_move
            && question.moves_to_rate() > 0
        {
            solution.top_moves = self.top_moves(mover, question)?;
        }
        let wants_line = question.wants_line(self.uncolored())?;
        if question.wants_board(self.colors.len())? {
            let is_legal = |node| self.is_legal(self.mover(), node);
            solution.board =
                board::list(self.rooted.tree, &self.owners(), |node| self.colors[node], is_legal);
        }
        if wants_line {
            solution.line = line::play_out(self, &[]);
        }
        Ok(solution)
    }

    pub(super) fn rooted(&self) -> &'a Rooted<'a> {
        self.rooted
    }

    pub(super) fn to_move(&self) -> Option<Player> {
        self.to_move
    }

    pub(super) fn into_colors(self) -> Vec<Option<Player>> {
        self.colors
    }

    /// The number of uncolored nodes between the two colors.
    pub(super) fn gap(&self) -> usize {
        self.second_front - self.first_front - 1
    }

    pub(super) fn uncolored(&self) -> usize {
        self.colors.len() - (self.counts[0] + self.counts[1]) as usize
    }

    /// How many more nodes `player` gets if they move next.
    pub(super) fn still_to_color(&self, player: Player) -> usize {
        (self.score(player).of(player) - self.counts[player as usize]) as usize
    }

    /// Who ends with each node under perfect play.
    fn owners(&self) -> Owners {
        self.rooted.owners(Some(self.top_of_second(self.mover())))
    }

    /// Makes the best move and returns it, unless the game is over.
    #[inline]
    pub(super) fn play_best(&mut self) -> Option<Move> {
        let player = self.to_move?;
        let node = self.best_node(player)?;
        self.play(player, node);
        Some(Move { player, node: self.rooted.value(node) })
    }

    /// The player to move. When the game is over it makes no difference which.
    fn mover(&self) -> Player {
        self.to_move.unwrap_or(Player::First)
    }

    /// The final score if `mover` moves next.
    fn score(&self, mover: Player) -> Score {
        Score::split(self.colors.len(), self.rooted.size(self.top_of_second(mover)))
    }

    /// The node whose subtree the second player ends with if `mover` moves next, and so gets the
    /// larger half of the gap.
    fn top_of_second(&self, mover: Player) -> usize {
        let second_steps = match mover {
            Player::First => self.gap() / 2,
            Player::Second => self.gap().div_ceil(2),
        };
        self.path[self.second_front - second_steps] as usize
    }

    /// The mover's next node in the gap, while there is one.
    fn step(&self, mover: Player) -> Option<usize> {
        let index = match mover {
            Player::First => self.first_front + 1,
            Player::Second => self.second_front - 1,
        };
        (self.gap() > 0).then(|| self.path[index] as usize)
    }

    #[inline(always)]
    fn is_legal(&self, mover: Player, node: usize) -> bool {
        self.hangs_from(mover, node) | (self.step(mover) == Some(node))
    }

    /// Whether the node is uncolored, and the next one toward x is the player's.
    #[inline]
    fn hangs_from(&self, player: Player, node: usize) -> bool {
        // As numbers, the colors are compared without a branch.
        const UNCOLORED: u8 = 2;
        let color = |node: usize| self.colors[node].map_or(UNCOLORED, |player| player as u8);
        (color(node) == UNCOLORED) & (color(self.rooted.parent(node)) == player as u8)
    }

    fn best_move(&self) -> Option<Move> {
        let player = self.to_move?;
        Some(Move { player, node: self.rooted.value(self.best_node(player)?) })
    }

    #[inline]
    fn best_node(&self, mover: Player) -> Option<usize> {
        self.step(mover).or_else(|| self.smallest_hanging_from(mover))
    }

    fn smallest_hanging_from(&self, player: Player) -> Option<usize> {
        // To avoid a mispredicted branch, any other node takes part too, with every bit set.
        let candidate = |node| {
            let unless_hanging = u32::from(self.hangs_from(player, node)).wrapping_sub(1);
            self.rooted.value(node) as u32 | unless_hanging
        };
        let smallest = (0..self.colors.len()).map(candidate).fold(u32::MAX, Ord::min);
        self.rooted.tree.find(smallest as i32)
    }

    /// Rates the legal moves. Any move but the step leaves the gap as it is, with the opponent to move.
    fn top_moves(&self, mover: Player, question: &Question) -> Result<Vec<RatedMove>, Rejection> {
        let opponent = mover.opponent();
        let step = self.step(mover);
        let mut ranking = Ranking::new(self.colors.len(), mover, question);
        if let Some(node) = step {
            let conceded = self.score(mover).of(opponent);
            ranking.offer_one(Rank::of_step(conceded, self.rooted.value(node)));
        }
        let conceded = self.score(opponent).of(opponent);
        let is_other_move = |&node: &usize| self.hangs_from(mover, node) && Some(node) != step;
        let others = (0..self.colors.len()).filter(is_other_move);
        ranking.offer(others.map(|node| Rank::of_move(conceded, self.rooted.value(node))));
        ranking.finish(question)
    }

    #[inline(always)]
    fn play(&mut self, mover: Player, node: usize) {
        if self.step(mover) == Some(node) {
            match mover {
                Player::First => self.first_front += 1,
                Player::Second => self.second_front -= 1,
            }
        }
        self.colors[node] = Some(mover);
        self.counts[mover as usize] += 1;
        self.end_turn(mover);
    }

    /// Gives the turn to the opponent, or back to `mover` if the opponent must pass.
    #[inline(always)]
    fn end_turn(&mut self, mover: Player) {
        let can_move = |&player: &Player| self.gap() > 0 || self.still_to_color(player) > 0;
        self.to_move = [mover.opponent(), mover].into_iter().find(can_move);
    }
}

/// Why `mover` cannot take the node with this value, which `owner` has colored.
#[cold]
fn illegal(field: &str, value: i32, mover: Option<Player>, owner: Option<Player>) -> Rejection {
    let why = match (mover, owner) {
        (None, _) => "but the game is over: every node is colored; leave this move out".to_owned(),
        (Some(mover), Some(owner)) => format!(
            "on the {mover} player's turn, but the {owner} player has already colored that node; \
             choose an uncolored one"
        ),
        (Some(mover), None) => format!(
            "on the {mover} player's turn, but that node is not next to any of theirs; choose one \
             that is"
        ),
    };
    Rejection::about(&[value], Reason::IllegalMove, field, format!("{field} is {{0}}, {why}"))
}
