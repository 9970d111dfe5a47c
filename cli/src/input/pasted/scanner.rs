//! Splitting pasted text into lexemes: labels, names, numbers and whole lists.

use std::{io, ops::Range};

use treecolor_solver::text::spelling;

use super::{
    prose::{self, Candidate},
    words::{self, COLONS, EQUALS, FULL_STOPS, Label, Part, is_filler, skip_filler},
};
use crate::input::{
    error::{InputError, Place, Span},
    markup::{LINE_BREAK, Markup},
    pairs,
    source::{Source, TakenText},
};

pub(super) enum Lexeme {
    Label(Label),
    Name {
        part: Part,
        is_edges: bool,
    },
    Equals,
    /// A list, from its opening bracket to its closing one. If it is never closed, it ends where
    /// the next game or value starts.
    List {
        text: String,
        is_nested: bool,
    },
    Word(String),
    /// Prose was skipped up to here, where a game may start.
    Candidate(Candidate),
    /// The line after a game is not part of it.
    Prose,
    EndOfLine,
}

pub(super) struct Scanner<'a> {
    pub(super) source: Source<'a>,
    pub(super) markup: Markup,
    /// The scanner is skipping text, up to the next thing that may start a game.
    pub(super) in_prose: bool,
    /// The next line that is not empty is prose, unless it continues the game before it.
    pub(super) expects_prose: bool,
    /// The number of lines so far, including those that an HTML tag or a literal `\n` starts.
    pub(super) line_count: u64,
    /// A line of the input, and the part of it that counts as the current line.
    text: String,
    line: Range<usize>,
    /// The offset of the next lexeme in `text`, and its place. Between lines there is no offset.
    at: Option<usize>,
    place: Place,
}

/// Whether a line that starts like a comment is not one. It may be a Markdown heading such as
/// `# Output:`, a missing child within a list, or a line that was wrapped before a semicolon.
pub(in crate::input) fn is_no_comment(line: &str, in_list: bool) -> bool {
    let line = line.trim_start();
    let Some(after) = line.strip_prefix(['#', ';']).map(str::trim) else { return false };
    let word = after.split(|c: char| !c.is_alphabetic()).next().unwrap_or("");
    match line.starts_with('#') {
        _ if in_list => word.is_empty() || spelling::is_null(word),
        true => Label::at_start(after).is_some_and(|(_, length)| length == after.len()),
        false => !after.starts_with(';') && words::is_values(after),
    }
}

impl<'a> Scanner<'a> {
    pub(super) fn new(source: Source<'a>, markup: Markup, in_prose: bool) -> Self {
        let (text, place) = (String::new(), source.place());
        Self {
            source,
            markup,
            in_prose,
            expects_prose: false,
            line_count: 0,
            text,
            line: 0..0,
            at: None,
            place,
        }
    }

    /// The next lexeme, and where it starts.
    pub(super) fn next(&mut self) -> io::Result<Option<(Lexeme, Place)>> {
        if self.at.is_none() && !self.next_line(false)? {
            return Ok(None);
        }
        let column = self.line.len() - self.rest().len();
        if self.expects_prose && !skip_filler(self.rest()).is_empty() {
            self.expects_prose = false;
            if !words::continues_game(self.rest()) {
                self.in_prose = true;
                return Ok(Some((Lexeme::Prose, self.place)));
            }
        }
        if self.in_prose {
            let candidate = prose::candidates(&self.text[self.line.clone()], column).next();
            self.advance(candidate.map_or(self.rest().len(), |(at, _)| at - column));
            if let Some((_, candidate)) = candidate {
                self.in_prose = false;
                return Ok(Some((Lexeme::Candidate(candidate), self.place)));
            }
        }
        let rest = skip_filler(self.rest());
        // A sentence may end with the game, and a comment may follow it.
        let is_over = rest.strip_prefix(FULL_STOPS).is_some_and(|it| skip_filler(it).is_empty())
            || (column > 0 && self.rest()[..self.rest().len() - rest.len()].contains('#'));
        self.advance(self.rest().len() - if is_over { 0 } else { rest.len() });

        let (rest, place) = (self.rest(), self.place);
        let (lexeme, length) = if rest.is_empty() {
            self.at = None;
            return Ok(Some((Lexeme::EndOfLine, place)));
        } else if let Some(inside) = words::inside_bracket(rest) {
            let opener = rest.len() - inside.len();
            return Ok(Some((self.list(opener)?, place)));
        } else if let Some(after) = rest.strip_prefix(EQUALS).or(rest.strip_prefix(COLONS)) {
            (Lexeme::Equals, rest.len() - after.len())
        } else if let Some((label, length)) = Label::at_start(rest) {
            (Lexeme::Label(label), length)
        } else {
            word(rest)
        };
        self.advance(length);
        Ok(Some((lexeme, place)))
    }

    /// What is left of the current line.
    pub(super) fn rest(&self) -> &str {
        &self.text[self.at.unwrap_or(self.line.end)..self.line.end]
    }

