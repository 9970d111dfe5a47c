//! Rows of two keys, from a table, pairs or JSON, and the tree that they make.

use std::collections::HashSet;

use csv::StringRecord;

use super::{
    draft::{DraftTree, Edge},
    fault::Fault,
    keys::{self, Allowed, Keys, Names},
    options::Options,
    parents::{self, ChildColumn},
};

/// What is known of the two keys of each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ends {
    /// Both are nodes, and either may be the parent.
    Nodes,
    /// No header says what they are.
    Unnamed,
    SourceAndTarget,
    /// The first is the parent. A row that makes a node its own parent is the root's.
    ParentAnd(ChildColumn),
}

#[derive(Clone, Default)]
pub(super) struct EdgeRows {
    /// The two keys of each row in turn.
    words: StringRecord,
    /// The same keys as values, where both are written in the usual way, as in most rows.
    values: Vec<Option<Edge>>,
    lines: Vec<u64>,
}

impl EdgeRows {
    pub(super) fn push(&mut self, line: u64, keys: [&str; 2]) {
        self.words.extend(keys);
        self.values.push(keys::plain_value(keys[0]).zip(keys::plain_value(keys[1])));
        self.lines.push(line);
    }

    pub(super) fn len(&self) -> usize {
        self.lines.len()
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = (u64, [&str; 2])> {
        let mut words = self.words.iter();
        self.lines.iter().map_while(move |&line| Some((line, [words.next()?, words.next()?])))
    }

    pub(super) fn words(&self) -> impl Iterator<Item = (u64, &str)> {
        self.rows().flat_map(|(line, words)| words.map(|word| (line, word)))
    }

    /// The keys of the rows that are not just two values.
    pub(super) fn unusual_words(&self) -> impl Iterator<Item = &str> {
        let rows = (0..self.len()).filter(|&row| self.values[row].is_none());
        rows.flat_map(|row| [&self.words[2 * row], &self.words[2 * row + 1]])
    }

    /// The tree in which every word is a name, as it stands.
    pub(super) fn to_verbatim_tree(&self) -> DraftTree {
        let mut names = Names::with_capacity(self.len() + 1);
        let edges = self.rows().map(|(_, [a, b])| (names.add(a), names.add(b))).collect();
        DraftTree::new(Some(names), None, edges)
    }

    pub(super) fn to_tree(
        &self,
        ends: Ends,
        allowed: Allowed,
        options: &Options,
    ) -> Result<DraftTree, Fault> {
        if self.lines.is_empty() {
            return Err(Fault::no_tree("write a tree of one node as a list, such as [1]"));
        } else if self.len() > options.max_nodes {
            return Err(Fault::too_large(options));
        }
        let is_root = |word: &str| is_flag(word, &options.root);
        let is_none = |word: &str| parents::is_null(word) || is_flag(word, &options.no_parent);
        let is_odd_root = |word| is_root(word) && keys::value(word).is_err();
        let allowed = if self.unusual_words().any(is_odd_root) { Allowed::Any } else { allowed };
        let is_node = |word| is_root(word) || !is_none(word);
        let (mut keys, odd_key) =
            match self.unusual_words().all(|it| !is_node(it) || keys::plain_value(it).is_some()) {
                true => (Keys::Values, None),
                false => Keys::of(self.words().filter(|&(_, word)| is_node(word)), allowed),
            };
        let (edges, roots) = self.number(&mut keys, ends, options)?;
        let root = match ends {
            _ if !roots.is_empty() => find_root(&keys, &edges, &roots),
            // The two columns of `--columns` may not be child and parent at all.
            Ends::ParentAnd(ChildColumn::Chosen) => find_root(&keys, &edges, &[]).or(Ok(None)),
            Ends::ParentAnd(_) => find_root(&keys, &edges, &[]),
            Ends::Unnamed if !is_root("0") && are_ids_below_zero(&edges) => {
                Err(parents::ambiguous("0"))
            }
            _ => Ok(None),
        };
        let root = root.map_err(|fault| odd_key.clone().unwrap_or(fault))?;
        if let (Ends::ParentAnd(beside), Some(top), []) = (ends, root, &roots[..]) {
            let (word, children) = (keys.word(top), edges.iter().filter(|it| it.0 == top).count());
            if !is_root(&word) && !parents::is_root(&word, children, beside)? {
                let options = Options { no_parent: Some(word.into_owned()), ..options.clone() };
                drop((keys, edges));
                return self.to_tree(ends, allowed, &options);
            }
        }
        odd_key.map_or(Ok(()), Err)?;
        Ok(DraftTree::new(keys.into_names(), root, edges))
    }

    /// Returns the edges, and the nodes whose rows say that they have no parent.
    fn number<'a>(
        &'a self,
        keys: &mut Keys,
        ends: Ends,
        options: &Options,
    ) -> Result<(Vec<Edge>, Vec<i32>), Fault> {
        // Among names, a word such as `NA` is a node if it has a row of its own.
        let (has_names, has_parents) =
            (matches!(keys, Keys::Names(_)), matches!(ends, Ends::ParentAnd(_)));
        let may_be_none = |word| parents::is_null(word) || parents::is_from_spreadsheet(word);
        let is_doubtful = |word: &'a str| has_names && !word.is_empty() && may_be_none(word);
        let children = self.unusual_words().skip(1).step_by(2);
        let with_rows: HashSet<_> = children.filter(|it| has_parents && is_doubtful(it)).collect();
        let is_node = |word: &'a str, line| match ends {
            _ if is_flag(word, &options.root) => Ok(true),
            _ if is_flag(word, &options.no_parent) => Ok(false),
            _ if !is_doubtful(word) => Ok(!parents::is_null(word)),
            _ if ends == Ends::Nodes || with_rows.contains(word) => Ok(true),
            Ends::ParentAnd(_) if parents::is_null(word) && !word.eq_ignore_ascii_case("n") => {
                Ok(false)
            }
            _ => Err(Fault { line: Some(line), ..parents::ambiguous(word) }),
        };
        let (mut edges, mut roots) = (Vec::with_capacity(self.len()), Vec::new());
        let mut is_child_first = false;
        let has_values = matches!(keys, Keys::Values);
        let none = options.no_parent.as_ref().and_then(|word| keys::value(word).ok());
        let is_edge = |&(a, b): &Edge| has_values && a != b && Some(a) != none && Some(b) != none;
        for (row, (&line, values)) in self.lines.iter().zip(&self.values).enumerate() {
            if let Some(edge) = values.filter(is_edge) {
                edges.push(edge);
                continue;
            }
            let (first, second) = (&self.words[2 * row], &self.words[2 * row + 1]);
            let is_child = has_parents || (ends == Ends::SourceAndTarget && second.is_empty());
            if !is_node(first, line)? {
                roots.push(keys.node(second, line)?);
            } else if !is_child && !is_node(second, line)? {
                is_child_first = true;
                roots.push(keys.node(first, line)?);
            } else {
                match (keys.node(first, line)?, keys.node(second, line)?) {
                    (parent, child) if parent == child && has_parents => roots.push(child),
                    edge => edges.push(edge),
                }
            }
        }
        if is_child_first {
            edges.iter_mut().for_each(|edge| *edge = (edge.1, edge.0));
        }
        Ok((edges, roots))
    }
}

