//! A tree, with what is to be shown of each node.

use treecolor_client::{Player, Score, Solution};
use treecolor_solver::{Branch, Tree};

use crate::{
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
    /// moves and the ends of the border.
    pub(super) landmarks: Vec<usize>,
    pub(super) view: View,
    names: Option<&'a Names>,
}

/// The one edge at which the colors meet in the end.
#[derive(Clone, Copy, Debug)]
struct Border {
    child: usize,
    /// Who gets the child and all below it.
    below: Player,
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
            names: position.tree.names.as_deref(),
        }
    }

    /// The board of `position`, given its `tree` and its `solution`.
    pub(crate) fn new(
        position: &'a InputPosition,
        tree: &Tree,
        solution: &Solution,
        view: View,
    ) -> Self {
        let mut board = Self { view, ..Self::empty(position, tree) };
        let mut played = position.played();
        let find = |value: i32| board.values.iter().position(|&it| it == value);
        let [x, y, best] =
            [position.x, position.y, solution.best_move()].map(|it| it.and_then(find));
        let mut landmarks: Vec<_> =
            played.iter().rev().take(RECENT_MOVES).copied().filter_map(find).collect();
        let border = x.or(best).and_then(|x| Border::find(&board, x, y, solution.score()));

        played.sort_unstable();
        let owners = board.owners(border);
        for ((mark, value), owner) in board.marks.iter_mut().zip(&board.values).zip(owners) {
            let is_colored = view == View::End || played.binary_search(value).is_ok();
            let owner = (is_colored || view == View::Forecast).then_some(owner);
            let role = (is_colored && view == View::Forecast).then_some(MoveRole::Move);
            *mark = Mark { owner, is_colored, role };
        }
        let best = best.filter(|_| view == View::Forecast);
        for (node, role) in [(x, MoveRole::X), (y, MoveRole::Y), (best, MoveRole::Best)] {
            if let Some(node) = node {
                board.marks[node].role = Some(role);
                landmarks.push(node);
            }
        }
        // Both ends of the border are always shown, so that all the nodes of any fold have one
        // owner.
        if let Some(border) = border.filter(|_| view != View::SoFar) {
            landmarks.extend([board.parents[border.child] as usize, border.child]);
        }
        Self { landmarks, ..board }
    }

    /// The uncolored nodes next to those of `player`, smallest first.
    pub(crate) fn free_neighbours(&self, player: Player) -> Vec<i32> {
        let holds = |mark: Mark| mark.is_colored && mark.owner == Some(player);
        let mut free_neighbours: Vec<_> = edges(&self.parents)
            .flat_map(|(child, parent)| [(child, parent), (parent, child)])
            .filter(|&(from, to)| holds(self.marks[from]) && !self.marks[to].is_colored)
            .map(|(_, to)| self.values[to])
            .collect();
        free_neighbours.sort_unstable();
        free_neighbours
    }

    /// Whether a node of one player is next to a node of the other.
    pub(crate) fn have_colors_met(&self) -> bool {
        let mut ends =
            edges(&self.parents).map(|(child, parent)| (self.marks[child], self.marks[parent]));
        ends.any(|(a, b)| a.is_colored && b.is_colored && a.owner != b.owner)
    }

    /// How many nodes are shown as `player`'s.
    pub(super) fn nodes_owned_by(&self, player: Player) -> u32 {
        self.marks.iter().map(|mark| u32::from(mark.owner == Some(player))).sum()
    }

    pub(super) fn name(&self, value: i32) -> Name<'a> {
        Name(self.names, value)
    }

    /// Who ends up with each node. Without a border the tree has one node.
    fn owners(&self, border: Option<Border>) -> Vec<Player> {
        let Some(border) = border else { return vec![Player::First; self.values.len()] };
        let mut owners = vec![border.below.opponent(); self.values.len()];
        for (child, parent) in edges(&self.parents) {
            owners[child] = if child == border.child { border.below } else { owners[parent] };
        }
        owners
    }
}

impl Border {
    /// Finds the border from the score alone, without asking the server for a line, which it may
    /// refuse to list. Only one edge between x and y fits the score, since each leaves the second
    /// player fewer nodes than the one before.
    fn find(board: &Board<'_>, x: usize, y: Option<usize>, score: Score) -> Option<Self> {
        let parents = &board.parents;
        let mut sizes = vec![1; parents.len()];
        // Whether each node's subtree holds x, and whether it holds y.
        let mut holds = vec![[false; 2]; parents.len()];
        for (child, parent) in edges(parents).rev() {
            sizes[parent] += sizes[child];
        }
        for (which, start) in [Some(x), y].into_iter().enumerate() {
            let ancestors =
                std::iter::successors(start, |&it| (it != 0).then(|| parents[it] as usize));
            ancestors.for_each(|node| holds[node][which] = true);
        }
        let borders = edges(parents).filter_map(|(child, parent)| {
            let [holds_x, holds_y] = holds[child];
            let is_between =
                if y.is_some() { holds_x != holds_y } else { child == x || parent == x };
            let below = if holds_x { Player::First } else { Player::Second };
            (is_between && sizes[child] == score.of(below)).then_some(Self { child, below })
        });
        // Before y is played, several regions may fit. The tie goes to the smallest value, as it
        // does for the best move.
        borders.min_by_key(|it| {
            board.values[if it.child == x { parents[x] as usize } else { it.child }]
        })
    }
}

/// Each child with its parent, from the top down.
pub(super) fn edges(parents: &[u32]) -> impl DoubleEndedIterator<Item = (usize, usize)> {
    parents.iter().enumerate().skip(1).map(|(child, &parent)| (child, parent as usize))
}
