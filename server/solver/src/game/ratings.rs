//! Ranking moves.

use crate::{Player, Question, RatedMove, Rejection, Score, tree};

/// Keeps the best of the moves that it is offered, as many as a question asks for.
#[derive(Debug)]
pub(super) struct Ranking {
    nodes: usize,
    mover: Player,
    /// How many moves are to be listed at most.
    count: usize,
    /// The moves up to `end` are kept. The worse are dropped when it is full, so that memory is in
    /// proportion to `count`.
    ranks: Vec<Rank>,
    end: usize,
    /// A move must rank before this to be wanted, and before `bar` to be among the best.
    worst: Rank,
    bar: Rank,
    wanted: usize,
}

/// A move as one number, which is lower for a better move. From the top it holds the opponent's score,
/// a bit that is clear only for the step toward the opponent, and the node's value.
type Rank = u64;

const NO_STEP: Rank = 1 << 31;

impl Ranking {
    pub(super) fn new(nodes: usize, mover: Player, question: &Question) -> Self {
        // A list past the limit is rejected, so no more than that are kept while they are counted.
        let count = question.moves_to_rate().min(question.max_listed_moves.unwrap_or(usize::MAX));
        let room = count.saturating_mul(2).saturating_add(16).min(nodes + 1);
        let worst =
            if question.only_winning { (nodes.div_ceil(2) as Rank) << 32 } else { Rank::MAX };
        Self { nodes, mover, count, ranks: vec![0; room], end: 0, worst, bar: worst, wanted: 0 }
    }

    /// Offers the step toward the opponent, which comes first among equal moves.
    pub(super) fn offer_step(&mut self, conceded: u32, node: i32) {
        self.keep(std::iter::once(Rank::from(conceded) << 32 | node as Rank));
    }

    /// Offers `moves`, each as the opponent's score after it and its node.
    #[inline]
    pub(super) fn offer(&mut self, moves: impl Iterator<Item = (u32, i32)>) {
        self.keep(
            moves.map(|(conceded, node)| Rank::from(conceded) << 32 | NO_STEP | node as Rank),
        );
    }

    #[inline]
    fn keep(&mut self, offered: impl Iterator<Item = Rank>) {
        let Self { count, mut end, worst, mut bar, mut wanted, .. } = *self;
        let ranks = &mut self.ranks[..];
        for rank in offered {
            // To avoid a branch, any move is written, and the next overwrites one that is not kept.
            ranks[end] = rank;
            end += usize::from(rank < bar);
            wanted += usize::from(rank < worst);
            if end == ranks.len() {
                (bar, end) = (*ranks.select_nth_unstable(count).1, count);
            }
        }
        (self.end, self.bar, self.wanted) = (end, bar, wanted);
    }

    /// How many of the moves that were offered are of the kind that is asked for.
    pub(super) fn wanted(&self) -> usize {
        self.wanted
    }

    /// The best moves, best first, with smaller values first among equals.
    pub(super) fn finish(self, question: &Question) -> Result<Vec<RatedMove>, Rejection> {
        let Self { nodes, mover, count, mut ranks, end, wanted, .. } = self;
        question.check_list("top_moves", wanted.min(question.moves_to_rate()))?;
        if end > count {
            ranks[..end].select_nth_unstable(count);
        }
        ranks.truncate(end.min(count));
        tree::sort(&mut ranks, |&rank| rank);
        let rate = |&rank: &Rank| {
            let conceded = (rank >> 32) as u32;
            let second = if mover == Player::First { conceded } else { nodes as u32 - conceded };
            RatedMove { node: (rank % NO_STEP) as i32, score: Score::split(nodes, second) }
        };
        Ok(ranks.iter().map(rate).collect())
    }
}
