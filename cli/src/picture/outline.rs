//! What is left of a tree once its far parts are folded into counts.

use treecolor_solver::Branch;

use super::board::{Board, Mark, edges};

/// How many steps from a landmark a folded tree is still drawn.
const RADIUS: u8 = 4;
/// How many children of one node a folded tree shows, landmarks aside. The smallest values go first.
const SIBLINGS: usize = 8;
/// How many nodes a folded tree shows beside its landmarks.
const NEARBY: usize = 28;

/// A node, or a fold: whole subtrees, or the stretch between a node and one far below it.
#[derive(Clone, Debug)]
pub(super) struct Item {
    /// That of the first of its nodes.
    value: i32,
    nodes: usize,
    pub(super) mark: Mark,
    pub(super) branch: Option<Branch>,
    /// From left to right. Each comes later in the outline than its parent.
    pub(super) children: Vec<usize>,
}

impl Item {
    pub(super) fn is_fold(&self) -> bool {
        self.nodes > 1
    }

    pub(super) fn label(&self) -> String {
        if self.is_fold() { format!("+{}", self.nodes) } else { self.value.to_string() }
    }

    /// Its order among its siblings. Those without a side go by value, with the folds last.
    fn rank(&self) -> (bool, bool, i32) {
        let is_right = self.branch == Some(Branch::Right);
        (is_right, self.is_fold(), self.value)
    }

    fn absorb(&mut self, mark: Mark) {
        self.nodes += 1;
        self.mark.role = self.mark.role.filter(|_| self.mark.role == mark.role);
        self.mark.is_colored &= mark.is_colored;
        self.mark.owner = self.mark.owner.filter(|_| self.mark.owner == mark.owner);
    }
}

/// The nodes in the order in which they deserve to be drawn.
#[derive(Debug)]
pub(super) struct Ranking {
    /// The root, the landmarks, and the nodes at which the ways down to them part.
    needed: Vec<usize>,
    /// Nearest first, so that each is next to one that is needed or comes earlier.
    pub(super) nearby: Vec<usize>,
}

impl Ranking {
    pub(super) fn new(board: &Board) -> Self {
        let count = board.nodes.len();
        let mut steps = vec![u8::MAX; count];
        steps[0] = 0;
        board.landmarks.iter().for_each(|&node| steps[node] = 0);

        let mut is_on_a_way = vec![false; count];
        for (child, parent) in edges(&board.nodes).rev() {
            if steps[child] == 0 || is_on_a_way[child] {
                let onward = if is_on_a_way[parent] { 0 } else { steps[child].saturating_add(1) };
                steps[parent] = steps[parent].min(onward);
                is_on_a_way[parent] = true;
            }
        }
        let mut families: Vec<_> = edges(&board.nodes).collect();
        families.sort_unstable_by_key(|&(child, parent)| (parent, board.nodes[child].value));
        for family in families.chunk_by(|a, b| a.1 == b.1) {
            for &(child, parent) in family.iter().take(SIBLINGS) {
                steps[child] = steps[child].min(steps[parent].saturating_add(1));
            }
        }

        let mut near: Vec<_> = (0..count).filter(|&node| steps[node] <= RADIUS).collect();
        near.sort_by_key(|&node| (steps[node], board.nodes[node].value));
        let mut nearby = near.split_off(near.partition_point(|&node| steps[node] == 0));
        nearby.truncate(NEARBY);
        Self { needed: near, nearby }
    }

    /// The outline that shows the needed nodes, and `extra` of those nearby.
    pub(super) fn outline(&self, board: &Board, extra: usize) -> Vec<Item> {
        let mut shown = vec![false; board.nodes.len()];
        self.needed.iter().chain(&self.nearby[..extra]).for_each(|&node| shown[node] = true);
        fold(board, &shown)
    }
}

/// The outline that folds nothing.
pub(super) fn whole(board: &Board) -> Vec<Item> {
    fold(board, &vec![true; board.nodes.len()])
}

fn fold(board: &Board, shown: &[bool]) -> Vec<Item> {
    let mut leads_on = shown.to_vec();
    for (child, parent) in edges(&board.nodes).rev() {
        leads_on[parent] |= leads_on[child];
    }
    let item = |node: usize| Item {
        value: board.nodes[node].value,
        nodes: 1,
        mark: board.marks[node],
        branch: board.nodes[node].branch,
        children: Vec::new(),
    };

    let mut items = vec![item(0)];
    // For each item, the one fold that takes those of its hidden subtrees which have no side.
    let mut remainders = vec![None::<usize>];
    let mut homes = vec![0; board.nodes.len()];
    for (child, parent) in edges(&board.nodes) {
        let above = homes[parent];
        let is_remainder = !leads_on[child] && board.nodes[child].branch.is_none();
        let is_inside = !shown[parent] && !shown[child];
        let fold = if is_inside { Some(above) } else { remainders[above].filter(|_| is_remainder) };
        homes[child] = fold.unwrap_or(items.len());
        if let Some(fold) = fold {
            items[fold].absorb(board.marks[child]);
            continue;
        }
        if is_remainder {
            remainders[above] = Some(homes[child]);
        }
        items[above].children.push(homes[child]);
        items.push(item(child));
        remainders.push(None);
    }
    let ranks: Vec<_> = items.iter().map(Item::rank).collect();
    items.iter_mut().for_each(|item| item.children.sort_by_key(|&child| ranks[child]));
    items
}
