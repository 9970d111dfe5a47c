//! Cutting pasted text into labels, lists and words.

use std::{io, mem};

use treecolor_solver::text::spelling::{self, COMMAS};

use super::words::{self, COLONS, EQUALS, Label, Part};
use crate::input::{
    pairs,
    refusal::{Refusal, Span},
    source::{Line, Source, count_numbers},
};

#[derive(Debug)]
pub(super) enum Kind {
    Label(Label),
    /// A list in brackets, which may never have been closed.
    List,
    /// A list that was refused while it was read.
    BadList(Box<Refusal>),
    Word,
}

#[derive(Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    /// What stands before it with `=` or `:`, or nothing.
    pub(super) name: String,
    pub(super) text: String,
    /// It is the first of its line, where HTML and a literal `\n` break lines too.
    pub(super) starts_line: bool,
    pub(super) line: u64,
    column: u64,
}

impl Token {
    pub(super) fn span(&self) -> Span<'_> {
        Span { text: &self.text, line: self.line, column: self.column }
    }

    pub(super) fn refuse(&self, cause: impl AsRef<str>) -> Refusal {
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
    /// A line was left out for its size, which the next token must say.
    is_too_large: bool,
}

impl<'s, 'a> Tokens<'s, 'a> {
    pub(super) fn new(source: &'s mut Source<'a>) -> Self {
        let text = String::new();
        Self { source, text, at: 0, line: 0, column: 1, starts_line: true, is_too_large: false }
    }

    pub(super) fn next(&mut self) -> io::Result<Option<Token>> {
        if !self.skip_filler()? {
            return Ok(None);
        }
        let (starts_line, mut name) = (mem::take(&mut self.starts_line), String::new());
        let (mut line, mut column) = (self.line, self.column);
        let (kind, text) = loop {
            if self.is_too_large || words::starts_list(self.rest(), Part::named(&name).is_some()) {
                break self.list()?;
            } else if let Some((label, rest)) = Label::at_start(self.rest(), starts_line) {
                self.leave(rest.len());
                break (Kind::Label(label), String::new());
            }
            let quote = self.text[..self.at].chars().next_back().filter(|_| !name.is_empty());
            let word = words::first(self.rest(), quote).to_owned();
            self.leave(self.rest().len() - word.len());
            if !name.is_empty() || !self.skip_sign(&word, starts_line)? {
                break (Kind::Word, word);
            }
            (name, line, column, self.starts_line) = (word, self.line, self.column, false);
        };
        Ok(Some(Token { kind, name, text, starts_line, line, column }))
    }

    /// If `word` is a name, skips to its value. A line may be wrapped on either side of the sign.
    fn skip_sign(&mut self, word: &str, starts_line: bool) -> io::Result<bool> {
        let is_part = Part::named(word).is_some();
        while is_part && self.rest().trim().is_empty() && self.read_line()? {}
        let sign = words::skip_markup(self.rest(), |c| words::is_quote(c) || spelling::is_space(c));
        let value = match (sign.strip_prefix(EQUALS), sign.strip_prefix(COLONS)) {
            _ if !word.ends_with(|c: char| c.is_alphanumeric() || c == ')') => return Ok(false),
            (Some(value), _) if !value.starts_with('=') => value,
            // Prose is full of colons, so one makes a name only where a value may follow.
            (_, Some(value)) => match words::skip_markup(value, words::is_filler) {
                "" if is_part || starts_line => value,
                next if next.starts_with(|c: char| is_part && c.is_ascii_digit()) => value,
                next if words::starts_list(next, is_part) => value,
                next if is_part && !next.trim_end().contains(' ') => value,
                _ => return Ok(false),
            },
            _ => return Ok(false),
        };
        self.leave(value.len());
        self.skip_filler().map(|_| true)
    }

