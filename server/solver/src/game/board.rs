//! Who holds each node now, and who gets it in the end.

use super::{position::Position, rooted::Rooted};
use crate::{Player, Question, Rejection, Tree};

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
    /// The board after the question's moves, which are checked as by [`Self::solve`]. The lists that
    /// the question asks for play no part, and neither does their limit.
    pub fn board(&self, question: &Question) -> Result<Board, Rejection> {
        let best_move = self.solve(&question.without_lists())?.best_move;
        let Some(x) = question.x.or(best_move).and_then(|x| self.find(x)) else {
            return Err(Rejection::missing_opening());
        };
        let rooted = Rooted::new(self, self.sizes(), x);
        let mut board = match question.y {
            Some(y) => {
                let mut position = Position::new(&rooted, y)?;
                position.replay(&question.moves, &self.find_all(&question.moves), |_| {})?;
                position.into_board()
            }
            None => {
                let mut colors = vec![None; self.node_count()];
                colors[x] = question.x.map(|_| Player::First);
                let owners = match self.solve(&Question::after(self.values[x]))?.best_move {
                    Some(y) => Position::new(&rooted, y)?.owners(),
                    None => vec![Player::First],
                };
                let is_free = |&value: &i32| Some(value) != question.x;
                let legal_moves = self.values.iter().copied().filter(is_free).collect();
                Board { colors, owners, legal_moves, have_colors_met: false }
            }
        };
        board.legal_moves.sort_unstable();
        Ok(board)
    }
}
