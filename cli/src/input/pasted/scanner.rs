//! The words of pasted text: labels, names, numbers and whole lists.

use std::io;

use crate::input::{
    Fault, Place,
    signs::{
        CLOSERS, EQUALS, FULL_STOPS, INPUT_LABELS, OPENERS, PROSE_LABELS, begins_with_label,
        find_game, is_filler, is_markup, label_length, names_a_tree, skip_filler, starts_a_game,
    },
    source::Source,
};

#[derive(Debug)]
pub(super) enum Token {
    /// `Input:`
    Input,
    /// `Example 1:`, `Output:` or the like. What follows, up to the next game, is skipped.
    Prose,
    Word(String),
    Equals,
    /// From its opening bracket to its closing one, or to where it was broken off.
    List {
        text: String,
        is_pairs: bool,
    },
    EndOfLine,
}

pub(super) struct Scanner<'a> {
    pub(super) source: Source<'a>,
    /// The current line, or nothing between lines.
    line: String,
    at: usize,
    /// The place of `at`.
    place: Place,
    in_prose: bool,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(source: Source<'a>, in_prose: bool) -> Self {
        Self { source, line: String::new(), at: 0, place: Place::START, in_prose }
    }

    /// The next token and where it starts.
    pub(super) fn next(&mut self) -> io::Result<Option<(Token, Place)>> {
        if self.line.is_empty() && !self.next_line()? {
            return Ok(None);
        }
        if self.in_prose {
            let game = find_game(self.rest(), self.at == 0);
            self.in_prose = game.is_none();
            self.advance(game.unwrap_or(self.rest().len()));
        }
        let rest = skip_filler(self.rest());
        // A sentence may end with the game.
        let rest = rest
            .strip_prefix(FULL_STOPS)
            .filter(|after| after.trim_start().is_empty())
            .map_or(rest, |_| "");
        self.advance(self.rest().len() - rest.len());

        let (rest, place) = (self.rest(), self.place);
        let token = if rest.is_empty() {
            self.line.clear();
            Token::EndOfLine
        } else if rest.trim_start_matches('\\').starts_with(OPENERS) {
            self.list()?
        } else if let Some(after) = rest.strip_prefix(EQUALS) {
            self.advance(rest.len() - after.len());
            Token::Equals
        } else if let Some(length) = label_length(rest, &INPUT_LABELS) {
            self.advance(length);
            Token::Input
        } else if let Some(length) = label_length(rest, &PROSE_LABELS) {
            self.advance(length);
            self.in_prose = true;
            Token::Prose
        } else {
            let ends = |c| is_filler(c) || EQUALS.contains(&c) || OPENERS.contains(&c);
            let word = &rest[..rest.find(ends).unwrap_or(rest.len())];
            let token = Token::Word(word.strip_suffix(FULL_STOPS).unwrap_or(word).to_owned());
            self.advance(word.len());
            token
        };
        Ok(Some((token, place)))
    }

    /// Whether reading failed within a list, or at a line that starts a game.
    pub(super) fn failed_in_new_game(&self) -> bool {
        let ahead = self.source.ahead();
        let next = String::from_utf8_lossy(&ahead[..ahead.len().min(64)]);
        !self.line.is_empty() || starts_a_game(&next) || begins_with_label(&next)
    }

    /// Whether the rest of the line names a tree before its next label.
    pub(super) fn has_tree_ahead(&self) -> bool {
        self.rest().split([':', '：']).next().is_some_and(names_a_tree)
    }

    pub(super) fn line(&self) -> u64 {
        self.place.line
    }

    /// Whether the line has ended with a comma, and so goes on in the next.
    pub(super) fn ends_with_comma(&self) -> bool {
        self.rest()
            .trim_start()
            .strip_prefix([',', '，'])
            .is_some_and(|rest| rest.trim_start().is_empty())
    }

    /// A fault in the `word` just read, which is at `place`. The line's rest is skipped.
    pub(super) fn give_up_line(&mut self, place: Place, word: &str, cause: &str) -> Fault {
        let rest = self.rest();
        let fault =
            Fault::within(&[word, &rest[..rest.floor_char_boundary(99)]].concat(), place, 0, cause);
        self.at = self.line.len();
        fault
    }

    fn list(&mut self) -> io::Result<Token> {
        let (mut text, mut depth) = (String::new(), 0_usize);
        let (mut is_pairs, mut has_items) = (false, false);
        loop {
            let mut end = None;
            for (offset, c) in self.rest().char_indices() {
                let opens = OPENERS.contains(&c);
                if opens || c == '(' {
                    is_pairs |= depth == 1 && !has_items;
                    depth += usize::from(opens);
                } else if CLOSERS.contains(&c) {
                    depth -= 1;
                    if depth == 0 {
                        end = Some(offset + c.len_utf8());
                        break;
                    }
                } else if EQUALS.contains(&c) {
                    // It was never closed, and the name before this sign is no part of it.
                    end = Some(
                        self.rest()[..offset]
                            .trim_end()
                            .trim_end_matches(char::is_alphabetic)
                            .len(),
                    );
                    break;
                } else {
                    has_items |= c != '\\' && !c.is_whitespace();
                }
            }
            let length = end.unwrap_or(self.rest().len());
            text.push_str(&self.rest()[..length]);
            self.advance(length);
            if end.is_some() {
                break;
            }
            let plain = self.take_plain_lines();
            has_items |= !plain.trim().is_empty();
            text.push_str(&plain);
            if !self.next_line()? {
                break;
            }
            let is_next_pair =
                !has_items || (is_pairs && !self.line.trim_start().starts_with("[["));
            if begins_with_label(&self.line) || (starts_a_game(&self.line) && !is_next_pair) {
                break;
            }
        }
        Ok(Token::List { text, is_pairs })
    }

    /// Takes the whole lines at hand that hold nothing but items, as nearly all of a long list do.
    fn take_plain_lines(&mut self) -> String {
        let ahead = self.source.ahead();
        let is_plain =
            |byte: &&u8| matches!(byte, b'0'..=b'9' | b',' | b' ' | b'\n' | b'n' | b'u' | b'l');
        let plain = &ahead[..ahead.iter().take_while(is_plain).count()];
        self.source.take(memchr::memrchr(b'\n', plain).map_or(0, |last| last + 1))
    }

    /// Returns false at the end of the input.
    fn next_line(&mut self) -> io::Result<bool> {
        let Some(length) = self.source.line_end(0)? else { return Ok(false) };
        (self.place, self.at) = (self.source.place(), 0);
        self.line = self.source.take(length);
        if is_markup(&self.line) {
            self.line = "\n".to_owned();
        } else if self.line.contains("\\n") {
            // As long as what it replaces, so that columns stay true.
            self.line = self.line.replace("\\r", "  ").replace("\\n", "  ");
        }
        Ok(true)
    }

    fn rest(&self) -> &str {
        &self.line[self.at..]
    }

    fn advance(&mut self, length: usize) {
        self.place = self.place.after(&self.rest().as_bytes()[..length]);
        self.at += length;
    }
}
