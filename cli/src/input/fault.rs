//! What is wrong with an input, and where.

use treecolor_client::Reason;

/// A line and a column in characters, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) line: u64,
    pub(crate) column: u64,
}

impl Default for Place {
    fn default() -> Self {
        Self::START
    }
}

impl Place {
    pub(super) const START: Self = Self { line: 1, column: 1 };

    /// The place just past `text`, if that starts here.
    pub(super) fn after(self, text: &[u8]) -> Self {
        let characters =
            |text: &[u8]| text.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u64;
        match memchr::memrchr(b'\n', text) {
            None => Self { column: self.column + characters(text), ..self },
            Some(last) => Self {
                line: self.line + memchr::memchr_iter(b'\n', text).count() as u64,
                column: 1 + characters(&text[last + 1..]),
            },
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub(crate) reason: Reason,
    pub(crate) place: Place,
    /// What is wrong, what to do, and an excerpt.
    pub(crate) message: String,
}

impl Fault {
    pub(super) fn at(place: Place, message: impl Into<String>) -> Self {
        Self { reason: Reason::Malformed, place, message: message.into() }
    }

    /// A fault `offset` bytes into `text`, which begins at `start`.
    pub(super) fn within(text: &str, start: Place, offset: usize, cause: impl AsRef<str>) -> Self {
        const BEFORE: usize = 12;
        const AFTER: usize = 24;
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        let from = before.char_indices().rev().take(BEFORE).take_while(|&(_, c)| c != '\n').last();
        let from = from.map_or(before.len(), |(at, _)| at);
        let length: usize =
            after.chars().take(AFTER).take_while(|&c| c != '\n').map(char::len_utf8).sum();
        let message = match text[from..before.len() + length].trim() {
            "" => cause.as_ref().to_owned(),
            excerpt => format!("{} (near `{excerpt}`)", cause.as_ref()),
        };
        Self::at(start.after(before.as_bytes()), message)
    }

    /// A fault in `part`, which must be a slice of `text`.
    pub(super) fn in_part(text: &str, start: Place, part: &str, cause: impl AsRef<str>) -> Self {
        Self::within(text, start, offset_of(part, text), cause)
    }

    pub(super) fn because(self, reason: Reason) -> Self {
        Self { reason, ..self }
    }
}

/// Where `part`, which must be a slice of `text`, starts in it.
pub(super) fn offset_of(part: &str, text: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// The start of a word from the input, in quotes.
pub(super) fn quote(word: &str) -> String {
    match word.char_indices().nth(24) {
        Some((end, _)) => format!("\"{}...\"", &word[..end]),
        None => format!("\"{word}\""),
    }
}
