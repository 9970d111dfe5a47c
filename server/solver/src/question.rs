//! What is asked about a tree.

use crate::{Reason, Rejection};

/// The moves made so far, and what to report. Nothing here is checked until it is solved.
///
/// ```
/// use treecolor_solver::{Question, Tree};
///
/// let mut question = Question::after(2);
/// question.top_moves = usize::MAX;
/// let tree: Tree = "[1,2,3,4]".parse()?;
/// let replies = tree.solve(&question)?.top_moves;
/// let scores: Vec<_> = replies.iter().map(|reply| (reply.node, reply.score.second)).collect();
/// assert_eq!(scores, [(1, 2), (3, 1), (4, 1)]);
///
/// question.only_winning = true;
/// assert_eq!(tree.solve(&question)?.top_moves, []);
/// # Ok::<(), treecolor_solver::Rejection>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Question {
    /// The number of nodes, to be checked against the tree.
    pub n: Option<i32>,
    /// The first player's opening.
    pub x: Option<i32>,
    /// The second player's reply.
    pub y: Option<i32>,
    /// The nodes colored after x and y. The rules say whose each is.
    pub moves: Vec<i32>,
    /// Whether to ask about the empty board, instead of giving x.
    pub find_opening: bool,
    /// How many legal moves to rate. More than there are gives all.
    pub top_moves: usize,
    /// Whether to rate only the moves that win for the player to move. If `top_moves` is 0, all of
    /// those are rated.
    pub only_winning: bool,
    /// Whether to list a perfect game to the end.
    pub include_line: bool,
    /// Whether to list the moves made so far, each with its player.
    pub include_played: bool,
    /// Whether to list every node, with its parent and its state.
    pub include_board: bool,
    /// If any list would be longer than this, the question is rejected as [`Reason::TooLarge`].
    pub max_listed_moves: Option<usize>,
}

impl Question {
    /// The classic question: how does the game end after the opening `x`?
    ///
    /// ```
    /// use treecolor_solver::{Outcome, Question, Tree};
    ///
    /// let tree: Tree = "[1,2,3]".parse()?;
    /// assert_eq!(tree.solve(&Question::after(2))?.score.outcome(), Outcome::SecondWins);
    /// # Ok::<(), treecolor_solver::Rejection>(())
    /// ```
    pub fn after(x: i32) -> Self {
        Self { x: Some(x), ..Self::default() }
    }

    /// Where should the first player open?
    ///
    /// ```
    /// use treecolor_solver::{Question, Tree};
    ///
    /// let tree: Tree = "[1,2,null,3]".parse()?;
    /// assert_eq!(tree.solve(&Question::opening())?.best_move, Some(2));
    /// # Ok::<(), treecolor_solver::Rejection>(())
    /// ```
    pub fn opening() -> Self {
        Self { find_opening: true, ..Self::default() }
    }

    /// The most moves that the solution rates.
    #[inline]
    pub fn moves_to_rate(&self) -> usize {
        if self.only_winning && self.top_moves == 0 { usize::MAX } else { self.top_moves }
    }

    /// The opening, if the regions around it are all that this question needs.
    #[inline]
    pub fn classic(&self) -> Option<i32> {
        let is_after_opening = self.y.is_none() && self.moves.is_empty() && !self.find_opening;
        self.x.filter(|_| is_after_opening && !self.asks_for_a_list())
    }

    #[inline]
    fn asks_for_a_list(&self) -> bool {
        self.moves_to_rate() > 0 || self.include_line || self.include_played || self.include_board
    }

    /// The same position, with the board as its only list, and no limit.
    pub(crate) fn only_board(&self) -> Self {
        let &Self { n, x, y, find_opening, .. } = self;
        let moves = self.moves.clone();
        Self { n, x, y, moves, find_opening, include_board: true, ..Self::default() }
    }

    #[inline]
    pub(crate) fn check_count(&self, nodes: usize) -> Result<(), Rejection> {
        match self.n {
            Some(n) if usize::try_from(n) != Ok(nodes) => {
                let plural = if nodes == 1 { "" } else { "s" };
                let message = format!("n is {n}, but the tree has {nodes} node{plural}");
                Err(Rejection::new(Reason::CountMismatch, "n", message))
            }
            _ => Ok(()),
        }
    }

    /// Checks that the list of moves which `field` asks for may have this `length`.
    pub(crate) fn check_list(&self, field: &str, length: usize) -> Result<(), Rejection> {
        self.check_length(field, length, "moves")
    }

    /// Whether the board is to be listed, which would have so many `nodes`.
    pub(crate) fn wants_board(&self, nodes: usize) -> Result<bool, Rejection> {
        if self.include_board {
            self.check_length("include_board", nodes, "nodes")?;
        }
        Ok(self.include_board)
    }

    fn check_length(&self, field: &str, length: usize, items: &str) -> Result<(), Rejection> {
        match self.max_listed_moves {
            Some(limit) if length > limit => {
                let message =
                    format!("{field} would list {length} {items}, past the limit of {limit}");
                Err(Rejection::new(Reason::TooLarge, field, message))
            }
            _ => Ok(()),
        }
    }

    /// Whether a line is to be listed, which would have one move for each `uncolored` node.
    pub(crate) fn wants_line(&self, uncolored: usize) -> Result<bool, Rejection> {
        if self.include_line {
            self.check_list("include_line", uncolored)?;
        }
        Ok(self.include_line)
    }
}
