//! Growing a binary tree from the top, by sharing out each node's descendants between its sides.

use std::{collections::VecDeque, fmt, iter};

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum TreeShape {
    /// Any of the others, most often random
    Mixed,
    /// Bushy and uneven, like a search tree of random keys
    Random,
    /// Every level full, and the last filled from the left
    Complete,
    /// One path, turning left and right
    Chain,
    /// One path, with a leaf at nearly every step
    Caterpillar,
}

/// A subtree that the generated tree must contain: its size, and which side of its parent it is on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Subtree {
    pub(super) size: u32,
    pub(super) is_left: bool,
}

/// A node's value, and the sizes of the regions around it.
#[derive(Clone, Copy, Debug)]
pub(super) struct NodeRegions {
    pub(super) value: i32,
    pub(super) left: u32,
    pub(super) right: u32,
    pub(super) above: u32,
}

/// A binary tree, which displays as a level-order list.
#[derive(Debug)]
pub(super) struct GeneratedTree {
    /// The value of each node, in level order.
    values: Vec<i32>,
    /// The sizes of each node's left and right subtree, in the same order.
    sides: Vec<[u32; 2]>,
}

impl TreeShape {
    /// The shape of one tree, which is never `Mixed`.
    fn choose(self, rng: &mut Rng) -> Self {
        match (self, rng.u8(..8)) {
            (Self::Mixed, 0) => Self::Complete,
            (Self::Mixed, 1) => Self::Chain,
            (Self::Mixed, 2) => Self::Caterpillar,
            (Self::Mixed, _) => Self::Random,
            _ => self,
        }
    }

    /// How many of a node's descendants go to its left.
    fn left_share(self, descendants: u32, rng: &mut Rng) -> u32 {
        let mut either_way = |share| if rng.bool() { share } else { descendants - share };
        match self {
            Self::Chain => either_way(0),
            Self::Caterpillar => either_way(descendants.min(1)),
            Self::Mixed | Self::Random => rng.u32(..=descendants),
            Self::Complete => {
                let last_level = 1 << (descendants + 1).ilog2();
                (last_level - 1).min(descendants + 1 - last_level / 2)
            }
        }
    }
}

impl GeneratedTree {
    /// A tree of the values from 1 to `n` with the `wanted` subtree. A complete tree has a fixed
    /// shape, so it ignores `wanted`.
    pub(super) fn grow(n: u32, shape: TreeShape, wanted: Option<Subtree>, rng: &mut Rng) -> Self {
        let shape = shape.choose(rng);
        let mut sides = Vec::with_capacity(n as usize);
        let mut queue = VecDeque::from([(n, wanted.filter(|_| shape != TreeShape::Complete))]);
        while let Some((size, mut wanted)) = queue.pop_front() {
            let descendants = size - 1;
            let mut left = shape.left_share(descendants, rng);
            // The wanted subtree is passed down the larger side, and is placed here if that side
            // would not be larger than it.
            if let Some(subtree) = wanted.take_if(|it| left.max(descendants - left) <= it.size) {
                left = if subtree.is_left { subtree.size } else { descendants - subtree.size };
            }
            let right = descendants - left;
            sides.push([left, right]);
            let children = [
                (left, wanted.filter(|_| left >= right)),
                (right, wanted.filter(|_| left < right)),
            ];
            queue.extend(children.into_iter().filter(|&(size, _)| size > 0));
        }
        let mut values: Vec<_> = (1..).take(sides.len()).collect();
        rng.shuffle(&mut values);
        Self { values, sides }
    }

    pub(super) fn node_count(&self) -> u32 {
        self.values.len() as u32
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = NodeRegions> {
        iter::zip(&self.values, &self.sides).map(|(&value, &[left, right])| NodeRegions {
            value,
            left,
            right,
            above: self.node_count() - 1 - left - right,
        })
    }

    /// The slots of the tree's level-order list, without the nulls after the last node.
    pub(super) fn slots(&self) -> impl Iterator<Item = Option<i32>> {
        let mut values = self.values.iter().copied().peekable();
        iter::once(&1).chain(self.sides.as_flattened()).map_while(move |&size| {
            values.peek()?;
            Some(values.next_if(|_| size > 0))
        })
    }
}

impl fmt::Display for GeneratedTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (slot, before) in self.slots().zip(iter::once('[').chain(iter::repeat(','))) {
            match slot {
                Some(value) => write!(f, "{before}{value}")?,
                None => write!(f, "{before}null")?,
            }
        }
        f.write_str("]")
    }
}
