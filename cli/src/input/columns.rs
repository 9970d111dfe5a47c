//! Choosing which column holds the child and which the parent, in a table or in JSON rows.
//!
//! The header names the parent, and the candidates for the child. The rows choose among those: the
//! first rows rule some out in [`by_header`], and all rows decide in [`choose`].

use std::collections::{HashMap, HashSet};

use regex::regex;

use super::{
    draft::DraftTree,
    edges::{EdgeRows, Ends},
    fault::{Fault, for_shell, quote},
    keys::{self, Allowed},
    options::Options,
    parents::{self, ChildColumn},
};

/// Words for a parent, in order of preference.
const PARENTS: [&str; 9] =
    ["parent", "ppid", "pid", "manager", "mgr", "reportsto", "supervisor", "boss", "superior"];
const CHILDREN: [&str; 8] = ["child", "node", "id", "pid", "employee", "emp", "staff", "key"];
const SOURCES_AND_TARGETS: [[&str; 2]; 4] =
    [["source", "target"], ["from", "to"], ["src", "dst"], ["src", "dest"]];
/// What may stand before or after one of those words without changing its meaning.
const AFFIXES: [&str; 8] = ["", "id", "key", "code", "no", "name", "node", "nodeid"];
/// The most columns that are tried as the parent, and the most pairs that are read side by side.
const MOST_TRIED: usize = 16;

/// The cells of a table's first rows.
type Cells<'a> = [Vec<&'a str>];
/// Whether the column with this position and name is a candidate.
type Rule<'a> = &'a dyn Fn(usize, &str) -> bool;

/// Two columns that may hold the edges, with what their names say about their keys.
#[derive(Clone)]
pub(super) struct Columns {
    /// The positions of the parent and the child, from 0.
    pub(super) positions: [usize; 2],
    /// Their names or, without a header, their positions from 1.
    pub(super) names: [String; 2],
    pub(super) ends: Ends,
    allowed: Allowed,
    /// The header suggests this child, so a fault in it is reported, and lets no other column win.
    is_suggested: bool,
    pub(super) rows: EdgeRows,
}

impl Columns {
    pub(super) fn new(positions: [usize; 2], names: &[&str], ends: Ends, allowed: Allowed) -> Self {
        let name = |at: usize| names.get(at).map_or((at + 1).to_string(), |&name| name.into());
        let (names, rows) = (positions.map(name), EdgeRows::default());
        Self { positions, names, ends, allowed, is_suggested: false, rows }
    }

    /// Makes the tree of their rows. If the game `has_n`, every key in them is a node.
    pub(super) fn to_tree(&self, has_n: bool, options: &Options) -> Result<DraftTree, Fault> {
        let [parent, child] = self.names.each_ref().map(|name| quote(name));
        let note = format!(" (the columns read are {child} and {parent})");
        let ends = if has_n { Ends::Nodes } else { self.ends };
        let tree = self.rows.to_tree(ends, self.allowed, options);
        tree.map_err(|refusal| refusal.with_note(&note)).map(|tree| DraftTree { note, ..tree })
    }

    fn cells<'a>(&self, rows: &Cells<'a>) -> impl Iterator<Item = [&'a str; 2]> {
        rows.iter().map(|row| self.positions.map(|at| row.get(at).copied().unwrap_or_default()))
    }

    /// Whether both hold numbers in the `sample`, or they have a name in common.
    fn may_join(&self, sample: &Cells<'_>) -> bool {
        let children: HashSet<_> = self.cells(sample).map(|[_, child]| child).collect();
        let has_numbers = children.iter().copied().any(keys::is_number);
        let is_child = |word| children.contains(word) || (has_numbers && keys::is_number(word));
        self.cells(sample).any(|[parent, _]| !parents::is_null(parent) && is_child(parent))
    }

    fn has_repeats(&self, sample: &Cells<'_>) -> bool {
        let mut seen = HashSet::new();
        self.cells(sample).any(|row| !row.contains(&"") && !seen.insert(row[1]))
    }

    /// Whether two of a few parents have no row. That rules most pairs out sooner than a full join.
    fn lacks_parents(&self) -> bool {
        let parents =
            self.rows.rows().map(|(_, [parent, _])| parent).filter(|it| !parents::is_null(it));
        let mut lacking = Vec::from_iter(HashSet::<_>::from_iter(parents.take(16).map(key)));
        self.rows.rows().all(|(_, [_, child])| {
            let child = key(child);
            lacking.retain(|parent| *parent != child);
            lacking.len() > 1
        })
    }

    /// The row of each row's parent, if the columns fit: each of the table's `count` rows has a
    /// child of its own, and each parent has a row, except above the root. A suggested child
    /// also fits if it holds any parent, since its table may just have lost rows.
    fn parent_rows(&self, count: usize) -> Option<Vec<Option<usize>>> {
        let column = |at: usize| self.rows.rows().map(move |(_, ends)| ends[at]);
        let row_of: HashMap<_, _> =
            column(1).filter(|it| !it.is_empty()).map(key).zip(0..).collect();
        let tree: Vec<_> = column(0).map(|parent| row_of.get(&key(parent)).copied()).collect();
        let tops = column(0).zip(&tree).filter_map(|(top, row)| row.is_none().then_some(top));
        let tops: HashSet<_> = tops.map(|top| (!parents::is_null(top)).then(|| key(top))).collect();
        let is_tree = row_of.len() == count && tops.len() <= 1;
        let may_be_meant = tops.iter().flatten().count() <= 1 || tree.iter().any(Option::is_some);
        (is_tree || (self.is_suggested && may_be_meant)).then_some(tree)
    }
}

