//! A tree seen from x.

use std::mem;

use crate::{
    Player, Tree,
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

/// A node as a walk in preorder meets it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Visit {
    pub(super) value: i32,
    pub(super) size: u32,
    pub(super) depth: u32,
}

/// Who ends with each node. It holds 1 for the second player.
pub(super) struct Owners(Vec<u32>);

impl Owners {
    #[inline]
    pub(super) fn of(&self, node: usize) -> Player {
        if self.0[node] == 0 { Player::First } else { Player::Second }
    }
}

impl<'a> Rooted<'a> {
    /// Reverses the path from x to the old root. `sizes` are the subtree sizes under the old root.
    pub(super) fn new(tree: &'a Tree, mut sizes: Vec<u32>, x: usize) -> Self {
        let nodes = sizes[0];
        let mut parents = tree.parents.clone();
        let mut new_parent = x;
        // A node's new subtree is all that was not below its new parent.
        let mut outside = 0;
        for node in climb(&tree.parents, x) {
            parents[node] = new_parent as u32;
            outside = mem::replace(&mut sizes[node], nodes - outside);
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
        // The reversed path comes first.
        let mut parent = self.x;
        for node in climb(&self.tree.parents, self.x).skip(1) {
            visit(node, parent);
            parent = node;
        }
        // Every other node has kept its parent, so the tree's own order is right for it.
        let new_and_old_parents = self.parents.iter().zip(&self.tree.parents);
        for (node, (&parent, &old_parent)) in new_and_old_parents.enumerate().skip(1) {
            if parent == old_parent {
                visit(node, parent as usize);
            }
        }
    }

    /// The owners if the second player ends with the subtree of `top`, or with nothing.
    pub(super) fn owners(&self, top: Option<usize>) -> Owners {
        let mut is_below_top = vec![0; self.node_count()];
        if let Some(top) = top {
            is_below_top[top] = 1;
            self.downward(|node, parent| is_below_top[node] |= is_below_top[parent]);
        }
        Owners(is_below_top)
    }

    /// The node furthest from x whose subtree has more than half of the nodes.
    pub(super) fn centroid(&self) -> usize {
        centroid(&self.sizes)
    }

    /// The nodes in preorder, and the greatest depth.
    ///
    /// No stack is needed. A node's first child comes right after it, and each later child after the
    /// whole subtree of the one before.
    pub(super) fn preorder(&self) -> (Vec<Visit>, usize) {
        #[derive(Clone, Copy)]
        struct NextChild {
            index: u32,
            depth: u32,
        }
        let visit = |node, depth| Visit { value: self.value(node), size: self.size(node), depth };
        let mut order = vec![visit(self.x, 0); self.node_count()];
        let mut next_child = vec![NextChild { index: 1, depth: 1 }; self.node_count()];
        let mut height = 0;
        self.downward(
            #[inline(always)]
            |node, parent| {
                let NextChild { index, depth } = next_child[parent];
                next_child[parent].index += self.size(node);
                next_child[node] = NextChild { index: index + 1, depth: depth + 1 };
                order[index as usize] = visit(node, depth);
                height = depth.max(height);
            },
        );
        (order, height as usize)
    }
}
