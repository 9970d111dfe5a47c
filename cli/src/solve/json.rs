//! The lines of `--json`. Programs depend on these keys: add to them, but never change one.

use std::io::{self, Write};

use serde::Serialize;
use treecolor_client::{Outcome, Player, Reason, Side, Solution};

use super::report::Refusal;
use crate::input::Origin;

#[derive(Serialize)]
struct Solved<'a> {
    id: &'a str,
    second_player_wins: bool,
    outcome: &'static str,
    score: Score,
    #[serde(skip_serializing_if = "Option::is_none")]
    to_move: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    best_move: Option<i32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    regions: Vec<Region>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    top_moves: Vec<RatedMove>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    line: Vec<Move>,
}

#[derive(Serialize)]
struct Score {
    first: u32,
    second: u32,
}

#[derive(Serialize)]
struct Region {
    node: i32,
    size: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    side: Option<&'static str>,
}

#[derive(Serialize)]
struct RatedMove {
    node: i32,
    outcome: &'static str,
    score: Score,
}

#[derive(Serialize)]
struct Move {
    player: &'static str,
    node: i32,
}

#[derive(Serialize)]
struct Rejected<'a> {
    id: &'a str,
    rejection: Rejection<'a>,
}

#[derive(Serialize)]
struct Rejection<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
    message: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    field: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
}

pub(super) fn solved(out: &mut impl Write, id: &str, solution: &Solution) -> io::Result<()> {
    let regions = solution.regions().iter();
    let (top_moves, line) = (solution.top_moves().iter(), solution.line().iter());
    let solved = Solved {
        id,
        second_player_wins: solution.second_player_wins(),
        outcome: outcome(solution.outcome()),
        score: score(solution.score()),
        to_move: solution.to_move().map(player),
        best_move: solution.best_move(),
        regions: regions
            .map(|it| Region { node: it.node, size: it.size, side: it.side.map(side) })
            .collect(),
        top_moves: top_moves
            .map(|it| RatedMove {
                node: it.node,
                outcome: outcome(it.score.outcome()),
                score: score(it.score),
            })
            .collect(),
        line: line.map(|it| Move { player: player(it.player), node: it.node }).collect(),
    };
    write_line(out, &solved)
}

pub(super) fn rejected(
    out: &mut impl Write,
    id: &str,
    origin: &Origin,
    refusal: &Refusal<'_>,
) -> io::Result<()> {
    let message = match refusal.column {
        Some(column) => &format!("at line {}, column {column}: {}", refusal.line, refusal.message),
        None => refusal.message,
    };
    let rejection = Rejection {
        reason: reason(refusal.reason),
        message,
        field: refusal.field,
        file: matches!(origin, Origin::File(_)).then(|| origin.to_string()),
        line: (!matches!(origin, Origin::Argument(_))).then_some(refusal.line),
    };
    write_line(out, &Rejected { id, rejection })
}

fn write_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}

fn score(score: treecolor_client::Score) -> Score {
    Score { first: score.first, second: score.second }
}

fn outcome(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::FirstWins => "first_wins",
        Outcome::SecondWins => "second_wins",
        Outcome::Draw => "draw",
    }
}

fn player(player: Player) -> &'static str {
    match player {
        Player::First => "first",
        Player::Second => "second",
    }
}

fn side(side: Side) -> &'static str {
    match side {
        Side::Left => "left",
        Side::Right => "right",
        Side::Parent => "parent",
    }
}

fn reason(reason: Reason) -> Option<&'static str> {
    Some(match reason {
        Reason::EmptyTree => "empty_tree",
        Reason::Malformed => "malformed",
        Reason::NotATree => "not_a_tree",
        Reason::DuplicateNode => "duplicate_node",
        Reason::CountMismatch => "count_mismatch",
        Reason::MissingMove => "missing_move",
        Reason::UnknownNode => "unknown_node",
        Reason::IllegalMove => "illegal_move",
        Reason::TooLarge => "too_large",
        _ => return None,
    })
}
