//! The rows above a table's numbers.

use csv::StringRecord;

use super::rows::is_number;

/// The names of a parent's column and its child's.
const COLUMN_NAMES: [[&str; 2]; 6] = [
    ["parent", "child"],
    ["parent", "id"],
    ["parent", "node"],
    ["source", "target"],
    ["from", "to"],
    ["src", "dst"],
];

/// What a row above the numbers says of the columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Header {
    /// It names two columns, in words of its own.
    Unknown,
    /// The row below it holds the counts of nodes and edges.
    Counts,
    Named {
        parent: usize,
        child: usize,
        width: usize,
    },
}

impl Header {
    /// `None` is a mere title. Where cells are split by spaces, its words only look like columns.
    pub(super) fn read(cells: &StringRecord, is_spaced: bool) -> Option<Self> {
        let simplify = |cell: &str| {
            let name = cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
            name.strip_suffix("id").filter(|stem| !stem.is_empty()).unwrap_or(&name).to_owned()
        };
        let names: Vec<_> =
            cells.iter().skip_while(|&cell| is_spaced && cell == "#").map(simplify).collect();
        let only = |name: &str| {
            let mut places = (0..names.len()).filter(|&place| names[place] == name);
            places.next().filter(|_| places.next().is_none())
        };
        if let Some((parent, child)) = COLUMN_NAMES.iter().find_map(|[a, b]| only(a).zip(only(b))) {
            return Some(Self::Named { parent, child, width: names.len() });
        }

        let counts_edges = |name: &str| name == "m" || name == "e" || name.contains("edge");
        match names.iter().filter(|name| !name.is_empty()).collect::<Vec<_>>()[..] {
            [a, b] if is_spaced && a.len() + b.len() > 2 && (a != "nodes" || b != "edges") => None,
            [a, b] if counts_edges(b) && !counts_edges(a) => Some(Self::Counts),
            [_, _] => Some(Self::Unknown),
            _ => None,
        }
    }
}

/// A row with no integer is a title or a header, unless it looks like an edge that has a typo or
/// another delimiter. To skip that would be to solve another tree.
pub(super) fn is_title(cells: &StringRecord, is_spaced: bool) -> bool {
    let filled = || cells.iter().filter(|cell| !cell.is_empty());
    // A spreadsheet's errors start with the same sign as a comment.
    if filled().next().is_some_and(|cell| cell.starts_with("# ") || (is_spaced && cell == "#")) {
        return true;
    }
    let row = cells.iter().collect::<Vec<_>>().join(" ");
    let numbers = row.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let is_wordless = !row.contains(char::is_alphabetic);
    let is_spoiled_edge = filled().count() == 2
        && filled().all(|cell| cell.starts_with(|c: char| c.is_ascii_digit()));
    let has_integer = filled().any(is_number)
        || (is_wordless && row.split([',', ';', '\t', ' ', '|', '，']).any(is_number));
    !(has_integer || is_spoiled_edge || (is_wordless && numbers.count() == 2))
}
