//! One JSON object as a game.

use super::{
    document::{Kind, Value},
    nested, tree,
};
use crate::input::{
    FoundGame,
    columns::simplify,
    draft::{self, Draft, Given},
    fault::{Fault, quote},
    keys,
    options::Options,
};

pub(super) fn read(object: Value<'_>, options: &Options) -> FoundGame {
    // The id of a tree's top node is not the game's.
    let is_node = !tree::is_in(object) && nested::is_node(object);
    let id =
        object.get(&["id"]).and_then(|id| id.filter(|_| !is_node).map(Value::word).transpose());
    let game = id.clone().and_then(|_| draft(object, options));
    FoundGame { id: id.ok().flatten().map(str::to_owned), line: object.line(), game }
}

fn draft(object: Value<'_>, options: &Options) -> Result<Draft, Fault> {
    if !object.is_container() || object.kind() == Kind::List {
        return Err(object.refuse("expected a game such as {\"root\":[1,2,3],\"x\":1}"));
    }
    let is_usual = |it: Value<'_>| it.is_named(&tree::USUAL) || it.is_named(&["root"]);
    let others = object.children().filter(|&it| !is_usual(it));
    others.clone().try_for_each(check_spelling)?;
    // Most games have no other keys, so the options are not looked for.
    let has_others = others.count() > 0;
    let option = |name| if has_others { object.get(&[name]) } else { Ok(None) };
    // In a tree that has been drawn, every node has an x and a y, which say where it is on the page.
    let has_x = |it: Value<'_>| it.is_named(&nested::CHILDREN) && it.all().any(|it| it.has("x"));
    let is_drawn = has_others && !tree::is_in(object) && object.children().any(has_x);
    let node = |name| object.get(&[name])?.filter(|_| !is_drawn).map(Value::word).transpose();
    let count = |value: Value<'_>| keys::value(value.word()?).map_err(|cause| value.refuse(cause));
    let moves = |list: Value<'_>| draft::moves(&list.words()?).map_err(|cause| list.refuse(cause));
    let truth = |it: Value<'_>| {
        draft::expected_answer(it.text()).ok_or_else(|| it.refuse("expected true or false"))
    };
    let is_set = |name| option(name)?.map_or(Ok(false), truth);
    // In the output of `solve --json`, this key holds a list of moves and not a count.
    let top_moves = option("top_moves")?.filter(|it| it.kind() == Kind::Word);
    let expected = object.children().filter(|it| it.is_named(&["expected", "output"]));
    let given = Given {
        n: object.get(&["n"])?.map(count).transpose()?,
        x: node("x")?.map(String::from),
        y: node("y")?.map(String::from),
        moves: option("moves")?.map(moves).transpose()?,
        find_opening: is_set("find_opening")?,
        top_moves: top_moves.map(count).transpose()?.map(|count| count as usize),
        only_winning: is_set("only_winning")?,
        include_line: is_set("include_line")?,
        include_played: is_set("include_played")?,
        include_board: is_set("include_board")?,
        expected: expected.filter_map(|it| draft::expected_answer(it.text())).collect(),
    };
    if given.find_opening && given.x.is_some() {
        return Err(object.refuse("give \"x\" or \"find_opening\", not both"));
    }
    Ok(Draft { tree: tree::read(object, options)?, given })
}

/// Refuses a key that is one edit from an option, since ignoring it would answer another question.
fn check_spelling(member: Value<'_>) -> Result<(), Fault> {
    let key = member.key();
    let is_near = |name| strsim::osa_distance(&simplify(name), &simplify(key)) <= 1;
    let mut names = tree::OPTIONS[1..].iter().filter(|name| name.len().abs_diff(key.len()) <= 2);
    let Some(name) = names.find(|name| !member.is_named(&[name]) && is_near(name)) else {
        return Ok(());
    };
    let cause = format!("{} is not read; rename it, to \"{name}\" if that is meant", quote(key));
    Err(Fault::at(member.line(), cause))
}
