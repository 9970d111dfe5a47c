//! Checking each form of tree.

use std::mem;

use prost_types::value::Kind;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use treecolor_proto::v1::{self, Side, tree::Form};

pub const NONE: u32 = u32::MAX;

/// Each node comes after its parent.
#[derive(Default)]
pub struct Tree {
    pub values: Vec<i32>,
    pub parents: Vec<u32>,
    /// The root's entry is the side of a region above x.
    pub sides: Vec<Side>,
}

impl Tree {
    pub fn take_from(request: &mut v1::SolveRequest) -> Option<Self> {
        match request.tree.take().and_then(|tree| tree.form) {
            Some(Form::Text(text)) => {
                let text = if text.contains('N') { text.replace("None", "null") } else { text };
                let items: Vec<Option<u32>> = serde_json::from_str(&text).ok()?;
                let slot = |item: Option<u32>| item.map_or(Some(-1), |value| value.try_into().ok());
                Self::of_list(items.into_iter().map(slot))
            }
            Some(Form::LevelOrder(list)) => Self::of_list(list.values.into_iter().map(Some)),
            Some(Form::Root(root)) => Self::of_nested(&root),
            Some(Form::Edges(edges)) => Self::of_edges(&edges),
            None => Self::of_list(request.root.take()?.values.iter().map(|item| match item.kind {
                Some(Kind::NullValue(_)) => Some(-1),
                Some(Kind::NumberValue(number)) => {
                    (f64::from(number as i32) == number).then_some(number as i32)
                }
                _ => None,
            })),
        }
    }

    pub fn find(&self, value: i32) -> Option<usize> {
        self.values.iter().position(|&own| own == value)
    }

    /// The size of each node's subtree.
    pub fn sizes(&self) -> Vec<i32> {
        let mut sizes = vec![1; self.values.len()];
        for node in (1..sizes.len()).rev() {
            sizes[self.parents[node] as usize] += sizes[node];
        }
        sizes
    }

    fn with_capacity(nodes: usize) -> Self {
        Self {
            values: Vec::with_capacity(nodes),
            parents: Vec::with_capacity(nodes),
            sides: Vec::with_capacity(nodes),
        }
    }

    fn push(&mut self, value: i32, parent: u32, side: Side) {
        self.values.push(value);
        self.parents.push(parent);
        self.sides.push(side);
    }

    fn of_list(slots: impl ExactSizeIterator<Item = Option<i32>>) -> Option<Self> {
        let mut tree = Self::with_capacity(slots.len());
        for (slot, value) in slots.enumerate() {
            match value? {
                -1 => {}
                _ if slot > 2 * tree.values.len() => return None,
                value if slot == 0 => tree.push(value, NONE, Side::Parent),
                value => {
                    let side = if slot % 2 == 1 { Side::Left } else { Side::Right };
                    tree.push(value, (slot as u32 - 1) / 2, side);
                }
            }
        }
        tree.if_distinct()
    }

    fn of_nested(root: &v1::TreeNode) -> Option<Self> {
        let mut tree = Self::default();
        let mut pending = vec![(root, NONE, Side::Parent)];
        while let Some((node, parent, side)) = pending.pop() {
            let index = tree.values.len() as u32;
            tree.push(node.val?, parent, side);
            pending.extend(node.right.as_deref().map(|child| (child, index, Side::Right)));
            pending.extend(node.left.as_deref().map(|child| (child, index, Side::Left)));
        }
        tree.if_distinct()
    }

    fn if_distinct(self) -> Option<Self> {
        let mut seen = FxHashSet::with_capacity_and_hasher(self.values.len(), FxBuildHasher);
        self.values.iter().all(|&value| value >= 0 && seen.insert(value)).then_some(self)
    }

    /// Searches breadth first from the first source.
    fn of_edges(edges: &v1::Edges) -> Option<Self> {
        let nodes = edges.sources.len() + 1;
        let (values, ends) = number_ends(edges);
        let has_negative = values.iter().any(|&value| value < 0);
        if edges.targets.len() + 1 != nodes || values.len() != nodes || has_negative {
            return None;
        }
        let (starts, neighbours) = adjacency(&ends, nodes);
        let mut tree = Self::with_capacity(nodes);
        let mut queue = Vec::with_capacity(nodes);
        let mut seen = vec![false; nodes];
        tree.push(values[0], NONE, Side::Unspecified);
        queue.push(0);
        seen[0] = true;
        for index in 0..nodes {
            let vertex = *queue.get(index)?;
            for &next in &neighbours[starts[vertex] as usize..starts[vertex + 1] as usize] {
                if !mem::replace(&mut seen[next as usize], true) {
                    tree.push(values[next as usize], index as u32, Side::Unspecified);
                    queue.push(next as usize);
                }
            }
        }
        Some(tree)
    }
}

/// Numbers the values from 0. Returns the value of each number, and the two ends of each edge in turn.
fn number_ends(v1::Edges { sources, targets }: &v1::Edges) -> (Vec<i32>, Vec<u32>) {
    let mut numbers = FxHashMap::with_capacity_and_hasher(sources.len() + 1, FxBuildHasher);
    let mut values = Vec::with_capacity(sources.len() + 1);
    let mut number = |&value: &i32| {
        *numbers.entry(value).or_insert_with(|| {
            values.push(value);
            values.len() as u32 - 1
        })
    };
    let ends = sources.iter().zip(targets).flat_map(|(a, b)| [a, b].map(&mut number)).collect();
    (values, ends)
}

/// Lists each vertex's neighbours as one run of a single array. Returns where each run starts, and
/// that array.
fn adjacency(ends: &[u32], nodes: usize) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0_u32; nodes + 1];
    for &end in ends {
        starts[end as usize] += 1;
    }
    for vertex in 1..=nodes {
        starts[vertex] += starts[vertex - 1];
    }
    let mut neighbours = vec![0; ends.len()];
    for (index, &end) in ends.iter().enumerate() {
        starts[end as usize] -= 1;
        neighbours[starts[end as usize] as usize] = ends[index ^ 1];
    }
    (starts, neighbours)
}
