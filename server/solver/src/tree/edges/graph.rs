//! Edges that are not yet known to form a tree.

use crate::tree::value::Value;

/// At least one edge, between vertices that are numbered closely enough to index an array.
pub(super) struct Graph<'a, V> {
    pub(super) sources: &'a [V],
    pub(super) targets: &'a [V],
    /// One past the highest vertex. Some below it may have no edge.
    pub(super) vertices: usize,
}

impl<V: Value> Graph<'_, V> {
    pub(super) fn edges(&self) -> impl ExactSizeIterator<Item = [u32; 2]> {
        self.sources.iter().zip(self.targets).map(|(a, b)| [a.get() as u32, b.get() as u32])
    }

    pub(super) fn root(&self) -> u32 {
        self.sources[0].get() as u32
    }
}
