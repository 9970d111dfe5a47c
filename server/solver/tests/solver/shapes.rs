//! Trees for tests, and their spelling in each form.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fastrand::Rng;
use treecolor_solver::{Branch, Nested, Tree};

/// Distinct values in random order: from 0 up, or spread over the whole range.
pub fn values(nodes: usize, rng: &mut Rng) -> Vec<i32> {
    let mut values = BTreeSet::new();
    let largest = if rng.bool() { nodes as i32 } else { i32::MAX };
    while values.len() < nodes {
        values.insert(rng.i32(0..=largest));
    }
    let mut values: Vec<_> = values.into_iter().collect();
    rng.shuffle(&mut values);
    values
}

/// Edges from each node but the first to an earlier one.
pub type Edges = Vec<(usize, usize)>;

/// Every tree of so many nodes, once each up to the naming of nodes.
pub fn all_trees(nodes: usize) -> Vec<Edges> {
    fn spell(edges: &Edges, node: usize, from: usize) -> String {
        let ends = edges.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
        let next = ends.filter(|&(a, b)| a == node && b != from);
        let mut parts: Vec<_> = next.map(|(_, child)| spell(edges, child, node)).collect();
        parts.sort();
        format!("({})", parts.concat())
    }
    if nodes == 1 {
        return vec![Vec::new()];
    }
    let mut distinct = BTreeMap::new();
    for smaller in all_trees(nodes - 1) {
        for parent in 0..nodes - 1 {
            let edges = [&smaller[..], &[(nodes - 1, parent)]].concat();
            distinct.insert((0..nodes).map(|root| spell(&edges, root, root)).min(), edges);
        }
    }
    distinct.into_values().collect()
}

pub fn from_edges(edges: &Edges, values: &[i32], rng: &mut Rng) -> Tree {
    if edges.is_empty() {
        return values[0].to_string().parse().unwrap();
    }
    let mut edges = edges.clone();
    rng.shuffle(&mut edges);
    let turned = edges.into_iter().map(|(a, b)| if rng.bool() { (a, b) } else { (b, a) });
    let (sources, targets): (Vec<_>, Vec<_>) = turned.map(|(a, b)| (values[a], values[b])).unzip();
    Tree::from_edges(&sources, &targets).unwrap()
}

/// A binary shape: each node's left and right child, which come after it.
#[derive(Clone, Debug)]
pub struct Binary(Vec<[Option<usize>; 2]>);

impl Binary {
    pub fn all(nodes: usize) -> Vec<Self> {
        if nodes == 0 {
            return vec![Self(Vec::new())];
        }
        let shift = |shape: &Self, by: usize| -> Vec<_> {
            shape.0.iter().map(|children| children.map(|child| Some(child? + by))).collect()
        };
        let mut shapes = Vec::new();
        for size in 0..nodes {
            for left in Self::all(size) {
                for right in Self::all(nodes - 1 - size) {
                    let root = [(size > 0).then_some(1), (size + 1 < nodes).then_some(size + 1)];
                    shapes.push(Self(
                        [vec![root], shift(&left, 1), shift(&right, size + 1)].concat(),
                    ));
                }
            }
        }
        shapes
    }

    /// Each node takes one of the `reach` newest free slots: 1 makes a chain, many a bush.
    pub fn random(nodes: usize, reach: usize, rng: &mut Rng) -> Self {
        let mut children = vec![[None; 2]; nodes];
        let mut free = Vec::new();
        for node in 1..nodes {
            let side = rng.usize(0..2);
            free.extend([(node - 1, side), (node - 1, 1 - side)]);
            let index = rng.usize(free.len().saturating_sub(reach)..free.len());
            let (parent, side) = free.swap_remove(index);
            children[parent][side] = Some(node);
        }
        Self(children)
    }

    pub fn edges(&self) -> Edges {
        let rows = self.0.iter().enumerate();
        rows.flat_map(|(node, row)| row.iter().flatten().map(move |&child| (child, node))).collect()
    }

    pub fn slots(&self, values: &[i32]) -> Vec<i32> {
        let mut slots = Vec::new();
        let mut queue = VecDeque::from([Some(0)]);
        while let Some(slot) = queue.pop_front() {
            slots.push(slot.map_or(-1, |node| values[node]));
            queue.extend(slot.into_iter().flat_map(|node| self.0[node]));
        }
        slots
    }

    pub fn text(&self, values: &[i32]) -> String {
        format!("{:?}", self.slots(values)).replace("-1", "null")
    }

    pub fn nested(&self, values: &[i32]) -> Tree {
        let mut nested = Nested::with_capacity(values.len());
        let mut stack = vec![(0, Nested::ROOT)];
        while let Some((node, handle)) = stack.pop() {
            nested.set_value(handle, values[node]);
            for (child, branch) in self.0[node].into_iter().zip([Branch::Left, Branch::Right]) {
                stack.extend(child.map(|child| (child, nested.child(handle, branch))));
            }
        }
        nested.finish().unwrap()
    }
}
