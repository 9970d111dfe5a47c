//! A tree with the user's own keys.

use std::{fmt, hash::Hash, sync::Arc};

use indexmap::IndexSet;

use crate::{Edge, Reason, Tree};

/// A tree whose nodes are your own keys, such as `u64` or `String`. It is cheap to clone.
///
/// Making one never fails: a fault in it comes back as the rejection of the game played on it.
/// Where the rules break a tie by the smallest value, the key that appears first in the edges wins.
/// [`KeyedGame`](crate::KeyedGame) has an example.
pub struct KeyedTree<K>(pub(super) Arc<Numbering<K>>);

/// A tree's keys, numbered from 0 in the order in which they first appear.
pub(super) struct Numbering<K> {
    pub(super) keys: IndexSet<K>,
    /// These are kept so that a rejection can name the edge at fault.
    pub(super) edges: Vec<(i32, i32)>,
    pub(super) tree: Tree,
}

impl<K: Hash + Eq> KeyedTree<K> {
    /// Any tree, from its edges in any order and either direction.
    pub fn edges(edges: impl IntoIterator<Item: Edge<Node = K>>) -> Self {
        let mut keys = IndexSet::new();
        let mut number = |key| keys.insert_full(key).0 as i32;
        let ends = edges.into_iter().map(Edge::ends);
        let edges: Vec<_> = ends.map(|(a, b)| (number(a), number(b))).collect();
        let tree = match i32::try_from(keys.len()) {
            Ok(_) => Tree::from_pairs(&edges),
            Err(_) => {
                Tree::rejected(Reason::TooLarge, format!("the tree has over {} nodes", i32::MAX))
            }
        };
        Self(Arc::new(Numbering { keys, edges, tree }))
    }
}

impl<K> Clone for KeyedTree<K> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K> fmt::Debug for KeyedTree<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KeyedTree({} nodes)", self.0.keys.len())
    }
}
