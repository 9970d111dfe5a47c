//! Trees, in the forms that users have them.

mod edge;
mod encode;
mod slot;

use std::{
    borrow::Borrow,
    collections::{HashSet, VecDeque},
    fmt,
    sync::Arc,
};

pub(crate) use self::encode::EncodedTree;
pub use self::{edge::Edge, slot::Slot};
use crate::{Reason, Rejection};

/// A tree with distinct values from 0 to 2^31-1. It is flat, so any depth is safe, and cheap to
/// clone.
///
/// Making one never fails: a fault in it comes back as the rejection of the game played on it.
#[derive(Clone)]
pub struct Tree {
    pub(crate) encoded: Result<Arc<EncodedTree>, Box<Rejection>>,
    /// The `n` to send for a game that gives none. With it, the server takes a 0 in edges for a
    /// node, and not for the missing parent of a root.
    pub(crate) n: Option<i32>,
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
        let mut minus_one_at = None;
        let values = slots.into_iter().enumerate().map(|(index, slot)| {
            if slot::sealed::Slot::is_node_minus_one(slot) {
                minus_one_at.get_or_insert(index);
            }
            slot::sealed::Slot::packed(slot)
        });
        // The closing -1 tells the server that a 0 in the list is a node, and not a null that a JSON
        // tool has turned into one.
        let tree = Self::from_packed(values.chain([-1]));
        // On the wire -1 is a missing child, so the server cannot find this fault.
        if let Some(index) = minus_one_at {
            let message = format!("a node is -1, but node values run from 0 to {}", i32::MAX);
            let rejection = Rejection::of_tree(Reason::Malformed, message);
            return Self::rejected(Rejection { index: index.try_into().ok(), ..rejection });
        }
        tree
    }

    /// The schema's `LevelOrder`, sent just as it is. It is public only for the command line.
    #[doc(hidden)]
    pub fn from_packed(values: impl Iterator<Item = i32>) -> Self {
        Self::new(encode::level_order(values))
    }

    /// A level-order list as people paste it, such as `"[1,2,null,3]"`.
    pub fn text(list: impl AsRef<str>) -> Self {
        Self::new(encode::text(list.as_ref()))
    }

    /// Any tree, from its edges in any order and either direction. An edge is a tuple, an array, or
    /// a reference to either. Both of its ends are nodes, 0 included, so a root has no edge to a parent.
    ///
    /// ```
    /// # use treecolor_client::{Client, Game, Tree};
    /// # #[tokio::main] async fn main() -> Result<(), treecolor_client::Error> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let arrays = vec![[1, 2], [1, 3]];
    /// let parents = std::collections::HashMap::from([(2, 1), (3, 1)]);
    /// for tree in [Tree::edges(&arrays), Tree::edges(&parents)] {
    ///     assert_eq!(client.solve(Game::new(tree, 2)).await?.best_move(), Some(1));
    /// }
    /// # Ok(()) }
    /// ```
    pub fn edges(edges: impl IntoIterator<Item: Edge<Node: Borrow<i32>>>) -> Self {
        let ends = edges.into_iter().map(Edge::ends);
        Self::from_pairs(&Vec::from_iter(ends.map(|(a, b)| (*a.borrow(), *b.borrow()))))
    }

    pub(crate) fn from_pairs(edges: &[(i32, i32)]) -> Self {
        let tree = Self::from_columns(edges.iter().map(|it| it.0), edges.iter().map(|it| it.1));
        Self { n: i32::try_from(edges.len() + 1).ok(), ..tree }
    }

    /// The schema's `Edges`, sent just as they are. It is public only for the command line.
    #[doc(hidden)]
    pub fn from_columns(
        sources: impl ExactSizeIterator<Item = i32>,
        targets: impl ExactSizeIterator<Item = i32>,
    ) -> Self {
        Self::new(encode::edges(sources, targets))
    }

    /// A binary tree of your own nodes. `parts` gives a node's value, left child and right child.
    /// Nodes that are shared, or that form a cycle, are rejected as duplicates. A rejection's index
    /// counts the tree's slots in level order.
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
    /// type Child = Option<Rc<RefCell<TreeNode>>>;
    /// struct TreeNode { val: i32, left: Child, right: Child }
    /// let root: Child = Some(Rc::new(RefCell::new(TreeNode { val: 1, left: None, right: None })));
    /// let tree = Tree::linked(root.clone(), |node| {
    ///     let node = node.borrow();
    ///     (node.val, node.left.clone(), node.right.clone())
    /// });
    /// ```
    pub fn linked<N>(
        root: Option<N>,
        mut parts: impl FnMut(N) -> (i32, Option<N>, Option<N>),
    ) -> Self {
        // Nodes in a cycle never run out, so the list ends at its first repeated value, which the
        // server then reports. An endless list repeats among a sample of its values too, so a sound
        // tree has only those hashed.
        const SAMPLE_EVERY: usize = 32;
        let (mut slots, mut sample) = (Vec::new(), HashSet::new());
        let mut queue = VecDeque::from([root]);
        let mut nodes = 0;
        while let Some(slot) = queue.pop_front() {
            let Some((value, left, right)) = slot.map(&mut parts) else {
                slots.push(None);
                continue;
            };
            slots.push(Some(value));
            nodes += 1;
            if nodes % SAMPLE_EVERY == 0 && !sample.insert(value) {
                sample.clear();
                let repeat =
                    slots.iter().position(|slot| slot.is_some_and(|it| !sample.insert(it)));
                slots.truncate(repeat.map_or(slots.len(), |index| index + 1));
                break;
            }
            queue.extend([left, right]);
        }
        Self::level_order(slots)
    }

    fn new(encoded: EncodedTree) -> Self {
        Self { encoded: Ok(encoded.into()), n: None }
    }

    pub(crate) fn rejected(rejection: Rejection) -> Self {
        Self { encoded: Err(Box::new(rejection)), n: None }
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.encoded {
            Ok(encoded) => write!(f, "Tree({} bytes)", encoded.len()),
            Err(rejection) => write!(f, "Tree(invalid: {rejection})"),
        }
    }
}
