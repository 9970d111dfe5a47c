//! A solution in plain words.

use std::{
    io::{self, Write},
    path::Path,
};

use anstyle::Style;
use treecolor_client::{Move, Player, RatedMove, Score, Side, Solution};
use treecolor_solver::WinningReplies;
use unicode_width::UnicodeWidthStr;

use crate::{
    exit::CommandError,
    position::InputPosition,
    terminal::{Escaped, count},
};

/// The title of a tree that has no x.
pub(super) const NO_OPENING: &str = "The first player has not opened yet.";
/// Why a tree that has no x is rejected.
pub(super) const X_IS_MISSING: &str = "x is missing; choose the first player's node with -x, see \
    the tree with --draw, or find the best opening with --opening";

/// How many of the winning replies are named, counting the best move.
const NAMED_REPLIES: usize = 6;
/// A list of moves is aligned for names of up to this many columns.
const WIDEST_ALIGNED_NAME: usize = 40;

const BOLD: Style = Style::new().bold();

pub(super) struct Words<'a> {
    position: &'a InputPosition,
    solution: &'a Solution,
    /// The replies that win, if this is the classic question. They include the best move. A server
    /// may refuse to list so many, so they are counted in this process.
    replies: WinningReplies,
}

impl<'a> Words<'a> {
    pub(super) fn new(
        position: &'a InputPosition,
        solution: &'a Solution,
    ) -> Result<Self, CommandError> {
        let has_winning_replies = position.is_classic() && solution.second_player_wins();
        let replies = match position.x {
            Some(x) if has_winning_replies => position.winning_replies(x, NAMED_REPLIES)?,
            _ => WinningReplies::default(),
        };
        Ok(Self { position, solution, replies })
    }

    /// The verdict and its reason, for a game that stands alone.
    pub(super) fn explain(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{BOLD}{}{BOLD:#}", verdict(self.position, self.solution))?;
        if self.position.is_classic()
            && let Some(x) = self.position.x
        {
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
        let has_lists = !self.solution.top_moves().is_empty()
            || !self.solution.played().is_empty()
            || !self.solution.line().is_empty();
        if has_lists { writeln!(out) } else { Ok(()) }
    }

    /// The word that the problem's judge expects, and the other replies that it would accept.
    fn classic_answer(&self) -> String {
        if !self.solution.second_player_wins() {
            return "Answer: false. No reply wins.".to_owned();
        }
        let WinningReplies { count, best, .. } = &self.replies;
        let names: Vec<_> = best
            .iter()
            .filter(|reply| Some(reply.node) != self.solution.best_move())
            .map(|reply| self.position.name(reply.node).to_string())
            .collect();
        let names = names.join(", ");
        let are_all_named = *count == best.len();
        match count.saturating_sub(1) {
            0 => "Answer: true. No other reply wins.".to_owned(),
            1 => format!("Answer: true. 1 other reply wins: {names}."),
            others if are_all_named => {
                format!("Answer: true. {others} other replies win: {names}.")
            }
            others => format!("Answer: true. {others} other replies win, such as {names}."),
        }
    }

    /// Explains the classic answer by the regions around `x`.
    fn regions(&self, out: &mut impl Write, x: i32) -> io::Result<()> {
        let regions = self.solution.regions();
        let score = self.solution.score();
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
            let size = count(region.size, "node");
            let node = self.position.name(region.node);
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

    /// Writes each list that the solution has.
    fn lists(&self, out: &mut impl Write) -> io::Result<()> {
        if let Some(mover) = self.solution.to_move() {
            self.rated_moves(out, mover, self.solution.top_moves())?;
        }
        self.moves(out, "The moves so far", self.solution.played())?;
        self.moves(out, "A perfect game from here", self.solution.line())
    }

    fn rated_moves(
        &self,
        out: &mut impl Write,
        mover: Player,
        moves: &[RatedMove],
    ) -> io::Result<()> {
        let name = |rated: &RatedMove| self.position.name(rated.node).to_string();
        let Some(widest) = moves.iter().map(|rated| name(rated).width()).max() else {
            return Ok(());
        };
        writeln!(out, "\nMoves for the {mover} player, best first:")?;
        for rated in moves {
            let node = name(rated);
            let padding = widest.min(WIDEST_ALIGNED_NAME).saturating_sub(node.width());
            let result = match rated.score.outcome().winner() {
                Some(winner) if winner == mover => "wins ",
                Some(_) => "loses",
                None => "draws",
            };
            let score = score_for(rated.score, mover);
            writeln!(out, "  node {node}{:padding$}  {result} {score}", "")?;
        }
        Ok(())
    }

    fn moves(&self, out: &mut impl Write, title: &str, moves: &[Move]) -> io::Result<()> {
        if !moves.is_empty() {
            writeln!(out, "\n{title}:")?;
        }
        // A player who moves several times running does so because the other must pass.
        for run in moves.chunk_by(|a, b| a.player == b.player) {
            let Move { player, node, .. } = run[0];
            write!(out, "  {player:6}  {}", self.position.name(node))?;
            for later in &run[1..] {
                write!(out, ", {}", self.position.name(later.node))?;
            }
            if run.len() > 1 {
                write!(out, "  (the {} player must pass)", player.opponent())?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

/// Who wins, and how.
pub(super) fn verdict(position: &InputPosition, solution: &Solution) -> String {
    let score = solution.score();
    let winner = solution.outcome().winner();
    let result = match winner {
        Some(winner) => format!("The {winner} player wins {}", score_for(score, winner)),
        None => format!("It is a draw, {}", score_for(score, Player::First)),
    };
    let (Some(mover), Some(best_move)) = (solution.to_move(), solution.best_move()) else {
        return format!("{result}. The game is over.");
    };
    let node = position.name(best_move);
    if winner == Some(mover) {
        let verb = if position.x.is_some() { "taking" } else { "opening at" };
        format!("{result} by {verb} node {node}.")
    } else {
        format!("{result}. The {mover} player's best move is node {node}.")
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
