//! The words of pasted text: labels, names, numbers and whole lists.

use std::io;

use super::{Fault, Place, number, pasted::Part, source::Source};

pub(super) const OPENERS: [char; 5] = ['[', '{', '［', '｛', '【'];
const CLOSERS: [char; 5] = [']', '}', '］', '｝', '】'];
const FULL_STOPS: [char; 2] = ['.', '。'];
const EQUALS: [char; 2] = ['=', '＝'];

const INPUT_LABELS: [&str; 3] = ["input", "输入", "輸入"];
const PROSE_LABELS: [&str; 11] = [
    "example",
    "output",
    "expected",
    "explanation",
    "constraints",
    "note",
    "示例",
    "输出",
    "輸出",
    "解释",
    "提示",
];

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
            if end.is_some() || !self.next_line()? {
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

fn is_filler(c: char) -> bool {
    c.is_whitespace() || ",;，；\"'`“”‘’*>#\u{feff}\u{200b}".contains(c)
}

fn skip_filler(text: &str) -> &str {
    text.trim_start_matches(is_filler)
}

/// A code fence, or a comment that is no heading of an example.
pub(super) fn is_markup(line: &str) -> bool {
    let line = line.trim();
    let is_fence =
        line.strip_prefix("```").is_some_and(|tag| tag.chars().all(char::is_alphanumeric));
    let is_comment = line.starts_with("//") || line.starts_with("# ");
    is_fence || (is_comment && !begins_with_label(line))
}

fn begins_with_label(line: &str) -> bool {
    let line = skip_filler(line);
    label_length(line, &INPUT_LABELS).or_else(|| label_length(line, &PROSE_LABELS)).is_some()
}

/// The length of a label such as `Example 2:` at the start of `text`. Alone on its line it needs no colon.
fn label_length(text: &str, labels: &[&str]) -> Option<usize> {
    let is_start = |label: &&&str| {
        text.get(..label.len()).is_some_and(|start| start.eq_ignore_ascii_case(label))
    };
    let after = &text[labels.iter().find(is_start)?.len()..];
    let after =
        after.trim_start_matches(|c: char| c.is_ascii_digit() || c.is_whitespace() || c == '*');
    let after = after.strip_prefix([':', '：']).or(after.is_empty().then_some(after))?;
    Some(text.len() - after.len())
}

/// The offset of an `Input:` in the text.
pub(super) fn find_input_label(text: &str) -> Option<usize> {
    let mut candidates = text.match_indices(['I', 'i', '输', '輸']).map(|(at, _)| at);
    candidates.find(|&at| {
        let is_label = |length: usize| {
            text[at..at + length].contains([':', '：']) || skip_filler(&text[..at]).is_empty()
        };
        label_length(&text[at..], &INPUT_LABELS).is_some_and(is_label)
    })
}

/// Where a game starts in prose. A sentence may well say `x = 3`, so it takes an `Input:`, a named
/// tree, or a line that starts with a list or holds nothing but a named value.
fn find_game(text: &str, is_whole_line: bool) -> Option<usize> {
    let first_name = names(text).find(|&(_, name)| Part::named(name).is_some()).map(|(at, _)| at);
    let is_values = || {
        text.split(|c| is_filler(c) || EQUALS.contains(&c))
            .all(|word| word.is_empty() || Part::named(word).is_some() || number::is_integer(word))
    };
    let named = first_name.filter(|_| names_a_tree(text) || (is_whole_line && is_values()));
    let listed = (is_whole_line && opens_a_list(text)).then_some(0);
    [find_input_label(text), named, listed].into_iter().flatten().min()
}

/// Each word that stands before an equals sign, with its offset.
fn names(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices(EQUALS).map(|(at, _)| {
        let before = text[..at].trim_end();
        let start = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').len();
        (start, &before[start..])
    })
}

fn names_a_tree(text: &str) -> bool {
    names(text).any(|(_, name)| Part::named(name) == Some(Part::Tree))
}

/// Whether the line starts with a list, or names a tree.
fn starts_a_game(line: &str) -> bool {
    opens_a_list(line) || names_a_tree(line)
}

/// Whether the text starts with a bracket, and not with a title in brackets.
fn opens_a_list(text: &str) -> bool {
    let inside = skip_filler(text).trim_start_matches('\\').strip_prefix(OPENERS).map(skip_filler);
    inside.is_some_and(|inside| {
        let word = inside.split(|c: char| !c.is_alphabetic()).next().unwrap_or("");
        ["", "n", "nil", "none", "null"].iter().any(|null| word.eq_ignore_ascii_case(null))
    })
}

/// Whether a list starts the line, or follows a name or an `Input:` in it.
pub(super) fn has_a_list(line: &str) -> bool {
    let after_label = find_input_label(line)
        .and_then(|at| line[at..].split_once([':', '：']))
        .map(|(_, after)| after);
    !is_markup(line)
        && (line.split(EQUALS).any(opens_a_list) || after_label.is_some_and(opens_a_list))
}
