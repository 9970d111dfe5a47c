//! One JSON value as a game.

use super::{
    document::{Kind, Value},
    envelope::{self, Nest},
    members::Members,
    tree,
    vocabulary::GameKey,
};
use crate::input::{
    draft::{self, Draft, FoundGame, Given},
    fault::Fault,
    options::Options,
    word,
};

pub(super) fn read(object: Value<'_>, options: &Options) -> FoundGame {
    let line = object.line();
    if !object.kind().opens() {
        let cause = r#"expected a game such as {"root":[1,2,3],"x":1}"#;
        return FoundGame::at(line, Err(object.fault(cause)));
    }
    let nest = match envelope::open(object, options) {
        Ok(nest) => nest,
        Err(fault) => return FoundGame::at(line, Err(fault)),
    };
    let members = Members::of(nest.outer.path_to(nest.inner));
    match read_member(&members, GameKey::Id, text) {
        Ok(id) => FoundGame { id, line, game: draft(nest, &members, options) },
        Err(fault) => FoundGame::at(line, Err(fault)),
    }
}

fn draft(nest: Nest<'_>, members: &Members<'_>, options: &Options) -> Result<Draft, Fault> {
    members.check_spelling()?;
    let given = given(members)?;
    if given.find_opening && given.x.is_some() {
        return Err(nest.outer.fault(r#"give "x" or "find_opening", not both"#));
    }
    let tree = tree::read(nest, given.n, options)?;
    Ok(Draft { tree, given })
}

fn given(members: &Members<'_>) -> Result<Given, Fault> {
    let is_set = |key| read_member(members, key, truth).map(|truth| truth.unwrap_or(false));
    // In the output of `solve --json`, this key holds a list of moves and not a count.
    let top_moves = members.get(GameKey::TopMoves)?.filter(|it| it.kind() == Kind::Word);
    let answers = [members.get(GameKey::Expected)?, members.get(GameKey::Output)?];
    // Any other answer, such as a list, is only a note.
    let truths = answers.iter().flatten().filter_map(|answer| draft::truth(answer.text()));
    Ok(Given {
        n: read_member(members, GameKey::N, count)?,
        x: read_member(members, GameKey::X, text)?,
        y: read_member(members, GameKey::Y, text)?,
        moves: read_member(members, GameKey::Moves, moves)?,
        find_opening: is_set(GameKey::FindOpening)?,
        top_moves: top_moves.map(count).transpose()?.map(|count| count as usize),
        only_winning: is_set(GameKey::OnlyWinning)?,
        include_line: is_set(GameKey::IncludeLine)?,
        include_played: is_set(GameKey::IncludePlayed)?,
        include_board: is_set(GameKey::IncludeBoard)?,
        expected: truths.collect(),
    })
}

/// Reads the member under `key`, if the game has one that is not null.
fn read_member<T>(
    members: &Members<'_>,
    key: GameKey,
    read: fn(Value<'_>) -> Result<T, Fault>,
) -> Result<Option<T>, Fault> {
    members.get(key)?.map(read).transpose()
}

fn text(member: Value<'_>) -> Result<String, Fault> {
    member.word().map(str::to_owned)
}

fn count(member: Value<'_>) -> Result<i32, Fault> {
    word::value(member.word()?).map_err(|cause| member.fault(cause))
}

fn moves(member: Value<'_>) -> Result<Vec<String>, Fault> {
    draft::moves(&member.words()?).map_err(|cause| member.fault(cause))
}

fn truth(member: Value<'_>) -> Result<bool, Fault> {
    draft::truth(member.text()).ok_or_else(|| member.fault("expected true or false"))
}
