//! The shapes of the SVG, each centered on the origin. A node's shape shows its owner, so the
//! picture can be read without color.

use std::env;

use svg::node::element::{Circle, Group, Path, Polygon, Rectangle, Text, path::Data};
use treecolor_client::Player;

use crate::picture::board::{Mark, MoveRole};

pub(super) const PAPER: &str = "#ffffff";
pub(super) const INK: &str = "#1f1f1f";
pub(super) const FAINT_INK: &str = "#595959";

const NODE: i32 = 30;
const STAR: &str =
    "0,-11 3.2,-4.4 10.5,-3.4 5.2,1.7 6.5,8.9 0,5.5 -6.5,8.9 -5.2,1.7 -10.5,-3.4 -3.2,-4.4";

pub(super) type Point = (i32, i32);

#[derive(Clone, Copy, Debug)]
pub(super) struct Pen {
    has_color: bool,
}

impl Pen {
    pub(super) fn from_environment() -> Self {
        Self { has_color: env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) }
    }

    pub(super) fn node(self, label: &str, mark: Mark, is_fold: bool) -> Group {
        let width = node_width(label);
        let label = text(label, (0, 0), if mark.is_colored { PAPER } else { INK });
        let label = if mark.role.is_some() { label.set("font-weight", "bold") } else { label };
        let node = Group::new().add(self.body(width, NODE, mark, is_fold)).add(label);
        match mark.role {
            None | Some(MoveRole::Move) => node,
            Some(role) => node.add(moved(self.badge(role), (width / 2 - 1, -NODE / 2))),
        }
    }

    /// A small node without a label, for the legend.
    pub(super) fn swatch(self, mark: Mark, is_fold: bool) -> Group {
        Group::new().add(self.body(16, 16, mark, is_fold))
    }

    pub(super) fn badge(self, role: MoveRole) -> Group {
        let letter = match role {
            MoveRole::X => "x",
            MoveRole::Y => "y",
            MoveRole::Move => return Group::new(),
            MoveRole::Best => {
                let fill = if self.has_color { "#ffc933" } else { INK };
                let star = Polygon::new().set("points", STAR).set("stroke-linejoin", "round");
                return Group::new().add(star.set("fill", fill).set("stroke", INK));
            }
        };
        let disc = Circle::new().set("r", 9).set("fill", INK).set("stroke", PAPER);
        Group::new().add(disc).add(text(letter, (0, -2), PAPER).set("font-weight", "bold"))
    }

    /// Draws an edge. `owner` is the player who has both ends, if one does, and `skips` says that
    /// it starts at a fold. It is a curve that stays between the two levels, since a long straight
    /// line would pass behind other nodes.
    pub(super) fn edge(self, from: Point, to: Point, owner: Option<Player>, skips: bool) -> Path {
        let (from_x, from_y) = from;
        let (to_x, to_y) = to;
        let top = from_y + NODE / 2;
        let bottom = to_y - NODE / 2;
        let first_control = (from_x + (to_x - from_x) / 8, top + (bottom - top) / 2);
        let second_control = (to_x, top + (bottom - top) / 4);
        let curve = Data::new().move_to((from_x, top)).cubic_curve_to((
            first_control,
            second_control,
            (to_x, bottom),
        ));
        let edge = Path::new().set("d", curve).set("fill", "none");
        let (strong, _) = self.shades(owner);
        let edge = edge.set("stroke", strong).set("stroke-width", 1.5);
        if skips { edge.set("stroke-dasharray", "2 3") } else { edge }
    }

    fn body(self, width: i32, height: i32, mark: Mark, is_fold: bool) -> Rectangle {
        let (strong, pale) = self.shades(mark.owner);
        let fill = match (mark.is_colored, is_fold) {
            (true, _) => strong,
            (false, true) => PAPER,
            (false, false) => pale,
        };
        let body = Rectangle::new()
            .set("x", -width / 2)
            .set("y", -height / 2)
            .set("width", width)
            .set("height", height)
            .set("rx", if mark.owner == Some(Player::Second) { height / 2 } else { 3 })
            .set("fill", fill)
            .set("stroke", strong)
            .set("stroke-width", if mark.role == Some(MoveRole::Best) { 3.0 } else { 1.5 });
        if is_fold { body.set("stroke-dasharray", "4 3") } else { body }
    }

    /// The strong and the pale shade of a player's color.
    fn shades(self, owner: Option<Player>) -> (&'static str, &'static str) {
        match (owner, self.has_color) {
            (Some(Player::First), true) => ("#c4352b", "#fde3df"),
            (Some(Player::Second), true) => ("#1f66c1", "#dceafc"),
            (Some(Player::First), false) => ("#333333", "#d9d9d9"),
            (Some(Player::Second), false) => ("#333333", PAPER),
            (None, _) => ("#808080", PAPER),
        }
    }
}

/// Text that is centered on `(x, y)`. It is moved down by hand, since not every viewer knows
/// `dominant-baseline`.
pub(super) fn text(content: &str, (x, y): Point, fill: &str) -> Text {
    Text::new(content).set("x", x).set("y", y + 5).set("fill", fill)
}

pub(super) fn node_width(label: &str) -> i32 {
    let is_number = label.bytes().all(|byte| byte.is_ascii_digit() || byte == b'+');
    let label_width = if is_number { 8 * label.len() as i32 } else { text_width(label, 14) };
    NODE.max(label_width + 14)
}

/// Estimates the width of `text`. The estimate is generous, since the viewer chooses the font.
pub(super) fn text_width(text: &str, font_size: i32) -> i32 {
    let tenths = text.chars().map(|c| if c.is_ascii() && !c.is_uppercase() { 6 } else { 10 });
    tenths.sum::<i32>() * font_size / 10
}

pub(super) fn moved(group: Group, (x, y): Point) -> Group {
    group.set("transform", format!("translate({x} {y})"))
}
