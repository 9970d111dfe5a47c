//! The classic question. The best reply to x is its neighbour in the largest region.

use std::hint::select_unpredictable;

use crate::{Move, Player, Region, Score, Solution};

/// How many regions a solution shows: all that a binary tree can have.
const SHOWN: usize = 3;

/// The answer to the classic question. Unlike a [`Solution`], it needs no allocation.
#[derive(Clone, Copy, Debug)]
pub struct BestReply {
    score: Score,
    /// The largest regions, by size and then by value. An unused entry has the size 0.
    largest: [Region; SHOWN],
}

impl BestReply {
    /// The best reply in a tree of so many `nodes`, with these `regions` around x.
    pub(super) fn among(nodes: usize, regions: impl IntoIterator<Item = Region>) -> Self {
        let mut largest = [Region { node: 0, size: 0, side: None }; SHOWN];
        for mut region in regions {
            for kept in &mut largest {
                (*kept, region) = in_order(*kept, region);
            }
        }
        Self { score: Score::split(nodes, largest[0].size), largest }
    }

    /// As [`Self::among`], for a binary tree. Some of the regions may have the size 0.
    #[inline]
    pub(super) fn among_three(nodes: usize, [a, b, c]: [Region; SHOWN]) -> Self {
        let (a, b) = in_order(a, b);
        let (b, c) = in_order(b, c);
        let (a, b) = in_order(a, b);
        Self { score: Score::split(nodes, a.size), largest: [a, b, c] }
    }

    /// The final node counts.
    #[inline]
    pub fn score(&self) -> Score {
        self.score
    }

    /// The node to reply with, unless x is the only node.
    #[inline]
    pub fn node(&self) -> Option<i32> {
        self.regions().first().map(|region| region.node)
    }

    /// The three largest regions around x, by size and then by value.
    #[inline]
    pub fn regions(&self) -> &[Region] {
        &self.largest[..self.largest.iter().filter(|region| region.size > 0).count()]
    }
}

/// The larger region first, or of two equal ones that with the smaller value.
#[inline]
fn in_order(a: Region, b: Region) -> (Region, Region) {
    let is_in_order = (a.size > b.size) | (a.size == b.size) & (a.node <= b.node);
    // A choice between whole regions would go through memory. Single fields stay in registers.
    let choose = |a: Region, b: Region| Region {
        node: select_unpredictable(is_in_order, a.node, b.node),
        size: select_unpredictable(is_in_order, a.size, b.size),
        side: select_unpredictable(is_in_order, a.side, b.side),
    };
    (choose(a, b), choose(b, a))
}

impl From<BestReply> for Solution {
    fn from(reply: BestReply) -> Self {
        let best = reply.node().map(|node| Move { player: Player::Second, node });
        Self { regions: reply.regions().to_vec(), ..Self::new(reply.score, best) }
    }
}
