//! Trees, in the forms that callers have them.

use std::{
    collections::{HashSet, VecDeque},
    fmt,
    sync::Arc,
};

use crate::{
    Reason, Rejection,
    wire::request::{self, EncodedTree},
};

/// A tree with distinct values from 0 to 2^31-1. It is flat, so any depth is safe, and cheap to clone.
///
/// Making one never fails: a fault in it comes back as the rejection of the game played on it.
#[derive(Clone)]
pub struct Tree(pub(crate) Result<Arc<EncodedTree>, Box<Rejection>>);

/// An item of a level-order list: an `Option<i32>`, or an `i32` with -1 for a missing child.
pub trait Slot: sealed::Slot {}

impl<T: sealed::Slot> Slot for T {}

mod sealed {
    pub trait Slot: Copy {
        /// As it goes on the wire.
        fn packed(self) -> i32;

        /// Whether it is a node that would pass for a missing child.
        fn is_node_minus_one(self) -> bool {
            false
        }
    }

    impl Slot for i32 {
        #[inline]
        fn packed(self) -> i32 {
            self
        }
    }

    impl Slot for Option<i32> {
        #[inline]
        fn packed(self) -> i32 {
            self.unwrap_or(-1)
        }

        #[inline]
        fn is_node_minus_one(self) -> bool {
            self == Some(-1)
        }
    }

    impl<T: Slot> Slot for &T {
        fn packed(self) -> i32 {
            (*self).packed()
        }

        fn is_node_minus_one(self) -> bool {
            (*self).is_node_minus_one()
        }
    }
}

impl Tree {
    /// A binary tree, level by level and left to right. A missing child has no child slots.
    ///
    /// ```
    /// # use treecolor_client::Tree;
    /// let tree = Tree::level_order([Some(1), None, Some(2)]);
    /// let same = Tree::level_order([1, -1, 2]);
    /// ```
    pub fn level_order(slots: impl IntoIterator<Item: Slot>) -> Self {
        let mut has_minus_one = false;
        let encoded = request::level_order(slots.into_iter().map(|slot| {
            has_minus_one |= sealed::Slot::is_node_minus_one(slot);
            sealed::Slot::packed(slot)
        }));
        if has_minus_one {
            let message = format!("a node is -1, but node values run from 0 to {}", i32::MAX);
            return Self::rejected(Reason::Malformed, message);
        }
        Self(Ok(encoded.into()))
    }

    /// A level-order list as people paste it, such as `"[1,2,null,3]"`.
    pub fn text(list: impl AsRef<str>) -> Self {
        Self(Ok(request::text(list.as_ref()).into()))
    }

    /// Any tree, from its edges in any order and either direction.
    pub fn edges(edges: impl IntoIterator<Item = (i32, i32)>) -> Self {
        Self(Ok(request::edges(&Vec::from_iter(edges)).into()))
    }

    /// A binary tree of your own nodes. `parts` gives a node's value, left child and right child.
    /// Nodes that are shared, or that form a cycle, are rejected as duplicates.
    ///
    /// ```
    /// # use std::{cell::RefCell, rc::Rc};
    /// # use treecolor_client::Tree;
    /// struct Node { val: i32, left: Option<Box<Node>>, right: Option<Box<Node>> }
    /// let root = Node { val: 1, left: None, right: None };
    /// let tree = Tree::linked(Some(&root), |node| {
    ///     (node.val, node.left.as_deref(), node.right.as_deref())
    /// });
    ///
    /// type Link = Option<Rc<RefCell<TreeNode>>>;
    /// struct TreeNode { val: i32, left: Link, right: Link }
    /// let root: Link = Some(Rc::new(RefCell::new(TreeNode { val: 1, left: None, right: None })));
    /// let tree = Tree::linked(root.clone(), |node| {
    ///     let node = node.borrow();
    ///     (node.val, node.left.clone(), node.right.clone())
    /// });
    /// ```
    pub fn linked<N>(
        root: Option<N>,
        mut parts: impl FnMut(N) -> (i32, Option<N>, Option<N>),
    ) -> Self {
        let mut slots = Vec::new();
        let mut seen = HashSet::new();
        let mut queue = VecDeque::from([root]);
        while let Some(slot) = queue.pop_front() {
            let Some((value, left, right)) = slot.map(&mut parts) else {
                slots.push(None);
                continue;
            };
            if !seen.insert(value) {
                let message = format!("the value {value} appears twice; give each node its own");
                return Self::rejected(Reason::DuplicateNode, message);
            }
            slots.push(Some(value));
            queue.extend([left, right]);
        }
        Self::level_order(slots)
    }

    fn rejected(reason: Reason, message: String) -> Self {
        Self(Err(Box::new(Rejection::of_tree(reason, message))))
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Ok(encoded) => write!(f, "Tree({} bytes)", encoded.len()),
            Err(rejection) => write!(f, "Tree(invalid: {rejection})"),
        }
    }
}
