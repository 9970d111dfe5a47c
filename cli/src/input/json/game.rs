//! One JSON object as a game.

use super::{
    cursor::{self, in_list},
    object::{Member, Object},
    tree,
};
use crate::input::{
    draft::{self, Draft, Given},
    error::{InputError, Span},
    keys, list, pairs,
    reading::Reading,
};

pub(super) fn read(mut object: Object<'_>, reading: &Reading<'_>) -> Result<Draft, InputError> {
    // In a tree that has been drawn, every node has an x and a y, which say where it is on the page.
    let is_drawn = object.is_node() && object.json.text.matches("\"x\"").nth(1).is_some();
    let [x, y] = [Member::X, Member::Y].map(|it| object.get(it).filter(|_| !is_drawn));
    let moves = object.get(Member::Moves);
    let moves_name_zero = || {
        let played = [x, y, moves].into_iter().flatten();
        let mut words = played.flat_map(|it| it.text.split(['[', ']', ',', ' ', '"', '\n']));
        words.any(|word| keys::whole_number(word) == Some(0))
    };
    let tree = tree::read(&mut object, &moves_name_zero, reading)?;

    let node = |value: Span<'_>| {
        keys::node(cursor::word(value)?.trim(), Some(&tree)).map_err(|cause| value.error(cause))
    };
    let read_moves = if tree.keys.is_some() { pairs::read_moves } else { list::read_moves };
    let is_set = |member| match object.get(member) {
        Some(value) => truth(value).ok_or_else(|| value.error("expected true or false")),
        None => Ok(false),
    };
    // In the output of `solve --json`, this key holds a list of moves and not a count. Such a list
    // is ignored.
    let top_moves = object.get(Member::TopMoves).filter(|&it| !cursor::is_container(it));
    let expected = [Member::Expected, Member::Output].into_iter().filter_map(|it| object.get(it));
    let given = Given {
        n: object.get(Member::N).map(number).transpose()?,
        x: x.map(node).transpose()?,
        y: y.map(node).transpose()?,
        moves: moves.map(|moves| in_list(moves, read_moves)).transpose()?,
        find_opening: is_set(Member::FindOpening)?,
        top_moves: top_moves.map(count).transpose()?,
        only_winning: is_set(Member::OnlyWinning)?,
        include_line: is_set(Member::IncludeLine)?,
        expected: expected
            .filter_map(|it| draft::expected_answer(it.text.trim_matches('"')))
            .collect(),
    };
    match x {
        Some(x) if given.find_opening => Err(x.error("give \"x\" or \"find_opening\", not both")),
        _ => Ok(Draft { tree, given }),
    }
}

fn number(value: Span<'_>) -> Result<i32, InputError> {
    keys::value(cursor::word(value)?.trim()).map_err(|cause| value.error(cause))
}

fn count(value: Span<'_>) -> Result<usize, InputError> {
    number(value)?.try_into().map_err(|_| value.error("the count is negative"))
}

fn truth(value: Span<'_>) -> Option<bool> {
    let is = |word| value.text.trim_matches('"').eq_ignore_ascii_case(word);
    is("true").then_some(true).or(is("false").then_some(false))
}
