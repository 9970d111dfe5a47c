//! A perfect game from a position to the end.

use std::hint::select_unpredictable;

use super::position::Position;
use crate::{Move, Player};

/// Plays perfectly to the end, and returns those moves after the `earlier` ones.
pub(super) fn play_out(mut position: Position<'_>, earlier: &[Move]) -> Vec<Move> {
    // The spare room is for an opening, which a caller may put in front.
    let mut line = Vec::with_capacity(earlier.len() + position.uncolored() + 1);
    line.extend(earlier);
    // A line always starts with the best move. After that, only a step into the gap matters.
    while (line.is_empty() || position.gap() > 0)
        && let Some(best) = position.play_best()
    {
        line.push(best);
    }
    if let Some(mover) = position.to_move() {
        fill_sides(position, mover, &mut line);
    }
    line
}

/// With the gap closed, every move is perfect, and each player just fills their own side from the top
/// down. They take turns until one has nothing left.
///
/// One pass down the tree meets each side's nodes in a legal order. It writes each move straight to
/// its turn, which is the number of moves that both players make before it.
fn fill_sides(position: Position<'_>, mover: Player, line: &mut Vec<Move>) {
    let rooted = position.rooted();
    let movers_total = position.still_to_color(mover);
    let opponents_total = position.still_to_color(mover.opponent());
    let start = line.len();
    line.resize(start + movers_total + opponents_total, Move { player: mover, node: 0 });
    let turns = &mut line[start..];
    let colors = &mut position.into_colors()[..];
    let mut by_mover = 0;
    let mut by_opponent = 0;
    rooted.downward(
        #[inline(always)]
        |node, parent| {
            let (None, Some(player)) = (colors[node], colors[parent]) else { return };
            colors[node] = Some(player);
            let movers_turn = by_mover + opponents_total.min(by_mover);
            let opponents_turn = by_opponent + movers_total.min(by_opponent + 1);
            let turn = select_unpredictable(player == mover, movers_turn, opponents_turn);
            turns[turn] = Move { player, node: rooted.value(node) };
            by_mover += usize::from(player == mover);
            by_opponent += usize::from(player != mover);
        },
    );
}
