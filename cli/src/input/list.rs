//! The tree that a flat list stands for, in each layout that `--format` can name.

use std::collections::VecDeque;

use treecolor_solver::text;

use super::{
    draft::{DraftForm, DraftTree, NO_NODE},
    fault::Fault,
    options::ListFormat,
    span::Span,
};

pub(super) const NO_BRACKETS: &str = "a list needs brackets, unless it is the only line";

/// A node of a binary tree whose nodes are kept in a slice, with the root first.
pub(super) struct BinaryNode {
    pub(super) value: i32,
    /// The indexes of its left and its right child.
    pub(super) children: [Option<u32>; 2],
}

/// Reads the items of a list, with [`NO_NODE`] for a null. The solver knows their spellings.
pub(super) fn items(list: Span<'_>) -> Result<Vec<i32>, Fault> {
    text::read(list.text).map_err(|error| {
        let mut fault = list.fault(error.offset, error.cause);
        // Past the first line an offset would mislead, since comments and carriage returns are gone.
        if fault.line == Some(list.line) {
            fault.rejection.offset = error.offset.try_into().ok();
        }
        fault
    })
}

/// Reads a list as a tree. `n` is the input's own, if it gives one.
pub(super) fn read_tree(
    list: Span<'_>,
    format: ListFormat,
    n: Option<i32>,
) -> Result<DraftTree, Fault> {
    let items = items(list)?;
    let converted = match format {
        ListFormat::Auto => return Ok(DraftForm::LevelOrder(items).into()),
        ListFormat::Heap => from_heap(&items),
        ListFormat::Parents if leaves_out_root(&items, n) => {
            from_parents(&[&[NO_NODE], &items[..]].concat(), 1)
        }
        ListFormat::Parents => from_parents(&items, 0),
        ListFormat::Preorder => from_preorder(&items),
        ListFormat::Nary => from_nary(&items),
        ListFormat::Edges => Err("with --format edges, each list is a pair".to_owned()),
    };
    let tree = converted.map_err(Fault::not_a_tree)?;
    Ok(DraftTree { is_in_order: false, ..tree })
}

/// Writes a binary tree in level order.
pub(super) fn level_order(nodes: &[BinaryNode]) -> DraftForm {
    let mut slots = Vec::with_capacity(2 * nodes.len() + 1);
    let mut queue = VecDeque::from([Some(0)]);
    while let Some(slot) = queue.pop_front() {
        match slot.and_then(|index| nodes.get(index as usize)) {
            Some(node) => {
                slots.push(node.value);
                queue.extend(node.children);
            }
            None => slots.push(NO_NODE),
        }
    }
    DraftForm::LevelOrder(slots)
}

fn from_heap(items: &[i32]) -> Result<DraftTree, String> {
    let item = |index: usize| items.get(index).copied().unwrap_or(NO_NODE);
    let mut slots = vec![item(0)];
    for (index, &value) in items.iter().enumerate() {
        if value == NO_NODE {
            continue;
        }
        let parent = index.saturating_sub(1) / 2;
        if items[parent] == NO_NODE {
            let cause = format!("index {parent} of the heap is null");
            return Err(format!("the value {value} has no parent: {cause}"));
        }
        slots.extend([item(2 * index + 1), item(2 * index + 2)]);
    }
    Ok(DraftForm::LevelOrder(slots).into())
}

/// Whether these are the parents of the nodes 2 to `n`, as contests give them. Node 1 is then the root.
fn leaves_out_root(parents: &[i32], n: Option<i32>) -> bool {
    n == Some(parents.len() as i32 + 1) && !parents.contains(&NO_NODE)
}

/// `parents` has the parent of the node `first`, of the next one, and so on.
fn from_parents(parents: &[i32], first: i32) -> Result<DraftTree, String> {
    let last = first + parents.len() as i32 - 1;
    let mut roots = Vec::new();
    let mut edges = Vec::with_capacity(parents.len());
    for (node, &parent) in (first..).zip(parents) {
        if parent == NO_NODE {
            roots.push(node);
        } else if (first..=last).contains(&parent) {
            edges.push((parent, node));
        } else {
            let range = format!("the nodes run from {first} to {last}");
            return Err(format!("the parent of node {node} is {parent}, but {range}"));
        }
    }
    let [root] = roots[..] else {
        return Err(format!("the list has {} roots; exactly one parent must be -1", roots.len()));
    };
    // The solver gets only the edges, so it would not miss a root that is in none of them.
    if !edges.is_empty() && !parents.contains(&root) {
        return Err("the root has no child, so the nodes are not connected".to_owned());
    }
    Ok(DraftTree::new(None, Some(root), edges))
}

fn from_preorder(items: &[i32]) -> Result<DraftTree, String> {
    let mut nodes: Vec<BinaryNode> = Vec::new();
    // Each child slot that is still to be filled, as a parent and a side. The next one is last.
    let mut open_slots: Vec<(usize, usize)> = Vec::new();
    for (position, &value) in items.iter().enumerate() {
        let slot = open_slots.pop();
        if value == NO_NODE {
            continue;
        }
        let index = nodes.len();
        match slot {
            Some((parent, side)) => nodes[parent].children[side] = Some(index as u32),
            None if position == 0 => {}
            None => return Err(past_the_end(value)),
        }
        open_slots.extend([(index, 1), (index, 0)]);
        nodes.push(BinaryNode { value, children: [None; 2] });
    }
    // The last nulls may be left out. With none at all, though, any list would pass as a chain.
    if nodes.len() > 2 && nodes.len() == items.len() {
        return Err("a preorder list needs a null for each missing child, and has none".to_owned());
    }
    Ok(level_order(&nodes).into())
}

/// Nulls divide the list into groups: first the root, and then the children of each node in turn.
fn from_nary(items: &[i32]) -> Result<DraftTree, String> {
    let mut groups = items.split(|&item| item == NO_NODE);
    let mut nodes = groups.next().unwrap_or_default().to_vec();
    if nodes.len() > 1 {
        return Err("in N-ary level order a null follows the root, as in [1,null,2,3]".to_owned());
    }
    let mut edges = Vec::new();
    for (index, children) in groups.enumerate() {
        for &child in children {
            let parent = *nodes.get(index).ok_or_else(|| past_the_end(child))?;
            edges.push((parent, child));
        }
        nodes.extend(children);
    }
    Ok(DraftTree::new(None, nodes.first().copied(), edges))
}

fn past_the_end(value: i32) -> String {
    format!("the value {value} has no parent: the tree ends before it")
}
