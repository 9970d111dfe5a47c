//! Saying why edges do not form a tree.

use super::graph::Graph;
use crate::tree::value::Value;

/// Names the first edge that a tree cannot have, or else two nodes that no path joins.
#[cold]
pub(super) fn why_not_a_tree(
    graph: &Graph<'_, impl Value>,
    value_of: impl Fn(u32) -> i32,
) -> String {
    let mut components = Components((0..graph.vertices as u32).collect());
    for (index, [a, b]) in graph.edges().enumerate() {
        if !components.join(a, b) {
            let is_twin = |edge| edge == [a, b] || edge == [b, a];
            let fault = match graph.edges().take(index).position(is_twin) {
                _ if a == b => "is a self-loop".to_owned(),
                Some(twin) => format!("repeats edge {}", twin + 1),
                None => "closes a cycle".to_owned(),
            };
            let (number, a, b) = (index + 1, value_of(a), value_of(b));
            return format!("edge {number}, from {a} to {b}, {fault}; a tree has no such edge");
        }
    }
    let root = graph.root();
    let apart = graph.edges().flatten().find(|&end| components.find(end) != components.find(root));
    let (root, apart) = (value_of(root), value_of(apart.unwrap_or(root)));
    format!("nodes {root} and {apart} are not connected; the edges must form a single tree")
}

/// The sets of vertices that the edges so far connect: a union-find forest with path halving.
struct Components(Vec<u32>);

impl Components {
    fn find(&mut self, mut vertex: u32) -> u32 {
        while self.0[vertex as usize] != vertex {
            let grandparent = self.0[self.0[vertex as usize] as usize];
            self.0[vertex as usize] = grandparent;
            vertex = grandparent;
        }
        vertex
    }

    /// Connects two vertices, and returns whether they were apart.
    fn join(&mut self, a: u32, b: u32) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        self.0[b as usize] = a;
        a != b
    }
}
