//! Cutting pasted text into labels, lists and words.

use std::{io, mem};

use regex::regex;
use treecolor_solver::text::spelling::{self, COMMAS};

use super::{
    markup::{self, BREAKS},
    words::{self, Label, Part},
};
use crate::input::{
    fault::Fault,
    pairs,
    source::{Line, MOST_NESTING, SEARCHED_BYTES, Source, count_numbers},
    span::Span,
};

pub(super) enum Kind {
    Label(Label),
    /// A list in brackets, which may never have been closed.
    List,
    /// A list that was refused while it was read.
    BadList(Box<Fault>),
    Word,
}

pub(super) struct Token {
    pub(super) kind: Kind,
    /// What stands before it with `=` or `:`. It is empty if nothing does.
    pub(super) name: String,
    /// The part of a game that this name stands for.
    pub(super) part: Option<Part>,
    pub(super) text: String,
    /// The label that stands directly before it and its name.
    pub(super) after: Option<Label>,
    pub(super) starts_line: bool,
    pub(super) line: u64,
    column: u64,
}

impl Token {
    pub(super) fn has_name(&self) -> bool {
        !self.name.is_empty()
    }

    /// Whether it is a list after a label such as `Input:`, and so is a game whatever it holds.
    pub(super) fn is_labelled_game(&self) -> bool {
        is_labelled_game(&self.text, self.after)
    }

    pub(super) fn span(&self) -> Span<'_> {
        Span { text: &self.text, line: self.line, column: self.column }
    }

    pub(super) fn fault(&self, cause: impl AsRef<str>) -> Fault {
        self.span().fault(0, cause)
    }
}

/// A round bracket after a label is more likely a remark than a list.
fn is_labelled_game(text: &str, after: Option<Label>) -> bool {
    after == Some(Label::Game) && text.starts_with(spelling::is_opener)
}

pub(super) struct Tokens<'s, 'a> {
    source: &'s mut Source<'a>,
    /// The line that is being cut, without its markup.
    text: String,
    /// The offset in `text` of what is next, and its line and column in the input.
    offset: usize,
    line: u64,
    column: u64,
    /// No token has been taken from this line yet.
    starts_line: bool,
    /// The last token, if it was a label.
    last_label: Option<Label>,
    /// Text was left out because it held too many numbers, and the next list is refused for that.
    is_too_large: bool,
}

impl<'s, 'a> Tokens<'s, 'a> {
    pub(super) fn new(source: &'s mut Source<'a>) -> Self {
        Self {
            line: source.line,
            source,
            text: String::new(),
            offset: 0,
            column: 1,
            starts_line: true,
            last_label: None,
            is_too_large: false,
        }
    }

    pub(super) fn next(&mut self) -> io::Result<Option<Token>> {
        if !self.skip_filler()? {
            return Ok(None);
        }
        let starts_line = mem::take(&mut self.starts_line);
        let after = self.last_label.take();
        let label = words::label(self.rest(), starts_line);
        let name = if label.is_none() { self.read_name()? } else { String::new() };
        let part = Part::named(&name);
        let line = self.line;
        let column = self.column;

        let is_announced = part.is_some() || is_labelled_game(self.rest(), after);
        let stands_alone = !is_announced && name.is_empty();
        let (kind, text) = if let Some((label, length)) = label {
            self.last_label = Some(label);
            (Kind::Label(label), self.take(length).to_owned())
        } else if let Some(length) = words::reference(self.rest()).filter(|_| stands_alone) {
            (Kind::Word, self.take_word(length))
        } else if self.is_too_large || words::starts_list(self.rest(), is_announced) {
            self.read_list()?
        } else if name.is_empty() {
            (Kind::Word, self.take_word(words::word(self.rest()).len()))
        } else {
            (Kind::Word, self.read_named_word())
        };
        Ok(Some(Token { kind, name, part, text, after, starts_line, line, column }))
    }

    /// Whether one of the lines to come starts with a label.
    pub(super) fn has_label_ahead(&mut self) -> io::Result<bool> {
        let mut is_found = false;
        self.source.look_ahead(b'\n', SEARCHED_BYTES, |line| {
            let mut line = format!("{line}\n");
            markup::remove(&mut line);
            is_found = words::label(line.trim_start_matches(words::is_filler), true).is_some();
            !is_found
        })?;
        Ok(is_found)
    }

    /// Reads a name, if there is one, up to its value.
    fn read_name(&mut self) -> io::Result<String> {
        // A line may break before the `=`.
        if Part::named(self.rest().trim_end()).is_some() {
            self.read_line()?;
        }
        let Some((name, length)) = words::name(self.rest()) else { return Ok(String::new()) };
        let name = name.to_owned();
        self.take(length);
        self.skip_filler()?;
        Ok(name)
    }

