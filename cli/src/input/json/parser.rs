//! Feeding the input to the JSON parser piece by piece, one top-level value at a time.

use std::{io, mem};

use json_event_parser::{JsonEvent, LowLevelJsonParser};
use regex::regex;

use super::{
    document::{Document, Kind},
    nested,
};
use crate::input::{
    fault::Fault,
    source::{MOST_NESTING, PIECE_BYTES, Source, count_numbers},
};

pub(super) struct Parser<'s, 'a> {
    source: &'s mut Source<'a>,
    /// The piece of the input that is being parsed, of which `at` bytes are done.
    piece: Vec<u8>,
    at: usize,
    pub(super) line: u64,
    /// An array around the top-level values has been opened, and not closed.
    pub(super) is_in_array: bool,
    /// How many objects, arrays and items the game has.
    items: usize,
}

impl<'s, 'a> Parser<'s, 'a> {
    pub(super) fn new(source: &'s mut Source<'a>) -> Self {
        Self { source, piece: Vec::new(), at: 0, line: 0, is_in_array: false, items: 0 }
    }

    /// Begins a game, and counts toward the limits from zero.
    pub(super) fn begin(&mut self, document: &mut Document) {
        document.begin(self.line);
        self.source.begin_game();
        self.items = 0;
    }

    /// Moves on to the next top-level value. Returns false at the end of the input.
    pub(super) fn find_value(&mut self) -> io::Result<bool> {
        loop {
            if self.rest().is_empty() {
                self.read_on(b'}')?;
            }
            match self.rest() {
                [] => return Ok(false),
                [b' ' | b',' | b'\t' | b'\n', ..] => self.at += 1,
                [b'#' | b'`', ..] | [b'/', b'/', ..] => self.skip_line()?,
                [b'[', rest @ ..]
                    if !self.is_in_array && matches!(rest.trim_ascii(), [] | [b'{', ..]) =>
                {
                    (self.is_in_array, self.at) = (true, self.at + 1);
                }
                [b']', ..] if self.is_in_array => {
                    (self.is_in_array, self.at) = (false, self.at + 1)
                }
                _ => return Ok(true),
            }
        }
    }

    /// Adds the next value to `document`. One that is too large is passed over, and after one that
    /// is broken the parser moves on to the next line.
    pub(super) fn value(&mut self, document: &mut Document) -> io::Result<Result<(), Fault>> {
        let mut parser = LowLevelJsonParser::new().with_max_stack_size(usize::MAX);
        let (first_line, mut key, mut is_kept) = (self.line, String::new(), true);
        // The depth now, and where there last was a sign of a node.
        let (mut depth, mut node_depth) = (0, 0);
        loop {
            let step = parser.parse_next(&self.piece[self.at..], false);
            self.at += step.consumed_bytes;
            let line = self.line;
            let value = match step.event {
                Some(Err(error)) => return self.broken(error.message()),
                None if self.rest().ends_with(b"\n") => {
                    return self.broken("a quote is not closed");
                }
                None => {
                    // Each new piece parses an open string again, so a long one is read by lines.
                    let stop = if self.rest().len() > 1024 { b'\n' } else { b'}' };
                    let has_more = self.read_on(stop)?;
                    let may_be_game = self.line > line && !key.eq_ignore_ascii_case("tree");
                    if !has_more || (may_be_game && starts_game(self.rest())) {
                        self.at = if has_more { self.at } else { self.piece.len() };
                        return Ok(Err(cut_short(first_line)));
                    }
                    continue;
                }
                Some(Ok(JsonEvent::ObjectKey(name))) => {
                    name.trim().clone_into(&mut key);
                    if depth > node_depth + MOST_NESTING / 2 && nested::is_sign_of_node(&key) {
                        node_depth = depth;
                    }
                    continue;
                }
                Some(Ok(JsonEvent::EndArray | JsonEvent::EndObject)) => None,
                Some(Ok(JsonEvent::String(text) | JsonEvent::Number(text))) => {
                    Some((Kind::Word, text))
                }
                Some(Ok(JsonEvent::Boolean(truth))) => Some((Kind::Word, truth.to_string().into())),
                Some(Ok(JsonEvent::Null)) => Some((Kind::Null, "".into())),
                Some(Ok(JsonEvent::StartObject)) => Some((Kind::Object, "".into())),
                Some(Ok(JsonEvent::StartArray)) => {
                    match self.flat_list(key.eq_ignore_ascii_case("edges"))? {
                        // The parser is shown only the list's closing bracket.
                        Some(length) => {
                            parser.parse_next(b"]", false);
                            self.at += length;
                            let list = str::from_utf8(&self.piece[self.at - length - 1..self.at]);
                            Some((Kind::List, list.unwrap_or("[?]").into()))
                        }
                        None if self.line > line && starts_game(self.rest()) => {
                            return Ok(Err(cut_short(first_line)));
                        }
                        None => Some((Kind::Array, "".into())),
                    }
                }
            };
            if let Some((kind, text)) = value {
                let opens = matches!(kind, Kind::Array | Kind::Object);
                depth += usize::from(opens);
                self.items += usize::from(opens || key.is_empty());
                is_kept = is_kept
                    && self.items <= self.source.options.most_items()
                    && document.push(&key, kind, &text, line);
                key.clear();
            } else {
                depth -= 1;
                node_depth = node_depth.min(depth);
                is_kept.then(|| document.close());
            }
            if depth > node_depth + MOST_NESTING {
                return self.broken(&self.source.too_deep(first_line)?);
            } else if depth == 0 {
                let options = self.source.options;
                return Ok(if is_kept { Ok(()) } else { Err(Fault::too_large(options)) });
            }
        }
    }

