//! The stage in which both players have colored a node.
//!
//! One path of uncolored nodes, the gap, joins the two colors. Every other uncolored node hangs from
//! a colored node or from a node of the gap, and goes to the player who gets that node.

use super::{Board, ratings, rooted::Rooted};
use crate::{Move, Player, Question, RatedMove, Reason, Rejection, Score, Solution, tree::Index};

/// A position reached by legal moves.
#[derive(Debug)]
pub(super) struct Position<'a> {
    rooted: &'a Rooted<'a>,
    colors: Vec<Option<Player>>,
    /// How many nodes each player has colored.
    counts: [u32; 2],
    /// The path from x down to y.
    path: Vec<u32>,
    /// The last place on the path that the first player holds, and the first that the second holds.
    fronts: [usize; 2],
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
        let fronts = [0, path.len() - 1];
        let mut position = Self { rooted, colors, counts: [1, 1], path, fronts, to_move: None };
        position.end_turn(Player::Second);
        Ok(position)
    }

    /// Plays `moves`, each for the player whose turn it is, and passes each to `record`.
    pub(super) fn replay(
        &mut self,
        moves: &[i32],
        mut record: impl FnMut(Move),
    ) -> Result<(), Rejection> {
        /// For this many moves, scanning the tree for each costs less than building an index.
        const FEW: usize = 16;
        let tree = self.rooted.tree;
        let index = (moves.len() > FEW).then(|| Index::new(&tree.values));
        for (number, &value) in moves.iter().enumerate() {
            let node = index.as_ref().map_or_else(|| tree.find(value), |index| index.find(value));
            let field = || format!("moves[{number}]");
            let node = node.ok_or_else(|| Rejection::unknown_node(&field(), value))?;
            match self.to_move {
                Some(mover) if self.is_legal(mover, node) => {
                    record(self.describe(mover, node));
                    self.play(mover, node)
                }
                mover => return Err(illegal(&field(), value, mover, self.colors[node])),
            }
        }
        Ok(())
    }

    pub(super) fn solve(self, question: &Question) -> Result<Solution, Rejection> {
        let Some(mover) = self.to_move else {
            return Ok(Solution::new(self.score(Player::First), None));
        };
        let best = self.best_move(mover).map(|node| self.describe(mover, node));
        let mut solution = Solution::new(self.score(mover), best);
        solution.top_moves = self.top_moves(mover, question)?;
        if question.wants_line(self.uncolored())? {
            solution.line = self.into_line();
        }
        Ok(solution)
    }

    /// Plays perfectly to the end.
    pub(super) fn into_line(mut self) -> Vec<Move> {
        // The two spare places are for x and y, which a caller may put in front.
        let mut line = Vec::with_capacity(self.uncolored() + 2);
        while let Some(mover) = self.to_move
            && (line.is_empty() || self.gap() > 0)
            && let Some(node) = self.best_move(mover)
        {
            line.push(self.describe(mover, node));
            self.play(mover, node);
        }

        // With the gap closed, every move is perfect, and each player just fills their own side.
        let rooted = self.rooted;
        let mut owners = self.colors.clone();
        let mut remaining = [Player::First, Player::Second].map(|player| {
            let count = self.score(player).of(player) - self.counts[player as usize];
            Vec::with_capacity(count as usize)
        });
        for node in rooted.downward().filter(|&node| self.colors[node].is_none()) {
            owners[node] = owners[rooted.parent(node)];
            if let Some(owner) = owners[node] {
                remaining[owner as usize].push(node as u32);
            }
        }
        let mut remaining = remaining.map(Vec::into_iter);
        while let Some(mover) = self.to_move
            && let Some(node) = remaining[mover as usize].next()
        {
            line.push(self.describe(mover, node as usize));
            self.play(mover, node as usize);
        }
        line
    }

    /// Who ends with each node under perfect play.
    pub(super) fn owners(&self) -> Vec<Player> {
        let top = self.top_of_second(self.to_move.unwrap_or(Player::First));
        let mut owners = vec![Player::First; self.colors.len()];
        for node in self.rooted.downward() {
            owners[node] =
                if node == top { Player::Second } else { owners[self.rooted.parent(node)] };
        }
        owners
    }

    pub(super) fn into_board(self) -> Board {
        let legal_moves = self.to_move.into_iter().flat_map(|mover| self.legal_moves(mover));
        Board {
            owners: self.owners(),
            legal_moves: legal_moves.map(|node| self.rooted.value(node)).collect(),
            have_colors_met: self.gap() == 0,
            colors: self.colors,
        }
    }

    /// The number of uncolored nodes between the two colors.
    fn gap(&self) -> usize {
        self.fronts[1] - self.fronts[0] - 1
    }

    fn uncolored(&self) -> usize {
        self.colors.len() - (self.counts[0] + self.counts[1]) as usize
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
        self.path[self.fronts[1] - second_steps] as usize
    }

    /// The mover's next node in the gap, while there is one.
    fn step(&self, mover: Player) -> Option<usize> {
        let place = match mover {
            Player::First => self.fronts[0] + 1,
            Player::Second => self.fronts[1] - 1,
        };
        (self.gap() > 0).then(|| self.path[place] as usize)
    }

    fn is_legal(&self, mover: Player, node: usize) -> bool {
        self.colors[node].is_none()
            && (self.colors[self.rooted.parent(node)] == Some(mover)
                || self.step(mover) == Some(node))
    }

    fn legal_moves(&self, mover: Player) -> impl Iterator<Item = usize> {
        (0..self.colors.len()).filter(move |&node| self.is_legal(mover, node))
    }

    fn best_move(&self, mover: Player) -> Option<usize> {
        self.step(mover)
            .or_else(|| self.legal_moves(mover).min_by_key(|&node| self.rooted.value(node)))
    }

    /// Rates the legal moves. Any move but the step leaves the gap as it is, with the opponent to move.
    fn top_moves(&self, mover: Player, question: &Question) -> Result<Vec<RatedMove>, Rejection> {
        let step = self.step(mover);
        let rate = |node, score| RatedMove { node: self.rooted.value(node), score };
        let after_waiting = self.score(mover.opponent());
        let others = self.legal_moves(mover).filter(|&node| Some(node) != step);
        let others = others.map(|node| rate(node, after_waiting));
        ratings::top_moves(step.map(|node| rate(node, self.score(mover))), others, mover, question)
    }

    fn describe(&self, player: Player, node: usize) -> Move {
        Move { player, node: self.rooted.value(node) }
    }

    fn play(&mut self, mover: Player, node: usize) {
        if self.step(mover) == Some(node) {
            match mover {
                Player::First => self.fronts[0] += 1,
                Player::Second => self.fronts[1] -= 1,
            }
        }
        self.colors[node] = Some(mover);
        self.counts[mover as usize] += 1;
        self.end_turn(mover);
    }

    /// Gives the turn to the opponent, or back to `mover` if the opponent must pass.
    fn end_turn(&mut self, mover: Player) {
        let can_move = |&player: &Player| {
            self.gap() > 0 || self.counts[player as usize] < self.score(player).of(player)
        };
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
