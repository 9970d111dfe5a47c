//! Trees given as edges.

use super::{Tree, Value, value};
use crate::{Reason, Rejection};

impl Tree {
    /// Builds a tree from edges in any order and either direction. Its root is the first source.
    ///
    /// ```
    /// use treecolor_solver::{Reason, Tree};
    ///
    /// assert_eq!(Tree::from_edges(&[1, 1, 4], &[2, 3, 1])?.node_count(), 4);
    /// assert_eq!(Tree::from_edges(&[1, 2, 3], &[2, 3, 1]).unwrap_err().reason, Reason::NotATree);
    /// # Ok::<(), treecolor_solver::Rejection>(())
    /// ```
    pub fn from_edges<V: Value>(sources: &[V], targets: &[V]) -> Result<Self, Rejection> {
        check_columns(sources, targets)?;
        let graph = Graph::new(sources.iter().zip(targets).flat_map(|(a, b)| [a.get(), b.get()]));
        graph.to_tree().ok_or_else(|| Rejection::of_tree(Reason::NotATree, graph.fault()))
    }
}

fn check_columns<V: Value>(sources: &[V], targets: &[V]) -> Result<(), Rejection> {
    if sources.len() != targets.len() {
        let (sources, targets) = (sources.len(), targets.len());
        let message = format!(
            "sources has {sources} values and targets has {targets}; an edge takes one of each"
        );
        return Err(Rejection::of_tree(Reason::Malformed, message));
    }
    if sources.is_empty() {
        let message = "there are no edges; write a tree of one node as a list, such as [1]";
        return Err(Rejection::of_tree(Reason::EmptyTree, message));
    }
    value::check_length(sources.len() + 1)?;
    let lower_ends = sources.iter().zip(targets).map(|(a, b)| a.get().min(b.get()));
    match lower_ends.enumerate().find(|&(_, end)| end < 0) {
        Some((edge, end)) => Err(value::out_of_range(end, &format!("an end of edge {}", edge + 1))),
        None => Ok(()),
    }
}

/// Edges between vertices that are numbered closely enough to index an array.
struct Graph {
    /// The two ends of each edge in turn.
    ends: Vec<u32>,
    /// One past the highest vertex. Some below it may have no edge.
    vertices: usize,
    /// The value of each vertex. Empty when every vertex is its own value.
    values: Vec<i32>,
}

/// The edges still at a vertex. When one is left, the XOR of the neighbours is that neighbour.
#[derive(Clone, Copy, Default)]
struct Links {
    degree: u32,
    neighbours: u32,
}

impl Graph {
    fn new(ends: impl Iterator<Item = i32>) -> Self {
        let mut ends: Vec<u32> = ends.map(|end| end as u32).collect();
        let largest = ends.iter().copied().max().unwrap_or(0);
        if value::is_dense(largest as i32, ends.len() / 2) {
            return Self { ends, vertices: largest as usize + 1, values: Vec::new() };
        }

        let mut sorted: Vec<(u32, u32)> = ends.iter().copied().zip(0..).collect();
        value::sort(&mut sorted, |&(value, _)| value);
        let mut values = Vec::with_capacity(ends.len() / 2 + 1);
        for run in sorted.chunk_by(|a, b| a.0 == b.0) {
            run.iter().for_each(|&(_, end)| ends[end as usize] = values.len() as u32);
            values.push(run[0].0 as i32);
        }
        Self { ends, vertices: values.len(), values }
    }

    fn edges(&self) -> &[[u32; 2]] {
        self.ends.as_chunks().0
    }

    fn value(&self, vertex: u32) -> i32 {
        self.values.get(vertex as usize).copied().unwrap_or(vertex as i32)
    }

    fn to_tree(&self) -> Option<Tree> {
        let mut order = self.pluck_leaves()?;
        order.push([self.ends[0]; 2]);
        order.reverse();
        let mut places = vec![0; self.vertices];
        for (place, &[vertex, _]) in (0..).zip(&order) {
            places[vertex as usize] = place;
        }
        Some(Tree {
            parents: order.iter().map(|&[_, parent]| places[parent as usize]).collect(),
            values: order.iter().map(|&[vertex, _]| self.value(vertex)).collect(),
            branches: Vec::new(),
        })
    }

    /// Plucks leaves until only the root is left, which uses up every edge exactly in a tree.
    /// Returns each leaf and its parent, in that order.
    ///
    /// On a large tree every step misses the cache. No branch is hard to predict, so the
    /// processor can wait for many loads at once.
    fn pluck_leaves(&self) -> Option<Vec<[u32; 2]>> {
        let mut links = vec![Links::default(); self.vertices];
        for &[a, b] in self.edges() {
            for (vertex, neighbour) in [(a, b), (b, a)] {
                links[vertex as usize].degree += 1;
                links[vertex as usize].neighbours ^= neighbour;
            }
        }
        // The root must never look like a leaf.
        links[self.ends[0] as usize].degree += 2;

        // Each candidate is written at the end, which moves on only past a leaf. More leaves than
        // edges would run past it.
        let mut queue = vec![[0; 2]; self.edges().len() + 1];
        let (mut next, mut end) = (0, 0);
        for (vertex, at) in (0..).zip(&links) {
            *queue.get_mut(end)? = [vertex, at.neighbours];
            end += usize::from(at.degree == 1);
        }
        while next < end {
            let [leaf, parent] = queue[next];
            next += 1;
            let above = &mut links[parent as usize];
            // With no other edge the parent is a leaf too, and the two are cut off from the root.
            above.degree = above.degree.checked_sub(1).filter(|&left| left > 0)?;
            above.neighbours ^= leaf;
            *queue.get_mut(end)? = [parent, above.neighbours];
            end += usize::from(above.degree == 1);
        }
        queue.pop();
        (end == queue.len()).then_some(queue)
    }

    /// Says why the edges are no tree.
    #[cold]
    fn fault(&self) -> String {
        let mut components = Components((0..self.vertices as u32).collect());
        for (index, &[a, b]) in self.edges().iter().enumerate() {
            if !components.join(a, b) {
                let is_twin = |&edge: &[u32; 2]| edge == [a, b] || edge == [b, a];
                let fault = match self.edges()[..index].iter().position(is_twin) {
                    _ if a == b => "is a self-loop".to_owned(),
                    Some(twin) => format!("repeats edge {}", twin + 1),
                    None => "closes a cycle".to_owned(),
                };
                let (number, a, b) = (index + 1, self.value(a), self.value(b));
                return format!("edge {number}, from {a} to {b}, {fault}; a tree has no such edge");
            }
        }
        let root = self.ends[0];
        let apart = self.ends.iter().find(|&&end| components.find(end) != components.find(root));
        let (root, apart) = (self.value(root), self.value(*apart.unwrap_or(&root)));
        format!("nodes {root} and {apart} are not connected; the edges must form a single tree")
    }
}

/// A union-find forest with path halving.
struct Components(Vec<u32>);

impl Components {
    fn find(&mut self, mut vertex: u32) -> u32 {
        while self.0[vertex as usize] != vertex {
            let grandparent = self.0[self.0[vertex as usize] as usize];
            self.0[vertex as usize] = grandparent;
            vertex = grandparent;
        }
        vertex
    }

    /// Returns whether the two were apart.
    fn join(&mut self, a: u32, b: u32) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        self.0[b as usize] = a;
        a != b
    }
}
