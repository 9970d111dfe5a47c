//! A flat list as a tree, in any of its layouts.

use std::collections::VecDeque;

use treecolor_solver::text;

use super::{
    draft::{DraftForm, DraftTree},
    fault::{Fault, Span},
    options::ListFormat,
};

pub(super) const NO_BRACKETS: &str = "a list needs brackets, unless it is the only line";
const PAST_THE_END: &str = "has no parent: the tree ends before it";

/// Reads the items of a list, with -1 for a null.
pub(super) fn items(list: Span<'_>) -> Result<Vec<i32>, Fault> {
    text::read(list.text).map_err(|error| {
        let mut refusal = list.refuse(error.offset, error.cause);
        // Past its first line the text is not the input's, since comments and carriage returns are gone.
        let is_on_first_line = refusal.line == Some(list.line);
        refusal.rejection.offset = error.offset.try_into().ok().filter(|_| is_on_first_line);
        refusal
    })
}

/// `n` is the input's own, if it gives one.
pub(super) fn read_tree(
    list: Span<'_>,
    format: ListFormat,
    n: Option<i32>,
) -> Result<DraftTree, Fault> {
    let items = items(list)?;
    let tree = match format {
        ListFormat::Auto => Ok(DraftForm::LevelOrder(items).into()),
        ListFormat::Heap => from_heap(&items).map(DraftTree::from),
        ListFormat::Parents if n == Some(items.len() as i32 + 1) && !items.contains(&-1) => {
            from_parents(&[&[-1], &items[..]].concat(), 1)
        }
        ListFormat::Parents => from_parents(&items, 0),
        ListFormat::Preorder => from_preorder(&items).map(DraftTree::from),
        ListFormat::Nary => from_nary(&items),
        ListFormat::Edges => Err("with --format edges, each list is a pair".to_owned()),
    };
    let is_in_order = format == ListFormat::Auto;
    tree.map(|tree| DraftTree { is_in_order, ..tree }).map_err(Fault::not_a_tree)
}

/// The level order of a binary tree whose root is node 0. Each node is a value and two children.
pub(super) fn level_order(nodes: &[(i32, [Option<u32>; 2])]) -> DraftForm {
    let mut slots = Vec::with_capacity(2 * nodes.len() + 1);
    let mut queue = VecDeque::from([Some(0)]);
    while let Some(slot) = queue.pop_front() {
        let node = slot.and_then(|node| nodes.get(node as usize));
        slots.push(node.map_or(-1, |node| node.0));
        queue.extend(node.into_iter().flat_map(|node| node.1));
    }
    DraftForm::LevelOrder(slots)
}

fn from_heap(items: &[i32]) -> Result<DraftForm, String> {
    let item = |index: usize| items.get(index).copied().unwrap_or(-1);
    let mut slots = vec![item(0)];
    for index in (0..items.len()).filter(|&index| items[index] >= 0) {
        if index > 0 && items[(index - 1) / 2] < 0 {
            let cause = format!("index {} of the heap is null", (index - 1) / 2);
            return Err(format!("the value {} has no parent: {cause}", items[index]));
        }
        slots.extend([item(2 * index + 1), item(2 * index + 2)]);
    }
    Ok(DraftForm::LevelOrder(slots))
}

/// `parents` has the parent of the node `first`, of the next one, and so on.
fn from_parents(parents: &[i32], first: i32) -> Result<DraftTree, String> {
    let last = first + parents.len() as i32 - 1;
    let (roots, edges): (Vec<_>, Vec<_>) =
        parents.iter().copied().zip(first..).partition(|&(parent, _)| parent < 0);
    if let Some((parent, node)) = edges.iter().find(|edge| !(first..=last).contains(&edge.0)) {
        let range = format!("the nodes run from {first} to {last}");
        return Err(format!("the parent of node {node} is {parent}, but {range}"));
    }
    let [(_, root)] = roots[..] else {
        return Err(format!("the list has {} roots; exactly one parent must be -1", roots.len()));
    };
    if !edges.is_empty() && !parents.contains(&root) {
        return Err("the root has no child, so the nodes are not connected".to_owned());
    }
    Ok(DraftTree::new(None, Some(root), edges))
}

fn from_preorder(items: &[i32]) -> Result<DraftForm, String> {
    let mut nodes: Vec<(i32, [Option<u32>; 2])> = Vec::new();
    // The child slots that are still to be filled, with the next one last.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for (index, &value) in items.iter().enumerate() {
        match open.pop() {
            _ if value < 0 => continue,
            Some((parent, side)) => nodes[parent].1[side] = Some(nodes.len() as u32),
            None if index == 0 => {}
            None => return Err(format!("the value {value} {PAST_THE_END}")),
        }
        open.extend([(nodes.len(), 1), (nodes.len(), 0)]);
        nodes.push((value, [None; 2]));
    }
    // The last nulls may be left out. With none at all, though, any list would pass as a chain.
    if nodes.len() > 2 && nodes.len() == items.len() {
        return Err("a preorder list needs a null for each missing child, and has none".to_owned());
    }
    Ok(level_order(&nodes))
}

fn from_nary(items: &[i32]) -> Result<DraftTree, String> {
    let mut groups = items.split(|&item| item < 0);
    let mut parents = items.iter().copied().filter(|&item| item >= 0);
    let mut edges = Vec::new();
    let root = groups.next().unwrap_or_default();
    if root.len() > 1 {
        return Err("in N-ary level order a null follows the root, as in [1,null,2,3]".to_owned());
    }
    for (index, children) in groups.enumerate() {
        // The parent of a group must have been listed before it.
        match (parents.next().filter(|_| index < root.len() + edges.len()), children) {
            (Some(parent), _) => edges.extend(children.iter().map(|&child| (parent, child))),
            (None, []) => {}
            (None, [value, ..]) => return Err(format!("the value {value} {PAST_THE_END}")),
        }
    }
    Ok(DraftTree::new(None, root.first().copied(), edges))
}
