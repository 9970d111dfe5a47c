//! The solver's answers as messages.

use treecolor_proto::v1;
use treecolor_solver::{Outcome, Player, Reason, Rejection, Score, Side, Solution};

pub(crate) fn solution(solution: Solution) -> v1::Solution {
    let regions = solution.regions.into_iter().map(|region| v1::Region {
        node: Some(region.node),
        size: region.size.cast_signed(),
        side: region.side.map_or(v1::Side::Unspecified, side).into(),
    });
    let top_moves = solution.top_moves.into_iter().map(|rated| v1::RatedMove {
        node: Some(rated.node),
        outcome: outcome(rated.score).into(),
        score: Some(score(rated.score)),
    });
    let line = solution.line.into_iter();
    let line =
        line.map(|step| v1::Move { player: player(step.player).into(), node: Some(step.node) });
    v1::Solution {
        second_player_wins: Some(solution.score.outcome() == Outcome::SecondWins),
        outcome: outcome(solution.score).into(),
        score: Some(score(solution.score)),
        to_move: solution.to_move.map_or(v1::Player::Unspecified, player).into(),
        best_move: solution.best_move,
        regions: regions.collect(),
        top_moves: top_moves.collect(),
        line: line.collect(),
    }
}

pub(crate) fn rejection(rejection: Rejection) -> v1::Rejection {
    let reason = match rejection.reason {
        Reason::EmptyTree => v1::Reason::EmptyTree,
        Reason::NotATree => v1::Reason::NotATree,
        Reason::DuplicateNode => v1::Reason::DuplicateNode,
        Reason::CountMismatch => v1::Reason::CountMismatch,
        Reason::MissingMove => v1::Reason::MissingMove,
        Reason::UnknownNode => v1::Reason::UnknownNode,
        Reason::IllegalMove => v1::Reason::IllegalMove,
        Reason::TooLarge => v1::Reason::TooLarge,
        _ => v1::Reason::Malformed,
    };
    v1::Rejection { reason: reason.into(), message: rejection.message, field: rejection.field }
}

fn score(score: Score) -> v1::Score {
    v1::Score { first: Some(score.first.cast_signed()), second: Some(score.second.cast_signed()) }
}

fn outcome(score: Score) -> v1::Outcome {
    match score.outcome() {
        Outcome::FirstWins => v1::Outcome::FirstWins,
        Outcome::SecondWins => v1::Outcome::SecondWins,
        Outcome::Draw => v1::Outcome::Draw,
    }
}

fn player(player: Player) -> v1::Player {
    match player {
        Player::First => v1::Player::First,
        Player::Second => v1::Player::Second,
    }
}

fn side(side: Side) -> v1::Side {
    match side {
        Side::Left => v1::Side::Left,
        Side::Right => v1::Side::Right,
        Side::Parent => v1::Side::Parent,
    }
}
