//! The game, in its three stages: the [`opening`], the [`reply`], and the [`position`]s in which
//! both colors spread. The classic question needs only the [`best_reply`]. `docs/game.md` proves the
//! rules of play used here.
//!
//! A solution may also list the moves in their [`ranking`], a [`line`](mod@line) and the [`board`].

mod best_reply;
mod board;
mod line;
mod opening;
mod position;
mod rank;
mod ranking;
mod reply;
mod rooted;

pub use best_reply::BestReply;
pub use board::Board;
pub use reply::WinningReplies;

use self::{position::Position, rooted::Rooted};
use crate::{LevelOrder, Move, Player, Question, Reason, Rejection, Solution, Tree, Value};

impl<V: Value> LevelOrder<'_, V> {
    /// Plays the question's moves and says how the game then ends. The answer is that of
    /// [`Tree::solve`], but the classic question is answered without building a tree.
    ///
    /// See [`LevelOrder`] for an example.
    ///
    /// # Errors
    ///
    /// The question is checked as by [`Tree::solve`].
    pub fn solve(&self, question: &Question) -> Result<Solution, Rejection> {
        match self.solve_classic(question)? {
            Some(best_reply) => Ok(best_reply.into()),
            None => self.to_tree().solve(question),
        }
    }

    /// Answers the classic question without allocating. Any other question gets `None`.
    ///
    /// ```
    /// use treecolor_solver::{LevelOrder, Question};
    ///
    /// let list = LevelOrder::new(&[1, 2, 3, 4, 5])?;
    /// let reply = list.solve_classic(&Question::after(1))?.unwrap();
    /// assert_eq!((reply.node(), reply.score().second), (Some(2), 3));
    /// assert!(list.solve_classic(&Question::opening())?.is_none());
    /// # Ok::<(), treecolor_solver::Rejection>(())
    /// ```
    ///
    /// # Errors
    ///
    /// It fails with [`Reason::CountMismatch`] if `n` is not the number of nodes, and with
    /// [`Reason::UnknownNode`] if x is not in the tree.
    #[inline(always)]
    pub fn solve_classic(&self, question: &Question) -> Result<Option<BestReply>, Rejection> {
        let Some(x) = question.classic() else { return Ok(None) };
        question.check_count(self.node_count())?;
        let regions = self.regions_around(x).ok_or_else(|| Rejection::unknown_node("x", x))?;
        Ok(Some(BestReply::among_three(self.node_count(), regions)))
    }
}

impl Tree {
    /// Plays the question's moves and says how the game then ends.
    ///
    /// ```
    /// use treecolor_solver::{Player, Question, Reason, Score, Tree};
    ///
    /// let tree: Tree = "[1,2,3,4,5,6,7,8,9,10,11]".parse()?;
    /// let mut question = Question::after(3);
    /// assert_eq!(tree.solve(&question)?.score, Score { first: 3, second: 8 });
    ///
    /// // A poor reply gives the game away.
    /// question.y = Some(8);
    /// let solution = tree.solve(&question)?;
    /// assert_eq!(solution.score, Score { first: 8, second: 3 });
    /// assert_eq!((solution.to_move, solution.best_move), (Some(Player::First), Some(1)));
    ///
    /// question.moves = vec![5];
    /// assert_eq!(tree.solve(&question).unwrap_err().reason, Reason::IllegalMove);
    /// # Ok::<(), treecolor_solver::Rejection>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Of several faults the first is reported: in `n`, then in the moves in turn, then in the lists.
    ///
    /// | reason | when |
    /// |---|---|
    /// | [`Reason::CountMismatch`] | `n` is not the number of nodes. |
    /// | [`Reason::Malformed`] | Both `x` and `find_opening` are given. |
    /// | [`Reason::MissingMove`] | Neither of those is given, or a move lacks those before it. |
    /// | [`Reason::UnknownNode`] | A move names no node of the tree. |
    /// | [`Reason::IllegalMove`] | A move breaks the rules. |
    /// | [`Reason::TooLarge`] | A list would be longer than [`Question::max_listed_moves`]. |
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
            None => Err(Rejection::missing_opening()),
        }
    }

    /// The line and the board of an empty board are those after the best opening, one move earlier.
    fn solve_empty_board(&self, question: &Question) -> Result<Solution, Rejection> {
        let mut solution = opening::solve(self, question)?;
        let include_line = question.wants_line(self.node_count())?;
        let include_board = question.wants_board(self.node_count())?;
        let Some(x) = solution.best_move.filter(|_| include_line || include_board) else {
            return Ok(solution);
        };
        let later = self.solve(&Question { include_line, include_board, ..Question::after(x) })?;
        if include_line {
            solution.line = later.line;
            solution.line.insert(0, Move { player: Player::First, node: x });
        }
        solution.board = later.board;
        for node in &mut solution.board {
            node.color = None;
            node.is_legal_move = true;
        }
        Ok(solution)
    }

    fn solve_after(&self, x: i32, question: &Question) -> Result<Solution, Rejection> {
        let opening = Move { player: Player::First, node: x };
        let x = self.find(x).ok_or_else(|| Rejection::unknown_node("x", x))?;
        // No game has as many moves as nodes. These are found first, while little memory is in use.
        let moved = self.find_all(&question.moves[..question.moves.len().min(self.node_count())]);
        let sizes = self.sizes();
        let best_reply = BestReply::among(self.node_count(), self.regions_around(x, &sizes));
        if question.classic().is_some() {
            return Ok(best_reply.into());
        }

        let rooted = Rooted::new(self, sizes, x);
        let mut played = Vec::new();
        let mut record = |step| {
            if question.include_played {
                played.push(step);
            }
        };
        record(opening);
        let position = match question.y {
            Some(y) => {
                let mut position = Position::new(&rooted, y)?;
                record(Move { player: Player::Second, node: y });
                position.replay(&question.moves, &moved, record)?;
                Some(position)
            }
            None if question.moves.is_empty() => None,
            None => {
                let message = "moves are given without y; give the second player's reply as y";
                return Err(Rejection::new(Reason::MissingMove, "y", message));
            }
        };
        drop(moved);
        question.check_list("include_played", played.len())?;
        let solution = match position {
            Some(position) => position.solve(question)?,
            None => reply::solve(&rooted, &best_reply, question)?,
        };
        Ok(Solution { regions: best_reply.regions().to_vec(), played, ..solution })
    }
}
