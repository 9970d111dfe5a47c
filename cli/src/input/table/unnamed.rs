//! The layout of a table in which no header names the two columns.
//!
//! They are then those of `--columns`, the only two that are filled, or the only two that hold whole
//! numbers.

use regex::regex;

use super::{
    layout::{Games, Header, Layout, may_be_edge},
    row::{Row, SPACES},
    sample::Sample,
};
use crate::input::{
    columns::{self, Column, Columns},
    edges::Ends,
    fault::Fault,
    keys::Allowed,
    options::Options,
    word::{self, Word},
};

/// Columns after this many are not searched for numbers.
const MOST_COLUMNS: usize = 1000;

const NOT_CLEAR: &str = "it is not clear which two columns hold the edges; choose them with \
                         --columns CHILD,PARENT, or name them in a header such as child,parent";

/// A sample without its titles and notes.
struct Body<'a> {
    /// The index of the row above the data, which may be a title or a header.
    above: Option<usize>,
    /// The cells of that row.
    names: Vec<&'a str>,
    /// The rows of data, of which there is at least one.
    rows: Vec<&'a Row>,
    width: usize,
}

/// Finds the layout, or `None` if the sample has no rows of data.
pub(super) fn layout(sample: &Sample, options: &Options) -> Option<Result<Layout, Fault>> {
    let body = Body::of(sample, options)?;
    let line = body.rows[0].line;
    if body.starts_with_counts() && options.skip_rows != Some(line - 1) {
        return Some(Err(may_be_edge(line, "counts, since no other row is as long")));
    }

    let filled = body.filled_columns();
    let is_ragged = filled.len() > 2 || options.columns.is_some();
    let columns = match &options.columns {
        Some(flag) => columns::by_flag(flag, &[]),
        None => body.only_two_columns(filled).ok_or_else(|| {
            let note = body.above.map(|index| sample.note_on_row_numbers(index));
            NOT_CLEAR.to_owned() + &note.unwrap_or_default()
        }),
    };
    let layout = columns.map(|columns| Layout {
        separator: sample.separator,
        line,
        header: body.header(sample.separator),
        games: body.games(),
        candidates: vec![columns],
        width: body.width.max(2),
        is_ragged,
        note: String::new(),
    });
    Some(layout.map_err(|cause| Fault::at(line, cause)))
}

impl<'a> Body<'a> {
    fn of(sample: &'a Sample, options: &Options) -> Option<Self> {
        // The last row is the surest to be data, so it shows what data looks like.
        let model = sample.rows.iter().rfind(|row| row.len() > 1 && !row.has_comment_sign());
        let has_names =
            options.columns.is_some() && model.is_some_and(|model| model.count_numbers() < 2);
        // Above names, only a row of one cell is known to be a title.
        let is_title = |row: &Row| {
            row.may_stand_above_numbers() && (!has_names || row.filled_cells().count() < 2)
        };
        let is_note = |row: &Row| {
            let width = model.unwrap_or(row).len();
            row.is_comment(width) || (row.has_comment_sign() && row.len() != width)
        };

        let mut first = sample.rows.iter().position(|row| !is_note(row) && !is_title(row))?;
        if is_header_of_data_frame(sample, first) {
            first += 1;
        }
        let above = first.checked_sub(1);
        let names = above.map_or(Vec::new(), |index| sample.names(index));
        let rows: Vec<_> = sample.rows[first..].iter().filter(|row| !is_note(row)).collect();
        let width = rows.iter().map(|row| row.len()).max()?;
        Some(Self { above, names, rows, width })
    }

    /// Whether the first row has three or more numbers and nothing else, and no other row is as
    /// long. Contests start so, with n, m and k.
    fn starts_with_counts(&self) -> bool {
        let numbers = self.rows[0].count_numbers();
        let others = &self.rows[1..];
        numbers > 2
            && numbers == self.rows[0].filled_cells().count()
            && !others.is_empty()
            && others.iter().all(|row| row.fits_in(numbers - 1))
    }

    /// The positions of the columns that hold anything, but for row numbers under an empty name.
    fn filled_columns(&self) -> Vec<usize> {
        let has_header = self.names.len() == self.width;
        let row_numbers =
            self.names.iter().take_while(|name| has_header && name.is_empty()).count();
        let positions = row_numbers..self.width.min(MOST_COLUMNS);
        positions.filter(|&position| self.cells(position).any(|cell| !cell.is_empty())).collect()
    }

    fn only_two_columns(&self, mut filled: Vec<usize>) -> Option<Columns> {
        // Under three or more unknown names, two columns of numbers may be anything, as `id` and
        // `age` are.
        let names = self.names.iter().filter(|name| !name.is_empty()).count();
        if filled.len() > 2 && names <= 2 {
            filled.retain(|&position| holds_whole_numbers(self.cells(position)));
        }
        let positions = match filled[..] {
            [first, second] => [first, second],
            // The sample has no edge, so what is wrong is found when the rows are read.
            [] => [0, 1],
            _ => return None,
        };
        let [first, second] = positions.map(|position| Column::at(position, &[]));
        Some(Columns::new(first, second, Ends::Unnamed, Allowed::Values))
    }

    fn header(&self, separator: char) -> Header {
        let counts =
            regex!(r"(?i)^\W*(n|v|(num\w*? ?)?(nodes|vertices)) (m|e|(num\w*? ?)?edges)\s*$");
        if counts.is_match(&self.names.join(" ")) {
            Header::Counts
        } else if self.names.len() > 1 && separator != SPACES {
            Header::Unknown
        } else {
            // Words between spaces are more likely a title.
            Header::None
        }
    }

    fn games(&self) -> Games {
        match self.rows[..] {
            [count, n, ..] if count.lone_number().is_some() && n.lone_number().is_some() => {
                Games::Tests
            }
            _ => Games::One,
        }
    }

    /// The cells of one column, leaving out rows such as an n that have no columns.
    fn cells(&self, position: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().filter(|row| row.len() > 1).map(move |row| row.cell(position))
    }
}

/// Whether the row at `index` is `,0,1`, as pandas writes it above numbered rows.
fn is_header_of_data_frame(sample: &Sample, index: usize) -> bool {
    let row = &sample.rows[index];
    sample.names(index).first() == Some(&"")
        && row.counts_columns()
        && sample.has_row_numbers(index + 1, row.filled_cells().count() + 1)
}

/// Whether at least half of the cells are whole numbers, and none is a fraction. A typo must not
/// hide a column, or two others could be taken.
fn holds_whole_numbers<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let filled = cells.filter(|cell| !Word::new(cell).is_null());
    let (numbers, texts): (Vec<_>, Vec<_>) = filled.partition(|cell| word::is_number(cell));
    let is_fraction = |cell: &&str| cell.replace(',', ".").parse::<f64>().is_ok();
    !numbers.is_empty() && numbers.len() >= texts.len() && !texts.iter().any(is_fraction)
}
