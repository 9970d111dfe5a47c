//! An edge table, as typed or as a spreadsheet saves it.

use std::ops::ControlFlow;

use csv::{ReaderBuilder, StringRecord, Trim};
use treecolor_client::Reason;

use super::{Draft, Fault, Given, Place, Shape, fault::offset_of, no_tree, number};

/// The names of a parent's column and its child's.
const COLUMN_NAMES: [[&str; 2]; 6] = [
    ["parent", "child"],
    ["parent", "id"],
    ["parent", "node"],
    ["source", "target"],
    ["from", "to"],
    ["src", "dst"],
];

/// Headers that make the row below them the counts of nodes and edges.
const COUNT_NAMES: [[&str; 2]; 2] = [["n", "m"], ["nodes", "edges"]];

/// How a root's parent is written.
const NOBODY: [&str; 8] = ["", "-1", "null", "none", "nil", "nan", "na", "n/a"];

pub(super) fn read(text: &str) -> Result<Draft, Fault> {
    let delimiter = find_delimiter(text);
    let mut table = Table { text, is_spaced: delimiter.is_none(), ..Table::default() };
    let read = each_row(text, delimiter, |offset, cells| match table.add(offset, cells) {
        Ok(()) => ControlFlow::Continue(()),
        Err(fault) => ControlFlow::Break(fault),
    });
    read.break_value().map_or_else(|| table.finish(), Err)
}

/// The delimiter that gives the most rows of two integers near the top. `None` is white space.
fn find_delimiter(text: &str) -> Option<u8> {
    let top = &text[..text.floor_char_boundary(16 << 10)];
    let edges = |&delimiter: &Option<u8>| {
        let mut edges = 0;
        _ = each_row(top, delimiter, |_, cells| {
            edges += usize::from(cells.iter().filter(|cell| is_number(cell)).count() >= 2);
            ControlFlow::<()>::Continue(())
        });
        (edges, delimiter.is_none_or(|byte| top.contains(char::from(byte))))
    };
    // Of equals the last is taken: a decimal comma may stand in a table of semicolons.
    [None, Some(b'|'), Some(b','), Some(b';'), Some(b'\t')].into_iter().max_by_key(edges).flatten()
}

/// Visits the cells of each row, with the offset at which it starts.
fn each_row<B>(
    text: &str,
    delimiter: Option<u8>,
    mut visit: impl FnMut(usize, &StringRecord) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let mut cells = StringRecord::new();
    let Some(delimiter) = delimiter else {
        return text.lines().try_for_each(|line| {
            cells.clear();
            cells.extend(
                line.split(|c: char| c.is_whitespace() || c == '，')
                    .filter(|cell| !cell.is_empty()),
            );
            visit(offset_of(line, text), &cells)
        });
    };
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    let mut rows = builder.from_reader(text.as_bytes());
    // A flexible reader of a string in memory has no way to fail.
    while let Ok(true) = rows.read_record(&mut cells) {
        let start = cells.position().map_or(0, |position| position.byte() as usize);
        visit(text.len() - text[start..].trim_start_matches('\n').len(), &cells)?;
    }
    ControlFlow::Continue(())
}

fn is_number(cell: &str) -> bool {
    number::is_integer(cell) || number::read(cell).is_ok()
}

fn is_nobody(cell: &str) -> bool {
    NOBODY.iter().any(|nobody| cell.eq_ignore_ascii_case(nobody))
}

/// What the last row above the numbers says of the columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Header {
    #[default]
    None,
    /// It names two columns, in words of its own.
    Unknown,
    Counts,
    Named {
        parent: usize,
        child: usize,
        width: usize,
    },
}

#[derive(Debug, Default)]
struct Table<'a> {
    text: &'a str,
    is_spaced: bool,
    header: Header,
    /// The offset of the first row of numbers.
    first_row: Option<usize>,
    n: Option<i32>,
    /// The node of a row without a parent, and that row's offset.
    root: Option<(i32, usize)>,
    edges: Vec<(i32, i32)>,
}

