//! Feeding the input to the JSON parser piece by piece, one top-level value at a time.

use std::{io, mem};

use json_event_parser::{JsonEvent, LowLevelJsonParser};

use super::document::{Document, Kind};
use crate::input::{
    refusal::Refusal,
    source::{PIECE_BYTES, Source, count_numbers},
};

pub(super) struct Parser<'s, 'a> {
    pub(super) source: &'s mut Source<'a>,
    /// The piece of the input that is being parsed, of which `at` bytes are done.
    piece: Vec<u8>,
    at: usize,
    pub(super) line: u64,
    /// How many objects, arrays and items the document has.
    pub(super) items: usize,
}

/// How the reading of a value ended.
pub(super) enum Parsed {
    Whole,
    /// It was passed over, and the document holds only its start.
    TooLarge,
    /// The parser has moved on to the next line.
    Broken(Refusal),
}

impl<'s, 'a> Parser<'s, 'a> {
    pub(super) fn new(source: &'s mut Source<'a>) -> Self {
        Self { source, piece: Vec::new(), at: 0, line: 0, items: 0 }
    }

    /// What is left of this piece or the next, after white space and commas. It is empty at the end
    /// of the input.
    pub(super) fn peek(&mut self) -> io::Result<&[u8]> {
        loop {
            self.skip(self.rest().iter().take_while(|byte| b" ,\t\n".contains(byte)).count());
            if !self.rest().is_empty() || !self.read_on(b'}')? {
                return Ok(self.rest());
            }
        }
    }

    pub(super) fn skip(&mut self, length: usize) {
        self.at += length;
    }

    pub(super) fn skip_line(&mut self) -> io::Result<()> {
        self.at = self.piece.len();
        self.source.skip_lines((!self.piece.ends_with(b"\n")).into())
    }

    /// Adds the next value to `document`.
    pub(super) fn value(&mut self, document: &mut Document) -> io::Result<Parsed> {
        let mut parser = LowLevelJsonParser::new().with_max_stack_size(usize::MAX);
        let (mut key, mut container, mut depth) = (String::new(), 0, 0_usize);
        let (first_line, mut has_ended, mut is_kept) = (self.line, false, true);
        loop {
            let step = parser.parse_next(&self.piece[self.at..], has_ended);
            self.at += step.consumed_bytes;
            let (event, line) = match step.event {
                Some(Ok(event)) => (event, self.line),
                Some(Err(_)) | None if has_ended => {
                    return self.skip_line().map(|()| cut_short(first_line));
                }
                Some(Err(error)) => return self.broken(error.message()),
                None if self.rest().ends_with(b"\n") => {
                    return self.broken("a string is not closed");
                }
                None => {
                    let last_line = self.line;
                    // A long string is parsed again after each piece, so its braces must not end one.
                    has_ended =
                        !self.read_on(if self.rest().len() > 1024 { b'\n' } else { b'}' })?;
                    let is_wrapped =
                        ["tree", "graph"].iter().any(|it| key.eq_ignore_ascii_case(it));
                    if self.line > last_line && !is_wrapped && starts_game(self.rest()) {
                        return Ok(cut_short(first_line));
                    }
                    continue;
                }
            };
            let (kind, text) = match event {
                JsonEvent::ObjectKey(name) => {
                    name.trim().clone_into(&mut key);
                    continue;
                }
                JsonEvent::EndArray | JsonEvent::EndObject => {
                    container = if is_kept { document.close(container) } else { 0 };
                    depth -= 1;
                    if depth == 0 { break } else { continue }
                }
                JsonEvent::String(text) | JsonEvent::Number(text) => (Kind::Word, text),
                JsonEvent::Boolean(truth) => {
                    (Kind::Word, if truth { "true" } else { "false" }.into())
                }
                JsonEvent::Null => (Kind::Null, "".into()),
                JsonEvent::StartObject => (Kind::Object, "".into()),
                JsonEvent::StartArray => match self.flat_list()? {
                    // The parser is shown only its closing bracket.
                    Some(length) => {
                        let list =
                            String::from_utf8_lossy(&self.piece[self.at - 1..][..length + 2]);
                        self.at += length;
                        self.at += parser.parse_next(&self.piece[self.at..], false).consumed_bytes;
                        (Kind::List, list)
                    }
                    None if self.line > line && starts_game(self.rest()) => {
                        return Ok(cut_short(first_line));
                    }
                    None => (Kind::Array, "".into()),
                },
            };
            let opens = matches!(kind, Kind::Array | Kind::Object);
            self.items += usize::from(opens || key.is_empty());
            is_kept &= self.items <= self.source.options.most_items()
                && document.has_room(key.len() + text.len());
            container = if is_kept { document.push(container, &key, kind, &text, line) } else { 0 };
            key.clear();
            depth += usize::from(opens);
            if depth == 0 {
                break;
            }
        }
        Ok(if is_kept { Parsed::Whole } else { Parsed::TooLarge })
    }

