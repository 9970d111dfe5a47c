//! Choosing the child's and the parent's column, of a table or of JSON rows.

use std::collections::HashSet;

use super::{
    edges::{Direction, is_no_parent},
    error::quote,
    keys::{self, Allowed},
};

/// Words for a parent, in order of preference.
const PARENTS: [&str; 9] =
    ["parent", "ppid", "pid", "manager", "mgr", "reportsto", "supervisor", "boss", "superior"];
/// Words for a child, in order of preference. Beside `node`, a column `id` only numbers the rows.
const CHILDREN: [&str; 8] = ["child", "node", "id", "pid", "employee", "emp", "staff", "key"];
const SOURCES_AND_TARGETS: [[&str; 2]; 4] =
    [["source", "target"], ["from", "to"], ["src", "dst"], ["src", "dest"]];
/// What may follow one of those words without changing its meaning.
const SUFFIXES: [&str; 6] = ["id", "key", "code", "no", "name", "node"];

/// How many names of a header are looked at.
const WIDEST: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Columns {
    /// The positions of the parent and the child, from 0.
    pub(super) positions: [usize; 2],
    pub(super) direction: Direction,
    pub(super) allowed: Allowed,
}

/// The columns that `--columns` gives, by position or as `names` has them.
pub(super) fn by_flag([child, parent]: &[String; 2], names: &[&str]) -> Result<Columns, String> {
    let find = |wanted: &String| {
        let position = wanted.parse::<usize>().ok().and_then(|position| position.checked_sub(1));
        let alike = || names.iter().position(|name| is_alike(name, wanted));
        position.or_else(|| names.iter().position(|name| name == wanted)).or_else(alike).ok_or_else(|| {
            format!("no column is named {}; give --columns names from the header, or positions from 1", quote(wanted))
        })
    };
    let positions = [find(parent)?, find(child)?];
    let child = names.get(positions[1]).map_or_else(String::new, |name| simplify(name));
    Ok(Columns { positions, direction: direction_beside(&child), allowed: Allowed::Any })
}

/// The columns that a header's `names` show. Of several pairs, the `sample` of rows picks the first
/// whose two columns hold the same kind of keys.
pub(super) fn by_header(names: &[&str], sample: &[Vec<&str>]) -> Option<Columns> {
    let header = Names(names.iter().take(WIDEST).map(|name| simplify(name)).collect());
    let (parent, others) = PARENTS.split_at(1);
    let pairs =
        header.parents(parent).into_iter().chain(header.sources()).chain(header.parents(others));
    let pairs: Vec<_> = pairs.filter(|pair| pair.positions[0] != pair.positions[1]).collect();
    pairs.iter().find(|pair| holds_alike_keys(pair.positions, sample)).or(pairs.first()).copied()
}

/// The simplified names of the columns.
struct Names(Vec<String>);

impl Names {
    /// The column whose name fits. If two do, neither is chosen.
    fn only(&self, fits: impl Fn(&str) -> bool) -> Option<usize> {
        let mut positions = (0..self.0.len()).filter(|&at| fits(&self.0[at]));
        positions.next().filter(|_| positions.next().is_none())
    }

    /// The columns whose names hold `word`, the plainest first.
    fn with(&self, word: &str) -> Vec<(usize, &str)> {
        let mut found: Vec<_> = self.0.iter().map(String::as_str).enumerate().collect();
        found.retain(|&(_, name)| name.contains(word) && self.only(|it| it == name).is_some());
        found.sort_by_key(|&(_, name)| (!is_word(name, word), name.len()));
        found
    }

    /// Each column that one of `words` makes a parent's, with each that could be its child's.
    fn parents(&self, words: &[&str]) -> Vec<Columns> {
        let mut pairs = Vec::new();
        for (word, (parent, name)) in
            words.iter().flat_map(|&it| self.with(it).into_iter().map(move |at| (it, at)))
        {
            // `parent_dept_id` pairs with `child_dept_id` or `dept_id`.
            let twin = |with| self.only(|it| !it.is_empty() && it == name.replacen(word, with, 1));
            let mut children = vec![twin("child"), twin("").filter(|_| !is_word(name, word))];
            if is_word(name, word) || (name.starts_with(word) && name.ends_with("id")) {
                let is_other = |it: &str| !it.is_empty() && !it.contains(word);
                let plain = |child| {
                    self.only(|it| {
                        it.strip_prefix(child).is_some_and(|rest| ["", "id"].contains(&rest))
                    })
                };
                children.extend(CHILDREN.map(plain));
                children.extend([twin(""), self.only(|it| is_other(it) && it.ends_with("id"))]);
                children.extend(CHILDREN.map(|child| self.only(|it| is_word(it, child))));
                children.extend([self.only(|it| it == "name"), self.only(is_other)]);
            }
            pairs.extend(children.into_iter().flatten().map(|child| Columns {
                positions: [parent, child],
                direction: direction_beside(&self.0[child]),
                allowed: Allowed::Unmixed,
            }));
        }
        pairs
    }

    fn sources(&self) -> Vec<Columns> {
        let pairs = SOURCES_AND_TARGETS.iter().flat_map(|&[from, to]| {
            self.with(from).into_iter().filter_map(move |(source, name)| {
                let twin = self.only(|it| it == name.replacen(from, to, 1));
                Some([source, twin.or(self.only(|it| is_word(name, from) && is_word(it, to)))?])
            })
        });
        let (direction, allowed) = (Direction::SourceFirst, Allowed::Unmixed);
        pairs.map(|positions| Columns { positions, direction, allowed }).collect()
    }
}

/// Whether both columns hold numbers, or both hold names and have some in common.
fn holds_alike_keys([parent, child]: [usize; 2], sample: &[Vec<&str>]) -> bool {
    let column = |at| sample.iter().filter_map(move |row: &Vec<&str>| row.get(at).copied());
    let parents = || column(parent).filter(|word| !is_no_parent(word));
    match (parents().any(keys::is_number), column(child).any(keys::is_number)) {
        (false, false) => {
            let children: HashSet<_> = column(child).collect();
            parents().any(|word| children.contains(word))
        }
        (parents, children) => parents == children,
    }
}

/// An id column lists every node, the root too. A column of children need not.
fn direction_beside(child: &str) -> Direction {
    let is_id =
        ["id", "key", "no"].iter().any(|end| child.ends_with(end)) && !child.contains("child");
    match child {
        "node" => Direction::ParentOfNode,
        _ if is_id => Direction::ParentOfId,
        _ => Direction::ParentFirst,
    }
}

/// Whether `name` is `word`, alone or with suffixes such as `id`, or after `id` as in `id_parent`.
fn is_word(name: &str, word: &str) -> bool {
    let rest = name.strip_prefix(word).or_else(|| name.strip_suffix(word));
    let rest = rest.map(|rest| rest.strip_prefix("node").unwrap_or(rest));
    rest.is_some_and(|rest| rest.is_empty() || SUFFIXES.contains(&rest))
}

fn is_alike(name: &str, wanted: &str) -> bool {
    let name = simplify(name);
    !name.is_empty() && name == simplify(wanted)
}

/// A name in lower case, without its spaces and punctuation.
pub(super) fn simplify(name: &str) -> String {
    name.chars().take(100).filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
