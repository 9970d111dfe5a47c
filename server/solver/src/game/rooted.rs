//! A tree seen from x.

use crate::{
    Tree,
    tree::{centroid, climb},
};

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

    /// Visits every node but x, each after its parent, which `visit` is given too.
    #[inline(always)]
    pub(super) fn downward(&self, mut visit: impl FnMut(usize, usize)) {
        let mut below = self.x;
        for node in climb(&self.tree.parents, self.x).skip(1) {
            visit(node, below);
            below = node;
        }
        for (node, (&parent, &old)) in
            self.parents.iter().zip(&self.tree.parents).enumerate().skip(1)
        {
            if parent == old {
                visit(node, parent as usize);
            }
        }
    }

    /// The node furthest from x whose subtree has more than half of the nodes.
    pub(super) fn centroid(&self) -> usize {
        centroid(&self.sizes)
    }

    /// The nodes in preorder, and the greatest depth.
    pub(super) fn preorder(&self) -> (Vec<Visit>, usize) {
        let visit = |node, depth| Visit { value: self.value(node), size: self.size(node), depth };
        let (mut order, mut height) = (vec![visit(self.x, 0); self.node_count()], 0);
        // The place and the depth of the next child of each node.
        let mut next = vec![(1_u32, 1_u32); self.node_count()];
        self.downward(
            #[inline(always)]
            |node, parent| {
                let (place, depth) = next[parent];
                next[parent].0 += self.size(node);
                next[node] = (place + 1, depth + 1);
                order[place as usize] = visit(node, depth);
                height = depth.max(height);
            },
        );
        (order, height as usize)
    }
}

/// A node as a walk in preorder meets it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Visit {
    pub(super) value: i32,
    pub(super) size: u32,
    pub(super) depth: u32,
}
