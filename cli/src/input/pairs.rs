//! Lists of keys in any brackets: edges as in `[[0,1],(0,2),{"a","b"},]`, and moves.

use std::{borrow::Cow, mem};

use regex::regex;
use treecolor_solver::text::spelling;

use super::{
    edges::EdgeRows,
    keys, parents,
    refusal::{Refusal, Span},
    source::MOST_NESTING,
};

pub(super) const NO_PAIR: &str = "an edge must be a pair of nodes, such as [1,2]";

/// Whether it is an opening bracket. Pairs may be tuples, too.
pub(super) fn is_opener(c: char) -> bool {
    c == '(' || spelling::is_opener(c)
}

/// Whether a list has a first item, which is not another list.
pub(super) fn is_flat(list: &str) -> bool {
    list.trim_start()
        .chars()
        .skip(1)
        .find(|&c| !spelling::is_space(c))
        .is_some_and(|c| !is_opener(c))
}

/// Counts the open brackets in `depth`, and returns the length of `text` up to where none is left,
/// or too many are open.
pub(super) fn end_of_list(text: &str, depth: &mut usize) -> Option<usize> {
    let last = regex!(r"[\[\](){}［］｛｝【】]").find_iter(text).find(|bracket| {
        let opens = bracket.as_str().starts_with(is_opener);
        *depth = depth.saturating_add_signed(if opens { 1 } else { -1 });
        !(1..=MOST_NESTING).contains(depth)
    });
    last.map(|bracket| bracket.end())
}

/// Adds the edges of a list of pairs, or of one pair.
pub(super) fn read(list: Span<'_>, edges: &mut EdgeRows) -> Result<(), Refusal> {
    each_flat_list(list, |keys| {
        let [first, second] = &keys[..] else { return Err(NO_PAIR) };
        edges.push(list.line, [first, second]);
        Ok(())
    })
}

/// The items of a flat list. A null is empty.
pub(super) fn keys(list: Span<'_>) -> Result<Vec<Cow<'_, str>>, Refusal> {
    let mut all = None;
    each_flat_list(list, |keys| all.replace(keys).map_or(Ok(()), |_| Err("expected one list")))?;
    all.ok_or_else(|| list.refuse(0, "expected a list in brackets"))
}

/// Calls `each` with the keys of `list`, or of every list in it.
fn each_flat_list<'a>(
    list: Span<'a>,
    mut each: impl FnMut(Vec<Cow<'a, str>>) -> Result<(), &'static str>,
) -> Result<(), Refusal> {
    let items =
        regex!(r#""(\\.|[^"\\])*"|'[^']*'|[^\s,;，；、\[\](){}［］｛｝【】]+|[^\s,;，；、]"#);
    let (mut keys, mut depth, inner) = (Vec::new(), 0, if is_flat(list.text) { 1 } else { 2 });
    for item in items.find_iter(list.text) {
        let (word, refuse) = (item.as_str(), |cause| list.refuse(item.start(), cause));
        if word.starts_with(is_opener) && depth < inner {
            depth += 1;
        } else if word.starts_with(|c| c == ')' || spelling::is_closer(c)) && depth > 0 {
            if depth == inner || list.text[..item.start()].trim().len() == 1 {
                each(mem::take(&mut keys)).map_err(refuse)?;
            }
            depth -= 1;
        } else {
            let cause = "expected a whole number or a name in quotes, in brackets";
            keys.push(key(word).filter(|_| depth == inner).ok_or_else(|| refuse(cause))?);
        }
    }
    if depth == 0 { Ok(()) } else { Err(list.refuse(0, "the bracket is never closed")) }
}

fn key(word: &str) -> Option<Cow<'_, str>> {
    match word.strip_prefix('\'') {
        Some(name) => name.strip_suffix('\'').map(Cow::from),
        None if word.starts_with('"') => serde_json::from_str(word).ok().map(Cow::Owned),
        None if keys::is_number(word) => Some(word.into()),
        None => parents::is_null(word).then_some("".into()),
    }
}
