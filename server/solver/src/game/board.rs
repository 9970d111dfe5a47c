//! Who holds each node now, and who gets it in the end.

use super::rooted::Owners;
use crate::{BoardNode, Player, Question, Rejection, Tree};

/// A position, node by node, in the order of [`Tree::nodes`].
///
/// ```
/// use treecolor_solver::{Player::{First, Second}, Question, Tree};
///
/// let tree: Tree = "[1,2,3,4]".parse()?;
/// let board = tree.board(&Question::after(3))?;
/// assert_eq!(board.colors, [None, None, Some(First), None]);
/// assert_eq!(board.owners, [Second, Second, First, Second]);
/// # Ok::<(), treecolor_solver::Rejection>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Board {
    /// Who has colored each node so far.
    pub colors: Vec<Option<Player>>,
    /// Who ends with each node under perfect play, as in [`Solution::line`](crate::Solution::line).
    pub owners: Vec<Player>,
    /// The values that the player to move may color, smallest first.
    pub legal_moves: Vec<i32>,
    /// Whether a node of one color is next to a node of the other. From then on no move changes the
    /// score.
    pub have_colors_met: bool,
}

impl Tree {
    /// The board after the question's moves. The lists that the question asks for play no part, and
    /// neither does their limit.
    ///
    /// See [`Board`] for an example.
    ///
    /// # Errors
    ///
    /// The question's moves are checked as by [`Self::solve`].
    pub fn board(&self, question: &Question) -> Result<Board, Rejection> {
        let nodes = self.solve(&question.only_board())?.board;
        let colors: Vec<_> = nodes.iter().map(|node| node.color).collect();
        let owners = nodes.iter().map(|node| node.owner).collect();
        let legal = nodes.iter().filter(|node| node.is_legal_move);
        let mut legal_moves: Vec<_> = legal.map(|node| node.node).collect();
        legal_moves.sort_unstable();
        let is_next_to_opponent = |(color, &parent): (&Option<Player>, &u32)| {
            color.is_some_and(|player| colors[parent as usize] == Some(player.opponent()))
        };
        let have_colors_met = colors.iter().zip(&self.parents).any(is_next_to_opponent);
        Ok(Board { colors, owners, legal_moves, have_colors_met })
    }
}

/// Lists every node, as [`Solution::board`](crate::Solution::board) does.
#[inline]
pub(super) fn list(
    tree: &Tree,
    owners: &Owners,
    color: impl Fn(usize) -> Option<Player>,
    is_legal_move: impl Fn(usize) -> bool,
) -> Vec<BoardNode> {
    let nodes = tree.nodes().enumerate().map(|(index, node)| BoardNode {
        node: node.value,
        parent: node.parent.map(|parent| tree.values[parent]),
        branch: node.branch,
        color: color(index),
        owner: owners.of(index),
        is_legal_move: is_legal_move(index),
    });
    nodes.collect()
}
