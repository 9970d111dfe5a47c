//! Feeding the input to the JSON parser piece by piece, one top-level value at a time.
//!
//! A piece ends at a line break or a closing brace, so a game is complete as soon as its last brace
//! has come. The items of a top-level array count as top-level values.

use std::{borrow::Cow, io};

use json_event_parser::{JsonEvent, LowLevelJsonParser};
use regex::regex;

use super::{builder::Builder, document::Kind, vocabulary};
use crate::input::{
    fault::Fault,
    source::{PIECE_BYTES, Source, count_numbers},
    span::{SHOWN_AFTER, SHOWN_BEFORE},
};

pub(super) struct Parser<'s, 'a> {
    source: &'s mut Source<'a>,
    /// The piece of the input that is being parsed.
    piece: Vec<u8>,
    /// How many bytes of it are done.
    done: usize,
    /// The line of its end.
    pub(super) line: u64,
    /// How far the current top-level value is indented.
    indent: usize,
    /// An array around the top-level values has been opened, and not closed.
    pub(super) is_in_array: bool,
}

/// What comes next at the top level.
pub(super) enum Next {
    Value,
    EndOfArray,
    EndOfInput,
}

/// Whether a value could be parsed. An error that ends the input is kept apart from this.
pub(super) type Parsed = Result<(), Fault>;

/// What an array turns out to be.
enum Array {
    /// It holds only numbers and nulls, and ends after this many more bytes.
    Flat(usize),
    /// It holds strings, objects or other arrays.
    Other,
    /// The next game starts before it is closed.
    CutShort,
}

impl<'s, 'a> Parser<'s, 'a> {
    pub(super) fn new(source: &'s mut Source<'a>) -> Self {
        Self { source, piece: Vec::new(), done: 0, line: 0, indent: 0, is_in_array: false }
    }

    /// Counts toward `--max-game-size` from zero.
    pub(super) fn begin_game(&mut self) {
        self.source.begin_game();
    }

    /// Moves on to what is next at the top level. It waits for no text after the `awaited` byte.
    pub(super) fn find_next(&mut self, awaited: u8) -> io::Result<Next> {
        loop {
            if self.rest().is_empty() {
                let line = self.line;
                self.read_on(awaited)?;
                if self.line > line {
                    self.indent = 0;
                }
            }
            match self.rest() {
                [] => return Ok(Next::EndOfInput),
                [b' ' | b',' | b'\t' | b'\n', ..] => self.skip_byte(),
                [b'#' | b'`', ..] | [b'/', b'/', ..] => self.skip_line()?,
                [b'[', rest @ ..] if !self.is_in_array && may_hold_objects(rest) => {
                    self.is_in_array = true;
                    self.skip_byte();
                }
                [b']', ..] if self.is_in_array => {
                    self.is_in_array = false;
                    self.skip_byte();
                    return Ok(Next::EndOfArray);
                }
                _ => return Ok(Next::Value),
            }
        }
    }

    fn skip_byte(&mut self) {
        self.done += 1;
        self.indent += 1;
    }

    /// Adds the next value to `builder`. One that is too large is passed over, and after one that is
    /// broken the parser moves on to the next line.
    pub(super) fn read_value(&mut self, builder: &mut Builder) -> io::Result<Parsed> {
        let mut events = LowLevelJsonParser::new().with_max_stack_size(usize::MAX);
        let first_line = self.line;
        builder.begin_value();
        loop {
            let step = events.parse_next(&self.piece[self.done..], false);
            self.done += step.consumed_bytes;
            let line = self.line;
            match step.event {
                Some(Ok(JsonEvent::StartArray)) => match self.look_into_array(builder)? {
                    Array::Flat(length) => {
                        builder.add(Kind::List, self.take_list(length), line);
                        // The parser is shown only the list's closing bracket.
                        events.parse_next(b"]", false);
                    }
                    Array::Other => builder.add(Kind::Array, "", line),
                    Array::CutShort => return Ok(Err(cut_short(first_line))),
                },
                Some(Ok(event)) => add_event(builder, event, line),
                Some(Err(error)) => {
                    if !self.read_nan(&mut events)? {
                        return self.broken(error.message());
                    }
                    builder.add(Kind::Null, "", line);
                }
                None => {
                    if self.rest().ends_with(b"\n") {
                        return self.broken("a quote is not closed");
                    }
                    if !self.read_more_of_value(builder)? {
                        return Ok(Err(cut_short(first_line)));
                    }
                    continue;
                }
            }
            if builder.is_too_deep() {
                return self.broken(&self.source.too_deep(first_line)?);
            }
            if builder.is_at_top_level() {
                break;
            }
        }
        Ok(if builder.is_too_large() { Err(Fault::too_large(self.source.options)) } else { Ok(()) })
    }

