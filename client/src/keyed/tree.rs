//! A tree with the user's own keys.

use std::{borrow::Borrow, fmt, hash::Hash, sync::Arc};

use super::Numbering;
use crate::{Edge, Reason, Tree};

/// A tree whose nodes are your own keys, such as `u64` or `String`. It is cheap to clone.
///
/// Making one never fails: a fault in it comes back as the rejection of the game played on it.
/// Where the rules break a tie by the smallest value, the key that appears first in the edges wins.
/// [`KeyedGame`](crate::KeyedGame) has an example.
pub struct KeyedTree<K>(Arc<KeyedTreeParts<K>>);

struct KeyedTreeParts<K> {
    numbering: Numbering<K>,
    /// These are kept so that a rejection can name the edge at fault.
    edges: Vec<(i32, i32)>,
    numbered: Tree,
}

impl<K: Hash + Eq> KeyedTree<K> {
    /// Any tree, from its edges in any order and either direction.
    pub fn edges(edges: impl IntoIterator<Item: Edge<Node = K>>) -> Self {
        let mut numbering = Numbering::default();
        let ends = edges.into_iter().map(Edge::ends);
        let edges = ends.map(|(a, b)| (numbering.insert(a), numbering.insert(b))).collect();
        numbering.into_tree(edges)
    }

    #[doc(hidden)]
    pub fn number<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<i32>
    where
        K: Borrow<Q>,
    {
        self.0.numbering.get(key)
    }
}

impl<K> KeyedTree<K> {
    #[doc(hidden)]
    pub fn key(&self, number: i32) -> Option<&K> {
        self.0.numbering.key(number)
    }

    #[doc(hidden)]
    pub fn node_count(&self) -> usize {
        self.0.numbering.len()
    }

    #[doc(hidden)]
    pub fn numbered_edges(&self) -> &[(i32, i32)] {
        &self.0.edges
    }

    pub(super) fn numbered(&self) -> Tree {
        self.0.numbered.clone()
    }
}

impl<K> Numbering<K> {
    /// The tree of all these keys, with `edges` between their numbers.
    pub fn into_tree(self, edges: Vec<(i32, i32)>) -> KeyedTree<K> {
        let nodes = self.len();
        let numbered = if i32::try_from(nodes).is_err() {
            Tree::rejected(Reason::TooLarge, format!("the tree has more than {} nodes", i32::MAX))
        } else if nodes == 1 && edges.is_empty() {
            Tree::level_order([0])
        } else if nodes > edges.len() + 1 {
            // The server sees only the edges, so it would overlook a key that is on none of them.
            Tree::rejected(Reason::NotATree, "the nodes are not all connected".to_owned())
        } else {
            Tree::from_pairs(&edges)
        };
        KeyedTree(Arc::new(KeyedTreeParts { numbering: self, edges, numbered }))
    }
}

impl<K> Clone for KeyedTree<K> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K> fmt::Debug for KeyedTree<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KeyedTree({} nodes)", self.node_count())
    }
}
