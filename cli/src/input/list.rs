//! Flat lists: a tree in one of its layouts, or moves.

use std::collections::VecDeque;

use treecolor_solver::text;

use super::{
    draft::{DraftForm, DraftTree, Key},
    error::{InputError, Span},
    options::ListFormat,
};

/// Reads the items of a list, with -1 for a null.
pub(super) fn items(list: Span<'_>) -> Result<Vec<i32>, InputError> {
    text::read(list.text).map_err(|error| list.skip(error.offset).error(error.cause))
}

pub(super) fn read_tree(list: Span<'_>, format: ListFormat) -> Result<DraftTree, InputError> {
    let items = items(list)?;
    let form = match format {
        ListFormat::Auto => Ok(DraftForm::LevelOrder(items)),
        ListFormat::Heap => from_heap(&items),
        ListFormat::Parents => from_parents(&items),
        ListFormat::Preorder => from_preorder(&items),
        ListFormat::Nary => from_nary(&items),
        ListFormat::Edges => {
            return edge(list, &items).map(|edge| DraftForm::Edges(vec![edge]).into());
        }
    };
    form.map(DraftTree::from).map_err(|cause| list.not_a_tree(cause))
}

/// The edge that the `items` of `list` stand for.
pub(super) fn edge(list: Span<'_>, items: &[i32]) -> Result<(i32, i32), InputError> {
    match *items {
        [a, b] if a >= 0 && b >= 0 => Ok((a, b)),
        _ => Err(list.error("an edge must be a pair of nodes, such as [1,2]")),
    }
}

pub(super) fn read_moves(list: Span<'_>) -> Result<Vec<Key>, InputError> {
    let moves = items(list)?;
    if moves.contains(&-1) {
        return Err(list.error("every move must be a node; passes are not listed"));
    }
    Ok(moves.into_iter().map(Key::Value).collect())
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
            let (value, parent) = (items[index], (index - 1) / 2);
            return Err(format!(
                "the value {value} has no parent: index {parent} of the heap is null"
            ));
        }
        slots.extend([item(2 * index + 1), item(2 * index + 2)]);
    }
    Ok(DraftForm::LevelOrder(slots))
}

fn from_parents(parents: &[i32]) -> Result<DraftForm, String> {
    let nodes = || (0..).zip(parents.iter().copied());
    if let Some((node, parent)) =
        nodes().find(|&(_, parent)| parent >= 0 && parent as usize >= parents.len())
    {
        let last = parents.len() - 1;
        return Err(format!(
            "the parent of node {node} is {parent}, but the nodes run from 0 to {last}"
        ));
    }
    match (nodes().filter(|&(_, parent)| parent < 0).count(), parents.len()) {
        (0, 0) => Ok(DraftForm::LevelOrder(Vec::new())),
        (1, 1) => Ok(DraftForm::LevelOrder(vec![0])),
        (1, _) => {
            let mut edges: Vec<_> =
                nodes().filter(|&(_, up)| up >= 0).map(|(node, up)| (up, node)).collect();
            let from_root = edges.iter().position(|&(up, _)| parents[up as usize] < 0);
            let from_root =
                from_root.ok_or("the root has no child, so the nodes are not connected")?;
            edges.swap(0, from_root);
            Ok(DraftForm::Edges(edges))
        }
        (roots, _) => Err(format!("the list has {roots} roots; exactly one parent must be -1")),
    }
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
            None => {
                return Err(format!("the value {value} has no parent: the tree ends before it"));
            }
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

fn from_nary(items: &[i32]) -> Result<DraftForm, String> {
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
            (None, [value, ..]) => {
                return Err(format!("the value {value} has no parent: the tree ends before it"));
            }
        }
    }
    Ok(if edges.is_empty() {
        DraftForm::LevelOrder(root.to_vec())
    } else {
        DraftForm::Edges(edges)
    })
}
