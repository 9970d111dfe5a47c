//! Lists of keys in any brackets: edges as in `[[0,1],(0,2),{"a","b"},]`, and moves by name.

use std::borrow::Cow;

use treecolor_solver::text::spelling::{self, BRACKETS, COMMAS};

use super::{
    draft::Key,
    edges::{EdgeRows, is_no_parent},
    error::{InputError, Span},
    keys,
};

/// The bracket that closes `open`. Pairs may be tuples, too.
pub(super) fn closer_of(open: char) -> Option<char> {
    BRACKETS.iter().chain([&('(', ')')]).find(|pair| pair.0 == open).map(|pair| pair.1)
}

/// Reads the list of pairs that `list` starts with, and advances `list` past it.
pub(super) fn read<'a>(list: &mut Span<'a>) -> Result<EdgeRows<'a>, InputError> {
    const NO_LIST: &str = "expected a list of pairs, such as [[1,2],[1,3]]";
    const NO_PAIR: &str = "an edge must be a pair, such as [1,2]";
    let mut edges = EdgeRows::new(*list);
    each_item(list, NO_LIST, |rest| {
        let (pair, mut ends, mut count) = (*rest, [Cow::from(""), Cow::from("")], 0);
        each_item(rest, NO_PAIR, |rest| {
            *ends.get_mut(count).ok_or_else(|| pair.error(NO_PAIR))? = key(rest)?;
            count += 1;
            Ok(())
        })?;
        edges.push(pair, [&ends[0], &ends[1]]);
        if count == 2 { Ok(()) } else { Err(pair.error(NO_PAIR)) }
    })?;
    Ok(edges)
}

pub(super) fn read_moves(mut list: Span<'_>) -> Result<Vec<Key>, InputError> {
    let mut moves = Vec::new();
    each_item(&mut list, "expected a list of moves, such as [\"a\",\"b\"]", |rest| {
        key(rest).map(|key| moves.push(Key::Text(key.into_owned())))
    })?;
    Ok(moves)
}

/// Calls `item` at the start of each item of a list in brackets. It must consume the item.
fn each_item<'a>(
    rest: &mut Span<'a>,
    no_list: &str,
    mut item: impl FnMut(&mut Span<'a>) -> Result<(), InputError>,
) -> Result<(), InputError> {
    skip_space(rest);
    let list = *rest;
    let open = list.text.chars().next().unwrap_or(' ');
    let close = closer_of(open).ok_or_else(|| list.error(no_list))?;
    *rest = list.skip(open.len_utf8());
    loop {
        skip_space(rest);
        if let Some(after) = rest.text.strip_prefix(close) {
            *rest = rest.of(after);
            return Ok(());
        } else if rest.text.is_empty() {
            return Err(
                list.error(format!("the bracket is never closed; end the list with {close}"))
            );
        }
        item(rest)?;
        skip_space(rest);
        *rest = rest.of(rest.text.strip_prefix(COMMAS).unwrap_or(rest.text));
    }
}

/// Skips white space, and the backslashes that Markdown puts before brackets.
fn skip_space(rest: &mut Span<'_>) {
    *rest = rest.of(rest.text.trim_start_matches(|c| spelling::is_space(c) || c == '\\'));
}

/// Consumes a number, a null, or a name in quotes.
fn key<'a>(rest: &mut Span<'a>) -> Result<Cow<'a, str>, InputError> {
    let (start, text) = (*rest, rest.text);
    if text.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
        let name = strings.next().and_then(Result::ok);
        *rest = rest.skip(strings.byte_offset());
        return name.map(Cow::Owned).ok_or_else(|| start.error("this string cannot be read"));
    }
    if let Some(quoted) = text.strip_prefix('\'')
        && let Some((name, after)) = quoted.split_once('\'')
        && !name.contains(['"', '{', '}', '\n'])
    {
        *rest = rest.of(after);
        return Ok(name.into());
    }
    let ends = |c| {
        spelling::is_space(c) || spelling::is_closer(c) || COMMAS.contains(&c) || ")\\".contains(c)
    };
    let word = &text[..text.find(ends).unwrap_or(text.len())];
    *rest = rest.skip(word.len());
    match keys::value(word) {
        _ if word.is_empty() => Err(start.error("expected a node, or the bracket that was opened")),
        Err(cause) if !keys::is_number(word) && !is_no_parent(word) => Err(start.error(cause)),
        _ => Ok(word.into()),
    }
}
