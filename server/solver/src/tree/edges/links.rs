//! The edges at each vertex, in eight bytes however many they are.

use super::graph::Graph;

/// The edges that are still at a vertex.
///
/// They are not listed, but the XOR of the neighbours is enough. If one edge is left, it is the
/// neighbour itself. If two are left, XOR with one neighbour gives the other.
#[derive(Clone, Copy, Default)]
pub(super) struct Links {
    pub(super) degree: u32,
    pub(super) neighbours: u32,
}

impl Links {
    /// Returns the links of every vertex of the graph.
    pub(super) fn of(graph: &Graph) -> Vec<Self> {
        let mut links = vec![Self::default(); graph.numbering.end()];
        for [a, b] in graph.edges() {
            links[a as usize].add(b);
            links[b as usize].add(a);
        }
        links
    }

    fn add(&mut self, neighbour: u32) {
        self.degree += 1;
        self.neighbours ^= neighbour;
    }
}
