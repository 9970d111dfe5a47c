//! The game, in its three stages: the [`opening`], the [`reply`], and the [`position`]s in which
//! both colors spread. `docs/game.md` proves the rules of play used here.

mod opening;
mod position;
mod ratings;
mod reply;
mod rooted;

pub(crate) use reply::best_reply;

use self::{position::Position, rooted::Rooted};
use crate::{Move, Player, Question, Reason, Rejection, Solution, Tree};

impl Tree {
    /// Plays the question's moves and says how the game then ends. Of several faults the first is
    /// reported: in `n`, then in the moves in turn.
    pub fn solve(&self, question: &Question) -> Result<Solution, Rejection> {
        question.check_count(self.node_count())?;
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
            None => Err(Rejection::new(
                Reason::MissingMove,
                "x",
                "x is missing; give the first player's node as x, or ask for the best opening \
                 (find_opening, or --opening on the command line)",
            )),
        }
    }

    fn solve_empty_board(&self, question: &Question) -> Result<Solution, Rejection> {
        question.check_lists(self.node_count(), self.node_count())?;
        let mut solution = opening::solve(self, question.top_moves);
        if question.include_line
            && let Some(x) = solution.best_move
        {
            let rest = self.solve(&Question { include_line: true, ..Question::after(x) })?;
            solution.line = prepend(Move { player: Player::First, node: x }, rest.line);
        }
        Ok(solution)
    }

    fn solve_after(&self, x: i32, question: &Question) -> Result<Solution, Rejection> {
        let x = self.find(x).ok_or_else(|| unknown_node("x", x))?;
        let sizes = self.sizes();
        let mut solution = best_reply(self.node_count(), reply::regions(self, &sizes, x));
        if question.classic().is_some() {
            return Ok(solution);
        }

        let rooted = Rooted::new(self, sizes, x);
        if let Some(y) = question.y {
            let mut position = Position::new(&rooted, y)?;
            position.replay(&question.moves)?;
            return Ok(Solution { regions: solution.regions, ..position.solve(question)? });
        }
        if !question.moves.is_empty() {
            let message = "moves are given without y; give the second player's reply as y";
            return Err(Rejection::new(Reason::MissingMove, "y", message));
        }

        question.check_lists(self.node_count() - 1, self.node_count() - 1)?;
        solution.top_moves = reply::top_moves(&rooted, question.top_moves);
        if question.include_line
            && let Some(y) = solution.best_move
        {
            let rest = Position::new(&rooted, y)?.into_line();
            solution.line = prepend(Move { player: Player::Second, node: y }, rest);
        }
        Ok(solution)
    }
}

fn prepend(first: Move, mut line: Vec<Move>) -> Vec<Move> {
    line.insert(0, first);
    line
}

#[cold]
pub(crate) fn unknown_node(field: &str, value: i32) -> Rejection {
    let message = format!("{field} is {value}, but no node of the tree has that value");
    Rejection::new(Reason::UnknownNode, field, message)
}
