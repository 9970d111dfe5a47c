//! Edges that are not yet known to form a tree.

use crate::{
    Rejection,
    tree::{Value, numbering::Numbering, value},
};

/// At least one edge, between vertices that are numbered closely enough to index an array.
pub(super) struct Graph {
    /// Some numbers may have no edge.
    pub(super) numbering: Numbering,
    /// All the sources, and then all the targets.
    ends: Vec<u32>,
}

impl Graph {
    pub(super) fn new<V: Value>(sources: &[V], targets: &[V]) -> Result<Self, Rejection> {
        let (numbering, ends) = Numbering::of([sources, targets], sources.len() + 1)
            .ok_or_else(|| negative_end(sources, targets))?;
        Ok(Self { numbering, ends })
    }

    pub(super) fn edges(&self) -> impl ExactSizeIterator<Item = [u32; 2]> {
        let (sources, targets) = self.ends.split_at(self.edge_count());
        sources.iter().zip(targets).map(|(&a, &b)| [a, b])
    }

    pub(super) fn edge_count(&self) -> usize {
        self.ends.len() / 2
    }

    pub(super) fn edge(&self, index: usize) -> [u32; 2] {
        [self.ends[index], self.ends[self.edge_count() + index]]
    }

    /// The first source.
    pub(super) fn root(&self) -> u32 {
        self.ends[0]
    }

    pub(super) fn into_numbering(self) -> Numbering {
        self.numbering
    }
}

#[cold]
fn negative_end<V: Value>(sources: &[V], targets: &[V]) -> Rejection {
    let lower_ends = sources.iter().zip(targets).map(|(a, b)| a.get().min(b.get()));
    let (edge, end) = lower_ends.enumerate().find(|&(_, end)| end < 0).unwrap_or_default();
    value::out_of_range(end, &format!("an end of edge {}", edge + 1)).at(edge)
}
