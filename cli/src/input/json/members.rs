//! The members of a JSON game, other than its tree.

use super::{
    document::{Found, Value, only_one},
    vocabulary::{self, CHILDREN, GameKey, NODE_KEYS, OPTIONS, TREES},
};
use crate::input::{
    columns::simplify,
    fault::{Fault, quote},
};

/// The members that stand under a game's own keys.
pub(super) struct Members<'a> {
    known: Vec<(GameKey, Value<'a>)>,
    /// The first member whose key is nearly one of those, with the key that it is near.
    near_miss: Option<(Value<'a>, &'static str)>,
}

impl<'a> Members<'a> {
    /// Collects the members of an object, or of each layer of an envelope.
    pub(super) fn of(layers: impl IntoIterator<Item = Value<'a>>) -> Self {
        let mut members = Self { known: Vec::new(), near_miss: None };
        for layer in layers {
            members.add(layer);
        }
        members
    }

    fn add(&mut self, object: Value<'a>) {
        let keys_of_node = keys_of_node(object);
        for member in object.children() {
            match GameKey::of(member) {
                Some(key) if keys_of_node.contains(&key) => {}
                Some(key) => self.known.push((key, member)),
                None if self.near_miss.is_some() || is_of_tree(member) => {}
                None => self.near_miss = option_near(member.key()).map(|name| (member, name)),
            }
        }
    }

    /// Whether it has any key that only a game could have. A row or a leaf has an id too.
    pub(super) fn are_of_game(&self) -> bool {
        self.known.iter().any(|&(key, _)| key != GameKey::Id)
    }

    /// The member under `key`, unless it is null.
    pub(super) fn get(&self, key: GameKey) -> Found<'a> {
        let members = self.known.iter().filter(|&&(its_key, _)| its_key == key);
        let member = only_one(members.map(|&(_, member)| member))?;
        Ok(member.filter(|member| !member.is_null()))
    }

    /// Refuses a key that is nearly an option, since ignoring it would answer another question.
    pub(super) fn check_spelling(&self) -> Result<(), Fault> {
        let Some((member, name)) = self.near_miss else { return Ok(()) };
        let key = quote(member.key());
        let cause = format!("{key} is not read; rename it, to \"{name}\" if that is meant");
        Err(Fault::at(member.line(), cause))
    }
}

/// The keys that are not the game's, because `object` is itself the top node of a nested tree.
fn keys_of_node(object: Value<'_>) -> &'static [GameKey] {
    if vocabulary::names_tree(object) || !vocabulary::is_node(object) {
        return &[];
    }
    // In a tree that has been drawn, every node has an x and a y, which say where it is on the page.
    let mut below = object.children().filter(|it| it.is_named_any(&CHILDREN)).flat_map(Value::all);
    let is_drawn = (object.has("x") || object.has("y")) && below.any(|node| node.has("x"));
    if is_drawn { &[GameKey::Id, GameKey::X, GameKey::Y] } else { &[GameKey::Id] }
}

/// Whether a member holds a tree, or a part of a nested node.
fn is_of_tree(member: Value<'_>) -> bool {
    member.is_named_any(&TREES) || member.is_named_any(&CHILDREN) || member.is_named_any(&NODE_KEYS)
}

/// The option that is at most one edit from `key`.
fn option_near(key: &str) -> Option<&'static str> {
    let is_near = |name: &&str| {
        name.len().abs_diff(key.len()) <= 2
            && strsim::osa_distance(&simplify(name), &simplify(key)) <= 1
    };
    OPTIONS.into_iter().map(|(name, _)| name).find(is_near)
}