    /// Reads the word after a name. It may be in quotes, and it is empty if it is missing.
    fn read_named_word(&mut self) -> String {
        let rest = self.rest();
        if words::label(rest, self.starts_line).is_some() || words::name(rest).is_some() {
            return String::new();
        }
        // An opening quote has been skipped as filler.
        let last_skipped = self.text[..self.offset].chars().next_back();
        let quote = last_skipped.filter(|&c| c == '"' || c == '\'');
        let in_quotes = quote.and_then(|quote| rest.find(quote));
        self.take_word(in_quotes.unwrap_or_else(|| words::word(rest).len()))
    }

    /// Takes a word of this `length`, and drops the punctuation that may end it in a sentence.
    fn take_word(&mut self, length: usize) -> String {
        self.starts_line = false;
        self.take(length).trim_end_matches(['.', ')']).to_owned()
    }

    /// Skips space, punctuation and comments. Returns false at the end of the input.
    fn skip_filler(&mut self) -> io::Result<bool> {
        while !self.is_too_large {
            let rest = self.rest();
            if rest.is_empty() {
                // Between tokens no game is held as text, so its size counts from here.
                self.source.begin_game();
                if !self.read_line()? {
                    return Ok(false);
                }
                continue;
            }
            // Some of those signs would be filler anywhere else.
            let is_other_comment = self.starts_line && markup::starts_other_comment(rest);
            match filler_length(rest) {
                Some(length) if !is_other_comment => {
                    self.starts_line |= self.take(length).ends_with(BREAKS);
                }
                _ => break,
            }
        }
        Ok(true)
    }

    /// Reads a list up to its closing bracket, or up to a line that cannot be in it.
    fn read_list(&mut self) -> io::Result<(Kind, String)> {
        /// Of a list that is too large, only enough is kept to show whether it is flat.
        const KEPT_BYTES: usize = 100;
        let first_line = self.line;
        let mut list = String::new();
        let mut depth = 0;
        let mut numbers = 0;
        let mut line_with_hash = None;
        loop {
            let end = pairs::end_of_list(self.rest(), &mut depth);
            list.push_str(self.take(end.unwrap_or(self.rest().len())));
            self.starts_line = end.is_none();
            let is_open = (1..=MOST_NESTING).contains(&depth);
            if !is_open || !self.read_line()? || cannot_continue(&list, self.rest()) {
                break;
            }
            if line_with_hash.is_none() && may_be_comment(self.rest()) {
                line_with_hash = Some(self.line);
            }
            numbers += count_numbers(self.text.as_bytes());
            self.is_too_large |= numbers > self.source.options.most_items();
            if self.is_too_large {
                list.truncate(list.floor_char_boundary(KEPT_BYTES));
            }
        }

        let fault = if depth > MOST_NESTING {
            self.skip_to_line_break();
            Fault::at(first_line, self.source.too_deep(first_line)?)
        } else if mem::take(&mut self.is_too_large) {
            Fault::too_large(self.source.options)
        } else if let Some(line) = line_with_hash.filter(|_| list.contains(COMMAS)) {
            let advice = "write // for a comment, or null";
            Fault::at(line, format!("this # may start a comment or be a missing child; {advice}"))
        } else {
            return Ok((Kind::List, list));
        };
        Ok((Kind::BadList(Box::new(fault)), list))
    }

    /// Adds the next line to what is left of this one. Returns false at the end of the input.
    fn read_line(&mut self) -> io::Result<bool> {
        let rest = self.text.split_off(self.offset);
        self.offset = 0;
        let line = self.source.read_line(&mut self.text)?;
        self.is_too_large |= line == Line::TooLarge;
        markup::remove(&mut self.text);
        self.text.insert_str(0, &rest);
        Ok(line != Line::End)
    }

    fn skip_to_line_break(&mut self) {
        self.offset = self.text.len() - 1;
        self.line = self.source.line - 1;
    }

    fn rest(&self) -> &str {
        &self.text[self.offset..]
    }

    fn take(&mut self, length: usize) -> &str {
        let taken = &self.text[self.offset..][..length];
        (self.line, self.column) = Span { text: taken, line: self.line, column: self.column }.end();
        self.offset += length;
        taken
    }
}

/// The length of the comment, the bullet or the one character of filler that `text` starts with.
fn filler_length(text: &str) -> Option<usize> {
    match text.chars().next()? {
        '#' => Some(text.find(BREAKS).unwrap_or(text.len())),
        '.' | '-' if text[1..].starts_with(char::is_whitespace) => Some(1),
        c => words::is_filler(c).then(|| c.len_utf8()),
    }
}

/// Whether `line` starts with a name, a label or the next list, so that `list` was never closed.
fn cannot_continue(list: &str, line: &str) -> bool {
    let line = line.trim_start();
    regex!(r"^[\w ,*]*[=＝:：]").is_match(line)
        || (line.starts_with(pairs::is_opener) && pairs::is_flat(list))
}

/// Whether a line within a list starts with a `#` that no separator follows.
fn may_be_comment(line: &str) -> bool {
    regex!(r"^#[^,;，；、\]}]").is_match(line.trim_start())
}
