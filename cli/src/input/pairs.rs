//! Lists of keys in any brackets: edges as in `[[0,1],(0,2),{"a","b"},]`, and moves.

use std::{borrow::Cow, mem};

use treecolor_solver::text::spelling;

use super::{edges::EdgeRows, fault::Fault, source::MOST_NESTING, span::Span, word::Word};

pub(super) const NO_PAIR: &str = "an edge must be a pair of nodes, such as [1,2]";

/// Whether it is an opening bracket. Pairs may be tuples, too.
pub(super) fn is_opener(c: char) -> bool {
    c == '(' || spelling::is_opener(c)
}

fn is_closer(c: char) -> bool {
    c == ')' || spelling::is_closer(c)
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || spelling::COMMAS.contains(&c)
}

/// Whether a list has a first item, which is not another list.
pub(super) fn is_flat(list: &str) -> bool {
    let mut inside = list.trim_start().chars().skip(1);
    inside.find(|&c| !spelling::is_space(c)).is_some_and(|first| !is_opener(first))
}

/// Counts the open brackets in `depth`, and returns the length of `text` up to where none is left,
/// or too many are open.
pub(super) fn end_of_list(text: &str, depth: &mut usize) -> Option<usize> {
    for (offset, byte) in text.bytes().enumerate() {
        if !may_start_bracket(byte) {
            continue;
        }
        let c = text[offset..].chars().next()?;
        if is_opener(c) {
            *depth += 1;
        } else if is_closer(c) {
            *depth = depth.saturating_sub(1);
        }
        if (is_closer(c) && *depth == 0) || *depth > MOST_NESTING {
            return Some(offset + c.len_utf8());
        }
    }
    None
}

/// In UTF-8, the full-width brackets start with the last two of these bytes.
fn may_start_bracket(byte: u8) -> bool {
    b"[](){}\xe3\xef".iter().fold(false, |any, &bracket| any | (bracket == byte))
}

/// Adds the edges of a list of pairs, or of one pair.
pub(super) fn read(list: Span<'_>, edges: &mut EdgeRows) -> Result<(), Fault> {
    each_flat_list(list, |line, keys| {
        let [first, second] = &keys[..] else { return Err(NO_PAIR) };
        edges.push(line, [first, second]);
        Ok(())
    })
}

/// Reads the items of a flat list. A null is empty.
pub(super) fn keys(list: Span<'_>) -> Result<Vec<Cow<'_, str>>, Fault> {
    let mut found = None;
    each_flat_list(list, |_, keys| match found.replace(mem::take(keys)) {
        None => Ok(()),
        Some(_) => Err("expected one list"),
    })?;
    found.ok_or_else(|| list.fault(0, "expected a list in brackets"))
}

/// Calls `each` with the line and the keys of `list` if it is flat, or else of every list in it.
fn each_flat_list<'a>(
    list: Span<'a>,
    mut each: impl FnMut(u64, &mut Vec<Cow<'a, str>>) -> Result<(), &'static str>,
) -> Result<(), Fault> {
    let depth_of_keys = if is_flat(list.text) { 1 } else { 2 };
    let has_quotes = list.text.contains('"') || list.text.contains('\'');
    let mut keys = Vec::new();
    let mut depth = 0;
    // Nothing has come since the outer bracket, so if that closes now, it is an empty flat list.
    let mut is_empty = true;
    let mut line = list.line;
    let mut rest = list.text;
    while let Some(c) = rest.chars().next() {
        let offset = list.text.len() - rest.len();
        let mut length = c.len_utf8();
        if is_separator(c) {
            line += u64::from(c == '\n');
        } else if is_opener(c) && depth < depth_of_keys {
            is_empty = depth == 0;
            depth += 1;
        } else if is_closer(c) && depth > 0 {
            if depth == depth_of_keys || is_empty {
                each(line, &mut keys).map_err(|cause| list.fault(offset, cause))?;
                keys.clear();
            }
            depth -= 1;
        } else if depth == depth_of_keys
            && let Some((key, key_length)) = first_key(rest, has_quotes)
        {
            keys.push(key);
            length = key_length;
        } else {
            let cause = "expected a whole number or a name in quotes, in brackets";
            return Err(list.fault(offset, cause));
        }
        rest = &rest[length..];
    }
    if depth == 0 { Ok(()) } else { Err(list.fault(0, "the bracket is never closed")) }
}

/// The key that `text` starts with, and the length of its text. A null is empty.
fn first_key(text: &str, list_has_quotes: bool) -> Option<(Cow<'_, str>, usize)> {
    if let Some(quoted) = text.strip_prefix('\'') {
        let end = quoted.find('\'')?;
        return Some((quoted[..end].into(), end + 2));
    }
    if text.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
        let key = strings.next()?.ok()?;
        return Some((key.into(), strings.byte_offset()));
    }
    let bare = first_bare_word(text)?;
    // Among names in quotes, a bare -1 can only stand for no parent.
    let key = if list_has_quotes && bare == "-1" { "" } else { bare_key(bare)? };
    Some((key.into(), bare.len()))
}

fn first_bare_word(text: &str) -> Option<&str> {
    let ends_word =
        |c: char| !c.is_ascii_digit() && (is_separator(c) || is_opener(c) || is_closer(c));
    let length = text.find(ends_word).unwrap_or(text.len());
    (length > 0).then(|| &text[..length])
}

/// Without quotes, a key is a number or a null. A name needs them, so that a typo is not one.
fn bare_key(text: &str) -> Option<&str> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(text);
    }
    let word = Word::new(text);
    if word.number().is_some() { Some(text) } else { word.is_null().then_some("") }
}
