//! Solving a tree that has passed its checks.
//!
//! For a small tree, copying the result from one function to the next is a large part of the
//! work. So the functions that pass it on, here and in the solver, are always inlined.

use treecolor_solver::{
    BestReply, LevelOrder, Player, Question, Region, Rejection, Score, Solution, Tree, Value,
};

/// A checked tree, in the shape that is cheapest to solve.
#[derive(Clone, Copy, Debug)]
pub(crate) enum CheckedTree<'a> {
    /// A list that was read from text or from `root`.
    Slots(&'a LevelOrder<'a, i32>),
    /// A `level_order`, still in the bytes of the request.
    Packed(&'a LevelOrder<'a, [u8; 4]>),
    Built(&'a Tree),
}

impl CheckedTree<'_> {
    #[inline(always)]
    pub(crate) fn solve(self, question: &Question) -> Result<Solved, Rejection> {
        match self {
            Self::Slots(list) => solve_list(list, question),
            Self::Packed(list) => solve_list(list, question),
            Self::Built(tree) => tree.solve(question).map(Solved::from),
        }
    }
}

#[inline(always)]
fn solve_list(list: &LevelOrder<'_, impl Value>, question: &Question) -> Result<Solved, Rejection> {
    match list.solve_classic(question)? {
        Some(best_reply) => Ok(Solved::Classic(best_reply)),
        None => list.solve(question).map(Solved::from),
    }
}

/// A solved game. The classic question on a list is answered without allocating.
#[derive(Debug)]
pub(crate) enum Solved {
    Classic(BestReply),
    Full(Box<Solution>),
}

impl From<Solution> for Solved {
    fn from(solution: Solution) -> Self {
        Self::Full(Box::new(solution))
    }
}

impl Solved {
    pub(crate) fn score(&self) -> Score {
        match self {
            Self::Classic(reply) => reply.score(),
            Self::Full(solution) => solution.score,
        }
    }

    /// The player to move and their best node, unless the game is over.
    pub(super) fn best_move(&self) -> Option<(Player, i32)> {
        match self {
            Self::Classic(reply) => reply.node().map(|node| (Player::Second, node)),
            Self::Full(solution) => solution.to_move.zip(solution.best_move),
        }
    }

    pub(super) fn regions(&self) -> &[Region] {
        match self {
            Self::Classic(reply) => reply.regions(),
            Self::Full(solution) => &solution.regions,
        }
    }
}
