//! The keys that mean something in JSON. Those of rows are the columns' own, as in a table.

use regex::regex;

use super::document::{Kind, Value};
use crate::input::columns::{self, simplify};

/// The members that hold a game's tree.
pub(super) const TREES: [&str; 3] = ["root", "edges", "tree"];

/// The members that can hold a nested node's key. The first that every node has is used.
pub(super) const NODE_KEYS: [&str; 9] =
    ["val", "id", "name", "value", "key", "data", "label", "text", "title"];

/// Those of them that hold free text, in which a name may be repeated.
pub(super) const FREE_TEXT: [&str; 4] = ["name", "label", "text", "title"];

/// The members that hold a nested node's children.
pub(super) const CHILDREN: [&str; 3] = ["left", "right", "children"];
pub(super) const SIDES: [&str; 2] = ["left", "right"];

/// A key that a game may have beside its tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum GameKey {
    Id,
    N,
    X,
    Y,
    Expected,
    Output,
    Moves,
    FindOpening,
    TopMoves,
    OnlyWinning,
    IncludeLine,
    IncludePlayed,
    IncludeBoard,
}

/// The keys whose near misses are refused. Of the others, too many notes would be near misses.
pub(super) const OPTIONS: [(&str, GameKey); 7] = [
    ("moves", GameKey::Moves),
    ("find_opening", GameKey::FindOpening),
    ("top_moves", GameKey::TopMoves),
    ("only_winning", GameKey::OnlyWinning),
    ("include_line", GameKey::IncludeLine),
    ("include_played", GameKey::IncludePlayed),
    ("include_board", GameKey::IncludeBoard),
];

const OTHER_GAME_KEYS: [(&str, GameKey); 6] = [
    ("id", GameKey::Id),
    ("n", GameKey::N),
    ("x", GameKey::X),
    ("y", GameKey::Y),
    ("expected", GameKey::Expected),
    ("output", GameKey::Output),
];

impl GameKey {
    /// The key of a game that `member` stands under, if it does.
    pub(super) fn of(member: Value<'_>) -> Option<Self> {
        let mut keys = OTHER_GAME_KEYS.iter().chain(&OPTIONS);
        keys.find(|(name, _)| member.is_named(name)).map(|&(_, key)| key)
    }
}

/// Whether the value under `key` may be an object that looks like a game, as that of `tree` or of an
/// envelope's `input` does.
pub(super) fn may_wrap_game(key: &str) -> bool {
    let game_keys = OTHER_GAME_KEYS.iter().chain(&OPTIONS).map(|&(name, _)| name);
    !game_keys.chain(["", "root", "edges"]).any(|name| key.eq_ignore_ascii_case(name))
}

/// Whether an object has a member that is a tree by its name, which makes it a game.
pub(super) fn names_tree(object: Value<'_>) -> bool {
    object.children().any(is_named_tree)
}

/// A `root` such as "8" is no tree, but only says which node is the root.
pub(super) fn is_named_tree(member: Value<'_>) -> bool {
    let holds_list = || regex!(r"[,\[{]|^[0-9]+ ").is_match(member.text());
    member.is_named_any(&TREES) && (member.is_container() || holds_list())
}

/// Whether an object is a nested node. An `id` or a `name` does not show that, since rows have them too.
pub(super) fn is_node(object: Value<'_>) -> bool {
    object.children().any(|member| member.is_named_any(&CHILDREN) || member.is_named("val"))
}

/// Those of the [`NODE_KEYS`] under which an object has a word.
pub(super) fn node_keys(object: Value<'_>) -> impl Iterator<Item = &'static str> {
    let has_word = move |key: &&str| {
        object.children().any(|member| member.is_named(key) && member.kind() == Kind::Word)
    };
    NODE_KEYS.into_iter().filter(has_word)
}

pub(super) fn has_node_key(object: Value<'_>) -> bool {
    node_keys(object).next().is_some()
}

/// Whether a member under this `key` says that its object may be a node of any kind.
pub(super) fn is_sign_of_node(key: &str) -> bool {
    let key = simplify(key);
    NODE_KEYS.contains(&key.as_str())
        || CHILDREN.contains(&key.as_str())
        || key.contains("child")
        || columns::is_key(&key)
}
