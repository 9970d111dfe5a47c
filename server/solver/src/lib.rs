//! Solves the Binary Tree Coloring Game exactly, from any position, in linear time.
//!
//! ```
//! use treecolor_solver::{Outcome, Question, Tree};
//!
//! let tree: Tree = "[1,2,3,4,5,6,7,8,9,10,11]".parse()?;
//! let solution = tree.solve(&Question::after(3))?;
//! assert_eq!(solution.score.outcome(), Outcome::SecondWins);
//! assert_eq!(solution.best_move, Some(1));
//! # Ok::<(), treecolor_solver::Rejection>(())
//! ```
//!
//! A [`Tree`] is checked once, when it is built. A [`Question`] about it then gets a [`Solution`], and
//! any bad input gets a [`Rejection`]. Nothing recurses on a tree's depth.
//!
//! | if your tree is | start with |
//! |---|---|
//! | a list as text, such as `[1,null,2]` | [`str::parse`], which takes every spelling in [`text`] |
//! | a list of numbers, with -1 for a missing child | [`LevelOrder::new`] |
//! | nodes that point to their children | [`Nested`] |
//! | pairs of neighbours, with any number to a node | [`Tree::from_edges`] |
//!
//! A question may also give later moves, or ask for the best opening, for rated moves, for a perfect
//! game to the end, or for the board.

mod game;
#[cfg(test)]
mod levels;
mod question;
mod rejection;
mod solution;
pub mod text;
mod tree;

pub use game::{BestReply, Board, WinningReplies};
pub use question::Question;
pub use rejection::{Reason, Rejection};
pub use solution::{BoardNode, Move, Outcome, Player, RatedMove, Region, Score, Side, Solution};
pub use tree::{Branch, LevelOrder, Nested, NestedNode, Node, Tree, Value, count_nodes};
