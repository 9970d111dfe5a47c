//! A solution in plain words.

use std::io::{self, Write};

use anstyle::Style;
use treecolor_client::{Player, Score, Side, Solution};

use crate::terminal::{Inert, count};

const BOLD: Style = Style::new().bold();

/// The verdict and its reason, for a game that stands alone.
pub(super) fn explain(
    out: &mut impl Write,
    x: Option<i32>,
    has_y: bool,
    solution: &Solution,
) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}", verdict(x, solution))?;
    let (Some(x), false, [largest, ..]) = (x, has_y, solution.regions()) else {
        return lists(out, solution);
    };
    let nodes = solution.score().first + solution.score().second;
    let unlisted = nodes - 1 - solution.regions().iter().map(|region| region.size).sum::<u32>();
    writeln!(
        out,
        "\nThe first player's node {x} splits the rest of the {} into regions:",
        count(nodes, "node")
    )?;
    let width = count(largest.size, "node").len();
    for region in solution.regions() {
        let through = match region.side {
            Some(Side::Left) => "its left child",
            Some(Side::Right) => "its right child",
            Some(Side::Parent) => "its parent",
            None => "its neighbour",
        };
        writeln!(
            out,
            "  {:width$}  through {through}, node {}",
            count(region.size, "node"),
            region.node
        )?;
    }
    if unlisted > 0 {
        writeln!(out, "  and {} in regions no larger", count(unlisted, "node"))?;
    }
    let share = match solution.outcome().winner() {
        Some(Player::Second) => "more than half",
        Some(Player::First) => "less than half",
        None => "exactly half",
    };
    writeln!(
        out,
        "The second player can wall off one region, and the largest is {share} of the tree."
    )?;
    lists(out, solution)
}

/// The verdict alone, for a game of a batch.
pub(super) fn summarize(
    out: &mut impl Write,
    id: &str,
    x: Option<i32>,
    solution: &Solution,
) -> io::Result<()> {
    writeln!(out, "{BOLD}{}:{BOLD:#} {}", Inert(id), verdict(x, solution))?;
    lists(out, solution)?;
    if solution.top_moves().is_empty() && solution.line().is_empty() {
        Ok(())
    } else {
        writeln!(out)
    }
}

pub(super) fn verdict(x: Option<i32>, solution: &Solution) -> String {
    let (score, winner) = (solution.score(), solution.outcome().winner());
    let result = match winner {
        Some(winner) => format!("The {winner} player wins {}", tally(score, winner)),
        None => format!("It is a draw, {}", tally(score, Player::First)),
    };
    match solution.to_move().zip(solution.best_move()) {
        None => format!("{result}. The game is over."),
        Some((mover, node)) if Some(mover) == winner => {
            format!(
                "{result} by {} node {node}.",
                if x.is_some() { "taking" } else { "opening at" }
            )
        }
        Some((mover, node)) => format!("{result}. The {mover} player's best move is node {node}."),
    }
}

fn lists(out: &mut impl Write, solution: &Solution) -> io::Result<()> {
    if let (Some(mover), rated @ [_, ..]) = (solution.to_move(), solution.top_moves()) {
        writeln!(out, "\nMoves for the {mover} player, best first:")?;
        let width = rated.iter().map(|rated| rated.node).max().unwrap_or(0).to_string().len();
        for rated in rated {
            let result = match rated.score.outcome().winner() {
                Some(winner) if winner == mover => "wins ",
                Some(_) => "loses",
                None => "draws",
            };
            writeln!(out, "  node {:<width$}  {result} {}", rated.node, tally(rated.score, mover))?;
        }
    }
    if !solution.line().is_empty() {
        writeln!(out, "\nA perfect game from here:")?;
        // A player who moves several times running does so because the other must pass.
        for turn in solution.line().chunk_by(|a, b| a.player == b.player) {
            write!(out, "  {:6}  {}", turn[0].player, turn[0].node)?;
            turn[1..].iter().try_for_each(|step| write!(out, ", {}", step.node))?;
            match turn {
                [_] => writeln!(out)?,
                _ => writeln!(out, "  (the {} player must pass)", turn[0].player.opponent())?,
            }
        }
    }
    Ok(())
}

fn tally(score: Score, player: Player) -> String {
    format!("{} to {}", score.of(player), score.of(player.opponent()))
}
