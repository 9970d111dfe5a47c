//! The tree with x as its root.

use std::mem;

use treecolor_proto::v1::Player;

use super::tree::{NONE, Tree};

pub struct Rooted<'a> {
    pub values: &'a [i32],
    pub parents: Vec<u32>,
    pub sizes: Vec<i32>,
    /// x, and then each node after its parent.
    pub order: Vec<u32>,
}

impl<'a> Rooted<'a> {
    pub fn new(tree: &'a Tree, mut sizes: Vec<i32>, x: usize) -> Self {
        let nodes = sizes[0];
        let mut parents = tree.parents.clone();
        let mut order = Vec::with_capacity(parents.len());
        let mut node = x as u32;
        let mut below = node;
        let mut outside = 0;
        while node != NONE {
            order.push(node);
            parents[node as usize] = below;
            outside = mem::replace(&mut sizes[node as usize], nodes - outside);
            below = node;
            node = tree.parents[node as usize];
        }
        let others = (0..parents.len()).filter(|&node| parents[node] == tree.parents[node]);
        order.extend(others.map(|node| node as u32));
        Self { values: &tree.values, parents, sizes, order }
    }

    /// Each reply's score and value. One at depth d takes the subtree of its ancestor at depth d/2 + 1.
    pub fn replies(&self) -> Vec<(i32, i32)> {
        let nodes = self.order.len();
        let mut first_child = vec![NONE; nodes];
        let mut next_sibling = vec![NONE; nodes];
        for &node in &self.order[1..] {
            let parent = self.parents[node as usize] as usize;
            next_sibling[node as usize] = mem::replace(&mut first_child[parent], node);
        }
        let mut replies = Vec::with_capacity(nodes);
        let mut path = Vec::new();
        let mut pending = vec![(self.order[0] as usize, 0)];
        while let Some((node, depth)) = pending.pop() {
            path.truncate(depth);
            path.push(self.sizes[node]);
            if depth > 0 {
                replies.push((path[depth / 2 + 1], self.values[node]));
            }
            let mut child = first_child[node];
            while child != NONE {
                pending.push((child as usize, depth + 1));
                child = next_sibling[child as usize];
            }
        }
        replies
    }

    /// Who ends with each node, if the second player gets the subtree of `top`.
    pub fn owners(&self, top: Option<usize>) -> Vec<Player> {
        let mut owners = vec![Player::First; self.order.len()];
        for node in self.order.iter().map(|&node| node as usize) {
            let inherited = owners[self.parents[node] as usize];
            owners[node] = if Some(node) == top { Player::Second } else { inherited };
        }
        owners
    }
}
