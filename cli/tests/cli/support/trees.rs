//! Seeded binary trees in every wire form, with their answers. The benchmark includes this file too.

use std::collections::VecDeque;

use fastrand::Rng;
use prost::{Message, encoding::encode_varint};
use treecolor_proto::v1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Text,
    LevelOrder,
    Nested,
    Edges,
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// Each node takes any free slot.
    Bushy,
    /// A chain that turns left or right at random.
    Deep,
}

#[derive(Clone, Copy, Debug)]
pub enum Values {
    /// 1 to n, shuffled.
    Dense,
    /// Spread over the whole range, shuffled.
    Sparse,
}

/// Node 0 is the root, and children come after their parents.
pub struct Tree {
    pub values: Vec<i32>,
    /// The left and the right child of each node, where 0 means that there is none.
    children: Vec<[u32; 2]>,
    sizes: Vec<i32>,
}

impl Tree {
    pub fn new(nodes: usize, shape: Shape, values: Values, rng: &mut Rng) -> Self {
        let mut children = vec![[0; 2]; nodes];
        // A free slot is a parent and a side.
        let mut free = Vec::new();
        for node in 1..nodes {
            if let Shape::Deep = shape {
                free.clear();
            }
            free.extend([(node - 1, 0), (node - 1, 1)]);
            let (parent, side) = free.swap_remove(rng.usize(..free.len()));
            children[parent][side] = node as u32;
        }
        let mut sizes = vec![1; nodes];
        for (node, pair) in children.iter().enumerate().rev() {
            sizes[node] += pair
                .iter()
                .filter(|&&child| child != 0)
                .map(|&child| sizes[child as usize])
                .sum::<i32>();
        }
        let step = if let Values::Dense = values { 1 } else { i32::MAX / nodes as i32 };
        let mut values: Vec<_> =
            (1..=nodes as i32).map(|rank| rank * step - rng.i32(0..step)).collect();
        rng.shuffle(&mut values);
        Self { values, children, sizes }
    }

    /// The second player's score after an opening at this node.
    pub fn score(&self, node: usize) -> i32 {
        let below = self.children_of(node).map(|child| self.sizes[child]);
        below.fold(self.sizes[0] - self.sizes[node], i32::max)
    }

    pub fn level_order(&self) -> Vec<i32> {
        let mut slots = vec![self.values[0]];
        let mut queue = VecDeque::from([0]);
        while let Some(node) = queue.pop_front() {
            slots.extend(
                self.children[node]
                    .map(|child| if child == 0 { -1 } else { self.values[child as usize] }),
            );
            queue.extend(self.children_of(node));
        }
        slots.truncate(slots.iter().rposition(|&slot| slot >= 0).unwrap() + 1);
        slots
    }

    /// The encoded request that opens at this node. Edges come in random order.
    pub fn request(&self, form: Form, node: usize, top_moves: i32) -> Vec<u8> {
        let question =
            v1::SolveRequest { x: Some(self.values[node]), top_moves, ..Default::default() };
        let form = match form {
            Form::Text => v1::tree::Form::Text(self.text()),
            Form::LevelOrder => {
                v1::tree::Form::LevelOrder(v1::LevelOrder { values: self.level_order() })
            }
            Form::Edges => v1::tree::Form::Edges(self.shuffled_edges()),
            Form::Nested => return [question.encode_to_vec(), self.nested()].concat(),
        };
        let tree = Some(v1::Tree { form: Some(form) });
        v1::SolveRequest { tree, ..question }.encode_to_vec()
    }

    fn text(&self) -> String {
        format!("{:?}", self.level_order()).replace(' ', "").replace("-1", "null")
    }

    fn shuffled_edges(&self) -> v1::Edges {
        let mut edges = Vec::new();
        for (parent, &value) in self.values.iter().enumerate() {
            edges.extend(self.children_of(parent).map(|child| (value, self.values[child])));
        }
        Rng::with_seed(0).shuffle(&mut edges);
        let (sources, targets) = edges.into_iter().unzip();
        v1::Edges { sources, targets }
    }

    /// Encodes the request's `tree` field as nested nodes. This is done by hand, since prost would
    /// recurse and overflow the stack on a deep tree.
    fn nested(&self) -> Vec<u8> {
        // The keys of `SolveRequest.tree`, `Tree.root`, and the fields of `TreeNode`.
        const TREE: u8 = 0x12;
        const ROOT: u8 = 0x1a;
        const VAL: u8 = 0x08;
        const LEFT: u8 = 0x12;
        const RIGHT: u8 = 0x1a;

        let varint = |number: u64| prost::length_delimiter_len(number as usize) as u64;
        let mut lengths = vec![0; self.values.len()];
        for node in (0..lengths.len()).rev() {
            let below: u64 = self
                .children_of(node)
                .map(|child| 1 + varint(lengths[child]) + lengths[child])
                .sum();
            lengths[node] = 1 + varint(self.values[node] as u64) + below;
        }
        let mut bytes = Vec::new();
        let mut put = |key: u8, number: u64| {
            bytes.push(key);
            encode_varint(number, &mut bytes);
        };
        put(TREE, 1 + varint(lengths[0]) + lengths[0]);
        let mut pending = vec![(ROOT, 0)];
        while let Some((key, node)) = pending.pop() {
            put(key, lengths[node]);
            put(VAL, self.values[node] as u64);
            let [left, right] = self.children[node].map(|child| child as usize);
            pending.extend(
                [(RIGHT, right), (LEFT, left)].into_iter().filter(|&(_, child)| child != 0),
            );
        }
        bytes
    }

    fn children_of(&self, node: usize) -> impl Iterator<Item = usize> + use<> {
        self.children[node].into_iter().filter(|&child| child != 0).map(|child| child as usize)
    }
}