    /// Reads the next piece of the value. Returns false if the input ends, or the next game starts.
    fn read_more_of_value(&mut self, builder: &Builder) -> io::Result<bool> {
        /// With each new piece, the parser starts an open string again. So a string that is longer
        /// than this is read by lines, however many braces it holds.
        const LONG_STRING: usize = 1024;
        let stop = if self.rest().len() > LONG_STRING { b'\n' } else { b'}' };
        let line = self.line;
        if !self.read_on(stop)? {
            self.done = self.piece.len();
            return Ok(false);
        }
        let is_next_game = self.line > line
            && self.starts_next_game(self.rest())
            && !vocabulary::may_wrap_game(builder.key());
        Ok(!is_next_game)
    }

    /// If the parser has just stumbled over the first letter of a bare `NaN`, which Python writes for
    /// a missing number, this shows it a null instead. Returns whether it took that.
    fn read_nan(&mut self, events: &mut LowLevelJsonParser) -> io::Result<bool> {
        if !self.piece[..self.done].ends_with(b"N") {
            return Ok(false);
        }
        if matches!(self.rest(), b"" | b"a") {
            self.read_on(b'}')?;
        }
        if !self.rest().starts_with(b"aN") {
            return Ok(false);
        }
        self.done += 2;
        Ok(matches!(events.parse_next(b"null", false).event, Some(Ok(JsonEvent::Null))))
    }

    /// Whether `line`, which comes before the current value has ended, is the start of the next game.
    /// So a game that was cut short does not spoil the next. What an envelope holds is indented further.
    fn starts_next_game(&self, line: &[u8]) -> bool {
        let text = line.trim_ascii_start();
        line.len() - text.len() <= self.indent && starts_game(text)
    }

    /// Reads on until it is known whether the array that has just been opened is flat. Under `edges`,
    /// an array of pairs counts as flat too.
    ///
    /// Such an array is left to the readers of lists and pairs, which are several times faster and
    /// know more spellings.
    fn look_into_array(&mut self, builder: &mut Builder) -> io::Result<Array> {
        let most_depth = if builder.key().eq_ignore_ascii_case("edges") { 2 } else { 1 };
        let first_line = self.line;
        let mut depth = 1;
        let mut searched = 0;
        loop {
            let new = &self.rest()[searched..];
            match search_array(new, &mut depth, most_depth) {
                Some(Array::Flat(length)) => return Ok(Array::Flat(searched + length)),
                Some(_) if self.line > first_line && self.starts_next_game(self.rest()) => {
                    return Ok(Array::CutShort);
                }
                Some(array) => return Ok(array),
                None => builder.count_items(count_numbers(new)),
            }
            if builder.is_too_large() {
                self.piece.truncate(self.done);
            }
            searched = self.rest().len();
            if !self.read_on(b'}')? {
                return Ok(Array::Other);
            }
            if self.starts_next_game(&self.rest()[searched..]) {
                self.done += searched;
                return Ok(if self.line > first_line { Array::CutShort } else { Array::Other });
            }
        }
    }

