//! A board as an SVG. It brings its own background, so that it reads on a page of any color.

mod pen;

use svg::{
    Document, Node,
    node::element::{Group, Rectangle, Title},
};
use treecolor_client::Player;

use self::pen::{Pen, moved};
use super::{
    board::{Board, Mark, MoveRole, View},
    layout::{Canvas, Extent, Layout, Spot},
    outline::OutlineItem,
};
use crate::terminal::{Escaped, count, shorten};

const CANVAS: Canvas = Canvas { width: 2200, levels: 100, gap: 12, lone_child_offset: 26, extent };
const MARGIN: i32 = 28;
const LEVEL: i32 = 64;
/// The height of a line of the heading or the legend.
const LINE: i32 = 26;
const CAPTION_LENGTH: usize = 72;
const TITLE_LENGTH: usize = 140;

/// Returns the text of the SVG file. `caption` is escaped here, so it may come from the input.
pub(crate) fn draw(board: &Board<'_>, title: &str, caption: Option<&str>) -> String {
    let pen = Pen::from_environment();
    let layout = Layout::fit(board, CANVAS);
    // The `svg` crate escapes markup, and `Escaped` the characters that XML does not allow at all.
    let caption = caption.map(|text| shorten(Escaped(text).to_string(), CAPTION_LENGTH));
    let title = &shorten(title.to_owned(), TITLE_LENGTH);
    let legend = legend(pen, board, &layout);

    let mut widths = vec![layout.width, pen::text_width(title, 16)];
    widths.extend(caption.as_ref().map(|caption| pen::text_width(caption, 13)));
    widths.extend(legend.iter().map(|row| row.width));
    let width = 2 * MARGIN + widths.into_iter().fold(0, i32::max);
    let heading_lines = if caption.is_some() { 3 } else { 2 };
    let tree_top = MARGIN + LINE * heading_lines + 8;
    let legend_top = tree_top + LEVEL * (layout.levels as i32 - 1) + 2 * LINE;
    let height = legend_top + LINE * (legend.len() as i32 - 1) + MARGIN;

    let card = Rectangle::new().set("x", 0.5).set("y", 0.5).set("rx", 12);
    let card = card.set("width", width - 1).set("height", height - 1);
    let mut document = Document::new()
        .set("viewBox", (0, 0, width, height))
        .set("width", width)
        .set("height", height)
        .set("role", "img")
        .set("font-family", "Helvetica, Arial, sans-serif")
        .set("font-size", 13)
        .set("text-anchor", "middle")
        .add(Title::new(title))
        .add(card.set("fill", pen::PAPER).set("stroke", "#d0d0d0"));
    let heading = pen::text(title, (width / 2, MARGIN + 6), pen::INK);
    document.append(heading.set("font-size", 16).set("font-weight", "bold"));
    if let Some(caption) = &caption {
        document.append(pen::text(caption, (width / 2, MARGIN + 6 + LINE), pen::FAINT_INK));
    }
    document.append(moved(tree(pen, &layout), ((width - layout.width) / 2, tree_top)));
    for (row, line) in legend.into_iter().zip(0..) {
        document.append(moved(row.group, ((width - row.width) / 2, legend_top + line * LINE)));
    }
    format!("{document}\n")
}

fn tree(pen: Pen, layout: &Layout) -> Group {
    let point = |spot: Spot| (spot.center, LEVEL * spot.level as i32);
    let mut group = Group::new();
    for (parent, spot) in layout.placed() {
        for &child in &parent.children {
            let owner = layout.items[child].mark.owner;
            let shared_owner = if owner == parent.mark.owner { owner } else { None };
            let to = point(layout.spots[child]);
            group.append(pen.edge(point(spot), to, shared_owner, parent.is_fold()));
        }
    }
    for (item, spot) in layout.placed() {
        group.append(moved(pen.node(&item.label, item.mark, item.is_fold()), point(spot)));
    }
    group
}

/// A line of the legend.
struct LegendLine {
    group: Group,
    width: i32,
}

impl LegendLine {
    fn new(samples: impl IntoIterator<Item = (Group, String)>) -> Self {
        const SIGN: i32 = 26;
        const SPACE: i32 = 14;
        let mut group = Group::new();
        let mut width = 0;
        for (sign, meaning) in samples {
            group.append(moved(sign, (width + 10, 0)));
            let text = pen::text(&meaning, (width + SIGN, 0), pen::FAINT_INK);
            group.append(text.set("text-anchor", "start"));
            width += SIGN + pen::text_width(&meaning, 12) + SPACE;
        }
        Self { group, width: width - SPACE }
    }
}

fn legend(pen: Pen, board: &Board<'_>, layout: &Layout) -> Vec<LegendLine> {
    let players = [Player::First, Player::Second].map(|player| {
        let meaning =
            format!("{player} player gets {}", count(board.nodes_owned_by(player), "node"));
        (pen.swatch(Mark { owner: Some(player), ..Mark::default() }, false), meaning)
    });
    let roles = [(MoveRole::X, "opening"), (MoveRole::Y, "reply"), (MoveRole::Best, "best move")];
    let mut samples: Vec<_> = roles
        .into_iter()
        .filter(|&(role, _)| layout.shows(|item| item.mark.role == Some(role)))
        .map(|(role, meaning)| (pen.badge(role), meaning.to_owned()))
        .collect();
    if layout.shows(|item| item.mark.is_colored) {
        let solid = Mark { is_colored: true, ..Mark::default() };
        samples.push((pen.swatch(solid, false), "solid: played".to_owned()));
    }
    if layout.shows(OutlineItem::is_fold) {
        samples.push((pen.swatch(Mark::default(), true), "+N folded nodes".to_owned()));
    }
    match board.view {
        View::Empty if samples.is_empty() => Vec::new(),
        View::Empty => vec![LegendLine::new(samples)],
        _ => vec![LegendLine::new(players), LegendLine::new(samples)],
    }
}

fn extent(item: &OutlineItem) -> Extent {
    let half = pen::node_width(&item.label) / 2;
    Extent { start: -half, end: half }
}