    /// The length of the rest of the array that has just been opened, if it holds only numbers and
    /// nulls, or pairs of them if it `has_pairs`. Such a list is left to the reader of lists, which is
    /// faster and knows more spellings.
    fn flat_list(&mut self, has_pairs: bool) -> io::Result<Option<usize>> {
        let (mut length, mut is_in_pair) = (0, false);
        loop {
            let new = &self.rest()[length..];
            for at in memchr::memchr3_iter(b'[', b']', b'"', new) {
                match new[at] {
                    b']' if !is_in_pair => {
                        let is_flat = memchr::memchr(b'{', &new[..at]).is_none();
                        return Ok(is_flat.then_some(length + at + 1));
                    }
                    b']' => is_in_pair = false,
                    b'[' if has_pairs && !is_in_pair => is_in_pair = true,
                    _ => return Ok(None),
                }
            }
            if memchr::memchr(b'{', new).is_some() || new.ends_with(b"}") {
                return Ok(None);
            }
            self.items += count_numbers(new);
            if self.items > self.source.options.most_items() {
                self.piece.truncate(self.at);
            }
            length = self.rest().len();
            if !self.read_on(b'}')? {
                return Ok(None);
            } else if starts_game(&self.rest()[length..]) {
                self.at += length;
                return Ok(None);
            }
        }
    }

    fn broken(&mut self, cause: &str) -> io::Result<Result<(), Fault>> {
        let near = &self.piece[self.at.saturating_sub(12)..self.piece.len().min(self.at + 24)];
        let near = String::from_utf8_lossy(near.trim_ascii());
        let message = format!(
            "the JSON cannot be read from here to the end of the line: {cause} (near `{near}`)"
        );
        self.skip_line().map(|()| Err(Fault::at(self.line, message)))
    }

    fn skip_line(&mut self) -> io::Result<()> {
        self.at = self.piece.len();
        self.source.skip_lines((!self.piece.ends_with(b"\n")).into())
    }

    fn rest(&self) -> &[u8] {
        &self.piece[self.at..]
    }

    /// Adds the next piece, and drops what is done but for its last byte, which may open a list.
    /// Returns false at the end of the input.
    fn read_on(&mut self, stop: u8) -> io::Result<bool> {
        let kept = self.at.min(1);
        self.piece.drain(..mem::replace(&mut self.at, kept) - kept);
        self.line = self.source.line;
        self.source.read_piece(stop, self.piece.len().max(PIECE_BYTES), &mut self.piece)
    }
}

pub(super) fn cut_short(line: u64) -> Fault {
    Fault::at(line, "the JSON ends too early; a bracket or a brace is not closed")
}

/// Whether a line starts with an object that holds a list or edges. That is taken for the next game,
/// so that a line that was cut short does not spoil it.
fn starts_game(line: &[u8]) -> bool {
    let start = || String::from_utf8_lossy(&line[..line.len().min(256)]);
    line.trim_ascii_start().starts_with(b"{")
        && regex!(r#"(?i)^\s*\{[^{]*"(root|edges|tree)"\s*:\s*"?\["#).is_match(&start())
}
