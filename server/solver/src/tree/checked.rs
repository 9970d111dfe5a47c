//! A tree that has passed every check, whichever form it came in.

use std::iter;

use fearless_simd::{Level, dispatch};

use super::{numbering::Numbering, value};
use crate::{Region, Side};

/// A tree of at least one node, with distinct values from 0 to 2^31-1.
///
/// Make one with [`str::parse`], [`LevelOrder::to_tree`](crate::LevelOrder::to_tree),
/// [`Nested`](crate::Nested) or [`Self::from_edges`], and then call [`Self::solve`].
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
    /// This is empty for a tree given as edges. The root's entry means nothing.
    pub(super) branches: Vec<Branch>,
}

/// A node of a [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    /// The node's value.
    pub value: i32,
    /// Its parent's index in [`Tree::nodes`]. The root has none.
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
    ///
    /// ```
    /// use treecolor_solver::{Branch, Tree};
    ///
    /// let tree: Tree = "[7,null,9]".parse()?;
    /// let child = tree.nodes().last().unwrap();
    /// assert_eq!((child.value, child.parent, child.branch), (9, Some(0), Some(Branch::Right)));
    /// # Ok::<(), treecolor_solver::Rejection>(())
    /// ```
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
        value::position(&self.values, |own| own == value)
    }

    /// The nodes that have these `values`, up to the first value that no node has.
    pub(crate) fn find_all(&self, values: &[i32]) -> Vec<u32> {
        /// For this many values, scanning the tree for each costs less than numbering its own.
        const FEW: usize = 16;
        let values = &values[..values.iter().take_while(|&&value| value >= 0).count()];
        if values.len() > FEW
            && let Some(nodes) = self.find_by_numbering(values)
        {
            return nodes;
        }
        values.iter().map_while(|&value| self.find(value)).map(|node| node as u32).collect()
    }

    /// As [`Self::find_all`], but it fails if a value is negative.
    fn find_by_numbering(&self, values: &[i32]) -> Option<Vec<u32>> {
        const ABSENT: u32 = u32::MAX;
        let (numbering, numbers) = Numbering::of([&self.values, values], self.node_count())?;
        let (own, wanted) = numbers.split_at(self.node_count());
        let mut node_of_number = vec![ABSENT; numbering.end()];
        for (node, &number) in own.iter().enumerate() {
            node_of_number[number as usize] = node as u32;
        }
        let mut found: Vec<_> =
            wanted.iter().map(|&number| node_of_number[number as usize]).collect();
        found.truncate(found.iter().take_while(|&&node| node != ABSENT).count());
        Some(found)
    }

    /// How far each node is from each of the `starts`.
    pub(crate) fn distances<const N: usize>(&self, starts: [usize; N]) -> Vec<[u32; N]> {
        let mut distances = vec![[u32::MAX; N]; self.node_count()];
        for (which, start) in starts.into_iter().enumerate() {
            for (node, distance) in climb(&self.parents, start).zip(0..) {
                distances[node][which] = distance;
            }
        }
        // The way to any other node leads down from the path between the start and the root.
        for (node, &parent) in self.parents.iter().enumerate().skip(1) {
            let own = distances[node];
            let above = distances[parent as usize];
            distances[node] = std::array::from_fn(|which| own[which].min(above[which] + 1));
        }
        distances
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
        let next_child = move |&node: &usize| {
            let later = node + 1;
            Some(later + value::position(&self.parents[later..], |parent| parent == x as u32)?)
        };
        let below = iter::successors(next_child(&x), next_child).map(|child| Region {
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

/// Given the `sizes` of all subtrees, the deepest node whose own has more than half of the nodes.
pub(crate) fn centroid(sizes: &[u32]) -> usize {
    // Such nodes lie on one path, so the deepest is the one whose size is least above half. In that
    // subtraction, a size of half or less wraps round to a large number.
    let least = sizes.len() as u32 / 2 + 1;
    dispatch!(Level::new(), _ => {
        let excess = sizes.iter().fold(u32::MAX, |best, size| best.min(size.wrapping_sub(least)));
        value::position(sizes, |size| size == least + excess).unwrap_or(0)
    })
}

/// The path from `start` up to the node that is its own parent, both included.
pub(crate) fn climb(parents: &[u32], start: usize) -> impl Iterator<Item = usize> {
    iter::successors(Some(start), |&node| Some(parents[node] as usize).filter(|&up| up != node))
}
