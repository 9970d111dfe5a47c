//! Choosing which column holds the child and which the parent, in a table or in JSON rows.

use std::collections::HashSet;

use super::{
    edges::Ends,
    keys::{self, Allowed},
    parents::{self, ChildColumn},
    refusal::quote,
};

/// Words for a parent, in order of preference.
const PARENTS: [&str; 9] =
    ["parent", "ppid", "pid", "manager", "mgr", "reportsto", "supervisor", "boss", "superior"];
/// Words for a child, in order of preference. `node` comes before `id`, since in a table that has
/// both, `id` only numbers the rows.
const CHILDREN: [&str; 8] = ["child", "node", "id", "pid", "employee", "emp", "staff", "key"];
const SOURCES_AND_TARGETS: [[&str; 2]; 4] =
    [["source", "target"], ["from", "to"], ["src", "dst"], ["src", "dest"]];
/// What may stand before or after one of those words without changing its meaning.
const AFFIXES: [&str; 8] = ["", "id", "key", "code", "no", "name", "node", "nodeid"];

/// How many names of a header are looked at.
const MOST_COLUMNS: usize = 300;

/// The two columns that were chosen, and what their names say about their keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Columns {
    /// The positions of the parent and the child, from 0.
    pub(super) positions: [usize; 2],
    pub(super) ends: Ends,
    pub(super) allowed: Allowed,
}

/// Finds the columns that `--columns` gives, each as a position or as one of the header's `names`.
pub(super) fn by_flag([child, parent]: &[String; 2], names: &[&str]) -> Result<Columns, String> {
    let find = |wanted: &String| {
        let position = wanted.parse::<usize>().ok().and_then(|position| position.checked_sub(1));
        let exact = names.iter().position(|name| name == wanted);
        let alike =
            names.iter().position(|name| !name.is_empty() && simplify(name) == simplify(wanted));
        let advice = "give --columns names from the header, or positions from 1";
        position
            .or(exact)
            .or(alike)
            .ok_or(format!("no column is named {}; {advice}", quote(wanted)))
    };
    let positions = [find(parent)?, find(child)?];
    let chosen = by_header(&positions.map(|at| names.get(at).copied().unwrap_or_default()), &[]);
    let ends = chosen.map(|it| it.ends).filter(|&ends| ends == Ends::SourceAndTarget);
    let ends = ends.unwrap_or(Ends::ParentAnd(ChildColumn::Chosen));
    Ok(Columns { positions, ends, allowed: Allowed::Any })
}

/// Finds the columns from a header's `names`. If several pairs of names fit, it takes the first
/// pair whose columns hold the same kind of keys in the `sample` of rows.
pub(super) fn by_header(names: &[&str], sample: &[Vec<&str>]) -> Option<Columns> {
    let names: Vec<_> = names.iter().take(MOST_COLUMNS).map(|name| simplify(name)).collect();
    let sources = SOURCES_AND_TARGETS.iter().flat_map(|&[from, to]| {
        let target =
            move |names: &[String], name: &str| only(names, |it| it == name.replacen(from, to, 1));
        let names = &names;
        containing(names, from).filter_map(move |(at, name)| Some([at, target(names, name)?]))
    });
    let sources = sources.map(|positions| Columns {
        positions,
        ends: Ends::SourceAndTarget,
        allowed: Allowed::Unmixed,
    });
    let mut pairs = parent_pairs(&names, PARENTS[0]);
    pairs.extend(sources.chain(PARENTS[1..].iter().flat_map(|word| parent_pairs(&names, word))));
    pairs.retain(|pair| pair.positions[0] != pair.positions[1]);
    pairs.iter().find(|pair| holds_alike_keys(pair.positions, sample)).or(pairs.first()).copied()
}

/// Every possible pair of a parent's column, whose name holds `word`, and a child's column. The
/// likeliest pairs come first.
fn parent_pairs(names: &[String], word: &str) -> Vec<Columns> {
    let mut pairs = Vec::new();
    for (parent, name) in containing(names, word) {
        // `parent_dept_id` pairs with `child_dept_id` or `dept_id`.
        let [as_child, bare] =
            ["child", ""].map(|with| only(names, |it| it == name.replacen(word, with, 1)));
        let mut children = vec![as_child, bare.filter(|_| !is_word(name, word))];
        if is_word(name, word) || (name.starts_with(word) && name.ends_with("id")) {
            let plain =
                |child| only(names, |it| it == child || it.strip_suffix("id") == Some(child));
            children.extend(CHILDREN.map(plain));
            children.extend([bare, only(names, |it| !it.contains(word) && it.ends_with("id"))]);
            children.extend(CHILDREN.map(|child| only(names, |it| is_word(it, child))));
            children.extend([only(names, |it| it == "name"), only(names, |it| !it.contains(word))]);
        }
        pairs.extend(children.into_iter().flatten().map(|child| Columns {
            positions: [parent, child],
            ends: Ends::ParentAnd(ChildColumn::named(&names[child])),
            allowed: Allowed::Unmixed,
        }));
    }
    pairs
}

pub(super) fn is_word_for_child(name: &str) -> bool {
    let name = simplify(name);
    name == "name" || CHILDREN.iter().any(|child| is_word(&name, child))
}

/// The column whose name fits. If two do, neither is chosen.
fn only(names: &[String], fits: impl Fn(&str) -> bool) -> Option<usize> {
    let mut positions = (0..names.len()).filter(|&at| !names[at].is_empty() && fits(&names[at]));
    positions.next().filter(|_| positions.next().is_none())
}

/// The columns whose names hold `word`, the plainest first.
fn containing<'a>(
    names: &'a [String],
    word: &str,
) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
    let mut found: Vec<_> = names.iter().map(String::as_str).enumerate().collect();
    found.retain(|&(_, name)| name.contains(word) && only(names, |it| it == name).is_some());
    found.sort_by_key(|&(_, name)| (!is_word(name, word), name.len()));
    found.into_iter()
}

/// Whether both columns hold numbers, or both hold names and have some in common.
fn holds_alike_keys([parent, child]: [usize; 2], sample: &[Vec<&str>]) -> bool {
    let column = |at| sample.iter().filter_map(move |row: &Vec<&str>| row.get(at).copied());
    let parents: HashSet<_> = column(parent).filter(|word| !parents::is_null(word)).collect();
    match (parents.iter().copied().any(keys::is_number), column(child).any(keys::is_number)) {
        (false, false) => column(child).any(|word| parents.contains(word)),
        (parents, children) => parents == children,
    }
}

/// Whether `name` is `word`, alone or with an affix, as in `parent_id` and `id_parent`.
fn is_word(name: &str, word: &str) -> bool {
    name.strip_prefix(word).or(name.strip_suffix(word)).is_some_and(|it| AFFIXES.contains(&it))
}

/// A name in lower case, without its spaces and punctuation.
pub(super) fn simplify(name: &str) -> String {
    name.chars().take(100).filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
