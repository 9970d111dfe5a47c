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

/// A tree whose nodes have distinct values from 0 to `i32::MAX`.
///
/// It may have any depth, and is cheap to clone. For nodes of other types, see
/// [`KeyedTree`](crate::KeyedTree).
///
/// Making one never fails. A fault in it comes back as the rejection of the game played on it:
///
/// ```
/// # use treecolor_client::*;
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
/// let cycle = Tree::edges([(1, 2), (2, 3), (3, 1)]);
/// let error = client.solve(Game::new(cycle, 1)).await.unwrap_err();
/// assert_eq!(error.rejection().unwrap().reason, Reason::NotATree);
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Tree {
    pub(crate) encoded: Result<Arc<EncodedTree>, Box<Rejection>>,
    /// The `n` to send for a game that gives none. With it, the server takes a 0 in edges for a
    /// node, and not for the missing parent of a root.
    pub(crate) n: Option<i32>,
}

impl Tree {
    /// A binary tree, level by level and left to right.
    ///
    /// A missing child is `None`, or -1 in a list of plain numbers. It has no slots for children of
    /// its own.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// for tree in [Tree::level_order([Some(1), None, Some(2)]), Tree::level_order([1, -1, 2])] {
    ///     let solution = client.solve(Game::new(tree, 1)).await?;
    ///     assert_eq!(solution.regions()[0].side, Some(Side::Right));
    /// }
    /// # Ok(()) }
    /// ```
    pub fn level_order(slots: impl IntoIterator<Item: Slot>) -> Self {
        let mut minus_one_at = None;
        let values = slots.into_iter().enumerate().map(|(index, slot)| {
            if slot::sealed::Slot::is_node_minus_one(slot) {
                minus_one_at.get_or_insert(index);
            }
            slot::sealed::Slot::packed(slot)
        });
        let tree = Self::new(encode::closed_level_order(values));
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
    ///
    /// The server reads the text, and takes the spellings of most languages.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// for list in ["[1,2,null,3]", "[1, 2, None, 3]"] {
    ///     assert_eq!(client.solve(Game::new(Tree::text(list), 1)).await?.best_move(), Some(2));
    /// }
    /// # Ok(()) }
    /// ```
    pub fn text(list: impl AsRef<str>) -> Self {
        Self::new(encode::text(list.as_ref()))
    }

    /// Any tree, from its edges in any order and either direction.
    ///
    /// An edge is a tuple, an array, or a reference to either. Both of its ends are nodes, even if
    /// one is 0. So leave out any row that links the root to a missing parent.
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
        let pairs: Vec<_> =
            ends.map(|(source, target)| (*source.borrow(), *target.borrow())).collect();
        Self::from_pairs(&pairs)
    }

    pub(crate) fn from_pairs(edges: &[(i32, i32)]) -> Self {
        let sources = edges.iter().map(|&(source, _)| source);
        let targets = edges.iter().map(|&(_, target)| target);
        let tree = Self::from_columns(sources, targets);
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
    ///
    /// Nodes that are shared, or that form a cycle, are rejected as duplicates. A rejection's index
    /// counts the tree's slots in level order.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// struct Node { val: i32, left: Option<Box<Node>>, right: Option<Box<Node>> }
    ///
    /// let leaf = Node { val: 2, left: None, right: None };
    /// let root = Node { val: 1, left: Some(Box::new(leaf)), right: None };
    /// let tree = Tree::linked(Some(&root), |node| {
    ///     (node.val, node.left.as_deref(), node.right.as_deref())
    /// });
    /// assert_eq!(client.solve(Game::new(tree, 1)).await?.best_move(), Some(2));
    /// # Ok(()) }
    /// ```
    ///
    /// Nodes behind `Rc<RefCell<_>>` work too:
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// # use std::{cell::RefCell, rc::Rc};
    /// type Child = Option<Rc<RefCell<TreeNode>>>;
    /// struct TreeNode { val: i32, left: Child, right: Child }
    ///
    /// let root: Child = Some(Rc::new(RefCell::new(TreeNode { val: 1, left: None, right: None })));
    /// let tree = Tree::linked(root, |node| {
    ///     let node = node.borrow();
    ///     (node.val, node.left.clone(), node.right.clone())
    /// });
    /// assert_eq!(client.solve(Game::opening(tree)).await?.best_move(), Some(1));
    /// # Ok(()) }
    /// ```
    pub fn linked<N>(
        root: Option<N>,
        mut parts: impl FnMut(N) -> (i32, Option<N>, Option<N>),
    ) -> Self {
        // Nodes in a cycle never run out, so the list ends at its first repeated value, which the
        // server then reports. An endless list repeats among a sample of its values too, so a sound
        // tree has only those hashed.
        const SAMPLE_EVERY: usize = 32;
        let mut slots = Vec::new();
        let mut sample = HashSet::new();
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
                end_at_first_repeat(&mut slots);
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

fn end_at_first_repeat(slots: &mut Vec<Option<i32>>) {
    let mut seen = HashSet::new();
    let is_repeat = |slot: &Option<i32>| slot.is_some_and(|value| !seen.insert(value));
    if let Some(index) = slots.iter().position(is_repeat) {
        slots.truncate(index + 1);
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
