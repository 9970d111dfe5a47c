//! Giving each key a number.

use std::{borrow::Borrow, hash::Hash};

use indexmap::IndexSet;

/// Numbers keys from 0 in the order in which they first appear, so every run gives the same
/// numbers.
#[derive(Clone, Debug)]
pub struct Numbering<K>(IndexSet<K>);

impl<K> Default for Numbering<K> {
    fn default() -> Self {
        Self(IndexSet::default())
    }
}

impl<K> Numbering<K> {
    /// How many keys have a number.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether no key has a number.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The key that has this number.
    pub fn key(&self, number: i32) -> Option<&K> {
        self.0.get_index(number.try_into().ok()?)
    }
}

// A number past `i32::MAX` wraps around, and `into_tree` rejects a tree that has so many keys.
impl<K: Hash + Eq> Numbering<K> {
    /// The number of `key`, which gets the next one if it is new.
    pub fn insert(&mut self, key: K) -> i32 {
        self.0.insert_full(key).0 as i32
    }

    /// The same as [`Self::insert`], but the key is copied only if it is new.
    pub fn number<Q>(&mut self, key: &Q) -> i32
    where
        K: Borrow<Q> + From<Q::Owned>,
        Q: Hash + Eq + ToOwned + ?Sized,
    {
        self.get(key).unwrap_or_else(|| self.insert(key.to_owned().into()))
    }

    /// The number of `key`, if it has one.
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<i32>
    where
        K: Borrow<Q>,
    {
        self.0.get_index_of(key).map(|index| index as i32)
    }
}
