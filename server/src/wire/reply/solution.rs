//! The fields of a `Solution`, with the numbers that the schema gives them.
//!
//! Each function serves twice: with a [`Counter`] to learn a length, and then with a [`SmallMessage`]
//! to write. All are inlined, closures too, so that a listed move is one run of code without a call.

use treecolor_proto::v1;
use treecolor_solver::{BoardNode, Branch, Move, Outcome, Player, RatedMove, Region, Score, Side};

use super::writer::{Counter, SmallMessage, Writer};
use crate::wire::Solved;

/// The most bytes in the summary, which is all the fields but the lists of moves and the board.
pub(super) const MAX_SUMMARY_LEN: usize = 74;

// These are the fields of `Solution` that hold messages. `RatedMove` has its score in the same one.
const SCORE: u8 = 3;
const REGIONS: u8 = 6;
const TOP_MOVES: u8 = 7;
const LINE: u8 = 8;
const PLAYED: u8 = 9;
const BOARD: u8 = 10;

#[inline]
pub(super) fn summary_len(solved: &Solved) -> usize {
    let mut counter = Counter::default();
    write_summary(&mut counter, solved);
    counter.bytes
}

#[inline(always)]
pub(super) fn write_summary(out: &mut impl Writer, solved: &Solved) {
    let score = solved.score();
    out.number(1, u32::from(score.outcome() == Outcome::SecondWins));
    out.unless_zero(2, outcome(score) as u8);
    write_score(out, score);
    if let Some((mover, node)) = solved.best_move() {
        out.unless_zero(4, player(mover) as u8);
        out.node(5, node);
    }
    for region in solved.regions() {
        write_region(out, region);
    }
}

/// The bytes of the lists of moves and the board.
#[inline]
pub(super) fn lists_len(solved: &Solved) -> usize {
    let Solved::Full(solution) = solved else { return 0 };
    let mut counter = Counter::default();
    for rated in &solution.top_moves {
        write_rated_move(&mut counter, rated);
    }
    for (field, steps) in [(LINE, &solution.line), (PLAYED, &solution.played)] {
        for step in steps {
            write_move(&mut counter, field, step);
        }
    }
    for node in &solution.board {
        write_board_node(&mut counter, node);
    }
    counter.bytes
}

/// Writes the lists of moves and the board from the offset `end` on, and returns the offset after them.
#[inline(never)]
pub(super) fn write_lists(bytes: &mut [u8], mut end: usize, solved: &Solved) -> usize {
    let Solved::Full(solution) = solved else { return end };
    for rated in &solution.top_moves {
        SmallMessage::write(bytes, &mut end, |out| write_rated_move(out, rated));
    }
    for (field, steps) in [(LINE, &solution.line), (PLAYED, &solution.played)] {
        for step in steps {
            SmallMessage::write(bytes, &mut end, |out| write_move(out, field, step));
        }
    }
    for node in &solution.board {
        SmallMessage::write(bytes, &mut end, |out| write_board_node(out, node));
    }
    end
}

#[inline(always)]
fn write_score(out: &mut impl Writer, score: Score) {
    out.message(
        SCORE,
        #[inline(always)]
        |out| {
            out.number(1, score.first);
            out.number(2, score.second);
        },
    );
}

#[inline(always)]
fn write_region(out: &mut impl Writer, region: &Region) {
    out.message(
        REGIONS,
        #[inline(always)]
        |out| {
            out.node(1, region.node);
            out.number(2, region.size);
            out.unless_zero(3, region.side.map_or(0, |own| side(own) as u8));
        },
    );
}

#[inline(always)]
fn write_rated_move(out: &mut impl Writer, rated: &RatedMove) {
    out.message(
        TOP_MOVES,
        #[inline(always)]
        |out| {
            out.node(1, rated.node);
            out.unless_zero(2, outcome(rated.score) as u8);
            write_score(out, rated.score);
        },
    );
}

#[inline(always)]
fn write_move(out: &mut impl Writer, field: u8, step: &Move) {
    out.message(
        field,
        #[inline(always)]
        |out| {
            out.unless_zero(1, player(step.player) as u8);
            out.node(2, step.node);
        },
    );
}

#[inline(always)]
fn write_board_node(out: &mut impl Writer, node: &BoardNode) {
    out.message(
        BOARD,
        #[inline(always)]
        |out| {
            out.node(1, node.node);
            if let Some(parent) = node.parent {
                out.node(2, parent);
            }
            out.unless_zero(3, node.branch.map_or(0, |branch| side_of_child(branch) as u8));
            out.unless_zero(4, node.color.map_or(0, |color| player(color) as u8));
            out.unless_zero(5, player(node.owner) as u8);
            out.unless_zero(6, node.is_legal_move.into());
        },
    );
}

pub(super) fn outcome(score: Score) -> v1::Outcome {
    match score.outcome() {
        Outcome::FirstWins => v1::Outcome::FirstWins,
        Outcome::SecondWins => v1::Outcome::SecondWins,
        Outcome::Draw => v1::Outcome::Draw,
    }
}

pub(super) fn player(player: Player) -> v1::Player {
    match player {
        Player::First => v1::Player::First,
        Player::Second => v1::Player::Second,
    }
}

pub(super) fn side(side: Side) -> v1::Side {
    match side {
        Side::Left => v1::Side::Left,
        Side::Right => v1::Side::Right,
        Side::Parent => v1::Side::Parent,
    }
}

pub(super) fn side_of_child(branch: Branch) -> v1::Side {
    match branch {
        Branch::Left => v1::Side::Left,
        Branch::Right => v1::Side::Right,
    }
}
