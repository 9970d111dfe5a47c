//! The text of an input, in pieces that do not depend on when its bytes arrive.
//!
//! A piece ends at a line break, at a byte that the reader chooses, or at a fixed length. It never
//! ends just because no more has come yet, so a pipe that pauses is read as a file is.

use std::{
    borrow::Cow,
    collections::VecDeque,
    io::{self, BufRead, BufReader, ErrorKind::FileTooLarge, Read},
    mem,
};

use bytesize::ByteSize;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::options::Options;

/// A long line is read in pieces of this many bytes, so that limits are checked on the way.
pub(super) const PIECE_BYTES: usize = 64 << 10;

/// How much text is searched for a sign of what an input is.
pub(super) const SEARCHED_BYTES: usize = 1 << 20;

/// How many brackets may be open around no node.
pub(super) const MOST_NESTING: usize = 1000;

pub(super) struct Source<'a> {
    pub(super) options: &'a Options,
    /// The line that is read next, from 1.
    pub(super) line: u64,
    text: BufReader<Box<dyn Read + 'a>>,
    /// What [`Self::look_ahead`] has read, and is to be read again.
    looked_at: VecDeque<u8>,
    /// The first [`SEARCHED_BYTES`] that have been read.
    start: Vec<u8>,
    last_read: LastRead,
    /// How much of the current game has been read.
    game_bytes: usize,
}

/// What was last read from the input itself.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LastRead {
    Text,
    /// A `\r` ended a line. If a `\n` comes next, it belongs to the same line break.
    CarriageReturn,
    /// The input ended. A terminal would give more if it were asked again, so it is not.
    End,
}

/// What [`Source::read_line`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Line {
    Read,
    /// The line held more numbers than a game may. It was not kept, and reads as an empty one.
    TooLarge,
    End,
}

impl<'a> Source<'a> {
    pub(super) fn new(bytes: impl Read + 'a, options: &'a Options) -> Self {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Self {
            options,
            line: 1,
            text: BufReader::with_capacity(PIECE_BYTES, Box::new(text)),
            looked_at: VecDeque::new(),
            start: Vec::new(),
            last_read: LastRead::Text,
            game_bytes: 0,
        }
    }

