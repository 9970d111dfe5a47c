//! Ordering vertices so that each comes after its parent.
//!
//! Leaves are removed until only the root is left. That uses up every edge exactly if the graph is a
//! tree. On a large tree every step misses the cache, so no branch here is hard to predict, and the
//! processor can wait for many loads at once.

use std::hint::select_unpredictable;

use prefetch_index::prefetch_index;

use super::graph::Graph;

/// How many leaves ahead of its turn a leaf's parent is fetched into the cache.
const FETCH_AHEAD: usize = 32;

/// The root, and then each vertex somewhere after its parent.
pub(super) struct Order {
    pub(super) vertices: Vec<u32>,
    /// The place of each vertex's parent.
    pub(super) parents: Vec<u32>,
}

impl Order {
    /// The order of the vertices with these `links`, or `None` if their `edges` do not form a tree.
    pub(super) fn of(mut links: Vec<Links>, root: u32, edges: usize) -> Option<Self> {
        // The root must never look like a leaf.
        links[root as usize].degree += 2;

        let mut leaves = Leaves::new(edges);
        for (vertex, at) in (0..).zip(&mut links) {
            leaves.offer(vertex, at)?;
        }
        leaves.remove_all(&mut links)?;

        let Leaves { mut vertices, mut parents, free: 0 } = leaves else { return None };
        (vertices[0], parents[0], links[root as usize].neighbours) = (root, root, 0);
        parents.iter_mut().for_each(|parent| *parent = links[*parent as usize].neighbours);
        Some(Self { vertices, parents })
    }
}

/// The edges that are still at a vertex.
#[derive(Clone, Copy, Default)]
pub(super) struct Links {
    degree: u32,
    /// The XOR of their far ends. When one edge is left, this is the parent.
    neighbours: u32,
}

impl Links {
    /// Those of each vertex.
    pub(super) fn of(graph: &Graph) -> Vec<Self> {
        let mut links = vec![Self::default(); graph.numbering.end()];
        for [a, b] in graph.edges() {
            for (vertex, neighbour) in [(a, b), (b, a)] {
                links[vertex as usize].degree += 1;
                links[vertex as usize].neighbours ^= neighbour;
            }
        }
        links
    }
}

/// A queue of leaves and their parents. It fills from the back, and place 0 stays for the root.
struct Leaves {
    vertices: Vec<u32>,
    parents: Vec<u32>,
    /// Where the next leaf goes.
    free: usize,
}

impl Leaves {
    fn new(edges: usize) -> Self {
        Self { vertices: vec![0; edges + 1], parents: vec![0; edges + 1], free: edges }
    }

    /// Queues `vertex` if it is a leaf, and then stores its place in the queue as its `neighbours`. To
    /// avoid a branch, any other vertex is written too, and overwritten by the next. This fails if
    /// there are more leaves than edges.
    #[inline]
    fn offer(&mut self, vertex: u32, at: &mut Links) -> Option<()> {
        let is_leaf = at.degree == 1;
        (self.vertices[self.free], self.parents[self.free]) = (vertex, at.neighbours);
        at.neighbours = select_unpredictable(is_leaf, self.free as u32, at.neighbours);
        self.free = self.free.checked_sub(usize::from(is_leaf))?;
        Some(())
    }

    /// Removes each leaf, and each vertex that this turns into one.
    fn remove_all(&mut self, links: &mut [Links]) -> Option<()> {
        let mut place = self.vertices.len() - 1;
        while place > self.free {
            // Each step waits for the one before it, so what a later one needs is fetched early.
            prefetch_index(&*links, self.parents[place.saturating_sub(FETCH_AHEAD)] as usize);
            let (leaf, parent) = (self.vertices[place], self.parents[place]);
            let above = &mut links[parent as usize];
            // With no other edge the parent is a leaf too, and the two are cut off from the root.
            above.degree = above.degree.checked_sub(1).filter(|&left| left > 0)?;
            above.neighbours ^= leaf;
            self.offer(parent, above)?;
            place -= 1;
        }
        Some(())
    }
}
