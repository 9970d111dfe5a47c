//! Cutting a table into rows and cells.

use std::ops::ControlFlow;

use csv::{ReaderBuilder, StringRecord, Trim};

use crate::input::{fault::offset_of, number};

/// The delimiter that gives the most rows of two integers near the top. `None` is white space.
pub(super) fn find_delimiter(text: &str) -> Option<u8> {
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
pub(super) fn each_row<B>(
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

pub(super) fn is_number(cell: &str) -> bool {
    number::is_integer(cell) || number::read(cell).is_ok()
}