    /// The length of the items of the array that has just been opened, if they are all numbers and
    /// nulls. Such a list is left to the reader of lists, which is faster and knows more spellings.
    fn flat_list(&mut self) -> io::Result<Option<usize>> {
        let mut length = 0;
        loop {
            let new = &self.rest()[length..];
            let stop = memchr::memchr3(b'{', b'[', b'"', new).unwrap_or(new.len());
            if let Some(end) = memchr::memchr(b']', &new[..stop]) {
                return Ok(Some(length + end));
            } else if stop < new.len() || new.ends_with(b"}") {
                return Ok(None);
            }
            self.items += count_numbers(new);
            if self.items > self.source.options.most_items() {
                self.piece.truncate(self.at);
            }
            // The opening bracket is kept.
            length = self.rest().len();
            self.at -= 1;
            let has_more = self.read_on(b'}')?;
            self.at += 1;
            if !has_more {
                return Ok(None);
            } else if starts_game(&self.rest()[length..]) {
                self.piece.drain(self.at..self.at + length);
                return Ok(None);
            }
        }
    }

    fn broken(&mut self, cause: &str) -> io::Result<Parsed> {
        let near = &self.piece[self.at.saturating_sub(12)..self.piece.len().min(self.at + 24)];
        let near = String::from_utf8_lossy(near);
        let message = format!(
            "the JSON cannot be read from here to the end of the line: {cause} (near `{}`)",
            near.trim()
        );
        self.skip_line().map(|()| Parsed::Broken(Refusal::at(self.line, message)))
    }

    fn rest(&self) -> &[u8] {
        &self.piece[self.at..]
    }

    /// Drops what is done, and adds the next piece. Returns false at the end of the input.
    fn read_on(&mut self, stop: u8) -> io::Result<bool> {
        self.piece.drain(..mem::take(&mut self.at));
        self.line = self.source.line;
        self.source.read_piece(stop, self.piece.len().max(PIECE_BYTES), &mut self.piece)
    }
}

fn cut_short(line: u64) -> Parsed {
    Parsed::Broken(Refusal::at(line, "the JSON ends too early; a bracket or a brace is not closed"))
}

/// Whether a line starts with an object that holds a tree. That is taken for the next game, so that
/// a line that was cut short does not spoil it.
fn starts_game(line: &[u8]) -> bool {
    let Some(members) = line.trim_ascii_start().strip_prefix(b"{") else { return false };
    let members = members.split(|&byte| byte == b'{').next().unwrap_or_default();
    let mut parts = members[..members.len().min(256)].split(|&byte| byte == b'"');
    let is_tree = |key: &[u8]| {
        ["root", "edges", "tree"].iter().any(|it| key.eq_ignore_ascii_case(it.as_bytes()))
    };
    let value =
        parts.find(|key| is_tree(key)).and(parts.next()).and_then(|it| it.strip_prefix(b":"));
    value.is_some_and(|value| match value.trim_ascii() {
        [] => parts.next().is_none_or(|string| string.starts_with(b"[")),
        value => value.starts_with(b"["),
    })
}
