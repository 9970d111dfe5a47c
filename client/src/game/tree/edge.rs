//! The ways in which an edge can be held.

/// An edge between two nodes: a tuple, an array of two, or a reference to either.
///
/// See [`Tree::edges`](crate::Tree::edges) and [`KeyedTree::edges`](crate::KeyedTree::edges).
pub trait Edge {
    /// The type of its two ends.
    type Node;

    /// The two ends.
    fn ends(self) -> (Self::Node, Self::Node);
}

impl<N> Edge for (N, N) {
    type Node = N;

    fn ends(self) -> (N, N) {
        self
    }
}

impl<N> Edge for [N; 2] {
    type Node = N;

    fn ends(self) -> (N, N) {
        self.into()
    }
}

impl<E: Edge + Clone> Edge for &E {
    type Node = E::Node;

    fn ends(self) -> (E::Node, E::Node) {
        self.clone().ends()
    }
}
