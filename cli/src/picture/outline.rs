//! The outline of a tree: the nodes that are drawn, with all the others folded into counts such as
//! `+12`.

use treecolor_solver::Branch;

use super::board::{Board, Mark, edges};
use crate::terminal::shorten;

/// How many steps from a landmark a folded tree is still drawn. A tree without landmarks is drawn
/// as far from its root as fits.
const RADIUS: u8 = 4;
/// How many children of one node a folded tree shows, not counting landmarks. Those with the
/// smallest values are shown.
const SIBLINGS: usize = 8;
/// How many nodes a folded tree shows in addition to its landmarks.
const NEARBY: usize = 28;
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
    fn absorb(&mut self, Self { nodes, mark, .. }: Self) {
        self.nodes += nodes;
        self.mark.role = self.mark.role.filter(|_| self.mark.role == mark.role);
        self.mark.is_colored &= mark.is_colored;
        self.mark.owner = self.mark.owner.filter(|_| self.mark.owner == mark.owner);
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
    /// The groups that every outline shows: the root, the landmarks, and the nodes at which the
    /// paths to the landmarks branch.
    needed: Vec<usize>,
    /// The groups that are shown if they fit. The nearest come first, so each is next to a group
    /// that is needed or comes earlier.
    nearby: Vec<usize>,
}

impl Folding {
    pub(super) fn new(board: &Board<'_>) -> Self {
        let radius = if board.landmarks.is_empty() { NEARBY as u8 } else { RADIUS };
        let steps = steps_from_landmarks(board, radius);
        let mut near: Vec<_> = (0..steps.len()).filter(|&node| steps[node] <= radius).collect();
        near.sort_by_key(|&node| (steps[node], board.values[node]));
        let needed = near.partition_point(|&node| steps[node] == 0);
        near.truncate(needed + NEARBY);

        let (tree, group_of) = fold(&board.parents, |node| Group::of(board, node), &near);
        let mut near: Vec<_> = near.into_iter().map(|node| group_of[node] as usize).collect();
        Self { tree, nearby: near.split_off(needed), needed: near }
    }

    pub(super) fn most_extras(&self) -> usize {
        self.nearby.len()
    }

    /// The outline that shows the needed nodes, and `extra` of those nearby.
    pub(super) fn outline(&self, board: &Board<'_>, extra: usize) -> Vec<OutlineItem> {
        let shown = [&self.needed, &self.nearby[..extra]].concat();
        fold(&self.tree.parents, |group| self.tree.groups[group], &shown).0.items(board)
    }
}

/// The outline that folds nothing.
pub(super) fn whole(board: &Board<'_>) -> Vec<OutlineItem> {
    let groups = (0..board.values.len()).map(|node| Group::of(board, node)).collect();
    Groups { groups, parents: board.parents.clone() }.items(board)
}

/// How many steps each node is from one that must be shown. The count is exact only for the
/// nearest nodes: those within `radius`, until there are [`NEARBY`] of them.
fn steps_from_landmarks(board: &Board<'_>, radius: u8) -> Vec<u8> {
    let mut steps = vec![u8::MAX; board.values.len()];
    steps[0] = 0;
    board.landmarks.iter().for_each(|&node| steps[node] = 0);

    // The first pass goes up from the landmarks. A node with a landmark below two of its children
    // must be shown too.
    let mut is_above_landmark = vec![false; steps.len()];
    for (child, parent) in edges(&board.parents).rev() {
        if steps[child] == 0 || is_above_landmark[child] {
            let further =
                if is_above_landmark[parent] { 0 } else { steps[child].saturating_add(1) };
            steps[parent] = steps[parent].min(further);
            is_above_landmark[parent] = true;
        }
    }
    // The other passes go down, one step each, so that only the children of nearby nodes are
    // sorted.
    for step in 0..radius {
        if steps.iter().filter(|it| (1..=step).contains(it)).count() >= NEARBY {
            break;
        }
        let children = edges(&board.parents).filter(|&(_, parent)| steps[parent] == step);
        let mut children: Vec<_> = children
            .map(|(child, parent)| (parent as u32, board.values[child], child as u32))
            .collect();
        children.sort_unstable();
        for &(_, _, child) in
            children.chunk_by(|a, b| a.0 == b.0).flat_map(|it| it.iter().take(SIBLINGS))
        {
            steps[child as usize] = steps[child as usize].min(step + 1);
        }
    }
    steps
}

/// Folds all nodes but the `shown` ones. Also returns the group that each node has gone into.
fn fold(parents: &[u32], node: impl Fn(usize) -> Group, shown: &[usize]) -> (Groups, Vec<u32>) {
    let mut is_shown = vec![false; parents.len()];
    shown.iter().for_each(|&node| is_shown[node] = true);
    let mut leads_to_shown = is_shown.clone();
    for (child, parent) in edges(parents).rev() {
        if leads_to_shown[child] {
            leads_to_shown[parent] = true;
        }
    }

    let mut tree = Groups { groups: vec![node(0)], parents: vec![0] };
    // For each group, this is the one fold that collects its hidden subtrees, if they are neither
    // left nor right children.
    let mut remainders = vec![None::<u32>];
    let mut group_of = vec![0; parents.len()];
    for (child, parent) in edges(parents) {
        let (above, group) = (group_of[parent], node(child));
        let is_remainder = !leads_to_shown[child] && group.branch.is_none();
        let is_inside = !is_shown[parent] && !is_shown[child];
        let fold = if is_inside {
            Some(above)
        } else {
            remainders[above as usize].filter(|_| is_remainder)
        };
        group_of[child] = fold.unwrap_or(tree.groups.len() as u32);
        if let Some(fold) = fold {
            tree.groups[fold as usize].absorb(group);
            continue;
        }
        if is_remainder {
            remainders[above as usize] = Some(group_of[child]);
        }
        tree.groups.push(group);
        tree.parents.push(above);
        remainders.push(None);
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
        edges.into_iter().for_each(|(child, parent)| items[parent].children.push(child));
        items
    }
}
