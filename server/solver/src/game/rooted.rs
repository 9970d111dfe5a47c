//! A tree seen from x.

use std::iter;

use crate::Tree;

/// A tree with x as its root, so that "toward the first player" is always "up".
#[derive(Debug)]
pub(super) struct Rooted<'a> {
    pub(super) tree: &'a Tree,
    pub(super) x: usize,
    /// x is its own parent.
    parents: Vec<u32>,
    sizes: Vec<u32>,
}

impl<'a> Rooted<'a> {
    /// Reverses the path from x to the old root. `sizes` are the subtree sizes under the old root.
    pub(super) fn new(tree: &'a Tree, mut sizes: Vec<u32>, x: usize) -> Self {
        let nodes = sizes[0];
        let mut parents = tree.parents.clone();
        let (mut new_parent, mut outside) = (x, 0);
        for node in climb(&tree.parents, x) {
            parents[node] = new_parent as u32;
            (sizes[node], outside) = (nodes - outside, sizes[node]);
            new_parent = node;
        }
        Self { tree, x, parents, sizes }
    }

    pub(super) fn node_count(&self) -> usize {
        self.parents.len()
    }

    pub(super) fn value(&self, node: usize) -> i32 {
        self.tree.values[node]
    }

    pub(super) fn parent(&self, node: usize) -> usize {
        self.parents[node] as usize
    }

    pub(super) fn size(&self, node: usize) -> u32 {
        self.sizes[node]
    }

    /// The path from `node` up to x, both included.
    pub(super) fn path_from(&self, node: usize) -> impl Iterator<Item = usize> {
        climb(&self.parents, node)
    }

    /// Every node but x, each after its parent.
    pub(super) fn downward(&self) -> impl Iterator<Item = usize> {
        let reversed = climb(&self.tree.parents, self.x).skip(1);
        let unchanged = |&node: &usize| self.parents[node] == self.tree.parents[node];
        reversed.chain((1..self.node_count()).filter(unchanged))
    }

    /// Each node's value and subtree size, in preorder.
    pub(super) fn preorder(&self) -> Vec<(i32, u32)> {
        let mut order = vec![(self.value(self.x), self.size(self.x)); self.node_count()];
        // Where the next child of each node goes.
        let mut free = vec![1_u32; self.node_count()];
        for node in self.downward() {
            let place = free[self.parent(node)];
            free[self.parent(node)] += self.size(node);
            free[node] = place + 1;
            order[place as usize] = (self.value(node), self.size(node));
        }
        order
    }
}

/// The path from `start` up to the root, both included.
fn climb(parents: &[u32], start: usize) -> impl Iterator<Item = usize> {
    iter::successors(Some(start), |&node| Some(parents[node] as usize).filter(|&up| up != node))
}
