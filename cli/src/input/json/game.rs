//! One JSON object as a game.

use super::{
    document::{Kind, Value},
    nested, tree,
};
use crate::input::{
    FoundGame,
    draft::{self, Draft, Given, Key},
    keys,
    options::Options,
    refusal::{Refusal, quote},
};

const MOVES: &[&str] = &["moves"];
const FIND_OPENING: &[&str] = &["find_opening", "findOpening"];
const TOP_MOVES: &[&str] = &["top_moves", "topMoves"];
const ONLY_WINNING: &[&str] = &["only_winning", "onlyWinning"];
const INCLUDE_LINE: &[&str] = &["include_line", "includeLine"];
/// A key that is one edit from these is refused, since ignoring it would answer another question.
const OPTIONS: [&[&str]; 5] = [MOVES, FIND_OPENING, TOP_MOVES, ONLY_WINNING, INCLUDE_LINE];

pub(super) fn read(object: Value<'_>, options: &Options) -> FoundGame {
    // The id of a tree's top node is not the game's.
    let is_node = !tree::is_in(object) && nested::is_node(object);
    let id =
        object.get(&["id"]).and_then(|id| id.filter(|_| !is_node).map(Value::word).transpose());
    let game = id.clone().and_then(|_| draft(object, options));
    FoundGame { id: id.ok().flatten().map(str::to_owned), line: object.line(), game }
}

fn draft(object: Value<'_>, options: &Options) -> Result<Draft, Refusal> {
    if !object.is_container() || object.kind() == Kind::List {
        return Err(object.refuse("expected a game such as {\"root\":[1,2,3],\"x\":1}"));
    }
    let others = object.children().filter(|it| !it.is_named(&["id", "root", "n", "x", "expected"]));
    others.clone().try_for_each(check_spelling)?;
    // Most games have no other keys, so the options are not looked for.
    let has_others = others.count() > 0;
    let option = |names| if has_others { object.get(names) } else { Ok(None) };
    // In a tree that has been drawn, every node has an x and a y, which say where it is on the page.
    let has_x = |member: Value<'_>| {
        member.is_named(&nested::CHILDREN) && member.all().any(|it| it.has("x"))
    };
    let is_drawn = has_others && !tree::is_in(object) && object.children().any(has_x);
    let node = |name| {
        object.get(&[name])?.filter(|_| !is_drawn).map(|it| it.word().map(Key::from)).transpose()
    };
    let count = |value: Value<'_>| keys::value(value.word()?).map_err(|cause| value.refuse(cause));
    let moves = |list: Value<'_>| draft::moves(&list.words()?).map_err(|cause| list.refuse(cause));
    let is_set = |names| match option(names)? {
        Some(value) => draft::expected_answer(value.text())
            .ok_or_else(|| value.refuse("expected true or false")),
        None => Ok(false),
    };
    // In the output of `solve --json`, this key holds a list of moves and not a count.
    let top_moves = option(TOP_MOVES)?.filter(|it| it.kind() == Kind::Word);
    let expected = object.children().filter(|it| it.is_named(&["expected", "output"]));
    let given = Given {
        n: object.get(&["n"])?.map(count).transpose()?,
        x: node("x")?,
        y: node("y")?,
        moves: option(MOVES)?.map(moves).transpose()?,
        find_opening: is_set(FIND_OPENING)?,
        top_moves: top_moves.map(count).transpose()?.map(|count| count as usize),
        only_winning: is_set(ONLY_WINNING)?,
        include_line: is_set(INCLUDE_LINE)?,
        expected: expected.filter_map(|it| draft::expected_answer(it.text())).collect(),
    };
    if given.find_opening && given.x.is_some() {
        return Err(object.refuse("give \"x\" or \"find_opening\", not both"));
    }
    Ok(Draft { tree: tree::read(object, given.n.is_some(), options)?, given })
}

fn check_spelling(member: Value<'_>) -> Result<(), Refusal> {
    let key = member.key();
    let is_near = |name: &&&str| {
        name.len().abs_diff(key.chars().count()) <= 1
            && strsim::osa_distance(&name.to_lowercase(), &key.to_lowercase()) == 1
    };
    match OPTIONS.into_iter().filter(|names| !member.is_named(names)).flatten().find(is_near) {
        Some(name) => Err(Refusal::at(
            member.line(),
            format!("{} is not read; rename it, to \"{name}\" if that is meant", quote(key)),
        )),
        None => Ok(()),
    }
}
