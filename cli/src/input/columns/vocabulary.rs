//! The words that headers use, and what each says about its column.
//!
//! All of them are [simplified](simplify), so `Reports To` and `reports_to` are both `reportsto`.

use regex::regex;

use crate::input::edges::ChildColumn;

/// The words for a parent, in order of preference. A name need only contain one. The list serves
/// tables and JSON rows alike. The `parent = [...]` of a pasted example is no column, but names a
/// layout of lists, and so is in `examples/words.rs`.
pub(super) const PARENTS: [&str; 9] =
    ["parent", "ppid", "pid", "manager", "mgr", "reportsto", "supervisor", "boss", "superior"];

/// The words for the node that a row is about.
const NODES: [&str; 5] = ["child", "node", "id", "pid", "key"];

/// The words for that node in a table of managers.
const PERSONS: [&str; 3] = ["employee", "emp", "staff"];

/// How the names of other columns end that may identify that node, as `dept_code` does.
const KEY_ENDINGS: [&str; 6] = ["id", "code", "key", "no", "number", "name"];

/// The words for an edge's two ends.
pub(super) const SOURCES_AND_TARGETS: [[&str; 2]; 4] =
    [["source", "target"], ["from", "to"], ["src", "dst"], ["src", "dest"]];

/// What may stand before or after a word without changing its meaning.
const AFFIXES: [&str; 8] = ["", "id", "key", "code", "no", "name", "node", "nodeid"];

/// Puts a name in lower case, and takes out its spaces and punctuation.
pub(in crate::input) fn simplify(name: &str) -> String {
    /// No word that is looked for comes near this length.
    const MOST_CHARACTERS: usize = 100;
    let characters = name.chars().take(MOST_CHARACTERS);
    characters.filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether `name` is `word`, alone or with an affix, as in `parent_id` and `id_parent`.
pub(super) fn is_word(name: &str, word: &str) -> bool {
    let affix = name.strip_prefix(word).or(name.strip_suffix(word));
    affix.is_some_and(|affix| AFFIXES.contains(&affix))
}

/// Whether a column of this name may identify the node of its row.
pub(in crate::input) fn is_key(name: &str) -> bool {
    KEY_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || NODES.iter().any(|word| is_word(name, word))
        || is_person(name)
}

pub(super) fn is_person(name: &str) -> bool {
    PERSONS.iter().any(|word| is_word(name, word))
}

/// Whether a column of this name is one of several for a row's children, or holds them all.
pub(super) fn is_child_slot(name: &str) -> bool {
    is_one_of_children(name) || is_all_children(name) || name == "left" || name == "right"
}

/// Whether it is a name such as `child2` or `left_child`.
pub(super) fn is_one_of_children(name: &str) -> bool {
    let which = regex!("^(id|name)?(left|right|first|second|[abclr]|[0-9]+)(id|name)?$");
    name.contains("child") && which.is_match(&name.replacen("child", "", 1))
}

/// Whether it is a name such as `children` or `child_ids`.
pub(super) fn is_all_children(name: &str) -> bool {
    is_word(name.trim_end_matches('s'), "children") || name == "childids" || name == "kids"
}

/// Whether a name is one of the words for a parent.
pub(in crate::input) fn says_parent(name: &str) -> bool {
    PARENTS.iter().any(|word| is_word(name, word))
}

/// Whether a name says in any way that children are under it.
pub(in crate::input) fn says_children(name: &str) -> bool {
    name.contains("child") || is_all_children(name)
}

/// What the name of the child's column says about whether the root has a row.
pub(super) fn child_column(name: &str) -> ChildColumn {
    if name.contains("child") {
        ChildColumn::Child
    } else if ["id", "key", "no"].iter().any(|ending| name.ends_with(ending)) {
        ChildColumn::Id
    } else {
        ChildColumn::Other
    }
}
