//! Trees given as nested nodes.

use super::{Branch, Tree, marks, value};
use crate::{Reason, Rejection};

/// Gathers nested nodes into a [`Tree`]. A node's value and children may come in any order.
///
/// ```
/// use treecolor_solver::{Branch, Nested};
///
/// let mut nested = Nested::with_capacity(2);
/// let left = nested.child(Nested::ROOT, Branch::Left);
/// nested.set_value(left, 2);
/// nested.set_value(Nested::ROOT, 1);
/// assert_eq!(nested.finish()?.node_count(), 2);
/// # Ok::<(), treecolor_solver::Rejection>(())
/// ```
#[derive(Clone, Debug)]
pub struct Nested {
    /// This is checked only by [`Self::finish`].
    tree: Tree,
    has_value: Vec<bool>,
    /// The left and right child of each node. The root is nobody's child, so 0 stands for none.
    children: Vec<[u32; 2]>,
}

/// A node of the [`Nested`] that handed it out. Using it with another `Nested` may panic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NestedNode(u32);

impl Nested {
    /// The root, which is there from the start.
    pub const ROOT: NestedNode = NestedNode(0);

    /// A root without a value, and room for so many `nodes`.
    pub fn with_capacity(nodes: usize) -> Self {
        let mut nested = Self {
            tree: Tree {
                values: Vec::with_capacity(nodes),
                parents: Vec::with_capacity(nodes),
                branches: Vec::with_capacity(nodes),
            },
            has_value: Vec::with_capacity(nodes),
            children: Vec::with_capacity(nodes),
        };
        nested.push(Self::ROOT, Branch::Left);
        nested
    }

    /// A child of `parent`, made on first mention.
    #[inline]
    pub fn child(&mut self, parent: NestedNode, branch: Branch) -> NestedNode {
        let row = parent.0 as usize;
        let column = branch as usize;
        if self.children[row][column] == 0 {
            self.children[row][column] = self.push(parent, branch);
        }
        NestedNode(self.children[row][column])
    }

    /// Sets or replaces a node's value.
    #[inline]
    pub fn set_value(&mut self, node: NestedNode, value: i32) {
        self.tree.values[node.0 as usize] = value;
        self.has_value[node.0 as usize] = true;
    }

    /// Checks that every node has a value of its own.
    ///
    /// # Errors
    ///
    /// | reason | when |
    /// |---|---|
    /// | [`Reason::Malformed`] | A node has no value, or a negative one. |
    /// | [`Reason::DuplicateNode`] | A value appears twice. |
    /// | [`Reason::TooLarge`] | There are more than 2^31-1 nodes. |
    pub fn finish(self) -> Result<Tree, Rejection> {
        let Self { tree, has_value, children } = self;
        drop(children);
        value::check_length(tree.node_count())?;
        let is_faulty = |(&value, has_value): (&i32, bool)| value < 0 || !has_value;
        if let Some(node) = tree.values.iter().zip(has_value).position(is_faulty) {
            return Err(faulty_value(&tree, node));
        }
        // Nested nodes have no order that an index could count in.
        marks::check_values(&tree.values).map_err(|repeat| Rejection { index: None, ..repeat })?;
        Ok(tree)
    }

    #[inline]
    fn push(&mut self, parent: NestedNode, branch: Branch) -> u32 {
        let node = self.children.len() as u32;
        self.tree.values.push(0);
        self.tree.parents.push(parent.0);
        self.tree.branches.push(branch);
        self.has_value.push(false);
        self.children.push([0; 2]);
        node
    }
}

/// Rejects the first `node` whose value is missing or negative. Parents come first, so its parent has
/// a value by which to name it.
#[cold]
fn faulty_value(tree: &Tree, node: usize) -> Rejection {
    let parent = tree.values[tree.parents[node] as usize];
    let name = match tree.branch(node) {
        None => "the root".to_owned(),
        Some(Branch::Left) => format!("the left child of node {parent}"),
        Some(Branch::Right) => format!("the right child of node {parent}"),
    };
    if tree.values[node] < 0 {
        return value::out_of_range(tree.values[node], &name);
    }
    let message = format!("{name} has no val; give it one, or leave the node out");
    Rejection::of_tree(Reason::Malformed, message)
}
