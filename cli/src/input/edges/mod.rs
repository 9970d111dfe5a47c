//! Making a tree of rows of two words, which come from a table, from pairs or from JSON.
//!
//! [`to_tree`] takes these steps:
//!
//! 1. The words that name nodes are counted, which shows whether the keys are numbers or names.
//! 2. [`nulls`] says which words stand for no parent. A row with one is a root's row, and any other
//!    row is an edge.
//! 3. [`root`] finds the root. If that has no row of its own, it may be no node at all, and [`root`]
//!    has the rule for that too.

mod nulls;
mod root;
mod rows;

use std::mem;

use self::{
    nulls::{Flags, Nulls},
    root::Top,
    rows::EdgeRow,
};
pub(super) use self::{root::ChildColumn, rows::EdgeRows};
use super::{
    draft::{DraftTree, Edge},
    fault::Fault,
    keys::{Allowed, Census, Keys},
    names::Names,
    options::Options,
    word::Word,
};

/// What is known of the two words of each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ends {
    /// They are a pair, or stand below an n. So any name is a node, and either may be the parent.
    Nodes,
    /// No header says what they are.
    Unnamed,
    /// The header calls them an edge's two ends, but does not say that one is the parent.
    SourceAndTarget,
    /// The first is the parent, and the second its child.
    ParentAnd(ChildColumn),
}

/// The rows, with a number for each node.
struct Numbered {
    keys: Keys,
    edges: Vec<Edge>,
    /// The nodes whose rows say that they have no parent.
    roots: Vec<i32>,
    /// The fault of a key that is not allowed. It waits, since that key may yet prove to be no node.
    odd_key: Option<Fault>,
}

impl Numbered {
    /// The best explanation for the `fault` that the rows make no tree. A key with a typo breaks the
    /// tree too, and so do stripped zeros.
    fn blame(&self, fault: Fault) -> Fault {
        match &self.odd_key {
            Some(odd_key) => odd_key.clone(),
            None => fault.with_note(&self.keys.note_on_zeros().unwrap_or_default()),
        }
    }
}

/// What one row says.
enum Row {
    Edge(Edge),
    /// This node has no parent.
    Root(i32),
    /// This node has no parent, and the null stands second. So the rows have the child first.
    RootWithChildFirst(i32),
}

pub(super) fn to_tree(
    rows: &EdgeRows,
    ends: Ends,
    allowed: Allowed,
    options: &Options,
) -> Result<DraftTree, Fault> {
    if rows.is_empty() {
        return Err(Fault::no_tree("write a tree of one node as a list, such as [1]"));
    }
    if rows.len() > options.max_nodes {
        return Err(Fault::too_large(options));
    }
    let flags = Flags::new(options);
    let allowed = if flags.names_odd_root(rows) { Allowed::Any } else { allowed };

    let mut numbered = number(rows, ends, allowed, flags)?;
    let mut root = root::find(&numbered, ends)?;
    if ends == Ends::Unnamed && numbered.roots.is_empty() {
        root::refuse_zero_above_ids(rows, flags).map_err(|fault| numbered.blame(fault))?;
    }
    if let Top::NoParent(text) = root::judge(root, &numbered, ends, flags)? {
        // Without this word the keys may be of another kind, as they are if it is a 0 above names.
        drop(numbered);
        let flags = flags.with_no_parent(Word::new(&text));
        numbered = number(rows, ends, allowed, flags)?;
        root = root::find(&numbered, ends)?;
    }
    if let Some(fault) = numbered.odd_key {
        return Err(fault);
    }
    let note = numbered.keys.note_on_zeros().unwrap_or_default();
    Ok(DraftTree { note, ..DraftTree::new(numbered.keys.into_names(), root, numbered.edges) })
}

/// The tree in which every word is a name, just as it is written.
pub(super) fn to_verbatim_tree(rows: &EdgeRows) -> DraftTree {
    let mut names = Names::with_capacity(rows.len() + 1);
    let mut edges = Vec::with_capacity(rows.len());
    for row in rows.iter() {
        edges.push(row.words.map(|word| names.add(word.text)).into());
    }
    DraftTree::new(Some(names), None, edges)
}

fn number(
    rows: &EdgeRows,
    ends: Ends,
    allowed: Allowed,
    flags: Flags<'_>,
) -> Result<Numbered, Fault> {
    let census = count_keys(rows, flags);
    let mut keys = census.keys();
    let nulls = Nulls::new(rows, ends, &keys, flags);

    let mut edges = Vec::with_capacity(rows.len());
    let mut roots = Vec::new();
    let mut is_child_first = false;
    for (index, values) in rows.values().enumerate() {
        // Most rows are just two values. Without the shortcuts for those, here and in `count_keys`
        // and `Word::new`, JSON pairs take half as long again.
        if let (Keys::Values, Some(edge)) = (&keys, values)
            && flags.is_plain_edge(edge)
        {
            edges.push(edge);
            continue;
        }
        match read_row(rows.row(index), ends, &nulls, &mut keys)? {
            Row::Edge(edge) => edges.push(edge),
            Row::Root(node) => roots.push(node),
            Row::RootWithChildFirst(node) => {
                roots.push(node);
                is_child_first = true;
            }
        }
    }
    if is_child_first {
        for (first, second) in &mut edges {
            mem::swap(first, second);
        }
    }
    Ok(Numbered { keys, edges, roots, odd_key: census.check(allowed).err() })
}

/// Counts the words by class, but for those that say that there is no parent.
fn count_keys<'a>(rows: &'a EdgeRows, flags: Flags<'_>) -> Census<'a> {
    let is_key = |word: Word<'_>| flags.say_is_node(word).unwrap_or(!word.is_null());
    let mut census = Census::default();
    if rows.words_of_other_rows().all(|word| word.value().is_some() || !is_key(word)) {
        // All keys are values, and an empty census says so too.
        return census;
    }
    for row in rows.iter() {
        for word in row.words {
            if is_key(word) {
                census.add(word, row.line);
            }
        }
    }
    census
}

#[inline]
fn read_row(
    row: EdgeRow<'_>,
    ends: Ends,
    nulls: &Nulls<'_>,
    keys: &mut Keys,
) -> Result<Row, Fault> {
    let EdgeRow { line, words: [first, second] } = row;
    let has_parents = matches!(ends, Ends::ParentAnd(_));
    let second_may_be_null = match ends {
        // A child is always a node.
        Ends::ParentAnd(_) => false,
        // An empty target is a lost cell.
        Ends::SourceAndTarget => !second.is_empty(),
        Ends::Nodes | Ends::Unnamed => true,
    };

    if !nulls.is_node(first, line)? {
        return Ok(Row::Root(keys.node(second, line)?));
    }
    if second_may_be_null && !nulls.is_node(second, line)? {
        return Ok(Row::RootWithChildFirst(keys.node(first, line)?));
    }
    let first = keys.node(first, line)?;
    let second = keys.node(second, line)?;
    // Some tables make the root its own parent.
    Ok(if has_parents && first == second { Row::Root(second) } else { Row::Edge((first, second)) })
}
