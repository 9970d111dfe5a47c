//! The outline of a tree: the nodes that are drawn, with all the others folded into counts such as
//! `+12`.

use treecolor_solver::Branch;

use super::{
    board::{Board, Mark, edges},
    selection::Selection,
};
use crate::terminal::shorten;

/// How many characters of a name are shown. Any 64-bit number fits.
const NAME_LENGTH: usize = 24;

/// A [`Group`] as it is drawn.
#[derive(Clone, Debug)]
pub(super) struct OutlineItem {
    pub(super) label: String,
    is_fold: bool,
    pub(super) mark: Mark,
    pub(super) branch: Option<Branch>,
    /// From left to right. Each comes later in the outline than its parent.
    pub(super) children: Vec<usize>,
}

impl OutlineItem {
    pub(super) fn is_fold(&self) -> bool {
        self.is_fold
    }
}

/// One node, or a fold of several. A fold holds whole subtrees, or the nodes between two that are
/// shown.
#[derive(Clone, Copy, Debug)]
struct Group {
    /// The value of its first node.
    value: i32,
    nodes: usize,
    mark: Mark,
    branch: Option<Branch>,
}

impl Group {
    fn of(board: &Board<'_>, node: usize) -> Self {
        Self {
            value: board.values[node],
            nodes: 1,
            mark: board.marks[node],
            branch: board.branches[node],
        }
    }

    /// A fold keeps only the marks that all its nodes share.
    fn absorb(&mut self, other: Self) {
        self.nodes += other.nodes;
        self.mark.is_colored &= other.mark.is_colored;
        if self.mark.role != other.mark.role {
            self.mark.role = None;
        }
        if self.mark.owner != other.mark.owner {
            self.mark.owner = None;
        }
    }
}

/// A tree of groups, in which each comes after its parent.
#[derive(Debug)]
struct Groups {
    groups: Vec<Group>,
    parents: Vec<u32>,
}

/// A tree that is folded down to the most that any outline could show. Outlines are made by folding
/// it further, so a large tree is walked only once, however many outlines are tried.
#[derive(Debug)]
pub(super) struct Folding {
    tree: Groups,
    /// The groups of the nodes in [`Selection::needed`].
    needed: Vec<usize>,
    /// The groups of the nodes in [`Selection::nearby`].
    nearby: Vec<usize>,
}

impl Folding {
    pub(super) fn new(board: &Board<'_>) -> Self {
        let Selection { needed, nearby } = Selection::of(board);
        let shown = [&needed[..], &nearby[..]].concat();
        let (tree, group_of) = fold(&board.parents, |node| Group::of(board, node), &shown);
        let groups =
            |nodes: Vec<usize>| nodes.iter().map(|&node| group_of[node] as usize).collect();
        Self { tree, needed: groups(needed), nearby: groups(nearby) }
    }

    pub(super) fn most_extras(&self) -> usize {
        self.nearby.len()
    }

    /// The outline that shows the needed nodes, and `extra` of those nearby.
    pub(super) fn outline(&self, board: &Board<'_>, extra: usize) -> Vec<OutlineItem> {
        let shown = [&self.needed, &self.nearby[..extra]].concat();
        let (folded, _) = fold(&self.tree.parents, |group| self.tree.groups[group], &shown);
        folded.items(board)
    }
}

/// The outline that folds nothing.
pub(super) fn whole(board: &Board<'_>) -> Vec<OutlineItem> {
    let groups = (0..board.values.len()).map(|node| Group::of(board, node)).collect();
    Groups { groups, parents: board.parents.clone() }.items(board)
}

/// Folds all nodes but the `shown` ones. Also returns the group that each node has gone into.
fn fold(parents: &[u32], as_group: impl Fn(usize) -> Group, shown: &[usize]) -> (Groups, Vec<u32>) {
    let mut is_shown = vec![false; parents.len()];
    for &node in shown {
        is_shown[node] = true;
    }
    let mut leads_to_shown = is_shown.clone();
    for (child, parent) in edges(parents).rev() {
        if leads_to_shown[child] {
            leads_to_shown[parent] = true;
        }
    }

    let mut tree = Groups { groups: vec![as_group(0)], parents: vec![0] };
    // In a tree given as edges, a group may have any number of hidden subtrees. They all go into one
    // fold, which is its remainder.
    let mut remainders = vec![None::<u32>];
    let mut group_of = vec![0; parents.len()];
    for (child, parent) in edges(parents) {
        let above = group_of[parent];
        let group = as_group(child);
        let is_inside_fold = !is_shown[parent] && !is_shown[child];
        let is_remainder = !leads_to_shown[child] && group.branch.is_none();
        let existing_fold = if is_inside_fold {
            Some(above)
        } else if is_remainder {
            remainders[above as usize]
        } else {
            None
        };

        if let Some(fold) = existing_fold {
            group_of[child] = fold;
            tree.groups[fold as usize].absorb(group);
        } else {
            group_of[child] = tree.groups.len() as u32;
            tree.groups.push(group);
            tree.parents.push(above);
            remainders.push(None);
            if is_remainder {
                remainders[above as usize] = Some(group_of[child]);
            }
        }
    }
    (tree, group_of)
}

impl Groups {
    fn items(&self, board: &Board<'_>) -> Vec<OutlineItem> {
        let item = |&Group { value, nodes, mark, branch }: &Group| {
            let label = match nodes {
                1 => shorten(board.name(value).to_string(), NAME_LENGTH),
                _ => format!("+{nodes}"),
            };
            OutlineItem { label, is_fold: nodes > 1, mark, branch, children: Vec::new() }
        };
        let mut items: Vec<_> = self.groups.iter().map(item).collect();
        // Siblings without a side go by value, with the folds last.
        let mut edges: Vec<_> = edges(&self.parents).collect();
        edges.sort_by_key(|&(child, _)| {
            let Group { value, nodes, branch, .. } = self.groups[child];
            (branch == Some(Branch::Right), nodes > 1, value)
        });
        for (child, parent) in edges {
            items[parent].children.push(child);
        }
        items
    }
}
