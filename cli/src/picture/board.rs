//! A tree, with what is to be shown of each node.

use std::collections::HashSet;

use treecolor_client::{Player, Score, Solution};
use treecolor_solver::{LevelOrder, Node, Tree};

use crate::{
    exit::{Exit, Failure},
    input::Shape,
};

/// How many of the latest moves stay in sight, however large the tree.
const RECENT_MOVES: usize = 6;

/// How much of a solution a board gives away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    /// Only the nodes that are colored.
    SoFar,
    /// Also the best move, and who ends up with each node.
    Forecast,
    /// The board once the game has been played out.
    End,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    pub(super) owner: Option<Player>,
    pub(super) is_colored: bool,
    pub(super) role: Option<Role>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    X,
    Y,
    /// A later move, in a view where it could be taken for a node that is yet to be colored.
    Move,
    Best,
}

#[derive(Debug)]
pub(crate) struct Board {
    /// Each parent comes before its children. Elsewhere a node is known by its place here.
    pub(super) nodes: Vec<Node>,
    pub(super) marks: Vec<Mark>,
    /// The nodes that are never folded away.
    pub(super) landmarks: Vec<usize>,
    pub(super) view: View,
    pub(super) score: Score,
}

/// The one edge at which the colors meet in the end.
#[derive(Clone, Copy, Debug)]
struct Border {
    child: usize,
    parent: usize,
    /// Who gets the child and all below it.
    below: Player,
}

impl Board {
    /// The board after the nodes `played`, which is the position that `solution` is of.
    pub(crate) fn new(
        shape: &Shape,
        played: &[i32],
        solution: &Solution,
        view: View,
    ) -> Result<Self, Failure> {
        let nodes = nodes(shape)?;
        let find = |value: i32| nodes.iter().position(|node| node.value == value);
        let [x, y] = [0, 1].map(|turn| played.get(turn).copied().and_then(find));
        let best = solution.best_move().and_then(find);
        let border = x.or(best).and_then(|x| Border::find(&nodes, x, y, solution.score()));

        let colored: HashSet<_> = played.iter().collect();
        let marks = nodes.iter().zip(owners(&nodes, border)).map(|(node, owner)| {
            let is_colored = view == View::End || colored.contains(&node.value);
            let owner = (is_colored || view == View::Forecast).then_some(owner);
            let role = (is_colored && view == View::Forecast).then_some(Role::Move);
            Mark { owner, is_colored, role }
        });
        let mut marks: Vec<_> = marks.collect();

        let recent = played.iter().rev().take(RECENT_MOVES);
        let mut landmarks: Vec<_> = recent.copied().filter_map(find).collect();
        let best = best.filter(|_| view == View::Forecast);
        for (node, role) in [(x, Role::X), (y, Role::Y), (best, Role::Best)] {
            if let Some(node) = node {
                marks[node].role = Some(role);
                landmarks.push(node);
            }
        }
        // With the border in sight, all the nodes of a fold have one owner.
        if let Some(border) = border.filter(|_| view != View::SoFar) {
            landmarks.extend([border.parent, border.child]);
        }
        Ok(Self { nodes, marks, landmarks, view, score: solution.score() })
    }

    /// The uncolored nodes next to those of `player`, smallest first.
    pub(crate) fn reach(&self, player: Player) -> Vec<i32> {
        let holds = |mark: Mark| mark.is_colored && mark.owner == Some(player);
        let mut reach: Vec<_> = edges(&self.nodes)
            .flat_map(|(child, parent)| [(child, parent), (parent, child)])
            .filter(|&(from, to)| holds(self.marks[from]) && !self.marks[to].is_colored)
            .map(|(_, to)| self.nodes[to].value)
            .collect();
        reach.sort_unstable();
        reach
    }

    /// How many nodes are shown as `player`'s.
    pub(super) fn tally(&self, player: Player) -> u32 {
        match self.view {
            View::SoFar => self.marks.iter().map(|it| u32::from(it.owner == Some(player))).sum(),
            View::Forecast | View::End => self.score.of(player),
        }
    }
}

impl Border {
    /// The score alone fixes the border, since each edge from x to y leaves the second player fewer
    /// nodes than the one before. So no line is needed, which a server may refuse to list.
    fn find(nodes: &[Node], x: usize, y: Option<usize>, score: Score) -> Option<Self> {
        let mut sizes = vec![1; nodes.len()];
        let mut holds = vec![[false; 2]; nodes.len()];
        holds[x][0] = true;
        y.into_iter().for_each(|y| holds[y][1] = true);
        for (child, parent) in edges(nodes).rev() {
            sizes[parent] += sizes[child];
            holds[parent] = [0, 1].map(|which| holds[parent][which] || holds[child][which]);
        }
        let borders = edges(nodes).filter_map(|(child, parent)| {
            let [holds_x, holds_y] = holds[child];
            let is_between =
                if y.is_some() { holds_x != holds_y } else { child == x || parent == x };
            let below = if holds_x { Player::First } else { Player::Second };
            (is_between && sizes[child] == score.of(below)).then_some(Self { child, parent, below })
        });
        // Before y is played, equal regions are told apart as the best move is: by value.
        borders.min_by_key(|it| nodes[if it.child == x { it.parent } else { it.child }].value)
    }
}

/// Each child with its parent, from the top down.
pub(super) fn edges(nodes: &[Node]) -> impl DoubleEndedIterator<Item = (usize, usize)> {
    nodes.iter().enumerate().filter_map(|(child, node)| Some((child, node.parent?)))
}

fn owners(nodes: &[Node], border: Option<Border>) -> Vec<Player> {
    let Some(border) = border else {
        return vec![Player::First; nodes.len()];
    };
    let mut owners = vec![border.below.opponent(); nodes.len()];
    for (child, parent) in edges(nodes) {
        owners[child] = if child == border.child { border.below } else { owners[parent] };
    }
    owners
}

fn nodes(shape: &Shape) -> Result<Vec<Node>, Failure> {
    let tree = match shape {
        Shape::LevelOrder(slots) => LevelOrder::new(slots).map(|list| list.to_tree()),
        Shape::Edges(edges) => {
            let (sources, targets): (Vec<_>, Vec<_>) = edges.iter().copied().unzip();
            Tree::from_edges(&sources, &targets)
        }
    };
    let tree = tree.map_err(|cause| Failure::new(Exit::Failed, format!("cannot draw: {cause}")))?;
    Ok(tree.nodes().collect())
}
