//! The game, in its three stages: the [`opening`], the [`reply`], and the [`position`]s in which
//! both colors spread. The classic question needs only the [`best_reply`]. `docs/game.md` proves the
//! rules of play used here.

mod best_reply;
mod board;
mod opening;
mod position;
mod ratings;
mod reply;
mod rooted;

pub use best_reply::BestReply;
pub use board::Board;
pub use reply::WinningReplies;

use self::{position::Position, rooted::Rooted};
use crate::{LevelOrder, Move, Player, Question, Reason, Rejection, Solution, Tree, Value};

impl<V: Value> LevelOrder<'_, V> {
    /// Answers as [`Tree::solve`] does, but builds no tree for the classic question.
    pub fn solve(&self, question: &Question) -> Result<Solution, Rejection> {
        match self.solve_classic(question)? {
            Some(best_reply) => Ok(best_reply.into()),
            None => self.to_tree().solve(question),
        }
    }

    /// Answers the classic question without allocating. Any other question gets `None`.
    #[inline(always)]
    pub fn solve_classic(&self, question: &Question) -> Result<Option<BestReply>, Rejection> {
        let Some(x) = question.classic() else { return Ok(None) };
        question.check_count(self.node_count())?;
        let regions = self.regions_around(x).ok_or_else(|| Rejection::unknown_node("x", x))?;
        Ok(Some(BestReply::among_three(self.node_count(), regions)))
    }
}

impl Tree {
    /// Plays the question's moves and says how the game then ends. Of several faults the first is
    /// reported: in `n`, then in the moves in turn.
    pub fn solve(&self, question: &Question) -> Result<Solution, Rejection> {
        question.check_count(self.node_count())?;
        let mut solution = self.solve_position(question)?;
        if question.include_board {
            question.check_board(self.node_count())?;
            solution.board = self.board_nodes(question, &solution)?;
        }
        Ok(solution)
    }

    fn solve_position(&self, question: &Question) -> Result<Solution, Rejection> {
        match question.x {
            Some(_) if question.find_opening => Err(Rejection::new(
                Reason::Malformed,
                "find_opening",
                "x is given, but the best opening is asked for too; choose one of the two",
            )),
            Some(x) => self.solve_after(x, question),
            None if question.y.is_some() || !question.moves.is_empty() => Err(Rejection::new(
                Reason::MissingMove,
                "x",
                "later moves are given without x; give the first player's opening as x",
            )),
            None if question.find_opening => self.solve_empty_board(question),
            None => Err(Rejection::missing_opening()),
        }
    }

    fn solve_empty_board(&self, question: &Question) -> Result<Solution, Rejection> {
        let mut solution = opening::solve(self, question)?;
        if question.wants_line(self.node_count())?
            && let Some(x) = solution.best_move
        {
            let rest = self.solve(&Question { include_line: true, ..Question::after(x) })?;
            solution.line = rest.line;
            solution.line.insert(0, Move { player: Player::First, node: x });
        }
        Ok(solution)
    }

    fn solve_after(&self, x: i32, question: &Question) -> Result<Solution, Rejection> {
        let x = self.find(x).ok_or_else(|| Rejection::unknown_node("x", x))?;
        // No game has as many moves as nodes. These are found first, while little memory is in use.
        let nodes = self.find_all(&question.moves[..question.moves.len().min(self.node_count())]);
        let sizes = self.sizes();
        let regions = self.regions_around(x, &sizes);
        let mut solution = Solution::from(BestReply::among(self.node_count(), regions));
        if question.classic().is_some() {
            return Ok(solution);
        }

        let rooted = Rooted::new(self, sizes, x);
        let mut played = Vec::new();
        let mut record = |step| played.extend(question.include_played.then_some(step));
        record(Move { player: Player::First, node: rooted.value(x) });
        if let Some(y) = question.y {
            let mut position = Position::new(&rooted, y)?;
            record(Move { player: Player::Second, node: y });
            position.replay(&question.moves, &nodes, record)?;
            question.check_list("include_played", played.len())?;
            return Ok(Solution { regions: solution.regions, played, ..position.solve(question)? });
        }
        if !question.moves.is_empty() {
            let message = "moves are given without y; give the second player's reply as y";
            return Err(Rejection::new(Reason::MissingMove, "y", message));
        }

        question.check_list("include_played", played.len())?;
        solution.played = played;
        if question.moves_to_rate() > 0 {
            solution.top_moves = reply::rank(&rooted, question).finish(question)?;
        }
        if question.wants_line(self.node_count() - 1)?
            && let Some(y) = solution.best_move
        {
            let reply = Move { player: Player::Second, node: y };
            solution.line = Position::new(&rooted, y)?.into_line(&[reply]);
        }
        Ok(solution)
    }
}
