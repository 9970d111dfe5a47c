//! The sets of nodes that some edges connect.

/// A union-find forest, which holds the parent of each node.
pub(super) struct Components(Vec<i32>);

impl Components {
    /// Starts with each node in a set of its own.
    pub(super) fn new(nodes: i32) -> Self {
        Self((0..nodes).collect())
    }

    /// The node that stands for the set of `node`. Each step halves the path for later searches.
    pub(super) fn find(&mut self, mut node: i32) -> i32 {
        loop {
            let parent = self.0[node as usize];
            if parent == node {
                return node;
            }
            self.0[node as usize] = self.0[parent as usize];
            node = self.0[node as usize];
        }
    }

    /// Connects two nodes, and returns whether they were apart.
    pub(super) fn join(&mut self, a: i32, b: i32) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
        a != b
    }
}
