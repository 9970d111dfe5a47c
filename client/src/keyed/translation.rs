//! Translating between the keys of one game and the numbers that the server knows.

use std::{fmt::Display, hash::Hash};

use super::KeyedTree;
use crate::{Error, ErrorKind, NodeName, Solution};

#[derive(Clone, Debug)]
pub struct Translation<K> {
    tree: KeyedTree<K>,
    /// The moves that name no node. They are sent as -1, -2 and so on, which leaves it to the
    /// server to say which of a game's faults comes first.
    unknown: Vec<K>,
}

impl<K> Translation<K> {
    pub(super) fn new(tree: KeyedTree<K>) -> Self {
        Self { tree, unknown: Vec::new() }
    }

    /// The number of a move, even if the tree has no such node.
    pub(super) fn number(&mut self, key: K) -> i32
    where
        K: Hash + Eq,
    {
        self.tree.number(&key).unwrap_or_else(|| {
            self.unknown.push(key);
            i32::try_from(self.unknown.len()).map_or(i32::MIN, |count| -count)
        })
    }

    /// The key behind a [`Self::number`], or behind a node of the tree.
    pub(crate) fn key(&self, number: i32) -> Option<&K> {
        match unknown_index(number) {
            Some(index) => self.unknown.get(index),
            None => self.tree.key(number),
        }
    }

    /// Lets go of the key of a move that was taken back, if only that move had it.
    pub(super) fn forget(&mut self, number: i32) {
        if unknown_index(number).is_some_and(|index| index + 1 == self.unknown.len()) {
            self.unknown.pop();
        }
    }

    /// Puts a solution or a rejection into keys.
    pub(super) fn apply(&self, result: Result<Solution, Error>) -> Result<Solution<K>, Error>
    where
        K: Clone + Display,
    {
        let name = |number| self.key(number).map_or(NodeName::from(number), NodeName::of);
        let solution = result.map_err(|error| match error.rejection() {
            Some(rejection) => rejection.clone().with_names(name).into(),
            None => error,
        })?;
        let foreign =
            || Error::new(ErrorKind::Protocol, "the answer names a node that is not in this tree");
        solution.try_map_nodes(|number| self.tree.key(number).cloned().ok_or_else(foreign))
    }
}

/// Where in [`Translation::unknown`] the key of a negative number is.
fn unknown_index(number: i32) -> Option<usize> {
    usize::try_from(-1 - number).ok()
}
