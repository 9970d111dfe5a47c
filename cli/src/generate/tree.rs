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

impl NodeRegions {
    pub(super) fn largest(&self) -> u32 {
        self.left.max(self.right).max(self.above)
    }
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
                // The last level is filled from the left. So either the left subtree is full, or
                // the right one has no node on that level.
                let last_level_width: u32 = 1 << (descendants + 1).ilog2();
                let if_left_is_full = last_level_width - 1;
                let if_right_is_short = descendants + 1 - last_level_width / 2;
                if_left_is_full.min(if_right_is_short)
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
        let wanted = if shape == TreeShape::Complete { None } else { wanted };
        // The queue has the size of each subtree that is yet to be grown, and what it must contain.
        let mut queue = VecDeque::from([(n, wanted)]);
        while let Some((size, mut wanted)) = queue.pop_front() {
            let descendants = size - 1;
            let mut left = shape.left_share(descendants, rng);
            // The wanted subtree is passed down the larger side, and is placed here if that side
            // would not be larger than it.
            let larger_side = left.max(descendants - left);
            if let Some(subtree) = wanted.take_if(|subtree| larger_side <= subtree.size) {
                left = if subtree.is_left { subtree.size } else { descendants - subtree.size };
            }
            let right = descendants - left;
            sides.push([left, right]);
            if left > 0 {
                queue.push_back((left, wanted.filter(|_| left >= right)));
            }
            if right > 0 {
                queue.push_back((right, wanted.filter(|_| left < right)));
            }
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
        let children = self.sides.as_flattened().iter().map(|&size| size > 0);
        // The root's slot comes first. The list ends when no value is left.
        iter::once(true).chain(children).map_while(move |is_filled| {
            values.peek()?;
            Some(if is_filled { values.next() } else { None })
        })
    }
}

impl fmt::Display for GeneratedTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut before = '[';
        for slot in self.slots() {
            match slot {
                Some(value) => write!(f, "{before}{value}")?,
                None => write!(f, "{before}null")?,
            }
            before = ',';
        }
        f.write_str("]")
    }
}
