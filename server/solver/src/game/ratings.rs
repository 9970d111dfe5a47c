//! Ranking moves.

use std::cmp::Reverse;

use crate::{Player, RatedMove};

/// The `count` best of `moves` for `mover`, best first, with smaller values first among equals.
pub(super) fn best(
    moves: impl Iterator<Item = RatedMove>,
    mover: Player,
    count: usize,
) -> Vec<RatedMove> {
    if count == 0 {
        return Vec::new();
    }
    let key = |rated: &RatedMove| (Reverse(rated.score.of(mover)), rated.node);
    // Culling whenever the list has doubled keeps its memory in proportion to `count`.
    let (room, mut kept) = (count.saturating_mul(2).max(1024), Vec::new());
    let cull = |kept: &mut Vec<RatedMove>| {
        if kept.len() > count {
            kept.select_nth_unstable_by_key(count, key);
            kept.truncate(count);
        }
    };
    kept.reserve_exact(moves.size_hint().1.unwrap_or(0).min(room));
    for rated in moves {
        if kept.len() == room {
            cull(&mut kept);
        }
        kept.push(rated);
    }
    cull(&mut kept);
    radsort::sort_by_key(&mut kept, |rated| (rated.score.of(mover.opponent()), rated.node));
    kept
}
