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
/// What may follow one of those words without changing its meaning.
const SUFFIXES: [&str; 6] = ["id", "key", "code", "no", "name", "node"];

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
        let alike = || names.iter().position(|name| is_same_name(name, wanted));
        position.or_else(|| names.iter().position(|name| name == wanted)).or_else(alike).ok_or_else(|| {
            format!("no column is named {}; give --columns names from the header, or positions from 1", quote(wanted))
        })
    };
    let positions = [find(parent)?, find(child)?];
    let chosen = positions.map(|position| names.get(position).copied().unwrap_or_default());
    let ends = match by_header(&chosen, &[]) {
        Some(Columns { ends: Ends::SourceAndTarget, .. }) => Ends::SourceAndTarget,
        _ => Ends::ParentAnd(ChildColumn::Chosen),
    };
    Ok(Columns { positions, ends, allowed: Allowed::Any })
}

/// Finds the columns from a header's `names`. If several pairs of names fit, it takes the first
/// pair whose columns hold the same kind of keys in the `sample` of rows.
pub(super) fn by_header(names: &[&str], sample: &[Vec<&str>]) -> Option<Columns> {
    let header = HeaderNames(names.iter().take(MOST_COLUMNS).map(|name| simplify(name)).collect());
    let (parent, others) = PARENTS.split_at(1);
    let pairs = header
        .parent_pairs(parent)
        .into_iter()
        .chain(header.source_pairs())
        .chain(header.parent_pairs(others));
    let pairs: Vec<_> = pairs.filter(|pair| pair.positions[0] != pair.positions[1]).collect();
    pairs.iter().find(|pair| holds_alike_keys(pair.positions, sample)).or(pairs.first()).copied()
}

/// The simplified names of the columns.
struct HeaderNames(Vec<String>);

impl HeaderNames {
    /// The column whose name fits. If two do, neither is chosen.
    fn only_column(&self, fits: impl Fn(&str) -> bool) -> Option<usize> {
        let mut positions = (0..self.0.len()).filter(|&at| fits(&self.0[at]));
        positions.next().filter(|_| positions.next().is_none())
    }

    /// The columns whose names hold `word`, the plainest first.
    fn containing(&self, word: &str) -> Vec<(usize, &str)> {
        let mut found: Vec<_> = self.0.iter().map(String::as_str).enumerate().collect();
        found.retain(|&(_, name)| {
            name.contains(word) && self.only_column(|it| it == name).is_some()
        });
        found.sort_by_key(|&(_, name)| (!is_word(name, word), name.len()));
        found
    }

    /// Every possible pair of a parent's column, whose name holds one of `words`, and a child's
    /// column. The likeliest pairs come first.
    fn parent_pairs(&self, words: &[&str]) -> Vec<Columns> {
        let mut pairs = Vec::new();
        for (word, (parent, name)) in
            words.iter().flat_map(|&it| self.containing(it).into_iter().map(move |at| (it, at)))
        {
            // `parent_dept_id` pairs with `child_dept_id` or `dept_id`.
            let counterpart =
                |with| self.only_column(|it| !it.is_empty() && it == name.replacen(word, with, 1));
            let mut children =
                vec![counterpart("child"), counterpart("").filter(|_| !is_word(name, word))];
            if is_word(name, word) || (name.starts_with(word) && name.ends_with("id")) {
                let is_other = |it: &str| !it.is_empty() && !it.contains(word);
                let plain = |child| {
                    self.only_column(|it| {
                        it.strip_prefix(child).is_some_and(|rest| ["", "id"].contains(&rest))
                    })
                };
                children.extend(CHILDREN.map(plain));
                children.extend([
                    counterpart(""),
                    self.only_column(|it| is_other(it) && it.ends_with("id")),
                ]);
                children.extend(CHILDREN.map(|child| self.only_column(|it| is_word(it, child))));
                children.extend([self.only_column(|it| it == "name"), self.only_column(is_other)]);
            }
            pairs.extend(children.into_iter().flatten().map(|child| Columns {
                positions: [parent, child],
                ends: Ends::ParentAnd(child_column(&self.0[child])),
                allowed: Allowed::Unmixed,
            }));
        }
        pairs
    }

    /// Every pair of columns that are named like `source` and `target`.
    fn source_pairs(&self) -> Vec<Columns> {
        let pairs = SOURCES_AND_TARGETS.iter().flat_map(|&[from, to]| {
            self.containing(from).into_iter().filter_map(move |(source, name)| {
                let counterpart = self.only_column(|it| it == name.replacen(from, to, 1));
                Some([
                    source,
                    counterpart.or(self.only_column(|it| is_word(name, from) && is_word(it, to)))?,
                ])
            })
        });
        let (ends, allowed) = (Ends::SourceAndTarget, Allowed::Unmixed);
        pairs.map(|positions| Columns { positions, ends, allowed }).collect()
    }
}

/// Whether both columns hold numbers, or both hold names and have some in common.
fn holds_alike_keys([parent, child]: [usize; 2], sample: &[Vec<&str>]) -> bool {
    let column = |at| sample.iter().filter_map(move |row: &Vec<&str>| row.get(at).copied());
    let parents = || column(parent).filter(|word| !parents::is_null(word));
    match (parents().any(keys::is_number), column(child).any(keys::is_number)) {
        (false, false) => {
            let children: HashSet<_> = column(child).collect();
            parents().any(|word| children.contains(word))
        }
        (parents, children) => parents == children,
    }
}

fn child_column(name: &str) -> ChildColumn {
    match name {
        _ if name.contains("child") => ChildColumn::Child,
        _ if ["id", "key", "no"].iter().any(|end| name.ends_with(end)) => ChildColumn::Id,
        _ => ChildColumn::Other,
    }
}

/// Whether `name` is `word`, alone or with suffixes such as `id`, or after `id` as in `id_parent`.
fn is_word(name: &str, word: &str) -> bool {
    let rest = name.strip_prefix(word).or_else(|| name.strip_suffix(word));
    let rest = rest.map(|rest| rest.strip_prefix("node").unwrap_or(rest));
    rest.is_some_and(|rest| rest.is_empty() || SUFFIXES.contains(&rest))
}

fn is_same_name(name: &str, wanted: &str) -> bool {
    let name = simplify(name);
    !name.is_empty() && name == simplify(wanted)
}

/// A name in lower case, without its spaces and punctuation.
pub(super) fn simplify(name: &str) -> String {
    name.chars().take(100).filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
