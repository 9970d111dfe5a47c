//! Cutting pasted text into labels, lists and words.

use std::{io, mem};

use regex::regex;
use treecolor_solver::text::spelling::{self, COMMAS};

use super::words::{self, BREAKS, Part};
use crate::input::{
    fault::{Fault, Span},
    pairs,
    source::{MOST_NESTING, Source, count_numbers},
};

pub(super) enum Kind {
    Label,
    /// A list in brackets, which may never have been closed.
    List,
    /// A list that was refused while it was read.
    BadList(Box<Fault>),
    Word,
}

pub(super) struct Token {
    pub(super) kind: Kind,
    /// What stands before it with `=` or `:`, or nothing.
    pub(super) name: String,
    pub(super) text: String,
    pub(super) starts_line: bool,
    /// It is a list directly after a label such as `Input:`, and so is meant as a game whatever it holds.
    pub(super) is_input: bool,
    pub(super) line: u64,
    column: u64,
}

impl Token {
    pub(super) fn span(&self) -> Span<'_> {
        Span { text: &self.text, line: self.line, column: self.column }
    }

    pub(super) fn refuse(&self, cause: impl AsRef<str>) -> Fault {
        self.span().refuse(0, cause)
    }
}

pub(super) struct Tokens<'s, 'a> {
    source: &'s mut Source<'a>,
    text: String,
    /// The offset in `text` of what is next, and its place in the input.
    at: usize,
    line: u64,
    column: u64,
    starts_line: bool,
    follows_input: bool,
}

impl<'s, 'a> Tokens<'s, 'a> {
    pub(super) fn new(source: &'s mut Source<'a>) -> Self {
        let (text, line) = (String::new(), source.line);
        Self { source, text, at: 0, line, column: 1, starts_line: true, follows_input: false }
    }

    pub(super) fn next(&mut self) -> io::Result<Option<Token>> {
        if !self.skip_filler()? {
            return Ok(None);
        }
        let starts_line = mem::take(&mut self.starts_line);
        let label = words::label(self.rest(), starts_line).map(str::len);
        let name = if label.is_none() { self.name()? } else { String::new() };
        let (line, column) = (self.line, self.column);
        let is_input =
            mem::take(&mut self.follows_input) && self.rest().starts_with(spelling::is_opener);
        let is_announced = is_input || Part::named(&name).is_some();
        let (kind, text) = if let Some(length) = label {
            let label = self.take(length).to_owned();
            self.follows_input = !words::is_output(&label);
            (Kind::Label, label)
        } else if self.source.is_too_large || words::starts_list(self.rest(), is_announced) {
            self.list()?
        } else {
            (Kind::Word, self.word(!name.is_empty()).to_owned())
        };
        Ok(Some(Token { kind, name, text, starts_line, is_input, line, column }))
    }

    /// Whether a line of the next megabyte starts with a label.
    pub(super) fn has_label_ahead(&mut self) -> io::Result<bool> {
        let mut is_found = false;
        self.source.look_ahead(b'\n', 1 << 20, |line| {
            let mut line = format!("{line}\n");
            words::clean(&mut line);
            is_found = words::label(line.trim_start_matches(words::is_filler), true).is_some();
            !is_found
        })?;
        Ok(is_found)
    }

    /// Reads a name, if there is one, up to its value. A line may break at its `=`.
    fn name(&mut self) -> io::Result<String> {
        if Part::named(self.rest().trim_end()).is_some() {
            self.read_line()?;
        }
        let Some((name, length)) = words::name(self.rest()) else { return Ok(String::new()) };
        let name = name.to_owned();
        self.take(length);
        self.skip_filler().map(|_| name)
    }

    /// Reads a word. The value after a name may be in quotes, or be missing.
    fn word(&mut self, is_value: bool) -> &str {
        let rest = self.rest();
        let is_next =
            || words::label(rest, self.starts_line).is_some() || words::name(rest).is_some();
        if is_value && is_next() {
            return "";
        }
        let quote =
            self.text[..self.at].chars().next_back().filter(|&c| is_value && "\"'".contains(c));
        let length = quote.and_then(|quote| rest.find(quote)).unwrap_or(words::word(rest).len());
        self.starts_line = false;
        self.take(length).trim_end_matches(['.', ')'])
    }

    /// Skips space, punctuation and comments. Returns false at the end of the input.
    fn skip_filler(&mut self) -> io::Result<bool> {
        loop {
            let rest = self.rest();
            let length = match rest.chars().next() {
                _ if self.source.is_too_large => return Ok(true),
                _ if self.starts_line && words::starts_other_comment(rest) => return Ok(true),
                None => {
                    self.source.begin_game();
                    if self.read_line()? { 0 } else { return Ok(false) }
                }
                Some('#') => rest.find(BREAKS).unwrap_or(rest.len()),
                Some('.' | '-') if rest[1..].starts_with(char::is_whitespace) => 1,
                Some(next) if words::is_filler(next) => next.len_utf8(),
                Some(_) => return Ok(true),
            };
            self.starts_line |= self.take(length).ends_with(BREAKS);
        }
    }

    /// Reads a list up to its closing bracket, or up to a line that cannot be in it.
    fn list(&mut self) -> io::Result<(Kind, String)> {
        let (mut list, mut depth, mut numbers) = (String::new(), 0, 0);
        let (first_line, mut hash_line) = (self.line, None);
        loop {
            let end = pairs::end_of_list(self.rest(), &mut depth);
            list.push_str(self.take(end.unwrap_or(self.rest().len())));
            self.starts_line = end.is_none();
            if !(1..=MOST_NESTING).contains(&depth) || !self.read_line()? {
                break;
            }
            let line = self.rest().trim_start();
            let starts_part = regex!(r"^[\w ,*]*[=＝:：]").is_match(line);
            if starts_part || (line.starts_with(pairs::is_opener) && pairs::is_flat(&list)) {
                break;
            } else if regex!(r"^#[^,;，；、\]}]").is_match(line) {
                hash_line = hash_line.or(Some(self.line));
            }
            numbers += count_numbers(self.text.as_bytes());
            self.source.is_too_large |= numbers > self.source.options.most_items();
            // A list that is too large keeps only its start, which shows whether it is flat.
            if self.source.is_too_large {
                list.truncate(list.floor_char_boundary(100));
            }
        }
        let hash =
            "this # may start a comment or be a missing child; write // for a comment, or null";
        let refusal = match hash_line.filter(|_| list.contains(COMMAS)) {
            _ if depth > MOST_NESTING => {
                (self.at, self.line) = (self.text.len() - 1, self.source.line - 1);
                Fault::at(first_line, self.source.too_deep(first_line)?)
            }
            _ if mem::take(&mut self.source.is_too_large) => Fault::too_large(self.source.options),
            Some(line) => Fault::at(line, hash),
            None => return Ok((Kind::List, list)),
        };
        Ok((Kind::BadList(Box::new(refusal)), list))
    }

    /// Adds the next line to what is left of this one. Returns false at the end of the input.
    fn read_line(&mut self) -> io::Result<bool> {
        let rest = self.text.split_off(mem::take(&mut self.at));
        let has_read = self.source.read_line(&mut self.text)?;
        words::clean(&mut self.text);
        self.text.insert_str(0, &rest);
        Ok(has_read)
    }

    fn rest(&self) -> &str {
        &self.text[self.at..]
    }

    fn take(&mut self, length: usize) -> &str {
        let taken = &self.text[self.at..][..length];
        (self.line, self.column) = Span { text: taken, line: self.line, column: self.column }.end();
        self.at += length;
        taken
    }
}