    /// Skips space, punctuation, tags and comments. Returns false at the end of the input.
    fn skip_filler(&mut self) -> io::Result<bool> {
        loop {
            if self.starts_line && words::starts_other_comment(self.rest().trim_start()) {
                self.leave(self.rest().trim_start().len());
                return Ok(true);
            }
            self.leave(words::skip_markup(self.rest(), words::is_filler).len());
            let rest = self.rest();
            let is_address = self.text[..self.at].ends_with(':');
            if self.is_too_large {
                return Ok(true);
            } else if rest.is_empty()
                || rest.starts_with('#')
                || (rest.starts_with("//") && !is_address)
            {
                self.source.begin_game();
                if !self.read_line()? {
                    return Ok(false);
                }
            } else if let Some(after) = words::after_line_break(rest) {
                self.leave(after.len());
                self.starts_line = true;
            } else if rest.starts_with(r"\r") || rest.starts_with("- ") {
                self.leave(rest.len() - 2);
            } else if rest.starts_with(['\\', '.']) && !rest[1..].starts_with(char::is_numeric) {
                self.leave(rest.len() - 1);
            } else {
                return Ok(true);
            }
        }
    }

    /// Reads a list without its comments, up to its closing bracket or to what cannot be in it.
    fn list(&mut self) -> io::Result<(Kind, String)> {
        let (mut list, mut depth, mut is_nested) = (String::new(), 0_usize, false);
        let (mut numbers, mut hash_line) = (0, None);
        loop {
            let rest = self.rest();
            let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b',' || byte == b' ';
            let (plain, rest) =
                rest.split_at(rest.bytes().position(|it| !is_plain(it)).unwrap_or(0));
            let starts_line = self.starts_line && plain.trim().is_empty();
            let (Some(next), mut kept) = (rest.chars().next(), true) else { break };
            let mut length = next.len_utf8();
            list.push_str(plain);
            match next {
                _ if pairs::closer_of(next).is_some() => {
                    is_nested |= depth == 1 && list.chars().skip(1).all(spelling::is_space);
                    if depth > usize::from(is_nested) {
                        self.leave(rest.len());
                        self.starts_line = starts_line;
                        break;
                    }
                    depth += 1;
                }
                _ if spelling::is_closer(next) || next == ')' => depth = depth.saturating_sub(1),
                '"' | '\'' => length += rest[1..].find(next).map_or(0, |at| at + 1),
                '\\' => kept = rest[1..].starts_with(char::is_alphanumeric),
                '#' if starts_line
                    && !rest[1..]
                        .starts_with(|c| COMMAS.contains(&c) || spelling::is_closer(c)) =>
                {
                    hash_line.get_or_insert(self.line);
                }
                '#' if is_nested && depth == 1 => (length, kept) = (rest.len() - 1, false),
                '/' if rest.starts_with("//") => (length, kept) = (rest.len() - 1, false),
                _ => {}
            }
            list.push_str(if kept { &rest[..length] } else { "" });
            self.leave(rest.len() - length);
            self.starts_line = starts_line && spelling::is_space(next);
            if depth == 0
                || (next == '\n' && (!self.read_line()? || words::starts_part(self.rest())))
            {
                break;
            } else if next == '\n' {
                numbers += count_numbers(self.text.as_bytes());
                self.is_too_large |= numbers > self.source.options.most_items();
                list.truncate(if self.is_too_large { 0 } else { usize::MAX });
            }
        }
        let refusal = match hash_line.filter(|_| list.contains(COMMAS)) {
            _ if mem::take(&mut self.is_too_large) => Refusal::too_large(self.source.options),
            Some(line) => Refusal::at(
                line,
                "this # may start a comment or be a missing child; write // for a comment, or null",
            ),
            None => return Ok((Kind::List, list)),
        };
        Ok((Kind::BadList(Box::new(refusal)), list))
    }

    fn read_line(&mut self) -> io::Result<bool> {
        (self.at, self.line, self.column, self.starts_line) = (0, self.source.line, 1, true);
        let read = self.source.read_line(&mut self.text)?;
        self.is_too_large |= read == Line::TooLarge;
        if self.text.contains('&') {
            self.text = html_escape::decode_html_entities(&self.text).into_owned();
        } else if self
            .text
            .trim()
            .strip_prefix("```")
            .is_some_and(|it| it.chars().all(char::is_alphanumeric))
        {
            self.text.replace_range(.., "\n");
        }
        Ok(read != Line::End)
    }

    fn rest(&self) -> &str {
        &self.text[self.at..]
    }

    /// Moves on until `length` bytes of the line are left.
    fn leave(&mut self, length: usize) {
        let end = self.text.len() - length;
        self.column += self.text[self.at..end].chars().count() as u64;
        self.at = end;
    }
}
