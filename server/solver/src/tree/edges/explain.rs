//! Saying why edges do not form a tree.

use super::graph::Graph;
use crate::{Reason, Rejection};

/// Names the first edge that a tree cannot have, or else two nodes that no path joins.
#[cold]
pub(super) fn why_not_a_tree(graph: &Graph) -> Rejection {
    let reject = |ends: [u32; 2], format: &str| {
        let nodes = ends.map(|end| graph.numbering.value(end));
        Rejection::about(&nodes, Reason::NotATree, "tree", format)
    };
    let mut components = Components::new(graph.numbering.end());
    for (index, [a, b]) in graph.edges().enumerate() {
        if !components.join(a, b) {
            let is_twin = |edge| edge == [a, b] || edge == [b, a];
            let fault = match graph.edges().take(index).position(is_twin) {
                _ if a == b => "is a self-loop".to_owned(),
                Some(twin) => format!("repeats edge {}", twin + 1),
                None => "closes a cycle".to_owned(),
            };
            let number = index + 1;
            let format =
                format!("edge {number}, from {{0}} to {{1}}, {fault}; a tree has no such edge");
            return reject([a, b], &format).at(index);
        }
    }
    let root = graph.root();
    let apart = graph.edges().flatten().find(|&end| components.find(end) != components.find(root));
    let format = "nodes {0} and {1} are not connected; the edges must form a single tree";
    reject([root, apart.unwrap_or(root)], format)
}

/// The sets of vertices that the edges so far connect: a union-find forest. With both union by rank
/// and path halving, no order of the edges makes it slow.
struct Components {
    parents: Vec<u32>,
    ranks: Vec<u8>,
}

impl Components {
    fn new(vertices: usize) -> Self {
        Self { parents: (0..vertices as u32).collect(), ranks: vec![0; vertices] }
    }

    /// The vertex that stands for the set of `vertex`.
    fn find(&mut self, vertex: u32) -> usize {
        let mut vertex = vertex as usize;
        while self.parents[vertex] as usize != vertex {
            self.parents[vertex] = self.parents[self.parents[vertex] as usize];
            vertex = self.parents[vertex] as usize;
        }
        vertex
    }

    /// Connects two vertices, and returns whether they were apart.
    fn join(&mut self, a: u32, b: u32) -> bool {
        let a = self.find(a);
        let b = self.find(b);
        let (lower, higher) = if self.ranks[a] < self.ranks[b] { (a, b) } else { (b, a) };
        self.parents[lower] = higher as u32;
        self.ranks[higher] = self.ranks[higher].max(self.ranks[lower] + 1);
        a != b
    }
}
