//! Lists: level order, heap, parents, moves, and edge pairs.

use serde_json::value::RawValue;
use treecolor_client::Reason;
use treecolor_solver::text;

use super::{Fault, Format, Place, Shape, json, number};

/// Reads a tree from a list that begins at `start`.
pub(super) fn read(list: &str, start: Place, format: Format) -> Result<Shape, Fault> {
    let items = items(list, start)?;
    let no_tree = |cause: String| Fault::within(list, start, 0, cause).because(Reason::NotATree);
    match format {
        Format::Auto => Ok(Shape::LevelOrder(items)),
        Format::Heap => from_heap(&items).map_err(no_tree),
        Format::Parents => from_parents(&items).map_err(no_tree),
    }
}

pub(super) fn read_moves(list: &str, start: Place) -> Result<Vec<i32>, Fault> {
    let moves = items(list, start)?;
    if moves.contains(&-1) {
        return Err(Fault::within(
            list,
            start,
            0,
            "every move must be a node; passes are not listed",
        ));
    }
    Ok(moves)
}

/// Reads `[[0,1],[0,2]]`, or the same with Python's tuples.
pub(super) fn read_pairs(list: &str, start: Place) -> Result<Shape, Fault> {
    let as_json = |c| match c {
        '(' => '[',
        ')' => ']',
        '\\' => ' ',
        other => other,
    };
    let list: String = list.chars().map(as_json).collect();
    let pairs: Vec<&RawValue> =
        serde_json::from_str(&list).map_err(|error| json::syntax_fault(&list, start, &error))?;
    let end = |raw: &RawValue| {
        number::read(raw.get()).map_err(|cause| Fault::in_part(&list, start, raw.get(), cause))
    };
    let edge = |pair: &RawValue| match serde_json::from_str(pair.get()) {
        Ok((a, b)) => Ok((end(a)?, end(b)?)),
        Err(_) => {
            Err(Fault::in_part(&list, start, pair.get(), "an edge must be a pair, such as [1,2]"))
        }
    };
    pairs.into_iter().map(edge).collect::<Result<_, _>>().map(Shape::Edges)
}

fn items(list: &str, start: Place) -> Result<Vec<i32>, Fault> {
    text::read(list).map_err(|error| Fault::within(list, start, error.offset, error.cause))
}

fn from_heap(items: &[i32]) -> Result<Shape, String> {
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
    Ok(Shape::LevelOrder(slots))
}

fn from_parents(parents: &[i32]) -> Result<Shape, String> {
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
        (0, 0) => Ok(Shape::LevelOrder(Vec::new())),
        (1, 1) => Ok(Shape::LevelOrder(vec![0])),
        (1, _) => {
            let mut edges: Vec<_> =
                nodes().filter(|&(_, up)| up >= 0).map(|(node, up)| (up, node)).collect();
            // The first source is drawn as the root.
            let from_root = edges.iter().position(|&(up, _)| parents[up as usize] < 0);
            let from_root =
                from_root.ok_or("the root has no child, so the nodes are not connected")?;
            edges.swap(0, from_root);
            Ok(Shape::Edges(edges))
        }
        (roots, _) => Err(format!("the list has {roots} roots; exactly one parent must be -1")),
    }
}
