//! Ranking moves.

use std::cmp::Reverse;

use crate::{Player, Question, RatedMove, Rejection};

/// The rated moves that `question` asks for. `step`, the move toward the opponent, is at least as good
/// as all the `others`, and is listed before them.
pub(super) fn top_moves(
    step: Option<RatedMove>,
    others: impl Iterator<Item = RatedMove>,
    mover: Player,
    question: &Question,
) -> Result<Vec<RatedMove>, Rejection> {
    if question.moves_to_rate() == 0 {
        return Ok(Vec::new());
    }
    let is_wanted = |rated: &RatedMove| {
        !question.only_winning || rated.score.of(mover) > rated.score.of(mover.opponent())
    };
    let step = step.filter(is_wanted);
    let mut wanted = usize::from(step.is_some());
    // A list past the limit is rejected, so no more than that are kept while they are counted.
    let count = question.moves_to_rate().min(question.max_listed_moves.unwrap_or(usize::MAX));
    let count = count.saturating_sub(wanted);
    let mut listed = best(others.filter(is_wanted).inspect(|_| wanted += 1), mover, count);
    question.check_list("top_moves", wanted.min(question.moves_to_rate()))?;
    listed.reserve_exact(usize::from(step.is_some()));
    listed.splice(..0, step);
    Ok(listed)
}

/// The `count` best of `moves` for `mover`, best first, with smaller values first among equals.
fn best(moves: impl Iterator<Item = RatedMove>, mover: Player, count: usize) -> Vec<RatedMove> {
    let key = |rated: &RatedMove| (Reverse(rated.score.of(mover)), rated.node);
    // The worse half is dropped whenever the list has doubled, so memory is in proportion to `count`.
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
