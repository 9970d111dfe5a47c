//! Small random trees, with their scores and their layouts.

use std::collections::VecDeque;

use fastrand::Rng;
use serde_json::{Value, json};

/// A binary tree. Node 0 is the root, and each other node comes after its parent.
pub struct Tree {
    /// The values are 1 to n, shuffled.
    pub values: Vec<u32>,
    pub parents: Vec<usize>,
    pub sides: Vec<[Option<usize>; 2]>,
    /// The node that the first player takes, in a text that gives a move.
    pub x: usize,
}

/// The items of a list, each of which is a node or a null.
pub type Slots = Vec<Option<usize>>;

impl Tree {
    pub fn random(rng: &mut Rng) -> Self {
        let n = rng.usize(3..14);
        let mut parents = vec![0];
        let mut sides = vec![[None; 2]; n];
        let mut free_slots = vec![(0, 0), (0, 1)];
        for node in 1..n {
            let (parent, side) = free_slots.swap_remove(rng.usize(..free_slots.len()));
            sides[parent][side] = Some(node);
            parents.push(parent);
            free_slots.extend([(node, 0), (node, 1)]);
        }
        let mut values: Vec<_> = (1..=n as u32).collect();
        rng.shuffle(&mut values);
        Self { values, parents, sides, x: rng.usize(..n) }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        self.sides[node].into_iter().flatten()
    }

    pub fn root_has_one_child(&self) -> bool {
        self.children(0).count() == 1
    }

    /// The score after the move x, as `--json` prints it.
    pub fn score_after_x(&self) -> Value {
        self.score(self.largest_region(self.x))
    }

    /// The score after the best opening.
    pub fn score_of_opening(&self) -> Value {
        self.score((0..self.len()).map(|node| self.largest_region(node)).min().unwrap())
    }

    pub fn preorder(&self, node: Option<usize>) -> Slots {
        let mut slots = vec![node];
        if let Some(node) = node {
            slots.extend(self.sides[node].into_iter().flat_map(|child| self.preorder(child)));
        }
        slots
    }

    pub fn level_order(&self) -> Slots {
        let mut slots = Vec::new();
        let mut queue = VecDeque::from([Some(0)]);
        while let Some(slot) = queue.pop_front() {
            slots.push(slot);
            if let Some(node) = slot {
                queue.extend(self.sides[node]);
            }
        }
        slots
    }

    pub fn heap(&self) -> Slots {
        let mut slots = vec![Some(0)];
        let mut parent = 0;
        while slots.iter().flatten().count() < self.len() {
            slots.extend(slots[parent].map_or([None; 2], |node| self.sides[node]));
            parent += 1;
        }
        slots
    }

    pub fn nary(&self) -> Slots {
        let mut slots = vec![Some(0), None];
        for node in self.level_order().into_iter().flatten() {
            slots.extend(self.children(node).map(Some));
            slots.push(None);
        }
        slots
    }

    /// The values in level order, as JSON has them under `root`.
    pub fn list(&self) -> Value {
        let values = self.level_order().into_iter().map(|slot| slot.map(|node| self.values[node]));
        Value::from_iter(values)
    }

    /// The values of each edge, with the parent first.
    pub fn pairs(&self) -> Vec<[u32; 2]> {
        (1..self.len()).map(|node| [self.values[self.parents[node]], self.values[node]]).collect()
    }

    /// Nests the nodes. `write` makes the object of a node, from those of its two children.
    pub fn nested(&self, write: impl Fn(usize, [Option<Value>; 2]) -> Value) -> Value {
        let mut objects = vec![None; self.len()];
        for node in (0..self.len()).rev() {
            let sides = self.sides[node].map(|child| objects[child?].take());
            objects[node] = Some(write(node, sides));
        }
        objects.swap_remove(0).unwrap()
    }

    fn score(&self, second: usize) -> Value {
        json!({"first": self.len() - second, "second": second})
    }

    /// The second player's score after an opening at `node`.
    fn largest_region(&self, node: usize) -> usize {
        let size = |node: usize| self.preorder(Some(node)).iter().flatten().count();
        self.children(node).map(size).fold(self.len() - size(node), usize::max)
    }
}
