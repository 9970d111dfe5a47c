//! JSON: one game, an array of games, JSON Lines, or the rows of one tree.
//!
//! [`bounds`] finds each [`object`], which is read with a [`cursor`] and then made into a [`game`].
//! Its [`tree`] may be a list, [`nested`], or a table of [`rows`].
//!
//! A game's own `root`, or its `edges` as pairs, is built in the pass that reads the object. Any
//! other tree is skipped in that pass and parsed afterwards, since only the whole object shows
//! which member is the tree. Rows are also parsed after a pass that finds them, since their columns
//! are chosen from the first hundred.

mod bounds;
mod cursor;
mod game;
mod nested;
mod object;
mod rows;
mod tree;

use std::io;

pub(super) use self::bounds::starts_at;
use self::{cursor::Cursor, object::Object};
use super::{
    draft::Draft,
    error::{InputError, Place, Span},
    markup::Markup,
    reading::Reading,
    source::Source,
};

struct JsonReader<'a> {
    source: Source<'a>,
    reading: &'a Reading<'a>,
    markup: Markup,
    /// The games are the elements of an array, which is still open.
    in_array: bool,
}

pub(super) fn read<'a>(source: Source<'a>, reading: &'a Reading<'a>) -> io::Result<()> {
    let mut reader = JsonReader { source, reading, markup: Markup::default(), in_array: false };
    loop {
        let source = &mut reader.source;
        source.begin_game();
        let start = source.place();
        match source.peek(0)? {
            None if reader.in_array => {
                return reading.game(None, start.line, Err(never_closed(start)));
            }
            None => return Ok(()),
            Some(b',' | b' ' | b'\t' | b'\n') => source.consume(1),
            Some(_) if reader.markup.closer.is_some() => reader.skip_stray()?,
            Some(b'{') if !reading.has_games() && reader.starts_with_rows()? => {
                return reader.read_rows();
            }
            Some(b'{') => reader.read_game()?,
            Some(b']') if reader.in_array => {
                reader.in_array = false;
                reader.source.consume(1);
            }
            Some(b'[') if !reader.in_array && starts_at(&mut reader.source, 0)? => {
                reader.in_array = true;
                reader.source.consume(1);
            }
            // A byte-order mark is left here when one file has been appended to another.
            Some(0xef)
                if reader.source.peek(1)? == Some(0xbb) && reader.source.peek(2)? == Some(0xbf) =>
            {
                reader.source.consume(3)
            }
            Some(_) => reader.skip_stray()?,
        }
    }
}

impl JsonReader<'_> {
    fn read_game(&mut self) -> io::Result<()> {
        let (start, format) = (self.source.place(), self.reading.options.format);
        // A line of JSON Lines is read at once, without a search for the end of its object.
        let ahead = self.source.ahead();
        if start.column == 1
            && let Some(end) = memchr::memchr(b'\n', ahead)
            && ahead[..end].ends_with(b"}")
            && self.source.check_size(end).is_ok()
            && let Ok(line) = str::from_utf8(&ahead[..end])
            && let Ok(object) = Object::read(Span::new(line, start), format)
            && object.json.text.len() == end
        {
            self.emit_game(object, start)?;
            self.source.consume(end + 1);
            return Ok(());
        }
        let length = bounds::object_end(&mut self.source, 0)?;
        self.source.check_size(length)?;
        match utf8(&self.source.ahead()[..length], start) {
            Err(error) => self.reading.game(None, start.line, Err(error)),
            Ok(json) => match Object::read(json, format) {
                Ok(object) => self.emit_game(object, start),
                Err(error) => self.reject(json, error),
            },
        }?;
        self.source.consume(length);
        Ok(())
    }

    fn emit_game(&self, object: Object<'_>, start: Place) -> io::Result<()> {
        match object.id() {
            Ok(id) => self.reading.game(id, start.line, game::read(object, self.reading)),
            Err(error) => self.reading.game(None, start.line, Err(error)),
        }
    }

    /// Emits a game whose object could not be read. The object is parsed again to find its id,
    /// which may come after the error. If that finds a syntax error, it is reported in place of
    /// `error`.
    fn reject(&self, json: Span<'_>, error: InputError) -> io::Result<()> {
        let (id, error) = match Cursor::new(json).members() {
            Err(syntax) => (None, syntax),
            Ok(members) => {
                let id = members
                    .iter()
                    .find(|it| it.0.trim().eq_ignore_ascii_case("id") && it.1.text != "null");
                (id.and_then(|it| object::id(it.1).ok()), error)
            }
        };
        self.reading.game(id, json.place().line, Err(error))
    }

    /// Whether the input's first objects are rows of one tree, and not games. Two are looked at,
    /// since the first may be the root's row and lack a parent.
    fn starts_with_rows(&mut self) -> io::Result<bool> {
        /// A longer object is taken for a game, so that a large game is not parsed just for this
        /// check.
        const LONGEST_ROW: usize = 64 << 10;
        let first = bounds::object_end(&mut self.source, 0)?;
        let format = self.reading.options.format;
        let is_row = |json: &Span<'_>| Object::read(*json, format).is_ok_and(|it| !it.has_tree());
        if first > LONGEST_ROW
            || !utf8(&self.source.ahead()[..first], Place::START).iter().any(is_row)
        {
            return Ok(false);
        }
        let mut second = 0..0;
        // The second object is not waited for on a quiet pipe, whose writer may itself be waiting
        // for the answer to the first.
        if !self.source.goes_quiet(first + 1)? {
            let next = bounds::skip(&mut self.source, first, b", \t\n")?;
            if self.source.peek(next)? == Some(b'{') {
                second = next..bounds::object_end(&mut self.source, next)?;
            }
        }
        let rows = [0..first, second]
            .into_iter()
            .map_while(|it| utf8(&self.source.ahead()[it], Place::START).ok());
        Ok(rows::choose(&rows.take_while(is_row).collect::<Vec<_>>(), self.reading).is_some())
    }

    /// Reads all that is left as the rows of one tree.
    fn read_rows(self) -> io::Result<()> {
        let (rest, reading) = (self.source.take_rest()?, self.reading);
        let tree = rows::read_to_end(rest.span(), self.in_array, reading);
        reading.game(None, rest.start.line, tree.map(Draft::from))
    }

    /// Skips a comment, or rejects what stands where a game should.
    fn skip_stray(&mut self) -> io::Result<()> {
        let is_comment =
            self.markup.closer.is_some() || matches!(self.source.peek(0)?, Some(b'/' | b'#'));
        let length = bounds::stray_end(&mut self.source, self.in_array && !is_comment)?;
        let stray = self.source.take(length);
        if self
            .markup
            .strip(&format!("{}\n", stray.text), false)
            .is_some_and(|it| it.trim().is_empty())
        {
            return Ok(());
        }
        let error = stray.span().error("expected a game such as {\"root\":[1,2,3],\"x\":1}");
        self.reading.game(None, stray.start.line, Err(error))
    }
}

fn never_closed(end: Place) -> InputError {
    InputError::at(end, "the array of games is never closed; the input may be cut short")
}

fn utf8(bytes: &[u8], start: Place) -> Result<Span<'_>, InputError> {
    str::from_utf8(bytes).map(|json| Span::new(json, start)).map_err(|error| {
        let text = String::from_utf8_lossy(bytes);
        Span::new(&text, start)
            .skip(error.valid_up_to())
            .error("this is not UTF-8; save the file as UTF-8")
    })
}