    /// The start of the input, as far as it has been read.
    pub(super) fn start(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.start)
    }

    /// Counts toward `--max-game-size` from zero.
    pub(super) fn begin_game(&mut self) {
        self.game_bytes = 0;
    }

    /// Appends up to `most` bytes to `piece`, through the first line break or `stop`. Every line
    /// break becomes `\n`. Returns false at the end of the input.
    pub(super) fn read_piece(
        &mut self,
        stop: u8,
        most: usize,
        piece: &mut Vec<u8>,
    ) -> io::Result<bool> {
        let line = self.line;
        let mut length = 0;
        while length < most {
            let ready = self.ready()?;
            let ready = &ready[..ready.len().min(most - length)];
            if ready.is_empty() {
                break;
            }
            let end = memchr::memchr3(b'\n', b'\r', stop, ready);
            let taken = end.map_or(ready.len(), |end| end + 1);
            piece.extend_from_slice(&ready[..taken]);
            self.consume(taken);
            length += taken;
            if end.is_some() {
                self.note_line_break(piece);
                break;
            }
        }
        self.game_bytes += length;
        if self.game_bytes > self.options.max_game_size {
            return Err(self.too_long(line));
        }
        Ok(length > 0)
    }

    /// Replaces `line` with the next one, which ends with `\n`. Bytes that are not UTF-8 become
    /// U+FFFD.
    pub(super) fn read_line(&mut self, line: &mut String) -> io::Result<Line> {
        let mut bytes = mem::take(line).into_bytes();
        bytes.clear();
        let mut numbers = 0;
        while self.read_piece(b'\n', PIECE_BYTES, &mut bytes)? && !bytes.ends_with(b"\n") {
            numbers += count_numbers(&bytes[bytes.len().saturating_sub(PIECE_BYTES)..]);
            if numbers > self.options.most_items() {
                self.skip_lines(1)?;
                line.push('\n');
                return Ok(Line::TooLarge);
            }
        }
        match bytes.last() {
            None => return Ok(Line::End),
            Some(b'\n') => {}
            Some(_) => bytes.push(b'\n'),
        }
        *line = String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        Ok(Line::Read)
    }

    /// Passes over `count` line breaks. What it skips does not count toward the size of the game.
    pub(super) fn skip_lines(&mut self, count: u64) -> io::Result<()> {
        let end = self.line.saturating_add(count);
        let mut piece = Vec::new();
        while self.line < end && self.read_piece(b'\n', PIECE_BYTES, &mut piece)? {
            self.game_bytes -= piece.len();
            piece.clear();
        }
        Ok(())
    }

    /// Shows `wants_more` each piece of the next `most` bytes until it says no, and returns all that
    /// it saw. That text is still to be read.
    pub(super) fn look_ahead(
        &mut self,
        stop: u8,
        most: usize,
        mut wants_more: impl FnMut(&str) -> bool,
    ) -> io::Result<Vec<u8>> {
        let line = self.line;
        let game_bytes = self.game_bytes;
        let mut seen = Vec::new();
        let mut start = 0;
        while start < most
            && self.read_piece(stop, PIECE_BYTES, &mut seen)?
            && wants_more(&String::from_utf8_lossy(&seen[start..]))
        {
            start = seen.len();
            // The text ahead may hold many games, so their sizes must not add up.
            self.begin_game();
        }
        self.line = line;
        self.game_bytes = game_bytes;
        self.looked_at = seen.iter().chain(&self.looked_at).copied().collect();
        Ok(seen)
    }

    /// Words the fault of a game from `first_line` on that is past [`MOST_NESTING`].
    ///
    /// If the game spans lines, its end could be found only by reading it all. Then this is an error,
    /// which ends the input.
    pub(super) fn too_deep(&self, first_line: u64) -> io::Result<String> {
        let cause = format!("brackets are nested more than {MOST_NESTING} deep around no node");
        if self.line <= first_line + 1 {
            return Ok(cause);
        }
        let message = format!("from line {first_line} on, {cause}, so the rest was not read");
        Err(io::Error::new(FileTooLarge, message))
    }

    fn too_long(&self, line: u64) -> io::Error {
        let limit = ByteSize(self.options.max_game_size as u64).display().iec();
        let message = format!(
            "the game at line {line} is longer than the limit of {limit} (--max-game-size), so the \
             rest was not read"
        );
        io::Error::new(FileTooLarge, message)
    }

    /// Waits for some of the text that comes next. It is empty only at the end of the input.
    #[inline]
    fn ready(&mut self) -> io::Result<&[u8]> {
        if !self.looked_at.is_empty() {
            return self.looked_at.fill_buf();
        }
        if self.last_read == LastRead::CarriageReturn {
            self.fill()?;
            if self.text.buffer().starts_with(b"\n") {
                self.text.consume(1);
            }
        }
        if self.last_read != LastRead::End {
            self.fill()?;
        }
        Ok(self.text.buffer())
    }

    #[inline]
    fn fill(&mut self) -> io::Result<()> {
        let has_ended = self.text.fill_buf()?.is_empty();
        self.last_read = if has_ended { LastRead::End } else { LastRead::Text };
        Ok(())
    }

    /// Takes `length` bytes of what [`Self::ready`] gave.
    fn consume(&mut self, length: usize) {
        if self.looked_at.is_empty() {
            let kept = length.min(SEARCHED_BYTES - self.start.len());
            self.start.extend_from_slice(&self.text.buffer()[..kept]);
            self.text.consume(length);
        } else {
            self.looked_at.consume(length);
        }
    }

    /// Counts the line break that `piece` ends with, if it has one, and makes it a `\n`.
    fn note_line_break(&mut self, piece: &mut [u8]) {
        let Some(last @ (b'\n' | b'\r')) = piece.last_mut() else { return };
        if *last == b'\r' {
            self.last_read = LastRead::CarriageReturn;
        }
        *last = b'\n';
        self.line += 1;
    }
}

/// How many runs of digits end in `text`.
pub(super) fn count_numbers(text: &[u8]) -> usize {
    let next_bytes = text.get(1..).unwrap_or_default();
    let ends_number = |(byte, next): (&u8, &u8)| byte.is_ascii_digit() & !next.is_ascii_digit();
    // Without a branch or a check for overflow, this compiles to vector instructions.
    let ends = text.iter().zip(next_bytes).map(ends_number);
    ends.map(u32::from).fold(0, u32::wrapping_add) as usize
}
