//! Who holds each node now, and who gets it in the end.

use super::{position::Position, rooted::Rooted};
use crate::{BoardNode, Player, Question, Rejection, Solution, Tree};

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

/// What [`Board`] and [`BoardNode`] are both made from. Each vector is indexed by node.
pub(super) struct NodeStates {
    pub(super) colors: Vec<Option<Player>>,
    pub(super) owners: Vec<Player>,
    pub(super) is_legal_move: Vec<bool>,
    pub(super) have_colors_met: bool,
}

impl Tree {
    /// The board after the question's moves, which are checked as by [`Self::solve`]. The lists that
    /// the question asks for play no part, and neither does their limit.
    pub fn board(&self, question: &Question) -> Result<Board, Rejection> {
        let solution = self.solve(&question.without_lists())?;
        let NodeStates { colors, owners, is_legal_move, have_colors_met } =
            self.node_states(question, &solution)?;
        let nodes = self.values.iter().zip(is_legal_move);
        let mut legal_moves: Vec<_> =
            nodes.filter_map(|(&value, is_legal)| is_legal.then_some(value)).collect();
        legal_moves.sort_unstable();
        Ok(Board { colors, owners, legal_moves, have_colors_met })
    }

    /// The board that goes into the `solution` of `question`.
    pub(super) fn board_nodes(
        &self,
        question: &Question,
        solution: &Solution,
    ) -> Result<Vec<BoardNode>, Rejection> {
        let states = self.node_states(question, solution)?;
        let nodes = self.nodes().enumerate().map(|(index, node)| BoardNode {
            node: node.value,
            parent: node.parent.map(|parent| self.values[parent]),
            branch: node.branch,
            color: states.colors[index],
            owner: states.owners[index],
            is_legal_move: states.is_legal_move[index],
        });
        Ok(nodes.collect())
    }

    fn node_states(
        &self,
        question: &Question,
        solution: &Solution,
    ) -> Result<NodeStates, Rejection> {
        // On the empty board, the owners are those after the best opening.
        let opening = question.x.or(solution.best_move);
        let x = opening.and_then(|x| self.find(x)).ok_or_else(Rejection::missing_opening)?;
        if let Some(y) = question.y {
            let moves = self.find_all(&question.moves);
            let rooted = Rooted::new(self, self.sizes(), x);
            let mut position = Position::new(&rooted, y)?;
            position.replay(&question.moves, &moves, |_| {})?;
            return Ok(position.into_states());
        }

        let best_reply = match question.x {
            Some(_) => solution.best_move,
            None => self.solve(&Question::after(self.values[x]))?.best_move,
        };
        let owners = match best_reply {
            Some(y) => Position::new(&Rooted::new(self, self.sizes(), x), y)?.owners(),
            None => vec![Player::First],
        };
        let mut colors = vec![None; self.node_count()];
        colors[x] = question.x.map(|_| Player::First);
        // A player's first move may be any uncolored node.
        let is_legal_move = colors.iter().map(Option::is_none).collect();
        Ok(NodeStates { colors, owners, is_legal_move, have_colors_met: false })
    }
}
