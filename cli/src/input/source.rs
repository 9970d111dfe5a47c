//! The text of an input, in pieces that do not depend on when its bytes arrive.

use std::{
    collections::VecDeque,
    io::{self, BufRead, BufReader, ErrorKind::FileTooLarge, Read},
    mem,
};

use bytesize::ByteSize;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::options::Options;

/// A long line is read in pieces of this many bytes, so that limits are checked on the way.
pub(super) const PIECE_BYTES: usize = 64 << 10;

/// How many brackets may be open around no node.
pub(super) const MOST_NESTING: usize = 1000;

pub(super) struct Source<'a> {
    pub(super) options: &'a Options,
    /// The line that is read next, from 1.
    pub(super) line: u64,
    /// A line has been left out, since it held more numbers than a game may. Its reader resets this.
    pub(super) is_too_large: bool,
    text: BufReader<Box<dyn Read + 'a>>,
    /// What was read by [`Self::look_ahead`], and is to be read again.
    looked_at: VecDeque<u8>,
    follows_return: bool,
    /// A terminal would give more after its end, so it is not asked again.
    has_ended: bool,
    game_bytes: usize,
}

impl<'a> Source<'a> {
    pub(super) fn new(bytes: impl Read + 'a, options: &'a Options) -> Self {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Self {
            options,
            line: 1,
            is_too_large: false,
            text: BufReader::with_capacity(PIECE_BYTES, Box::new(text)),
            looked_at: VecDeque::new(),
            follows_return: false,
            has_ended: false,
            game_bytes: 0,
        }
    }

    /// Counts toward `--max-game-size` from zero.
    pub(super) fn begin_game(&mut self) {
        self.game_bytes = 0;
    }

    /// Appends up to `most` bytes, through the first line break or `stop`. Every line break becomes
    /// `\n`. Returns false at the end of the input.
    pub(super) fn read_piece(
        &mut self,
        stop: u8,
        most: usize,
        piece: &mut Vec<u8>,
    ) -> io::Result<bool> {
        let (start, line) = (piece.len(), self.line);
        while piece.len() - start < most && !(self.has_ended && self.looked_at.is_empty()) {
            let is_new = self.looked_at.is_empty();
            let text: &mut dyn BufRead = if is_new { &mut self.text } else { &mut self.looked_at };
            let ready = text.fill_buf()?;
            self.has_ended |= ready.is_empty();
            if is_new && mem::take(&mut self.follows_return) && ready.starts_with(b"\n") {
                text.consume(1);
                continue;
            }
            let ready = &ready[..ready.len().min(start + most - piece.len())];
            let end = memchr::memchr3(b'\n', b'\r', stop, ready);
            let length = end.map_or(ready.len(), |end| end + 1);
            piece.extend_from_slice(&ready[..length]);
            text.consume(length);
            if end.is_some() {
                if let Some(last @ (b'\n' | b'\r')) = piece.last_mut() {
                    self.follows_return |= mem::replace(last, b'\n') == b'\r';
                    self.line += 1;
                }
                break;
            }
        }
        self.game_bytes += piece.len() - start;
        if self.game_bytes > self.options.max_game_size {
            let limit = ByteSize(self.options.max_game_size as u64).display().iec();
            let message = format!(
                "the game at line {line} is longer than the limit of {limit} (--max-game-size), so \
                 the rest was not read"
            );
            return Err(io::Error::new(FileTooLarge, message));
        }
        Ok(piece.len() > start)
    }

    /// Replaces `line` with the next one, which ends with `\n`. Bytes that are not UTF-8 become
    /// U+FFFD. Returns false at the end of the input.
    pub(super) fn read_line(&mut self, line: &mut String) -> io::Result<bool> {
        let mut bytes = mem::take(line).into_bytes();
        bytes.clear();
        let (mut numbers, most) = (0, self.options.most_items());
        while self.read_piece(b'\n', PIECE_BYTES, &mut bytes)? && !bytes.ends_with(b"\n") {
            numbers += count_numbers(&bytes[bytes.len().saturating_sub(PIECE_BYTES)..]);
            if numbers > most {
                (*line, self.is_too_large) = ("\n".into(), true);
                return self.skip_lines(1).map(|()| true);
            }
        }
        bytes.extend(bytes.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
        *line = String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        Ok(!line.is_empty())
    }

    pub(super) fn skip_lines(&mut self, count: u64) -> io::Result<()> {
        let (end, mut piece) = (self.line.saturating_add(count), Vec::new());
        while self.line < end && self.read_piece(b'\n', PIECE_BYTES, &mut piece)? {
            self.game_bytes -= piece.len();
            piece.clear();
        }
        Ok(())
    }

    /// The refusal of a game from `line` on that is past [`MOST_NESTING`]. If the game spans lines,
    /// its end could be found only by reading it all, so the input ends here.
    pub(super) fn too_deep(&self, line: u64) -> io::Result<String> {
        let cause = format!("brackets are nested more than {MOST_NESTING} deep around no node");
        let end = format!("from line {line} on, {cause}, so the rest was not read");
        (self.line <= line + 1).then_some(cause).ok_or(io::Error::new(FileTooLarge, end))
    }

    /// Shows `wants_more` each piece of the next `most` bytes until it says no, and returns all that
    /// it saw. That text is still to be read.
    pub(super) fn look_ahead(
        &mut self,
        stop: u8,
        most: usize,
        mut wants_more: impl FnMut(&str) -> bool,
    ) -> io::Result<Vec<u8>> {
        let (before, mut seen, mut start) = ((self.line, self.game_bytes), Vec::new(), 0);
        while start < most
            && self.read_piece(stop, PIECE_BYTES, &mut seen)?
            && wants_more(&String::from_utf8_lossy(&seen[start..]))
        {
            start = seen.len();
            self.begin_game();
        }
        (self.line, self.game_bytes) = before;
        self.looked_at = seen.iter().chain(&self.looked_at).copied().collect();
        Ok(seen)
    }
}

/// How many runs of digits end in `text`.
pub(super) fn count_numbers(text: &[u8]) -> usize {
    let ends = |(last, next): (&u8, &u8)| u32::from(last.is_ascii_digit() & !next.is_ascii_digit());
    text.iter().zip(text.get(1..).unwrap_or_default()).map(ends).fold(0, u32::wrapping_add) as usize
}
