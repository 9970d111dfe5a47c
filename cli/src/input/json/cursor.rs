//! Stepping through JSON without recursion. serde reads each string and number, and skips each
//! value that is not wanted. Objects and arrays are entered here instead, since serde would recurse
//! into them.

use std::{borrow::Cow, mem};

use serde::Deserialize;
use serde_json::{Deserializer, value::RawValue};

use crate::input::error::{InputError, Span};

const ENDS_EARLY: &str = "it ends too early; close every bracket and quote";

pub(super) struct Cursor<'a> {
    /// What is still to be read.
    pub(super) rest: Span<'a>,
    /// An object or an array has just been entered, so no comma is due.
    is_at_start: bool,
}

/// A JSON string, borrowed unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Cursor<'a> {
    pub(super) fn new(json: Span<'a>) -> Self {
        Self { rest: json, is_at_start: false }
    }

    /// Skips white space, and returns the byte after it.
    pub(super) fn peek(&mut self) -> Option<u8> {
        self.rest.text = self.rest.text.trim_ascii_start();
        self.rest.text.bytes().next()
    }

    /// Steps into the object or the array that `opener` starts, if one is next.
    pub(super) fn enter(&mut self, opener: u8) -> bool {
        let is_next = self.eat(opener);
        self.is_at_start |= is_next;
        is_next
    }

    /// Steps to the next element of an array, or out of the array at its end.
    pub(super) fn has_element(&mut self) -> Result<bool, InputError> {
        self.has_more(b']')
    }

    /// Steps to the value of an object's next member and gives its key, or out of the object.
    pub(super) fn next_key(&mut self) -> Result<Option<Cow<'a, str>>, InputError> {
        if !self.has_more(b'}')? {
            return Ok(None);
        }
        let key = match self.peek() {
            Some(b'"') => self.string()?,
            _ => return Err(self.unexpected("expected a key in double quotes")),
        };
        if self.eat(b':') { Ok(Some(key)) } else { Err(self.unexpected("expected `:`")) }
    }

    /// Skips a value of any depth, and gives its text.
    pub(super) fn value(&mut self) -> Result<Span<'a>, InputError> {
        let start = self.rest;
        self.parse::<&RawValue>().map(|raw| start.of(raw.get()))
    }

    pub(super) fn string(&mut self) -> Result<Cow<'a, str>, InputError> {
        self.parse().map(|Text(text)| text)
    }

    /// Reads an object, and gives the key and the text of each member.
    pub(super) fn members(&mut self) -> Result<Vec<(Cow<'a, str>, Span<'a>)>, InputError> {
        if !self.enter(b'{') {
            return Err(self.unexpected("expected an object"));
        }
        let mut members = Vec::new();
        while let Some(key) = self.next_key()? {
            members.push((key, self.value()?));
        }
        Ok(members)
    }

    fn has_more(&mut self, closer: u8) -> Result<bool, InputError> {
        let is_first = mem::take(&mut self.is_at_start);
        match self.eat(closer) {
            false if !is_first && !self.eat(b',') => {
                Err(self.unexpected(&format!("expected `,` or `{}`", char::from(closer))))
            }
            is_closed => Ok(!is_closed),
        }
    }

    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.rest.text = &self.rest.text[usize::from(is_next)..];
        is_next
    }

    fn parse<T: Deserialize<'a>>(&mut self) -> Result<T, InputError> {
        let mut values = Deserializer::from_str(self.rest.text).into_iter();
        match values.next() {
            Some(Ok(value)) => {
                self.rest = self.rest.skip(values.byte_offset());
                Ok(value)
            }
            Some(Err(error)) if !error.is_eof() => {
                let lines =
                    self.rest.text.split_inclusive('\n').take(error.line().saturating_sub(1));
                let offset = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
                let text = error.to_string();
                let cause = text.rsplit_once(" at line ").map_or(&text[..], |(cause, _)| cause);
                Err(self.rest.skip(offset).error(format!("the JSON cannot be read: {cause}")))
            }
            _ => {
                self.rest = self.rest.skip(self.rest.text.trim_end().len().saturating_sub(1));
                Err(self.rest.error(format!("the JSON cannot be read: {ENDS_EARLY}")))
            }
        }
    }

    pub(super) fn unexpected(&self, cause: &str) -> InputError {
        let cause = if self.rest.text.is_empty() { ENDS_EARLY } else { cause };
        self.rest.error(format!("the JSON cannot be read: {cause}"))
    }
}

/// The word that a value stands for: the content of a string, or the text of any other value.
pub(super) fn word(value: Span<'_>) -> Result<Cow<'_, str>, InputError> {
    match value.text.starts_with('"') {
        true => Cursor::new(value).string(),
        false => Ok(value.text.into()),
    }
}

pub(super) fn is_container(value: Span<'_>) -> bool {
    value.text.starts_with(['{', '['])
}

/// The text of each element of an array.
pub(super) fn elements(array: Span<'_>) -> Result<Vec<Span<'_>>, InputError> {
    let (mut cursor, mut elements) = (Cursor::new(array), Vec::new());
    if !cursor.enter(b'[') {
        return Err(array.error("expected a list, such as [1,2,3]"));
    }
    while cursor.has_element()? {
        elements.push(cursor.value()?);
    }
    Ok(elements)
}

/// Calls `read` on the text of an array, or on the content of a string that holds one.
pub(super) fn in_list<T>(
    value: Span<'_>,
    read: impl Fn(Span<'_>) -> Result<T, InputError>,
) -> Result<T, InputError> {
    match (value.text.as_bytes(), word(value)?) {
        ([b'[' | b'"', ..], Cow::Borrowed(list)) => read(value.of(list)),
        // The string had escapes, so places in it differ from those in the file. An error is placed
        // at the start of the string.
        (_, Cow::Owned(list)) => {
            let place = value.place();
            read(Span::new(&list, place)).map_err(|error| InputError { place, ..error })
        }
        _ => Err(value.error("expected a list, such as [1,2,3]")),
    }
}