    pub(super) fn is_within_line(&self) -> bool {
        self.at.is_some()
    }

    /// Whether the next line has yet to come from the input.
    pub(super) fn needs_input(&self) -> bool {
        self.line.end >= self.text.len()
    }

    /// Skips the rest of the line, and returns an error about the `word` just read, which is at
    /// `place`.
    pub(super) fn reject_rest_of_line(
        &mut self,
        place: Place,
        word: &str,
        cause: &str,
    ) -> InputError {
        let rest = self.rest();
        let excerpt = [word, &rest[..rest.floor_char_boundary(99)]].concat();
        self.advance(rest.len());
        Span::new(&excerpt, place).error(cause)
    }

    /// Reads the list whose opening bracket takes the next `opener` bytes.
    fn list(&mut self, opener: usize) -> io::Result<Lexeme> {
        let mut text = self.rest()[..opener].to_owned();
        self.advance(opener);
        // `is_nested` says whether the first item is itself a list, and is `None` until that item
        // is seen.
        let (mut is_nested, mut depth) = (None, 1_usize);
        loop {
            let rest = self.rest();
            let first = rest.chars().find(|&c| c != '\\' && !c.is_whitespace());
            is_nested = is_nested.or(first.map(|c| pairs::closer_of(c).is_some()));
            let mut punctuation =
                rest.char_indices().filter(|&(_, c)| !c.is_ascii_digit() && c != ',');
            let end = punctuation.find_map(|(at, c)| {
                depth += usize::from(pairs::closer_of(c).is_some());
                depth -= usize::from(spelling::is_closer(c) || c == ')');
                // At an equals sign the list was never closed, and the name before is not part of it.
                let name = || rest[..at].trim_end().trim_end_matches(char::is_alphabetic).len();
                (depth == 0).then(|| at + c.len_utf8()).or_else(|| EQUALS.contains(&c).then(name))
            });
            let length = end.unwrap_or(rest.len());
            text.push_str(&rest[..length]);
            self.advance(length);
            if end.is_some() || !self.next_line(true)? || self.starts_game(is_nested) {
                return Ok(Lexeme::List { text, is_nested: is_nested == Some(true) });
            }
        }
    }

    /// Whether the current line starts another game, so that the list before it was never closed.
    fn starts_game(&self, is_in_nested_list: Option<bool>) -> bool {
        let line = skip_filler(self.rest());
        match words::inside_bracket(line) {
            Some(inside) => is_in_nested_list.is_some_and(|it| !it || inside.starts_with('[')),
            None => Label::at_start(line).is_some() || self.names_tree(),
        }
    }

    /// Whether the rest of the line names a tree before its next label.
    pub(super) fn names_tree(&self) -> bool {
        let words = words::split(self.rest()).take(16);
        let mut words = words.take_while(|word| Label::named(word).is_none());
        words.any(|word| Part::named(word) == Some(Part::Tree))
    }

    /// Moves on to the next line. Returns false at the end of the input.
    fn next_line(&mut self, in_list: bool) -> io::Result<bool> {
        if self.needs_input() {
            let Some(length) = self.source.line_end(0)? else { return Ok(false) };
            let TakenText { text, start } = self.source.take(length);
            let is_text = !self.markup.keeps_comments && is_no_comment(&text, in_list);
            self.text = self.markup.strip(&text, is_text).unwrap_or(text);
            (self.line, self.place) = (0..0, start);
        }
        let start = self.line.end;
        let length = self.text[start..].find(LINE_BREAK).map(|at| at + LINE_BREAK.len_utf8());
        self.line = start..length.map_or(self.text.len(), |length| start + length);
        self.at = Some(start);
        self.line_count += 1;
        Ok(true)
    }

    fn advance(&mut self, length: usize) {
        self.place = self.place.after(&self.rest().as_bytes()[..length]);
        self.at = self.at.map(|at| at + length);
    }
}

/// Reads the word that `text` starts with, and returns its length too. A word such as `root` names
/// a part only if no other word follows it, as one would in a sentence.
fn word(text: &str) -> (Lexeme, usize) {
    let ends = |c| {
        is_filler(c)
            || EQUALS.contains(&c)
            || COLONS.contains(&c)
            || spelling::is_opener(c)
            || spelling::is_closer(c)
    };
    let first = text.chars().next().map_or(0, char::len_utf8);
    let length = text[first..].find(ends).map_or(text.len(), |at| first + at);
    let (word, after) = text.split_at(length);
    let is_in_sentence = skip_filler(after).starts_with(char::is_alphabetic);
    let lexeme = match Part::named(word).filter(|_| !is_in_sentence) {
        Some(part) => Lexeme::Name { part, is_edges: word.eq_ignore_ascii_case("edges") },
        None => Lexeme::Word(word.strip_suffix(FULL_STOPS).unwrap_or(word).to_owned()),
    };
    (lexeme, length)
}