/// A cell as it is compared: a number in any spelling, or a name.
fn key(word: &str) -> Result<i128, &str> {
    keys::whole_number(word).ok_or(word)
}

/// Finds the columns that `--columns` gives, each as a position or as one of the header's `names`.
pub(super) fn by_flag([child, parent]: &[String; 2], names: &[&str]) -> Result<Columns, String> {
    let find = |wanted: &String| {
        let position = wanted.parse::<usize>().ok().and_then(|position| position.checked_sub(1));
        let exact = names.iter().position(|name| name == wanted);
        let alike = names.iter().position(|it| !it.is_empty() && simplify(it) == simplify(wanted));
        let advice = "give --columns names from the header, or positions from 1";
        let found = position.or(exact).or(alike);
        found.ok_or(format!("no column is named {}; {advice}", quote(wanted)))
    };
    let positions = [find(parent)?, find(child)?];
    let are_links = links(&positions.map(|at| simplify(names.get(at).unwrap_or(&"")))).count() > 0;
    let ends = if are_links { Ends::SourceAndTarget } else { Ends::ParentAnd(ChildColumn::Chosen) };
    Ok(Columns::new(positions, names, ends, Allowed::Any))
}

/// The pairs of columns that may hold the edges, the likeliest first, by a `header` and a `sample`
/// of the other rows. There are none if it is no header.
pub(super) fn by_header(header: &[&str], sample: &Cells<'_>) -> Result<Vec<Columns>, String> {
    let names: Vec<_> = header.iter().map(|name| simplify(name)).collect();
    let link = |ends| Ok(vec![Columns::new(ends, header, Ends::SourceAndTarget, Allowed::Unmixed)]);
    let is_named = |word| names.iter().any(|name| name.contains(word));
    let group = |word| if is_named(word) { candidates(header, word, sample) } else { Ok(vec![]) };
    let mut groups = Vec::from(PARENTS.map(group));
    groups.splice(1..1, links(&names).map(link));
    groups.retain(|pairs| !pairs.as_ref().is_ok_and(Vec::is_empty));
    prefer(&mut groups, |pairs| pairs.iter().all(|it| it.iter().any(|it| it.may_join(sample))));
    let mut pairs = groups.into_iter().next().unwrap_or(Ok(Vec::new()))?;
    prefer(&mut pairs, |it| it.may_join(sample));
    prefer(&mut pairs, |it| it.is_suggested || !it.has_repeats(sample));
    if pairs.len() > MOST_TRIED { Err(advise("many columns may fit", &pairs)) } else { Ok(pairs) }
}

pub(super) fn is_header(names: &[&str]) -> bool {
    !by_header(names, &[]).is_ok_and(|pairs| pairs.is_empty())
}

/// Chooses among `pairs` by all their rows. Those that fit must give the same tree.
pub(super) fn choose(mut pairs: Vec<Columns>) -> Result<Columns, Fault> {
    let count = pairs.iter().map(|it| it.rows.len()).max().unwrap_or(0);
    if pairs.len() > 1 {
        prefer(&mut pairs, |it| it.is_suggested || (it.rows.len() == count && !it.lacks_parents()));
    }
    if pairs.len() == 1 {
        return Ok(pairs.swap_remove(0));
    }
    let mut trees = HashSet::new();
    prefer(&mut pairs, |it| it.parent_rows(count).map(|tree| trees.insert(tree)).is_some());
    match trees.len() {
        0 => Err(Fault::not_a_tree(advise("no column has each parent once", &pairs))),
        1 => Ok(pairs.swap_remove(0)),
        _ => Err(Fault::not_a_tree(advise("the columns give different trees", &pairs))),
    }
}

/// Keeps the items that fit, unless none does.
fn prefer<T>(items: &mut Vec<T>, fits: impl FnMut(&T) -> bool) {
    let mut fit = Vec::from_iter(items.iter().map(fits)).into_iter();
    if fit.as_slice().contains(&true) {
        items.retain(|_| fit.next() == Some(true));
    }
}

fn advise(cause: &str, pairs: &[Columns]) -> String {
    let flag = |it: &Columns| match it.names.concat().contains(',') {
        false => for_shell(&format!("{},{}", it.names[1], it.names[0])),
        true => format!("{},{}", it.positions[1] + 1, it.positions[0] + 1),
    };
    let flags: Vec<_> = pairs.iter().take(MOST_TRIED).map(flag).collect();
    format!("{cause}; add --columns {}", flags.join(" or --columns "))
}

