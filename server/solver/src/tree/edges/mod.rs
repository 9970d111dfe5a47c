//! Trees given as edges.
//!
//! The [`graph`] numbers the vertices, [`links`] notes the edges at each, and [`order`] puts each
//! vertex after its parent. If that fails the edges are no tree, and [`explain`] says why.

mod explain;
mod graph;
mod links;
mod order;
mod shortcuts;

use self::{graph::Graph, links::Links, order::Order};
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
    ///
    /// # Errors
    ///
    /// | reason | when |
    /// |---|---|
    /// | [`Reason::EmptyTree`] | There are no edges. |
    /// | [`Reason::Malformed`] | The two lists differ in length, or a value is negative. |
    /// | [`Reason::NotATree`] | An edge closes a cycle, or two nodes are not connected. |
    /// | [`Reason::TooLarge`] | The tree would have more than 2^31-1 nodes. |
    pub fn from_edges<V: Value>(sources: &[V], targets: &[V]) -> Result<Self, Rejection> {
        check_columns(sources, targets)?;
        let graph = Graph::new(sources, targets)?;
        let links = Links::of(&graph);
        let starts = shortcuts::starts(&graph);
        let root = graph.root();
        // The graph's ends take memory, and are needed again only if this is no tree.
        let numbering = graph.into_numbering();
        let Some(Order { vertices, parents }) = Order::of(links, root, sources.len(), starts)
        else {
            drop(numbering);
            return Err(explain::why_not_a_tree(&Graph::new(sources, targets)?));
        };
        let values = vertices.into_iter().map(|vertex| numbering.value(vertex)).collect();
        Ok(Self { values, parents, branches: Vec::new() })
    }
}

fn check_columns<V: Value>(sources: &[V], targets: &[V]) -> Result<(), Rejection> {
    if sources.len() != targets.len() {
        let message = format!(
            "sources has {} values and targets has {}; an edge takes one of each",
            sources.len(),
            targets.len()
        );
        return Err(Rejection::of_tree(Reason::Malformed, message));
    }
    if sources.is_empty() {
        let message = "there are no edges; give at least one, or write a tree of one node as a \
                       list, such as [1]";
        return Err(Rejection::of_tree(Reason::EmptyTree, message));
    }
    value::check_length(sources.len() + 1)
}