impl Table<'_> {
    fn add(&mut self, row: usize, cells: &StringRecord) -> Result<(), Fault> {
        let mut filled = cells.iter().filter(|cell| !cell.is_empty());
        let Some(first) = filled.next() else { return Ok(()) };
        if self.first_row.is_none() && is_title(cells) {
            self.read_header(cells);
            return Ok(());
        }
        let is_first = *self.first_row.get_or_insert(row) == row;
        let (parent, child) = match (self.header, filled.next(), filled.count()) {
            (Header::Counts, Some(_), 0) if is_first => {
                self.n = Some(self.number(row, first)?);
                return Ok(());
            }
            (Header::None | Header::Unknown, None, _) if is_first && cells.len() == 1 => {
                self.n = Some(self.number(row, first)?);
                return Ok(());
            }
            (Header::Named { width, .. }, ..)
                if cells.iter().skip(width).any(|cell| !cell.is_empty()) =>
            {
                return Err(self.fault(row, "the row has more columns than the header"));
            }
            // Spaces cannot show which cell is empty.
            (Header::Named { width: 2, .. }, None, _) if cells.len() == 1 => ("", first),
            (Header::Named { width, .. }, ..) if self.is_spaced && cells.len() < width => {
                return Err(
                    self.fault(row, "the row has fewer columns than the header; use commas")
                );
            }
            (Header::Named { parent, child, .. }, ..) => {
                (cells.get(parent).unwrap_or(""), cells.get(child).unwrap_or(""))
            }
            (_, None, _) if cells.len() == 1 => {
                self.number(row, first)?;
                return Err(self.fault(row, "the row has one value, but an edge takes two"));
            }
            (_, None, _) => ("", first),
            (_, Some(second), 0) if is_nobody(second) => (second, first),
            (_, Some(second), 0) => (first, second),
            (_, Some(_), more) => {
                let advice = "keep two, or name them in a header, such as parent and child; \
                              a list needs brackets unless it is the only line";
                return Err(self.fault(row, format!("the row has {} columns; {advice}", more + 2)));
            }
        };

        if !is_nobody(parent) {
            self.edges.push((self.number(row, parent)?, self.number(row, child)?));
        } else if let Some((root, _)) = self.root.replace((self.number(row, child)?, row)) {
            let cause = format!(
                "node {child} has no parent, and neither has node {root}; a tree has one root"
            );
            return Err(self.fault(row, cause).because(Reason::NotATree));
        }
        Ok(())
    }

    fn read_header(&mut self, cells: &StringRecord) {
        let simplify = |cell: &str| {
            let name = cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
            name.strip_suffix("id").filter(|stem| !stem.is_empty()).unwrap_or(&name).to_owned()
        };
        let names: Vec<_> =
            cells.iter().skip_while(|&cell| self.is_spaced && cell == "#").map(simplify).collect();
        let only = |name: &str| {
            let mut places = (0..names.len()).filter(|&place| names[place] == name);
            places.next().filter(|_| places.next().is_none())
        };
        let both = |[a, b]: &[&str; 2]| only(a).zip(only(b));
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
        self.header = match COLUMN_NAMES.iter().find_map(both) {
            Some((parent, child)) => Header::Named { parent, child, width: names.len() },
            None if filled == 2 && COUNT_NAMES.iter().find_map(both).is_some() => Header::Counts,
            None if filled == 2 && !self.is_spaced => Header::Unknown,
            // A row of units or dashes may stand below the names.
            None => self.header,
        };
    }

    fn finish(mut self) -> Result<Draft, Fault> {
        let Some(first_row) = self.first_row else {
            return Err(no_tree(Place::START, "no row holds two whole numbers"));
        };
        if let (Header::None, None, None, Some(&(a, b))) =
            (self.header, self.n, self.root, self.edges.first())
            && usize::try_from(b) == Ok(self.edges.len() - 1)
            && i64::from(a) == i64::from(b) + 1
        {
            let cause = "the first row is ambiguous: it may be the counts of nodes and edges, or an \
                         edge; delete it, or put the header \"source target\" above it";
            return Err(self.fault(first_row, cause));
        }
        if let Some((root, row)) = self.root {
            match self.edges.iter().position(|&(a, b)| a == root || b == root) {
                Some(at) if self.edges[0].0 != root => self.put_first(at, root),
                Some(_) => {}
                None if self.edges.is_empty() => {
                    return Ok(Draft { shape: Shape::LevelOrder(vec![root]), given: self.given() });
                }
                // A spreadsheet pads the line that holds n.
                None if row == first_row
                    && usize::try_from(root) == Ok(self.edges.len() + 1)
                    && self.header == Header::None => {}
                None => {
                    let cause = format!("node {root} is not connected to the rest");
                    return Err(self.fault(row, cause).because(Reason::NotATree));
                }
            }
        }
        Ok(Draft { given: self.given(), shape: Shape::Edges(self.edges) })
    }

    /// The first source is drawn as the root.
    fn put_first(&mut self, at: usize, root: i32) {
        let (a, b) = self.edges[at];
        self.edges[at] = (root, if a == root { b } else { a });
        self.edges.swap(0, at);
    }

    fn given(&self) -> Given {
        Given { n: self.n, ..Given::default() }
    }

    fn number(&self, row: usize, cell: &str) -> Result<i32, Fault> {
        let fault = |cause: String| {
            let line = self.text[row..].lines().next().unwrap_or("");
            self.fault(row + line.find(cell).unwrap_or(0), cause)
        };
        match number::read(cell) {
            _ if cell.is_empty() => Err(fault("the row names no node".to_owned())),
            Ok(value @ ..0) => Err(fault(format!("{value} is negative; node values start at 0"))),
            read => read.map_err(fault),
        }
    }

    fn fault(&self, offset: usize, cause: impl AsRef<str>) -> Fault {
        Fault::within(self.text, Place::START, offset, cause)
    }
}

/// A row with no integer is a title or a header, unless it looks like an edge gone wrong.
fn is_title(cells: &StringRecord) -> bool {
    let filled = || cells.iter().filter(|cell| !cell.is_empty());
    let is_spoiled_edge = filled().count() == 2
        && filled().all(|cell| cell.starts_with(|c: char| c.is_ascii_digit()));
    filled().next().is_some_and(|cell| cell.starts_with('#'))
        || !(filled().any(is_number) || is_spoiled_edge)
}
