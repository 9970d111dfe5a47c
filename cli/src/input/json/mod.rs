//! JSON: one object, an array of objects, or JSON Lines.
//!
//! This file finds where each object ends, so that a batch streams and one broken object costs no
//! other. [`game`] then reads it with serde.

mod game;
mod nested;

use std::io;

use super::{Entry, Fault, Format, Place, signs::is_markup, source::Source};

/// Whether an object or an array of them starts `at` bytes ahead, and not `{1,2}` or `["1"]`.
pub(super) fn starts_at(source: &mut Source<'_>, mut at: usize) -> io::Result<bool> {
    while matches!(source.peek(at)?, Some(b' ' | b'\t')) {
        at += 1;
    }
    if !matches!(source.peek(at)?, Some(b'[' | b'{')) {
        return Ok(false);
    }
    let mut next = || loop {
        at += 1;
        match source.peek(at - 1)? {
            Some(byte) if byte.is_ascii_whitespace() => {}
            other => return io::Result::Ok(other),
        }
    };
    Ok(match (next()?, next()?) {
        (Some(b'['), Some(b'{')) | (Some(b'{'), Some(b'}')) => true,
        (Some(b'{'), Some(b'"' | b'\'')) => loop {
            match next()? {
                Some(b':') => break true,
                Some(b',' | b'}') | None => break false,
                Some(_) => {}
            }
        },
        _ => false,
    })
}

pub(super) struct Reader<'a> {
    source: Source<'a>,
    format: Format,
    /// Where the array around the games was opened.
    array: Option<Place>,
    /// The last game took one line.
    is_by_line: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(source: Source<'a>, format: Format) -> Self {
        Self { source, format, array: None, is_by_line: false }
    }

    fn read(&mut self) -> io::Result<Option<Entry>> {
        loop {
            self.source.begin_game();
            let start = self.source.place();
            let bad = |fault| Ok(Some(Entry { id: None, line: start.line, game: Err(fault) }));
            match self.source.peek(0)? {
                None => {
                    let cause = "the array of games is never closed; the input may be cut short";
                    return self.array.take().map_or(Ok(None), |_| bad(Fault::at(start, cause)));
                }
                Some(b'{') => {
                    let length = self.object_length(start)?;
                    let object = &self.source.ahead()[..length];
                    let entry = game::read(object, start, self.format);
                    self.source.consume(length);
                    self.is_by_line =
                        self.array.is_none() && self.source.place().line == start.line;
                    return Ok(Some(entry));
                }
                Some(b'[') if self.array.is_none() && starts_at(&mut self.source, 0)? => {
                    self.array = Some(start)
                }
                Some(b']') if self.array.is_some() => self.array = None,
                Some(b',' | b' ' | b'\t' | b'\n') => {}
                // The byte-order mark of a file that was appended to another.
                Some(0xef)
                    if self.source.peek(2)?.is_some()
                        && self.source.ahead().starts_with("\u{feff}".as_bytes()) =>
                {
                    self.source.consume(2);
                }
                Some(_) => {
                    let length = self.stray_length()?;
                    let stray = self.source.take(length);
                    if is_markup(&stray) {
                        continue;
                    }
                    let cause = "expected a game such as {\"root\":[1,2,3],\"x\":1}";
                    return bad(Fault::within(&stray, start, 0, cause));
                }
            }
            self.source.consume(1);
        }
    }

    /// The length of what is no object: its line, or in an array its element.
    fn stray_length(&mut self) -> io::Result<usize> {
        let (mut at, mut depth) = (0, 0_usize);
        while let Some(byte) = self.source.peek(at)? {
            match byte {
                b'\n' => break,
                b',' | b']' if self.array.is_some() && depth == 0 && at > 0 => break,
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            at += 1;
        }
        Ok(at)
    }

    /// The length of the object at `start`: to its closing brace, or to where it was broken off.
    fn object_length(&mut self, start: Place) -> io::Result<usize> {
        let (mut at, mut depth, mut in_string) = (0, 0_usize, false);
        let (mut line, mut last, mut is_pretty) = (0, b' ', None);
        while let Some(byte) = self.source.peek(at)? {
            match byte {
                b'\n' => {
                    last = *self.source.ahead()[line..at].trim_ascii_end().last().unwrap_or(&last);
                    line = at + 1;
                    let is_pretty = *is_pretty.get_or_insert(depth == 1 && last == b'{');
                    if in_string || self.next_line_is_another_game(line, start, is_pretty, last)? {
                        break;
                    }
                }
                b'"' => in_string = !in_string,
                b'\\'
                    if in_string && self.source.peek(at + 1)?.is_some_and(|next| next != b'\n') =>
                {
                    at += 1
                }
                _ if in_string => {}
                b'{' => depth += 1,
                b'}' if depth == 1 => return Ok(at + 1),
                b'}' => depth -= 1,
                _ => {}
            }
            let is_dull = |byte: &&u8| !matches!(byte, b'\n' | b'"' | b'\\' | b'{' | b'}');
            at += 1;
            at += self.source.ahead()[at..].iter().take_while(is_dull).count();
        }
        Ok(at)
    }

    /// Whether an unfinished object, whose `last` character so far is given, ends before `line`.
    fn next_line_is_another_game(
        &mut self,
        line: usize,
        start: Place,
        is_pretty: bool,
        last: u8,
    ) -> io::Result<bool> {
        let mut indent = 0;
        while matches!(self.source.peek(line + indent)?, Some(b' ' | b'\t')) {
            indent += 1;
        }
        let is_level = indent < start.column as usize;
        let opens = self.source.peek(line + indent)? == Some(b'{');
        Ok(is_level
            && if is_pretty { opens && !b":[,".contains(&last) } else { opens || self.is_by_line })
    }
}

impl Iterator for Reader<'_> {
    type Item = io::Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

/// serde's complaint about `json`, which begins at `start`.
pub(super) fn syntax_fault(json: &str, start: Place, error: &serde_json::Error) -> Fault {
    let lines_before = json.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let text = error.to_string();
    let cause = match text.rsplit_once(" at line ") {
        _ if error.is_eof() => "it ends too early; close every bracket and quote",
        _ if error.is_data() => "expected a list of pairs, such as [[1,2],[1,3]]",
        Some((cause, _)) => cause,
        None => &text,
    };
    Fault::within(json, start, offset, format!("the JSON cannot be read: {cause}"))
}
