//! A solution in plain words.

use std::{
    io::{self, Write},
    path::Path,
};

use anstyle::Style;
use treecolor_client::{Move, Player, Score, Side, Solution};
use treecolor_solver::WinningReplies;
use unicode_width::UnicodeWidthStr;

use crate::{
    exit::{CommandError, Exit},
    position::InputPosition,
    terminal::{Escaped, count},
};

/// The title of a tree that has no x.
pub(super) const NO_OPENING: &str = "The first player has not opened yet.";
/// Why a tree that has no x is rejected.
pub(super) const X_IS_MISSING: &str = "x is missing; choose the first player's node with -x, see \
    the tree with --draw, or find the best opening with --opening";

/// How many of the winning replies are named, the best move among them.
const NAMED_REPLIES: usize = 6;

const BOLD: Style = Style::new().bold();

pub(super) struct Words<'a> {
    position: &'a InputPosition,
    solution: &'a Solution,
    /// Found only for the classic question. They include the best move. A server may refuse to list
    /// so many, so they are counted in this process.
    replies: WinningReplies,
}

impl<'a> Words<'a> {
    pub(super) fn new(
        position: &'a InputPosition,
        solution: &'a Solution,
    ) -> Result<Self, CommandError> {
        let x = position.x.filter(|_| position.is_classic() && solution.second_player_wins());
        let replies = match x {
            Some(x) => {
                position.checked_tree()?.winning_replies(x, NAMED_REPLIES).map_err(|cause| {
                    CommandError::new(Exit::Failed, format!("the server took a bad game: {cause}"))
                })?
            }
            None => WinningReplies::default(),
        };
        Ok(Self { position, solution, replies })
    }

