//! The table that gives names and large numbers the small numbers by which the solver knows them.

use std::hash::RandomState;

use string_interner::{StringInterner, Symbol, backend::StringBackend};

use super::word::Word;

/// Names or large numbers, numbered from 1 as they first appear.
#[derive(Debug)]
pub(crate) struct Names(StringInterner<StringBackend, RandomState>);

impl Names {
    pub(super) fn with_capacity(nodes: usize) -> Box<Self> {
        Box::new(Self(StringInterner::with_capacity(nodes)))
    }

    /// The number of this name. A new name gets the next one.
    pub(super) fn add(&mut self, name: &str) -> i32 {
        self.0.get_or_intern(name).to_usize() as i32 + 1
    }

    pub(crate) fn name(&self, node: i32) -> Option<&str> {
        let index = usize::try_from(node).ok()?.checked_sub(1)?;
        self.0.resolve(Symbol::try_from_usize(index)?)
    }

    /// All the names, in the order of their numbers.
    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(_, name)| name)
    }

    /// The node of this name, in any spelling: `7.0` finds the key 7, but the code `07` does not.
    pub(super) fn node(&self, name: &str) -> Option<i32> {
        let symbol = self.0.get(name).or_else(|| self.0.get(Word::new(name).usual_spelling()))?;
        Some(symbol.to_usize() as i32 + 1)
    }
}
