//! The layout of a table whose header names the two columns.

use super::{
    layout::{Games, Header, Layout},
    row::{Row, SPACES},
    sample::Sample,
};
use crate::input::{
    columns::{self, Columns},
    fault::Fault,
    options::Options,
    word,
};

/// Finds the first row that is such a header, and the layout that it gives.
pub(super) fn layout(sample: &Sample, options: &Options) -> Option<Result<Layout, Fault>> {
    let is_edge = |row: &Row| !row.has_comment_sign() && row.count_numbers() > 1;
    let first_edge = sample.rows.iter().position(is_edge);
    // A header may have numbers among its names, but none stands below an edge.
    let searched = first_edge.map_or(sample.rows.len(), |index| index + 1);
    for (index, row) in sample.rows[..searched].iter().enumerate() {
        let names = sample.names(index);
        if is_title_in_disguise(sample, index, names.len(), first_edge) {
            continue;
        }
        let candidates = match &options.columns {
            Some(flag) => Ok(Vec::from_iter(by_flag(sample, index, &names, flag))),
            None => by_header(sample, index, &names),
        };
        match candidates {
            Ok(candidates) if candidates.is_empty() => {}
            Ok(candidates) => {
                let is_chosen = options.columns.is_some();
                let note =
                    if is_chosen { String::new() } else { sample.note_on_row_numbers(index) };
                return Some(Ok(Layout {
                    separator: sample.separator,
                    line: row.last_line + 1,
                    header: Header::Known,
                    games: Games::One,
                    candidates,
                    width: names.len(),
                    is_ragged: false,
                    note,
                }));
            }
            Err(cause) => return Some(Err(Fault::at(row.line, cause))),
        }
    }
    None
}

/// Whether the row at `index`, which has `width` names, is a title even if it reads like a header,
/// as `Parent, child relations` does.
fn is_title_in_disguise(
    sample: &Sample,
    index: usize,
    width: usize,
    first_edge: Option<usize>,
) -> bool {
    const COMPARED_ROWS: usize = 20;
    let below = &sample.rows[index + 1..];

    // The real header comes next, and the numbers start at most three rows below that.
    let numbers_start_soon = first_edge.is_some_and(|edge| (index + 2..=index + 4).contains(&edge));
    if numbers_start_soon && columns::is_header(&below[0].cells().collect::<Vec<_>>()) {
        return true;
    }
    let has_its_columns =
        |row: &Row| if sample.separator == SPACES { row.len() == width } else { row.len() > 1 };
    below.len() > 1 && !below.iter().take(COMPARED_ROWS).any(has_its_columns)
}

/// The columns of `--columns`, if the row at `index` is the header that it refers to.
fn by_flag(sample: &Sample, index: usize, names: &[&str], flag: &[String; 2]) -> Option<Columns> {
    if flag.iter().all(|column| word::is_number(column)) {
        // Positions fit any row, so this one is data unless its names are known.
        let is_known = !by_header(sample, index, names).is_ok_and(|found| found.is_empty());
        if !is_known || sample.rows[index].count_numbers() > 0 {
            return None;
        }
    }
    columns::by_flag(flag, names).ok()
}

/// The candidates that the `names` in the row at `index` give, judged by all the other rows.
fn by_header(sample: &Sample, index: usize, names: &[&str]) -> Result<Vec<Columns>, String> {
    if !columns::is_header(names) {
        return Ok(Vec::new());
    }
    let mut others = Vec::new();
    for (other, row) in sample.rows.iter().enumerate() {
        if other != index && !row.is_comment(names.len()) {
            others.push(row.cells().collect());
        }
    }
    columns::by_header(names, &others)
}
