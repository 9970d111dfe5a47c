//! The stage in which both players have colored a node.
//!
//! One path of uncolored nodes, the gap, joins the two colors. Every other uncolored node hangs from
//! a colored node or from a node of the gap, and goes to the player who gets that node.

use super::{board::NodeStates, ratings::Ranking, rooted::Rooted};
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

    /// Plays `moves`, each for the player whose turn it is, and passes each to `record`. `nodes` has
    /// their nodes, up to the first that is not in the tree.
    pub(super) fn replay(
        &mut self,
        moves: &[i32],
        nodes: &[u32],
        mut record: impl FnMut(Move),
    ) -> Result<(), Rejection> {
        for (number, &value) in moves.iter().enumerate() {
            let field = || format!("moves[{number}]");
            let node = *nodes.get(number).ok_or_else(|| Rejection::unknown_node(&field(), value))?
                as usize;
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
        let Some(mover) = self.to_move else {
            return Ok(Solution::new(self.score(Player::First), None));
        };
        let best = self.best_move(mover).map(|node| self.describe(mover, node));
        let mut solution = Solution::new(self.score(mover), best);
        if question.moves_to_rate() > 0 {
            solution.top_moves = self.top_moves(mover, question)?;
        }
        if question.wants_line(self.uncolored())? {
            solution.line = self.into_line(&[]);
        }
        Ok(solution)
    }

    /// Plays perfectly to the end, and returns those moves after the `earlier` ones.
    pub(super) fn into_line(mut self, earlier: &[Move]) -> Vec<Move> {
        // The spare place is for an opening, which a caller may put in front.
        let mut line = Vec::with_capacity(earlier.len() + self.uncolored() + 1);
        line.extend(earlier);
        while let Some(mover) = self.to_move
            && (line.is_empty() || self.gap() > 0)
            && let Some(node) = self.best_move(mover)
        {
            line.push(self.describe(mover, node));
            self.play(mover, node);
        }
        let Some(mover) = self.to_move else { return line };

        // With the gap closed, every move is perfect, and each player just fills their own side from
        // the top down. They take turns until one has nothing left.
        let players = [Player::First, Player::Second];
        let left = players.map(|it| (self.score(it).of(it) - self.counts[it as usize]) as usize);
        let (start, mut made) = (line.len(), [0; 2]);
        line.resize(start + self.uncolored(), Move { player: mover, node: 0 });
        let (rooted, colors, rest) = (self.rooted, &mut self.colors[..], &mut line[start..]);
        rooted.downward(
            #[inline(always)]
            |node, parent| {
                if let (None, Some(player)) = (colors[node], colors[parent]) {
                    colors[node] = Some(player);
                    let own = made[player as usize];
                    let others =
                        left[player.opponent() as usize].min(own + usize::from(player != mover));
                    rest[own + others] = Move { player, node: rooted.value(node) };
                    made[player as usize] += 1;
                }
            },
        );
        line
    }

    /// Who ends with each node under perfect play.
    pub(super) fn owners(&self) -> Vec<Player> {
        let top = self.top_of_second(self.to_move.unwrap_or(Player::First));
        let mut owners = vec![Player::First; self.colors.len()];
        self.rooted.downward(|node, parent| {
            owners[node] = if node == top { Player::Second } else { owners[parent] };
        });
        owners
    }

    pub(super) fn into_states(self) -> NodeStates {
        let is_legal = |node| self.to_move.is_some_and(|mover| self.is_legal(mover, node));
        NodeStates {
            owners: self.owners(),
            is_legal_move: (0..self.colors.len()).map(is_legal).collect(),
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

    #[inline(always)]
    fn is_legal(&self, mover: Player, node: usize) -> bool {
        self.hangs_from(mover, node) || self.step(mover) == Some(node)
    }

    /// Whether the node is uncolored, and the next one toward x is the player's.
    #[inline]
    fn hangs_from(&self, player: Player, node: usize) -> bool {
        // As numbers, the colors are compared without a branch.
        let number = |node: usize| self.colors[node].map_or(2, |player| player as u8);
        (number(node) == 2) & (number(self.rooted.parent(node)) == player as u8)
    }

    fn legal_moves(&self, mover: Player) -> impl Iterator<Item = usize> {
        (0..self.colors.len()).filter(move |&node| self.is_legal(mover, node))
    }

    fn best_move(&self, mover: Player) -> Option<usize> {
        self.step(mover).or_else(|| {
            // Every bit is set for a move that is not legal, which avoids a mispredicted branch.
            let illegal = |node| u32::from(self.hangs_from(mover, node)).wrapping_sub(1);
            let values =
                (0..self.colors.len()).map(|it| self.rooted.value(it) as u32 | illegal(it));
            self.rooted.tree.find(values.fold(u32::MAX, Ord::min) as i32)
        })
    }

    /// Rates the legal moves. Any move but the step leaves the gap as it is, with the opponent to move.
    fn top_moves(&self, mover: Player, question: &Question) -> Result<Vec<RatedMove>, Rejection> {
        let (step, opponent) = (self.step(mover), mover.opponent());
        let mut ranking = Ranking::new(self.colors.len(), mover, question);
        if let Some(node) = step {
            ranking.offer_step(self.score(mover).of(opponent), self.rooted.value(node));
        }
        let after_waiting = self.score(opponent).of(opponent);
        let others = self.legal_moves(mover).filter(|&node| Some(node) != step);
        ranking.offer(others.map(|node| (after_waiting, self.rooted.value(node))));
        ranking.finish(question)
    }

    fn describe(&self, player: Player, node: usize) -> Move {
        Move { player, node: self.rooted.value(node) }
    }

    #[inline(always)]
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
    #[inline(always)]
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
