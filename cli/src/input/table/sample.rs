//! The first rows of a table, as each possible separator cuts them.

use std::{cmp::Reverse, io};

use super::{
    reader::RowReader,
    row::{Row, SPACES},
};
use crate::input::{columns, options::Options, source::Source, word};

/// If several separators fit equally well the first wins, since a table of semicolons may hold
/// decimal commas. Spaces are tried after all of these.
pub(in crate::input) const SEPARATORS: [char; 8] = ['│', '┆', '|', '\t', ';', '；', ',', '，'];

/// How many lines the layout is worked out from, and how many bytes of them at most.
const SAMPLED_LINES: usize = 300;
const SAMPLED_BYTES: usize = 16 << 20;

pub(super) struct Sample {
    pub(super) separator: char,
    pub(super) rows: Vec<Row>,
}

/// A sample for each separator that the first lines have. Those that split the most rows come first.
pub(super) fn take(source: &mut Source<'_>) -> io::Result<Vec<Sample>> {
    let text = first_lines(source)?;
    let text = String::from_utf8_lossy(&text);
    let mut samples = Vec::new();
    for separator in SEPARATORS.into_iter().filter(|&it| text.contains(it)).chain([SPACES]) {
        samples.push(Sample::cut(&text, source.line, separator, source.options)?);
    }
    samples.sort_by_key(|sample| {
        (sample.separator == SPACES, Reverse(sample.count(|row| row.len() > 1)))
    });
    Ok(samples)
}

fn first_lines(source: &mut Source<'_>) -> io::Result<Vec<u8>> {
    let mut lines = 0;
    let mut lone_numbers = 0;
    source.look_ahead(b'\n', SAMPLED_BYTES, |line| {
        lines += usize::from(line.ends_with('\n') && !line.trim().is_empty());
        lone_numbers += usize::from(word::is_number(line.trim()));
        // In a contest's tests, stop at the first edge, so that each is answered as it comes.
        let is_first_edge_of_tests = lone_numbers >= 2 && lines == lone_numbers + 1;
        lines < SAMPLED_LINES && !is_first_edge_of_tests
    })
}

impl Sample {
    fn cut(text: &str, first_line: u64, separator: char, options: &Options) -> io::Result<Self> {
        let mut source = Source::new(text.as_bytes(), options);
        source.line = first_line;
        let mut reader = RowReader::new(&mut source, separator);
        let mut row = Row::default();
        let mut rows = Vec::new();
        while reader.read(&mut row)? {
            if row.closing_count().is_none() {
                rows.push(row.clone());
            }
            // The sample may hold many games, so their sizes must not add up.
            reader.begin_game();
        }
        Ok(Self { separator, rows })
    }

    /// How many rows fit, leaving out those that start like a comment.
    pub(super) fn count(&self, fits: impl Fn(&Row) -> bool) -> usize {
        self.rows.iter().filter(|row| !row.has_comment_sign() && fits(row)).count()
    }

    /// The names in the row at `index`, taken as a header. A column of row numbers has an empty one.
    pub(super) fn names(&self, index: usize) -> Vec<&str> {
        let row = &self.rows[index];
        let is_comment_sign =
            |cell: &&str| self.separator == SPACES && ["#", "%", "//"].contains(cell);
        // This is what pandas calls its row numbers once it has read them back.
        let without_stand_in = |name| if name == "Unnamed: 0" { "" } else { name };
        let mut names: Vec<_> =
            row.cells().skip_while(is_comment_sign).map(without_stand_in).collect();

        // R and pandas may also leave that column out of the header.
        let may_be_header = !row.has_comment_sign() && (names.len() > 1 || names == ["0"]);
        if may_be_header && self.has_row_numbers(index + 1, names.len() + 1) {
            names.insert(0, "");
        }
        names
    }

    /// Advice for a fault, if the parents under the header at `index` seem to be row numbers.
    pub(super) fn note_on_row_numbers(&self, index: usize) -> String {
        let names = self.names(index);
        if names.first() != Some(&"") {
            return String::new();
        }
        let rows: Vec<_> = self.rows[index + 1..].iter().map(|row| row.cells().collect()).collect();
        columns::advise_row_numbers(&names, &rows).unwrap_or_default()
    }

    /// Whether the rows from `start` on have `width` cells, and the first of those keeps rising.
    pub(super) fn has_row_numbers(&self, start: usize, width: usize) -> bool {
        let rows = &self.rows[start..];
        let first_cells = rows.iter().map(|row| word::whole_number(row.cell(0)));
        rows.len() > 1
            && rows.iter().all(|row| row.len() == width && word::is_number(row.cell(0)))
            && rows.iter().any(|row| !row.cell(width - 1).is_empty())
            && first_cells.is_sorted_by(|above, below| above < below)
    }
}
