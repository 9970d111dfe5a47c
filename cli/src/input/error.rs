//! What is wrong with an input, and where.

use treecolor_client::Reason;

/// A line and a column in characters, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) line: u64,
    pub(crate) column: u64,
}

impl Place {
    pub(super) const START: Self = Self { line: 1, column: 1 };

    /// The place just past `text`, given that `text` starts at this place.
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
pub(crate) struct InputError {
    pub(crate) reason: Reason,
    pub(crate) place: Place,
    /// What is wrong, what to do, and an excerpt.
    pub(crate) message: String,
}

impl InputError {
    pub(super) fn at(place: Place, message: impl Into<String>) -> Self {
        Self { reason: Reason::Malformed, place, message: message.into() }
    }

    pub(super) fn no_tree(place: Place, advice: &str) -> Self {
        Self::at(place, format!("the game has no tree; {advice}")).because(Reason::EmptyTree)
    }

    pub(super) fn because(self, reason: Reason) -> Self {
        Self { reason, ..self }
    }
}

/// A slice of the input that can work out its own line and column. That takes a pass over the text,
/// so it is done only for a message.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span<'a> {
    pub(super) text: &'a str,
    /// A text of which `text` is a slice, and the place at which that starts.
    whole: &'a str,
    start: Place,
}

impl<'a> Span<'a> {
    pub(super) fn new(text: &'a str, start: Place) -> Self {
        Self { text, whole: text, start }
    }

    /// The span of `part`, which must be a slice of the same text.
    pub(super) fn of(self, part: &'a str) -> Self {
        Self { text: part, ..self }
    }

    /// All but the first `offset` bytes.
    pub(super) fn skip(self, offset: usize) -> Self {
        self.of(&self.text[self.text.floor_char_boundary(offset)..])
    }

    pub(super) fn place(self) -> Place {
        self.start.after(&self.whole.as_bytes()[..offset_of(self.text, self.whole)])
    }

    /// An error at the start of this span, with an excerpt of its line.
    pub(super) fn error(self, cause: impl AsRef<str>) -> InputError {
        const BEFORE: usize = 12;
        const AFTER: usize = 24;
        fn length(characters: impl Iterator<Item = char>) -> usize {
            characters.take_while(|&c| c != '\n').map(char::len_utf8).sum()
        }
        let at = offset_of(self.text, self.whole);
        let from = at - length(self.whole[..at].chars().rev().take(BEFORE));
        let to = at + length(self.whole[at..].chars().take(AFTER));
        let message = match self.whole[from..to].trim() {
            "" => cause.as_ref().to_owned(),
            excerpt => format!("{} (near `{excerpt}`)", cause.as_ref()),
        };
        InputError::at(self.place(), message)
    }

    pub(super) fn not_a_tree(self, cause: impl AsRef<str>) -> InputError {
        self.error(cause).because(Reason::NotATree)
    }
}

/// Where `part`, which must be a slice of `text`, starts in it.
pub(super) fn offset_of(part: &str, text: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// Puts a word from the input in quotes for a message, and shortens it if it is long.
pub(super) fn quote(word: &str) -> String {
    match word.char_indices().nth(24) {
        Some((end, _)) => format!("\"{}...\"", &word[..end]),
        None => format!("\"{word}\""),
    }
}