    /// Takes the next `length` bytes, and returns them with the opening bracket before them.
    fn take_list(&mut self, length: usize) -> &str {
        let start = self.done - 1;
        self.done += length;
        // The reader of lists refuses this stand-in for text that is not UTF-8.
        str::from_utf8(&self.piece[start..self.done]).unwrap_or("[?]")
    }

    /// Gives up the rest of the line.
    fn broken(&mut self, cause: &str) -> io::Result<Parsed> {
        let start = self.done.saturating_sub(SHOWN_BEFORE);
        let end = self.piece.len().min(self.done + SHOWN_AFTER);
        let near = String::from_utf8_lossy(self.piece[start..end].trim_ascii());
        let message = format!(
            "the JSON cannot be read from here to the end of the line: {cause} (near `{near}`)"
        );
        self.skip_line()?;
        Ok(Err(Fault::at(self.line, message)))
    }

    fn skip_line(&mut self) -> io::Result<()> {
        self.done = self.piece.len();
        if self.piece.ends_with(b"\n") { Ok(()) } else { self.source.skip_lines(1) }
    }

    fn rest(&self) -> &[u8] {
        &self.piece[self.done..]
    }

    /// Adds the next piece, and drops what is done but for its last byte, which may open a list.
    /// Returns false at the end of the input.
    fn read_on(&mut self, stop: u8) -> io::Result<bool> {
        let dropped = self.done.saturating_sub(1);
        self.piece.drain(..dropped);
        self.done -= dropped;
        self.line = self.source.line;
        // The piece doubles at most, so that parsing a long string again takes linear time in all.
        let most = self.piece.len().max(PIECE_BYTES);
        self.source.read_piece(stop, most, &mut self.piece)
    }
}

#[inline]
fn add_event(builder: &mut Builder, event: JsonEvent<'_>, line: u64) {
    let (kind, text) = match event {
        JsonEvent::ObjectKey(key) => return builder.set_key(&key),
        JsonEvent::EndArray | JsonEvent::EndObject => return builder.close(),
        JsonEvent::String(text) | JsonEvent::Number(text) => (Kind::Word, text),
        JsonEvent::Boolean(truth) => (Kind::Word, truth.to_string().into()),
        JsonEvent::Null => (Kind::Null, Cow::default()),
        JsonEvent::StartArray => (Kind::Array, Cow::default()),
        JsonEvent::StartObject => (Kind::Object, Cow::default()),
    };
    builder.add(kind, &text, line);
}

/// Searches the next `text` of an array, in which `depth` brackets are open, for what the array is.
fn search_array(text: &[u8], depth: &mut usize, most_depth: usize) -> Option<Array> {
    let has_object = |text: &[u8]| memchr::memchr(b'{', text).is_some();
    for offset in memchr::memchr3_iter(b'[', b']', b'"', text) {
        match text[offset] {
            b'[' if *depth < most_depth => *depth += 1,
            b']' if *depth > 1 => *depth -= 1,
            b']' if !has_object(&text[..offset]) => return Some(Array::Flat(offset + 1)),
            _ => return Some(Array::Other),
        }
    }
    (has_object(text) || text.ends_with(b"}")).then_some(Array::Other)
}

/// Whether an array whose first line goes on with `rest` is one of objects, as far as that shows.
fn may_hold_objects(rest: &[u8]) -> bool {
    matches!(rest.trim_ascii(), [] | [b'{', ..])
}

/// Whether `text` starts with an object that holds a list or edges, perhaps in an envelope.
fn starts_game(text: &[u8]) -> bool {
    const SEARCHED_BYTES: usize = 256;
    if !text.starts_with(b"{") {
        return false;
    }
    let start = String::from_utf8_lossy(&text[..text.len().min(SEARCHED_BYTES)]);
    regex!(r#"(?i)^(\{[^{]*){1,2}"(root|edges|tree)"\s*:\s*"?\["#).is_match(&start)
}

pub(super) fn cut_short(line: u64) -> Fault {
    Fault::at(line, "the JSON ends too early; a bracket or a brace is not closed")
}