/// Whether these may be ids beside their parents, with 0 above the top one.
fn are_ids_below_zero(edges: &[Edge]) -> bool {
    let (zeros, mut ids) = (edges.iter().filter(|edge| edge.0 == 0 || edge.1 == 0), HashSet::new());
    matches!(zeros.take(2).collect::<Vec<_>>()[..], [(1.., 0)])
        && edges.iter().all(|edge| ids.insert(edge.0))
}

/// Finds the node that is no node's child, and checks that there is only one. So a row that has
/// lost its parent's cell cannot pass for the root's.
fn find_root(keys: &Keys, edges: &[Edge], roots: &[i32]) -> Result<Option<i32>, Fault> {
    let (mut parents, mut children): (Vec<_>, Vec<_>) = edges.iter().copied().unzip();
    children.extend(roots);
    children.sort_unstable();
    if let Some(twice) = children.windows(2).find(|pair| pair[0] == pair[1]) {
        let cause =
            "node {0} is listed as a child twice, so it has a row too many, or a row lacks a cell";
        return Err(keys.refuse(cause, &twice[..1]));
    }
    parents.sort_unstable();
    parents.dedup();
    let without_rows = parents.into_iter().filter(|parent| children.binary_search(parent).is_err());
    let mut tops = roots.iter().copied().chain(without_rows);
    let top = tops.next();
    let Some((top, other)) = top.zip(tops.next()) else { return Ok(top) };
    let cause =
        "nodes {0} and {1} are not connected, since neither has a parent; a tree has one root";
    Err(keys.refuse(cause, &[top, other]))
}

/// Whether `word` is the value of `flag`, however a number in them is spelled.
#[inline]
fn is_flag(word: &str, flag: &Option<String>) -> bool {
    let Some(flag) = flag else { return false };
    match keys::whole_number(flag) {
        None => word == flag || (!word.is_ascii() && keys::plain_spelling(word) == *flag),
        number => keys::whole_number(word) == number,
    }
}
