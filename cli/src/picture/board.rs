//! A tree, with what is to be shown of each node.

use treecolor_client::{Player, Solution};
use treecolor_solver::{Branch, Tree};

use crate::{
    exit::CommandError,
    input::Names,
    position::{InputPosition, Name},
};

/// How many of the latest moves stay in sight, however large the tree.
const RECENT_MOVES: usize = 6;

/// How much of the solution a board shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    /// Only the tree, on which nothing has been played.
    Empty,
    /// Only the nodes that are colored.
    SoFar,
    /// Also the best move, and who ends up with each node.
    Forecast,
    /// The board once the game has been played out.
    End,
}

/// How a node is shown.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    pub(super) owner: Option<Player>,
    pub(super) is_colored: bool,
    pub(super) role: Option<MoveRole>,
}

impl Mark {
    /// The mark of a node that `owner` has at the end of a perfect game.
    fn new(owner: treecolor_solver::Player, is_played: bool, view: View) -> Self {
        let owner = match owner {
            treecolor_solver::Player::First => Player::First,
            treecolor_solver::Player::Second => Player::Second,
        };
        match view {
            View::Forecast => {
                let role = is_played.then_some(MoveRole::Move);
                Self { owner: Some(owner), is_colored: is_played, role }
            }
            View::SoFar if !is_played => Self::default(),
            View::SoFar | View::End => Self { owner: Some(owner), is_colored: true, role: None },
            View::Empty => Self::default(),
        }
    }
}

/// The part that a node plays in the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MoveRole {
    X,
    Y,
    /// A move after x and y. It is marked only in the forecast, where uncolored nodes have owners
    /// too.
    Move,
    Best,
}

/// A tree as it is to be drawn. Every vector is indexed by node, and each node comes after its
/// parent.
#[derive(Debug)]
pub(crate) struct Board<'a> {
    pub(super) values: Vec<i32>,
    /// The root, which is node 0, is its own parent.
    pub(super) parents: Vec<u32>,
    pub(super) branches: Vec<Option<Branch>>,
    pub(super) marks: Vec<Mark>,
    /// The nodes that are always shown, however large the tree: x, y, the best move, the latest
    /// moves and the two nodes at which the colors meet in the end.
    pub(super) landmarks: Vec<usize>,
    pub(super) view: View,
    /// The nodes that the player to move may color, smallest first.
    pub(crate) legal_moves: Vec<i32>,
    pub(crate) have_colors_met: bool,
    names: Option<&'a Names>,
}

impl<'a> Board<'a> {
    /// The `tree` of `position`, with nothing played on it.
    pub(crate) fn empty(position: &'a InputPosition, tree: &Tree) -> Self {
        Self {
            values: tree.nodes().map(|node| node.value).collect(),
            parents: tree.nodes().map(|node| node.parent.unwrap_or(0) as u32).collect(),
            branches: tree.nodes().map(|node| node.branch).collect(),
            marks: vec![Mark::default(); tree.node_count()],
            landmarks: Vec::new(),
            view: View::Empty,
            legal_moves: Vec::new(),
            have_colors_met: false,
            names: position.tree.names.as_deref(),
        }
    }

    /// The board of `position`, given its `tree` and its `solution`.
    pub(crate) fn new(
        position: &'a InputPosition,
        tree: &Tree,
        solution: &Solution,
        view: View,
    ) -> Result<Self, CommandError> {
        let treecolor_solver::Board { colors, owners, legal_moves, have_colors_met, .. } =
            position.board(tree)?;
        let mut board = Self { view, legal_moves, have_colors_met, ..Self::empty(position, tree) };
        for (node, mark) in board.marks.iter_mut().enumerate() {
            *mark = Mark::new(owners[node], colors[node].is_some(), view);
        }

        for &value in position.played().iter().rev().take(RECENT_MOVES) {
            board.landmarks.extend(board.find(value));
        }
        board.give_role(position.x, MoveRole::X);
        board.give_role(position.y, MoveRole::Y);
        if view == View::Forecast {
            board.give_role(solution.best_move(), MoveRole::Best);
        }
        // Both ends of the border are always shown, so that all the nodes of any fold have one
        // owner.
        let border = edges(&board.parents).find(|&(child, parent)| owners[child] != owners[parent]);
        if view != View::SoFar
            && let Some((child, parent)) = border
        {
            board.landmarks.extend([parent, child]);
        }
        Ok(board)
    }

    /// Marks the node that has this `value`, if there is one, and makes it a landmark.
    fn give_role(&mut self, value: Option<i32>, role: MoveRole) {
        if let Some(node) = value.and_then(|value| self.find(value)) {
            self.marks[node].role = Some(role);
            self.landmarks.push(node);
        }
    }

    fn find(&self, value: i32) -> Option<usize> {
        self.values.iter().position(|&other| other == value)
    }

    /// How many nodes are shown as `player`'s.
    pub(super) fn nodes_owned_by(&self, player: Player) -> u32 {
        self.marks.iter().map(|mark| u32::from(mark.owner == Some(player))).sum()
    }

    pub(super) fn name(&self, value: i32) -> Name<'a> {
        Name { names: self.names, node: value }
    }
}

/// Each child with its parent, from the top down.
pub(super) fn edges(parents: &[u32]) -> impl DoubleEndedIterator<Item = (usize, usize)> {
    parents.iter().enumerate().skip(1).map(|(child, &parent)| (child, parent as usize))
}
