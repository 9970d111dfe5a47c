//! Trees given as edges.

mod explain;
mod graph;
mod order;

use self::{graph::Graph, order::Order};
use super::{Tree, Value, value};
use crate::{Reason, Rejection};

impl Tree {
    /// Builds a tree from edges in any order and either direction. Its root is the first source.
    ///
    /// ```
    /// use treecolor_solver::{Reason, Tree};
    ///
    /// assert_eq!(Tree::from_edges(&[1, 1, 4], &[2, 3, 1])?.node_count(), 4);
    /// assert_eq!(Tree::from_edges(&[1, 2, 3], &[2, 3, 1]).unwrap_err().reason, Reason::NotATree);
    /// # Ok::<(), treecolor_solver::Rejection>(())
    /// ```
    pub fn from_edges<V: Value>(sources: &[V], targets: &[V]) -> Result<Self, Rejection> {
        check_columns(sources, targets)?;
        let ends = sources.iter().chain(targets).map(|end| end.get());
        let largest = ends.clone().max().unwrap_or(0);
        if value::is_dense(largest, sources.len()) {
            let graph = Graph { sources, targets, vertices: largest as usize + 1 };
            return build(&graph, Order::of(&graph), |vertex| vertex as i32);
        }
        let (ends, values) = renumber(ends);
        let (sources, targets) = ends.split_at(sources.len());
        let graph = Graph { sources, targets, vertices: values.len() };
        // A tree has one vertex more than it has edges. Ordering more would only take more memory.
        let order = if values.len() == sources.len() + 1 { Order::of(&graph) } else { None };
        build(&graph, order, |vertex| values[vertex as usize])
    }
}

/// The tree of `graph`, if it has an `order`. `value_of` gives the value of each vertex.
fn build(
    graph: &Graph<'_, impl Value>,
    order: Option<Order>,
    value_of: impl Fn(u32) -> i32,
) -> Result<Tree, Rejection> {
    let Some(Order { vertices, parents }) = order else {
        return Err(explain::why_not_a_tree(graph, value_of));
    };
    let values = vertices.into_iter().map(value_of).collect();
    Ok(Tree { values, parents, branches: Vec::new() })
}

fn check_columns<V: Value>(sources: &[V], targets: &[V]) -> Result<(), Rejection> {
    if sources.len() != targets.len() {
        let (sources, targets) = (sources.len(), targets.len());
        let message = format!(
            "sources has {sources} values and targets has {targets}; an edge takes one of each"
        );
        return Err(Rejection::of_tree(Reason::Malformed, message));
    }
    if sources.is_empty() {
        let message = "there are no edges; give at least one, or write a tree of one node as a list, such as [1]";
        return Err(Rejection::of_tree(Reason::EmptyTree, message));
    }
    value::check_length(sources.len() + 1)?;
    let lower_ends = sources.iter().zip(targets).map(|(a, b)| a.get().min(b.get()));
    match lower_ends.enumerate().find(|&(_, end)| end < 0) {
        Some((edge, end)) => {
            Err(value::out_of_range(end, &format!("an end of edge {}", edge + 1)).at(edge))
        }
        None => Ok(()),
    }
}

/// Numbers the distinct values from 0. Returns each end's number, and each number's value.
fn renumber(ends: impl Iterator<Item = i32>) -> (Vec<i32>, Vec<i32>) {
    let mut sorted: Vec<(i32, u32)> = ends.zip(0..).collect();
    value::sort(&mut sorted, |&(value, _)| value as u32);
    let mut numbers = vec![0; sorted.len()];
    let distinct = 1 + sorted.windows(2).filter(|pair| pair[0].0 != pair[1].0).count();
    let mut values = Vec::with_capacity(distinct);
    for run in sorted.chunk_by(|a, b| a.0 == b.0) {
        run.iter().for_each(|&(_, end)| numbers[end as usize] = values.len() as i32);
        values.push(run[0].0);
    }
    (numbers, values)
}