/// Each column whose name holds `word`, a word for a parent, with each candidate for its child.
fn candidates(header: &[&str], word: &str, sample: &Cells<'_>) -> Result<Vec<Columns>, String> {
    let (names, mut pairs) = (Vec::from_iter(header.iter().map(|it| simplify(it))), Vec::new());
    let mut others = Vec::from_iter(names.iter().map(String::as_str).enumerate());
    others.retain(|(_, name)| !name.is_empty() && !name.contains(word));
    let has = |name: &str| others.iter().any(|&(_, other)| other == name);
    let is_only_id = |name: &str| name.ends_with("id") && !names.contains(&format!("{word}id"));
    for (rank, (parent, name)) in containing(&names, word).enumerate() {
        // `parent_dept` goes only with `child_dept` or `dept`, and a plain `parent_id` with any.
        let [as_child, bare] = ["child", ""].map(|with| name.replacen(word, with, 1));
        let is_plain = is_word(name, word) || (name.starts_with(word) && is_only_id(name));
        let has_child = has(&as_child) || (is_plain && (has("child") || has("childid")));
        // A header's names are no nodes, as those of the edge `ann,boss` are.
        let is_name = |at: usize| sample.iter().all(|row| !row.contains(&header[at]));
        let is_slot = |it: &str| is_sibling(it) || is_plural(it) || it == "left" || it == "right";
        // The first of these rules that any column meets gives the candidates.
        let rules: [Rule<'_>; 4] = [
            &|_, it| has_child && (it == as_child || is_word(it, "child") || is_sibling(it)),
            &|_, it| it == bare || (is_plain && is_candidate(it) && !is_slot(it)),
            &|_, it| is_plain && is_slot(it),
            &|at, _| is_plain && others.len() == 1 && is_name(at) && is_name(parent),
        ];
        let rule = rules.iter().find(|rule| others.iter().any(|&(at, it)| rule(at, it)));
        let children = others.iter().filter(|&&(at, it)| rule.is_some_and(|rule| rule(at, it)));
        let slots = children.clone().filter(|&&(_, it)| is_slot(it) || it == as_child);
        if slots.clone().count() > 1 || slots.clone().any(|(_, it)| is_plural(it)) {
            let slots = Vec::from_iter(slots.take(3).map(|it| quote(header[it.0]))).join(" and ");
            let advice = "its own row, in one column named child";
            return Err(format!("a row is one edge, so give each child in {slots} {advice}"));
        }
        let suggested = if has(&bare) { [&*bare; 2] } else { ["id", "node"] };
        for &(child, name) in children {
            let ends = Ends::ParentAnd(ChildColumn::named(name));
            let mut columns = Columns::new([parent, child], header, ends, Allowed::Unmixed);
            columns.is_suggested = rank == 0 && suggested.contains(&name);
            pairs.push(columns);
        }
    }
    pairs.sort_by_key(|it| (!it.is_suggested, !["id", "node"].contains(&&*names[it.positions[1]])));
    Ok(pairs)
}

/// The positions of each source and its target.
fn links(names: &[String]) -> impl Iterator<Item = [usize; 2]> {
    SOURCES_AND_TARGETS.iter().flat_map(move |&[from, to]| {
        let find = |name: String| names.iter().position(|it| *it == name);
        containing(names, from).filter_map(move |(at, it)| Some([at, find(it.replace(from, to))?]))
    })
}

/// The columns whose names hold `word`, the plainest first.
fn containing<'a>(names: &'a [String], word: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    let mut found: Vec<_> = names.iter().map(String::as_str).enumerate().collect();
    found.retain(|&(_, name)| name.contains(word));
    found.sort_by_key(|&(_, name)| (!is_word(name, word), name.len()));
    found.into_iter().take(MOST_TRIED)
}

/// Whether a column of this simplified name may hold the child.
pub(super) fn is_candidate(name: &str) -> bool {
    ["id", "code", "key", "no", "number", "name"].iter().any(|end| name.ends_with(end))
        || CHILDREN.iter().any(|child| is_word(name, child))
}

/// Whether a name such as `child2` or `left_child` is that of one child among several.
fn is_sibling(name: &str) -> bool {
    let place = regex!("^(id|name)?(left|right|first|second|[abclr]|[0-9]+)(id|name)?$");
    name.contains("child") && place.is_match(&name.replacen("child", "", 1))
}

fn is_plural(name: &str) -> bool {
    is_word(name.trim_end_matches('s'), "children") || ["childids", "kids"].contains(&name)
}

/// Whether `name` is `word`, alone or with an affix, as in `parent_id` and `id_parent`.
fn is_word(name: &str, word: &str) -> bool {
    name.strip_prefix(word).or(name.strip_suffix(word)).is_some_and(|it| AFFIXES.contains(&it))
}

/// A name in lower case, without its spaces and punctuation.
pub(super) fn simplify(name: &str) -> String {
    name.chars().take(100).filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
