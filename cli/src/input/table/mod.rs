//! A table with an edge in each row. Contest input is such a table too, with n above the edges, and
//! perhaps a count of tests above that.
//!
//! 1. The first lines are cut into a [`sample`] for each separator that they have.
//! 2. The [`layout`] comes from the first sample with a header that is [`named`] in known words.
//!    If none has one, it comes from the sample with the most rows of numbers, as an [`unnamed`] table.
//! 3. The [`reader`] then cuts the whole text, and each [`row`] is added to its [`game`].

mod game;
mod layout;
mod named;
mod reader;
mod row;
mod sample;
mod unnamed;

use std::{cmp::Reverse, io};

pub(super) use self::sample::SEPARATORS;
use self::{
    game::TableGame,
    layout::{Games, Header, Layout},
    reader::RowReader,
    row::Row,
    sample::Sample,
};
use super::{draft::Emit, fault::Fault, options::Options, source::Source, word};

pub(super) fn read(source: &mut Source<'_>, emit: Emit<'_>) -> io::Result<()> {
    let options = source.options;
    let layout = match find_layout(&sample::take(source)?, options) {
        Some(Ok(layout)) => layout,
        Some(Err(fault)) => return emit(fault.into()),
        None => return Ok(()),
    };
    source.skip_lines(layout.line - source.line)?;
    let reader = RowReader::new(source, layout.separator);
    let table = Table { reader, row: Row::default(), layout: &layout, options };
    match layout.games {
        Games::One => table.read_one_game(emit),
        Games::Tests => table.read_tests(emit),
    }
}

/// Finds the layout, or `None` if the text has no rows of data.
fn find_layout(samples: &[Sample], options: &Options) -> Option<Result<Layout, Fault>> {
    samples.iter().find_map(|sample| named::layout(sample, options)).or_else(|| {
        let rows_of_numbers = |sample: &Sample| sample.count(|row| row.count_numbers() > 1);
        // Of equal samples, this takes the first.
        let best = samples.iter().min_by_key(|sample| Reverse(rows_of_numbers(sample)))?;
        unnamed::layout(best, options)
    })
}

/// A table that is being read from its first row of data on.
struct Table<'s, 'a> {
    reader: RowReader<'s, 'a>,
    /// The row that was read last.
    row: Row,
    layout: &'s Layout,
    options: &'a Options,
}

impl Table<'_, '_> {
    fn read_one_game(mut self, emit: Emit<'_>) -> io::Result<()> {
        if !self.next_row()? {
            return Ok(());
        }
        let n = match self.layout.header {
            Header::Counts => word::value(self.row.cell(0)).ok(),
            Header::None | Header::Unknown if self.row.len() == 1 => self.row.lone_number(),
            _ => None,
        };
        let mut game = TableGame::new(&self.row, n, self.layout, self.options);
        while !game.has_fault() && self.next_row()? {
            game.add(&self.row);
        }
        emit(game.finish())
    }

    fn read_tests(mut self, emit: Emit<'_>) -> io::Result<()> {
        let count = if self.next_row()? { self.row.lone_number() } else { None };
        let mut current: Option<TableGame<'_>> = None;
        let mut tests = 0;
        while self.next_row()? {
            let n = self.row.lone_number();
            if let (Some(game), None) = (&mut current, n) {
                game.add(&self.row);
                continue;
            }
            let next = TableGame::new(&self.row, n, self.layout, self.options);
            if let Some(game) = current.replace(next) {
                emit(game.finish())?;
            }
            self.reader.begin_game();
            tests += 1;
        }
        if let Some(game) = current {
            emit(game.finish())?;
        }
        if let Some(count) = count.filter(|&count| count != tests) {
            let cause = format!("this counts {count} tests, but there are {tests}");
            emit(Fault::at(self.layout.line, cause).into())?;
        }
        Ok(())
    }

    /// Reads the next row that is no comment. Returns false at the end of the input.
    fn next_row(&mut self) -> io::Result<bool> {
        while self.reader.read(&mut self.row)? {
            if !self.row.is_comment(self.layout.width) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
