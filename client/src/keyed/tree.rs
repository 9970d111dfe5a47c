//! A tree with the user's own keys.

use std::{
    fmt,
    hash::{BuildHasher, Hash},
    sync::Arc,
};

use indexmap::{
    IndexMap,
    map::{RawEntryApiV1, raw_entry_v1::RawEntryMut},
};

use crate::{Edge, Reason, Rejection, Tree};

/// A tree whose nodes are your own keys, such as `u64` or `String`. It is cheap to clone.
///
/// Making one never fails: a fault in it comes back as the rejection of the game played on it.
///
/// Where the rules break a tie by the smallest value, the key that appears first in the edges wins.
/// A `HashMap` has another order on each run, so sort its edges to get the same move every time.
pub struct KeyedTree<K>(Arc<Numbering<K>>);

/// A tree's keys, numbered from 1 in the order in which they first appear. With no node 0, no
/// rejection suspects that a null was turned into one.
struct Numbering<K> {
    /// This is a set, but only the map takes hashes that were made beforehand.
    keys: IndexMap<K, ()>,
    tree: Tree,
}

impl<K: Hash + Eq> KeyedTree<K> {
    /// Any tree of two nodes or more, from its edges in any order and either direction.
    ///
    /// An edge is a tuple, an array, or a reference to either.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let tree = KeyedTree::edges([(10_u64, 5_000_000_000), (5_000_000_000, 30)]);
    /// let solution = client.solve(KeyedGame::new(tree, 10)).await?;
    /// assert_eq!(solution.best_move(), Some(5_000_000_000));
    /// # Ok(()) }
    /// ```
    pub fn edges(edges: impl IntoIterator<Item: Edge<Node = K>>) -> Self {
        let (keys, edges) = number_keys(edges.into_iter().map(Edge::ends));
        let tree = match i32::try_from(keys.len()) {
            Ok(_) => Tree::from_pairs(&edges),
            Err(_) => {
                let message = format!("the tree has over {} nodes", i32::MAX);
                Tree::rejected(Rejection::of_tree(Reason::TooLarge, message))
            }
        };
        Self(Arc::new(Numbering { keys, tree }))
    }

    /// A tree of one node, which has no edges.
    ///
    /// ```
    /// # use treecolor_client::{KeyedGame, KeyedTree};
    /// # #[tokio::main] async fn main() -> Result<(), treecolor_client::Error> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let game = KeyedGame::opening(KeyedTree::single("ann"));
    /// assert_eq!(client.solve(game).await?.best_move(), Some("ann"));
    /// # Ok(()) }
    /// ```
    pub fn single(key: K) -> Self {
        Self(Arc::new(Numbering {
            keys: IndexMap::from([(key, ())]),
            tree: Tree::level_order([1]),
        }))
    }

    pub(super) fn number(&self, key: &K) -> Option<i32> {
        self.0.keys.get_index_of(key).map(|index| (index + 1) as i32)
    }
}

impl<K> KeyedTree<K> {
    pub(super) fn key(&self, number: i32) -> Option<&K> {
        let index = usize::try_from(number).ok()?.checked_sub(1)?;
        self.0.keys.get_index(index).map(|(key, ())| key)
    }

    /// The same tree in numbers.
    pub(super) fn numbered(&self) -> Tree {
        self.0.tree.clone()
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

/// Returns the distinct keys in order, and the edges with numbers in place of keys.
fn number_keys<K: Hash + Eq>(
    mut edges: impl Iterator<Item = (K, K)>,
) -> (IndexMap<K, ()>, Vec<(i32, i32)>) {
    // A block of keys is hashed first, so that their lookups follow each other closely enough for
    // the processor to overlap the cache misses. That saves about a quarter of the time.
    const BLOCK: usize = 64;
    let expected = edges.size_hint().0;
    let mut keys = IndexMap::with_capacity(expected.saturating_add(1));
    let mut numbered = Vec::with_capacity(expected);
    let mut block = Vec::with_capacity(BLOCK);
    loop {
        let hashed = |key| (keys.hasher().hash_one(&key), key);
        block.extend(edges.by_ref().take(BLOCK).map(|(a, b)| (hashed(a), hashed(b))));
        let is_last = block.len() < BLOCK;
        let mut number = |(hash, key)| {
            let entry = keys.raw_entry_mut_v1().from_key_hashed_nocheck(hash, &key);
            let index = entry.index();
            if let RawEntryMut::Vacant(entry) = entry {
                entry.insert_hashed_nocheck(hash, key, ());
            }
            (index + 1) as i32
        };
        numbered.extend(block.drain(..).map(|(a, b)| (number(a), number(b))));
        if is_last {
            return (keys, numbered);
        }
    }
}
