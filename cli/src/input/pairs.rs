//! Lists of keys in any brackets: edges as in `[[0,1],(0,2),{"a","b"},]`, and moves.

use std::borrow::Cow;

use treecolor_solver::text::spelling::{self, BRACKETS, COMMAS};

use super::{
    edges::EdgeRows,
    keys, parents,
    refusal::{Refusal, Span},
};

pub(super) const NO_PAIR: &str = "an edge must be a pair of nodes, such as [1,2]";

/// The bracket that closes `open`. Pairs may be tuples, too.
pub(super) fn closer_of(open: char) -> Option<char> {
    BRACKETS.iter().chain([&('(', ')')]).find(|pair| pair.0 == open).map(|pair| pair.1)
}

/// Whether the first item of a list is another list.
pub(super) fn is_nested(list: &str) -> bool {
    list.chars().skip(1).find(|&c| !spelling::is_space(c)).and_then(closer_of).is_some()
}

/// Adds the edges of a list of pairs, or of one pair.
pub(super) fn read(list: Span<'_>, edges: &mut EdgeRows) -> Result<(), Refusal> {
    let mut read_pair = |reader: &mut KeyReader<'_>| {
        let start = *reader;
        let [first, second] = &reader.keys()?[..] else { return Err(start.refuse(NO_PAIR)) };
        edges.push(list.line, [first, second]);
        Ok(())
    };
    let mut reader = KeyReader { list, rest: list.text };
    if is_nested(list.text) { reader.each_item(read_pair) } else { read_pair(&mut reader) }
}

/// The items of a flat list. A null is empty.
pub(super) fn keys(list: Span<'_>) -> Result<Vec<Cow<'_, str>>, Refusal> {
    KeyReader { list, rest: list.text }.keys()
}

#[derive(Clone, Copy)]
struct KeyReader<'a> {
    list: Span<'a>,
    rest: &'a str,
}

impl<'a> KeyReader<'a> {
    fn keys(&mut self) -> Result<Vec<Cow<'a, str>>, Refusal> {
        let mut keys = Vec::new();
        self.each_item(|reader| reader.key().map(|key| keys.push(key)))?;
        Ok(keys)
    }

    /// Calls `item` at the start of each item of a list in brackets. It must consume the item.
    fn each_item(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let (start, mut characters) = (*self, self.rest.chars());
        let close = characters.next().and_then(closer_of);
        let close = close.ok_or_else(|| start.refuse("expected a list in brackets"))?;
        self.rest = characters.as_str();
        loop {
            self.rest = self.rest.trim_start_matches(spelling::is_space);
            if let Some(after) = self.rest.strip_prefix(close) {
                self.rest = after;
                return Ok(());
            } else if self.rest.is_empty() {
                return Err(
                    start.refuse(format!("the bracket is never closed; end the list with {close}"))
                );
            }
            item(self)?;
            self.rest = self.rest.trim_start_matches(spelling::is_space);
            self.rest = self.rest.strip_prefix(COMMAS).unwrap_or(self.rest);
        }
    }

    /// Consumes a number, a null, or a name in quotes.
    fn key(&mut self) -> Result<Cow<'a, str>, Refusal> {
        let (start, text) = (*self, self.rest);
        if text.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
            let name = strings.next().and_then(Result::ok);
            self.rest = &text[strings.byte_offset()..];
            return name.map(Cow::Owned).ok_or_else(|| start.refuse("this string cannot be read"));
        } else if let Some((name, after)) =
            text.strip_prefix('\'').and_then(|it| it.split_once('\''))
        {
            self.rest = after;
            return Ok(name.into());
        }
        let ends =
            |c| spelling::is_space(c) || spelling::is_closer(c) || COMMAS.contains(&c) || c == ')';
        let word;
        (word, self.rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        match word {
            "" => Err(start.refuse("expected a node, or the bracket that was opened")),
            _ if parents::is_null(word) => Ok("".into()),
            _ if keys::is_number(word) => Ok(word.into()),
            _ => Err(start.refuse("a node is a whole number, or a name in quotes")),
        }
    }

    fn refuse(self, cause: impl AsRef<str>) -> Refusal {
        self.list.refuse(self.list.text.len() - self.rest.len(), cause)
    }
}