    /// The verdict and its reason, for a game that stands alone.
    pub(super) fn explain(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{BOLD}{}{BOLD:#}", verdict(self.position, self.solution))?;
        if let Some(x) = self.position.x.filter(|_| self.position.is_classic()) {
            writeln!(out, "{}", self.classic_answer())?;
            self.regions(out, x)?;
        }
        self.lists(out)
    }

    /// One line, for a game of a batch.
    pub(super) fn summarize(&self, out: &mut impl Write, id: &str) -> io::Result<()> {
        write!(out, "{BOLD}{}:{BOLD:#} {}", Escaped(id), verdict(self.position, self.solution))?;
        if self.position.is_classic() {
            write!(out, " {}", self.classic_answer())?;
        }
        writeln!(out)?;
        self.lists(out)?;
        let moves = self.solution.line().len() + self.solution.played().len();
        let has_lists = moves + self.solution.top_moves().len() > 0;
        if has_lists { writeln!(out) } else { Ok(()) }
    }

    /// The word that the problem's judge expects, and the other replies that it would accept.
    fn classic_answer(&self) -> String {
        let WinningReplies { count, best, .. } = &self.replies;
        let others = best
            .iter()
            .map(|reply| reply.node)
            .filter(|&node| Some(node) != self.solution.best_move());
        let named: Vec<_> = others.map(|node| self.position.name(node).to_string()).collect();
        let named = named.join(", ");
        let others = match count.saturating_sub(1) {
            _ if !self.solution.second_player_wins() => "No reply wins.".to_owned(),
            0 => "No other reply wins.".to_owned(),
            1 => format!("1 other reply wins: {named}."),
            all if *count == best.len() => format!("{all} other replies win: {named}."),
            all => format!("{all} other replies win, such as {named}."),
        };
        format!("Answer: {}. {others}", self.solution.second_player_wins())
    }

    fn regions(&self, out: &mut impl Write, x: i32) -> io::Result<()> {
        let (regions, score) = (self.solution.regions(), self.solution.score());
        let Some(largest) = regions.first() else { return Ok(()) };
        let nodes = score.first + score.second;
        let x = self.position.name(x);
        match nodes - 1 {
            1 => writeln!(out, "\nThe first player's node {x} leaves one region:"),
            others => writeln!(
                out,
                "\nThe first player's node {x} splits the other {others} nodes into regions:"
            ),
        }?;
        let width = count(largest.size, "node").len();
        for region in regions {
            let through = match region.side {
                Some(Side::Left) => "its left child",
                Some(Side::Right) => "its right child",
                Some(Side::Parent) => "its parent",
                None => "its neighbour",
            };
            let (size, node) = (count(region.size, "node"), self.position.name(region.node));
            writeln!(out, "  {size:width$}  through {through}, node {node}")?;
        }
        let unlisted = nodes - 1 - regions.iter().map(|region| region.size).sum::<u32>();
        if unlisted > 0 {
            writeln!(out, "  and {} in regions no larger", count(unlisted, "node"))?;
        }
        let share = match score.outcome().winner() {
            Some(Player::Second) => "more than half",
            Some(Player::First) => "less than half",
            None => "exactly half",
        };
        writeln!(
            out,
            "The second player can wall off one region, and the largest is {share} of the tree."
        )
    }

    fn lists(&self, out: &mut impl Write) -> io::Result<()> {
        let name = |node| self.position.name(node).to_string();
        if let (Some(mover), rated @ [_, ..]) = (self.solution.to_move(), self.solution.top_moves())
        {
            writeln!(out, "\nMoves for the {mover} player, best first:")?;
            let width =
                rated.iter().map(|rated| name(rated.node).width()).max().unwrap_or(0).min(40);
            for rated in rated {
                let result = match rated.score.outcome().winner() {
                    Some(winner) if winner == mover => "wins ",
                    Some(_) => "loses",
                    None => "draws",
                };
                let node = name(rated.node);
                let padding = width.saturating_sub(node.width());
                writeln!(
                    out,
                    "  node {node}{:padding$}  {result} {}",
                    "",
                    score_for(rated.score, mover)
                )?;
            }
        }
        self.moves(out, "The moves so far", self.solution.played())?;
        self.moves(out, "A perfect game from here", self.solution.line())
    }

    fn moves(&self, out: &mut impl Write, title: &str, moves: &[Move]) -> io::Result<()> {
        if !moves.is_empty() {
            writeln!(out, "\n{title}:")?;
        }
        let name = |step: &Move| self.position.name(step.node);
        // A player who moves several times running does so because the other must pass.
        for turn in moves.chunk_by(|a, b| a.player == b.player) {
            write!(out, "  {:6}  {}", turn[0].player, name(&turn[0]))?;
            turn[1..].iter().try_for_each(|step| write!(out, ", {}", name(step)))?;
            match turn {
                [_] => writeln!(out)?,
                _ => writeln!(out, "  (the {} player must pass)", turn[0].player.opponent())?,
            }
        }
        Ok(())
    }
}

/// Who wins, and how.
pub(super) fn verdict(position: &InputPosition, solution: &Solution) -> String {
    let (score, winner) = (solution.score(), solution.outcome().winner());
    let result = match winner {
        Some(winner) => format!("The {winner} player wins {}", score_for(score, winner)),
        None => format!("It is a draw, {}", score_for(score, Player::First)),
    };
    match solution.to_move().zip(solution.best_move().map(|node| position.name(node))) {
        None => format!("{result}. The game is over."),
        Some((mover, node)) if Some(mover) == winner => {
            let verb = if position.x.is_some() { "taking" } else { "opening at" };
            format!("{result} by {verb} node {node}.")
        }
        Some((mover, node)) => format!("{result}. The {mover} player's best move is node {node}."),
    }
}

/// Writes the line above the picture of a tree that has no x. In a batch, it starts with the game's
/// id. `file` is where the picture has been saved.
pub(super) fn ask_for_opening(
    out: &mut impl Write,
    id: Option<&str>,
    file: Option<&Path>,
) -> io::Result<()> {
    if let Some(id) = id {
        write!(out, "{BOLD}{}:{BOLD:#} ", Escaped(id))?;
    }
    writeln!(out, "{NO_OPENING} Choose a node with -x, or find the best with --opening.")?;
    let Some(file) = file else { return Ok(()) };
    writeln!(out, "The tree is drawn in {}.", Escaped(&file.to_string_lossy()))
}

/// The score with `player`'s count first, such as "8 to 3".
fn score_for(score: Score, player: Player) -> String {
    format!("{} to {}", score.of(player), score.of(player.opponent()))
}
