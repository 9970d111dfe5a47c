//! Choosing the best moves, and listing them in order.

use std::iter;

use super::rank::{self, Rank};
use crate::{Player, Question, RatedMove, Rejection, Score};

/// Keeps the best of the moves that it is offered, as many as a question asks for.
#[derive(Debug)]
pub(super) struct Ranking {
    nodes: usize,
    mover: Player,
    /// The most moves that are to be listed.
    count: usize,
    /// The first `kept` of these are the moves so far. When it is full, all but the best `count` are
    /// dropped, so that memory is in proportion to `count`.
    ranks: Vec<Rank>,
    kept: usize,
    /// A move is of the kind that is asked for if it ranks below this.
    wanted_below: Rank,
    /// How many moves were of that kind, whether or not they were kept.
    wanted: usize,
    /// A move can still be among the best if it ranks below this.
    kept_below: Rank,
}

impl Ranking {
    pub(super) fn new(nodes: usize, mover: Player, question: &Question) -> Self {
        // A list past the limit is rejected, so no more than that are kept while they are counted.
        let count = question.moves_to_rate().min(question.max_listed_moves.unwrap_or(usize::MAX));
        let room = count.saturating_mul(2).saturating_add(16).min(nodes + 1);
        let half = nodes.div_ceil(2) as u32;
        let wanted_below = if question.only_winning { Rank::conceding(half) } else { Rank::WORST };
        Self {
            nodes,
            mover,
            count,
            ranks: vec![Rank::default(); room],
            kept: 0,
            wanted_below,
            wanted: 0,
            kept_below: wanted_below,
        }
    }

    pub(super) fn offer_one(&mut self, rank: Rank) {
        self.offer(iter::once(rank));
    }

    #[inline]
    pub(super) fn offer(&mut self, moves: impl Iterator<Item = Rank>) {
        // As local variables, these stay in registers.
        let Self { count, mut kept, wanted_below, mut wanted, mut kept_below, .. } = *self;
        let ranks = &mut self.ranks[..];
        for rank in moves {
            // To avoid a branch, every move is written, and the next overwrites one that is not kept.
            ranks[kept] = rank;
            kept += usize::from(rank < kept_below);
            wanted += usize::from(rank < wanted_below);
            if kept == ranks.len() {
                kept_below = *ranks.select_nth_unstable(count).1;
                kept = count;
            }
        }
        self.kept = kept;
        self.wanted = wanted;
        self.kept_below = kept_below;
    }

    /// How many of the moves that were offered are of the kind that is asked for.
    pub(super) fn wanted(&self) -> usize {
        self.wanted
    }

    /// The best moves, best first.
    pub(super) fn finish(self, question: &Question) -> Result<Vec<RatedMove>, Rejection> {
        let Self { nodes, mover, count, mut ranks, kept, wanted, .. } = self;
        question.check_list("top_moves", wanted.min(question.moves_to_rate()))?;
        if kept > count {
            ranks[..kept].select_nth_unstable(count);
        }
        ranks.truncate(kept.min(count));
        let rate = |rank: &Rank| {
            let second = match mover {
                Player::First => rank.conceded(),
                Player::Second => nodes as u32 - rank.conceded(),
            };
            RatedMove { node: rank.node(), score: Score::split(nodes, second) }
        };
        Ok(rank::sorted(ranks).iter().map(rate).collect())
    }
}
