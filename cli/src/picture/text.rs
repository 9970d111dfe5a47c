//! Drawing a board as text. A node's brackets show its owner, so the picture can be read without
//! color.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use treecolor_client::Player;
use unicode_width::UnicodeWidthStr;

use super::{
    board::{Board, Mark, MoveRole, View},
    layout::{Canvas, Extent, Layout},
    outline::OutlineItem,
};
use crate::terminal::count;

const LEVELS: usize = 16;
const MARGIN: &str = "  ";

/// Text that starts in a column of a line.
#[derive(Clone, Debug)]
struct Piece {
    column: i32,
    text: String,
    style: Style,
}

/// Draws the board and its legend, for a terminal that is `columns` wide.
pub(crate) fn draw(out: &mut impl Write, board: &Board<'_>, columns: u16) -> io::Result<()> {
    let width = i32::from(columns) - MARGIN.len() as i32;
    let canvas = Canvas { width, levels: LEVELS, gap: 1, lone_child_offset: 2, extent };
    let layout = Layout::fit(board, canvas);

    // The even lines hold the nodes, and the odd ones the forks between them.
    let mut lines = vec![Vec::new(); 2 * layout.levels - 1];
    for (item, spot) in layout.placed() {
        let column = spot.center + extent(item).start;
        let text = format!("{}{}", bracketed(item), suffix(item.mark));
        lines[2 * spot.level].push(Piece { column, text, style: style(item.mark) });
        let children: Vec<_> =
            item.children.iter().map(|&child| layout.spots[child].center).collect();
        if let Some(fork) = fork(spot.center, &children, item.is_fold()) {
            lines[2 * spot.level + 1].push(fork);
        }
    }
    for line in lines {
        write_line(out, line)?;
    }
    legend(out, board, &layout)
}

fn write_line(out: &mut impl Write, mut pieces: Vec<Piece>) -> io::Result<()> {
    pieces.sort_by_key(|piece| piece.column);
    if let Some(last) = pieces.last_mut() {
        last.text.truncate(last.text.trim_end().len());
    }
    write!(out, "{MARGIN}")?;
    let mut reached = 0;
    for Piece { column, text, style } in pieces {
        let space = usize::try_from(column - reached).unwrap_or(0);
        write!(out, "{:space$}{style}{text}{style:#}", "")?;
        reached = column + text.width() as i32;
    }
    writeln!(out)
}

fn legend(out: &mut impl Write, board: &Board<'_>, layout: &Layout) -> io::Result<()> {
    if board.view == View::Empty {
        writeln!(out, "\n{MARGIN}{}", count(board.values.len() as u64, "node"))?;
    } else {
        let first = share_of(Player::First, board);
        let second = share_of(Player::Second, board);
        writeln!(out, "\n{MARGIN}{first}   {second}")?;
    }
    let signs = [("x", "opening"), ("y", "reply"), ("•", "played"), ("*", "best move")];
    let mut notes: Vec<_> = signs
        .into_iter()
        .filter(|&(sign, _)| layout.shows(|item| suffix(item.mark) == sign))
        .map(|(sign, meaning)| format!("{sign} {meaning}"))
        .collect();
    if layout.shows(OutlineItem::is_fold) {
        notes.push("+N folded nodes".to_owned());
    }
    if notes.is_empty() { Ok(()) } else { writeln!(out, "{MARGIN}{}", notes.join("   ")) }
}

/// A player's part of the legend, such as "[ ] first player gets 3 nodes".
fn share_of(player: Player, board: &Board<'_>) -> String {
    let style = color(player);
    let (open, close) = brackets(player);
    let verb = if board.view == View::Forecast { "gets" } else { "has" };
    let nodes = count(board.nodes_owned_by(player), "node");
    format!("{style}{open} {close}{style:#} {player} player {verb} {nodes}")
}

/// The lines from a parent down to its children, each given by its column.
fn fork(parent: i32, children: &[i32], is_dotted: bool) -> Option<Piece> {
    let start = parent.min(*children.first()?);
    let end = parent.max(*children.last()?);
    let stroke = |column| {
        let goes_up = column == parent;
        let goes_down = children.contains(&column);
        let goes_left = column > start;
        let goes_right = column < end;
        match (goes_up, goes_down, goes_left, goes_right) {
            (_, _, false, false) if is_dotted => '┊',
            (_, _, false, false) => '│',
            (true, true, _, _) => '┼',
            (true, false, true, true) => '┴',
            (true, false, true, false) => '┘',
            (true, false, false, true) => '└',
            (false, true, true, true) => '┬',
            (false, true, true, false) => '┐',
            (false, true, false, true) => '┌',
            (false, false, _, _) => '─',
        }
    };
    Some(Piece { column: start, text: (start..=end).map(stroke).collect(), style: Style::new() })
}

fn extent(item: &OutlineItem) -> Extent {
    let width = bracketed(item).width() as i32;
    let start = -(width / 2);
    Extent { start, end: start + width + suffix(item.mark).chars().count() as i32 }
}

fn bracketed(item: &OutlineItem) -> String {
    // A node without an owner gets spaces for brackets, so that the layout does not shift when it
    // is colored.
    let (open, close) = item.mark.owner.map_or((' ', ' '), brackets);
    format!("{open}{}{close}", item.label)
}

fn brackets(player: Player) -> (char, char) {
    match player {
        Player::First => ('[', ']'),
        Player::Second => ('(', ')'),
    }
}

fn suffix(mark: Mark) -> &'static str {
    match mark.role {
        Some(MoveRole::X) => "x",
        Some(MoveRole::Y) => "y",
        Some(MoveRole::Best) => "*",
        Some(MoveRole::Move) => "•",
        None => "",
    }
}

fn style(mark: Mark) -> Style {
    let style = mark.owner.map_or(Style::new(), color);
    match mark.role {
        Some(MoveRole::Best) => style.bold().underline(),
        _ if mark.is_colored => style.invert(),
        _ => style,
    }
}

fn color(player: Player) -> Style {
    match player {
        Player::First => AnsiColor::Red.on_default(),
        // Plain blue is next to invisible on many dark themes.
        Player::Second => AnsiColor::BrightBlue.on_default(),
    }
}
