//! Lists of keys in any brackets: edges as in `[[0,1],(0,2),{"a","b"},]`, and moves.

use std::{borrow::Cow, mem};

use treecolor_solver::text::spelling;

use super::{
    edges::EdgeRows,
    fault::{Fault, Span},
    keys, parents,
    source::MOST_NESTING,
};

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
    inside.find(|&c| !spelling::is_space(c)).is_some_and(|c| !is_opener(c))
}

/// Counts the open brackets in `depth`, and returns the length of `text` up to where none is left,
/// or too many are open.
pub(super) fn end_of_list(text: &str, depth: &mut usize) -> Option<usize> {
    // The full-width brackets start with the last two bytes.
    let may_be_bracket =
        |byte: u8| b"[](){}\xe3\xef".iter().fold(false, |is, &it| is | (it == byte));
    for (chunk, start) in text.as_bytes().chunks(64).zip((0..).step_by(64)) {
        // Most chunks of a long flat list have none, which this finds without a branch.
        if !chunk.iter().fold(false, |any, &byte| any | may_be_bracket(byte)) {
            continue;
        }
        for (_, at) in chunk.iter().zip(start..).filter(|it| may_be_bracket(*it.0)) {
            let c = text[at..].chars().next()?;
            *depth = (*depth + usize::from(is_opener(c))).saturating_sub(is_closer(c).into());
            if (is_closer(c) && *depth == 0) || *depth > MOST_NESTING {
                return Some(at + c.len_utf8());
            }
        }
    }
    None
}

/// Adds the edges of a list of pairs, or of one pair.
pub(super) fn read(list: Span<'_>, edges: &mut EdgeRows) -> Result<(), Fault> {
    each_flat_list(list, |line, keys| {
        let [first, second] = &keys[..] else { return Err(NO_PAIR) };
        edges.push(line, [first, second]);
        Ok(())
    })
}

/// The items of a flat list. A null is empty.
pub(super) fn keys(list: Span<'_>) -> Result<Vec<Cow<'_, str>>, Fault> {
    let mut all = None;
    let keep = |_, keys: &mut Vec<_>| {
        all.replace(mem::take(keys)).map_or(Ok(()), |_| Err("expected one list"))
    };
    each_flat_list(list, keep)?;
    all.ok_or_else(|| list.refuse(0, "expected a list in brackets"))
}

/// Calls `each` with the line and the keys of `list`, or of every list in it.
fn each_flat_list<'a>(
    list: Span<'a>,
    mut each: impl FnMut(u64, &mut Vec<Cow<'a, str>>) -> Result<(), &'static str>,
) -> Result<(), Fault> {
    let (mut keys, mut depth, inner) = (Vec::new(), 0, if is_flat(list.text) { 1 } else { 2 });
    let (mut rest, mut line, mut is_empty) = (list.text, list.line, true);
    let has_names = list.text.contains('"') || list.text.contains('\'');
    while let Some(c) = rest.chars().next() {
        let at = list.text.len() - rest.len();
        let (mut length, refuse) = (c.len_utf8(), |cause| list.refuse(at, cause));
        match c {
            _ if is_separator(c) => line += u64::from(c == '\n'),
            _ if is_opener(c) && depth < inner => (is_empty, depth) = (depth == 0, depth + 1),
            _ if is_closer(c) && depth > 0 => {
                if depth == inner || is_empty {
                    each(line, &mut keys).map_err(refuse)?;
                    keys.clear();
                }
                depth -= 1;
            }
            _ => {
                let cause = "expected a whole number or a name in quotes, in brackets";
                let key;
                (key, length) =
                    first_key(rest).filter(|_| depth == inner).ok_or_else(|| refuse(cause))?;
                // Among names in quotes, a bare -1 can only stand for no parent.
                keys.push(if has_names && rest[..length] == *"-1" { "".into() } else { key });
            }
        }
        rest = &rest[length..];
    }
    if depth == 0 { Ok(()) } else { Err(list.refuse(0, "the bracket is never closed")) }
}

/// The key that `text` starts with, and the length of its text.
fn first_key(text: &str) -> Option<(Cow<'_, str>, usize)> {
    if let Some(quoted) = text.strip_prefix('\'') {
        return quoted.find('\'').map(|end| (quoted[..end].into(), end + 2));
    } else if text.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
        return Some((strings.next()?.ok()?.into(), strings.byte_offset()));
    }
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let end = text[digits..].find(|c| is_separator(c) || is_opener(c) || is_closer(c));
    let word = &text[..end.map_or(text.len(), |end| digits + end)];
    match word.len() {
        0 => None,
        length if length == digits || keys::is_number(word) => Some((word.into(), length)),
        length => parents::is_null(word).then_some(("".into(), length)),
    }
}
