//! Cutting text into rows and cells, once the separator is known.

use std::{
    io::{self, Cursor, Read},
    mem,
};

use csv::ReaderBuilder;

use super::row::{Row, SPACES};
use crate::input::source::{Line, Source};

pub(super) struct RowReader<'s, 'a>(csv::Reader<Lines<'s, 'a>>);

/// Gives `csv` one line at a time, so that it never reads beyond its row.
struct Lines<'s, 'a> {
    source: &'s mut Source<'a>,
    /// What `csv` is reading.
    line: Cursor<String>,
    /// All but the cells of the row that is being read.
    row: Row,
}

impl<'s, 'a> RowReader<'s, 'a> {
    pub(super) fn new(source: &'s mut Source<'a>, separator: char) -> Self {
        let row = Row { separator, ..Row::default() };
        let lines = Lines { source, line: Cursor::default(), row };
        // A separator in `csv` is one byte, so `Lines` turns any other into a tab.
        let delimiter = if separator.is_ascii() { separator as u8 } else { b'\t' };
        let mut builder = ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true);
        Self(builder.from_reader(lines))
    }

    /// Counts toward `--max-game-size` from zero.
    pub(super) fn begin_game(&mut self) {
        self.0.get_mut().source.begin_game();
    }

    /// Reads the next row that is not decoration. Returns false at the end of the input.
    pub(super) fn read(&mut self, row: &mut Row) -> io::Result<bool> {
        while self.0.read_record(&mut row.record)? {
            let read = &mut self.0.get_mut().row;
            row.line = read.line;
            row.last_line = read.last_line;
            row.separator = read.separator;
            row.is_cut = read.is_cut;
            mem::swap(&mut row.text, &mut read.text);
            read.text.clear();
            if !row.is_decoration() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Lines<'_, '_> {
    fn next_line(&mut self) -> io::Result<()> {
        let number = self.source.line;
        let row = &mut self.row;
        self.line.set_position(0);
        let line = self.line.get_mut();
        match self.source.read_line(line)? {
            Line::Read if row.separator == SPACES => make_spaces_single(line),
            Line::Read => {}
            // Every line ends with a break, so `csv` asks for more in a row only within quotes.
            Line::End => row.is_cut = true,
            Line::TooLarge => {
                return Err(io::Error::other("a row has more numbers than --max-nodes allows"));
            }
        }
        // `csv` skips the empty lines between rows, so the row may start here.
        if row.text.is_empty() || row.text == "\n" {
            row.line = number;
            row.text.clear();
        }
        row.last_line = number;
        row.text.push_str(line);
        if !row.separator.is_ascii() {
            *line = line.replace('\t', " ").replace(row.separator, "\t");
        }
        Ok(())
    }
}

impl Read for Lines<'_, '_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if self.line.position() == self.line.get_ref().len() as u64 {
            self.next_line()?;
        }
        self.line.read(bytes)
    }
}

/// Leaves one space between the words of a line, and none around them.
fn make_spaces_single(line: &mut String) {
    let is_word = |word: &[u8]| !word.is_empty() && word.iter().all(u8::is_ascii_graphic);
    let mut words = line.trim_end_matches('\n').as_bytes().split(|&byte| byte == b' ');
    // Most lines are so already, and writing each anew makes a contest's input two thirds slower.
    if !words.all(is_word) {
        *line = line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n";
    }
}
