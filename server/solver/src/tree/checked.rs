//! A tree that has passed every check, whichever form it came in.

use super::value;
use crate::{Region, Side};

/// A tree of at least one node, with distinct values from 0 to 2^31-1.
///
/// ```
/// use treecolor_solver::{Reason, Tree};
///
/// let tree: Tree = "[1,null,2,3]".parse()?;
/// assert_eq!(tree.node_count(), 3);
/// assert_eq!("[1,7,7]".parse::<Tree>().unwrap_err().reason, Reason::DuplicateNode);
/// # Ok::<(), treecolor_solver::Rejection>(())
/// ```
// Nodes are numbered so that each comes after its parent. A pass forward therefore works down the
// tree, and a pass backward works up.
#[derive(Clone, Debug)]
pub struct Tree {
    pub(crate) values: Vec<i32>,
    /// The root, which is node 0, is its own parent.
    pub(crate) parents: Vec<u32>,
    /// Empty for a tree given as edges. The root's entry means nothing.
    pub(super) branches: Vec<Branch>,
}

/// A node of a [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    /// The node's value.
    pub value: i32,
    /// Its parent's place in [`Tree::nodes`]. The root has none.
    pub parent: Option<usize>,
    /// Which child it is. The root, and the nodes of a tree given as edges, are neither.
    pub branch: Option<Branch>,
}

/// Which child of its parent a node is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Branch {
    /// The left child.
    Left,
    /// The right child.
    Right,
}

impl Tree {
    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.values.len()
    }

    /// Every node, the root first and each parent before its children.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node> + ExactSizeIterator + Clone {
        (0..self.node_count()).map(|node| Node {
            value: self.values[node],
            parent: (node != 0).then(|| self.parents[node] as usize),
            branch: self.branch(node),
        })
    }

    pub(crate) fn branch(&self, node: usize) -> Option<Branch> {
        self.branches.get(node).copied().filter(|_| node != 0)
    }

    pub(crate) fn find(&self, value: i32) -> Option<usize> {
        value::position(&self.values, value)
    }

    /// The number of nodes in each node's subtree.
    pub(crate) fn sizes(&self) -> Vec<u32> {
        let mut sizes = vec![1; self.node_count()];
        for (node, &parent) in self.parents.iter().enumerate().skip(1).rev() {
            sizes[parent as usize] += sizes[node];
        }
        sizes
    }

    /// The regions that the tree falls into without the node `x`, given its [`Self::sizes`].
    pub(crate) fn regions_around(&self, x: usize, sizes: &[u32]) -> impl Iterator<Item = Region> {
        let above = (x != 0).then(|| Region {
            node: self.values[self.parents[x] as usize],
            size: sizes[0] - sizes[x],
            side: self.branch(x).map(|_| Side::Parent),
        });
        let is_child = move |&node: &usize| self.parents[node] as usize == x;
        let below = (x + 1..self.node_count()).filter(is_child).map(|child| Region {
            node: self.values[child],
            size: sizes[child],
            side: self.branch(child).map(|branch| match branch {
                Branch::Left => Side::Left,
                Branch::Right => Side::Right,
            }),
        });
        below.chain(above)
    }
}
