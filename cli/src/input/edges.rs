//! Rows of two keys, from a table, pairs or JSON, and the tree that they make.

use std::collections::HashSet;

use super::{
    draft::DraftTree,
    keys::{self, Allowed, Keys},
    options::Options,
    parents::{self, ChildColumn},
    refusal::{Refusal, quote},
};

/// Two nodes, with the parent first if that is known.
type Edge = (i32, i32);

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

#[derive(Default)]
pub(super) struct EdgeRows {
    /// The keys of all rows, end to end.
    words: String,
    /// Each row's line, and the lengths of its two keys.
    rows: Vec<(u64, [u32; 2])>,
}

impl EdgeRows {
    pub(super) fn push(&mut self, line: u64, keys: [&str; 2]) {
        let keys = keys.map(|key| &key[..key.floor_char_boundary(u32::MAX as usize)]);
        self.words.extend(keys);
        self.rows.push((line, keys.map(|key| key.len() as u32)));
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = (u64, [&str; 2])> {
        self.rows.iter().scan(&self.words[..], |rest, &(line, lengths)| {
            let (first, after) = rest.split_at(lengths[0] as usize);
            let (second, after) = after.split_at(lengths[1] as usize);
            *rest = after;
            Some((line, [first, second]))
        })
    }

    pub(super) fn words(&self) -> impl Iterator<Item = (u64, &str)> {
        self.rows().flat_map(|(line, words)| words.map(|word| (line, word)))
    }

    pub(super) fn to_tree(
        &self,
        ends: Ends,
        allowed: Allowed,
        options: &Options,
    ) -> Result<DraftTree, Refusal> {
        if self.rows.is_empty() {
            return Err(Refusal::no_tree("write a tree of one node as a list, such as [1]"));
        } else if self.len() > options.max_nodes {
            return Err(Refusal::too_large(options));
        }
        let is_root = |word: &str| is_flag(word, &options.root);
        let is_null = |word: &str| {
            !is_root(word) && (parents::is_null(word) || is_flag(word, &options.no_parent))
        };
        let has_odd_root =
            self.words().any(|(_, word)| is_root(word) && keys::value(word).is_err());
        let nodes = self.words().filter(|(_, word)| !is_null(word));
        let (mut keys, odd_key) =
            Keys::of(nodes, if has_odd_root { Allowed::Any } else { allowed });
        let (mut edges, roots) = self.number(&mut keys, ends, options)?;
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
            let (word, children) =
                (keys.word(top), edges.iter().filter(|edge| edge.0 == top).count());
            if !is_root(&word) && !parents::is_root(&word, children, beside)? {
                let options = Options { no_parent: Some(word.into_owned()), ..options.clone() };
                drop((keys, edges));
                return self.to_tree(ends, allowed, &options);
            }
        }
        odd_key.map_or(Ok(()), Err)?;
        // Pictures start at the first node of the first edge.
        if let Some(from_root) = edges.iter().position(|edge| Some(edge.0) == root) {
            edges.swap(0, from_root);
        }
        keys.into_tree(root.unwrap_or(0), edges)
    }

    /// Returns the edges, and the nodes whose rows say that they have no parent.
    fn number(
        &self,
        keys: &mut Keys,
        ends: Ends,
        options: &Options,
    ) -> Result<(Vec<Edge>, Vec<i32>), Refusal> {
        // Among names, a word such as `NA` is a node if it has a row of its own.
        let (has_names, has_parents) =
            (matches!(keys, Keys::Names(_)), matches!(ends, Ends::ParentAnd(_)));
        let is_doubtful = |word: &str| {
            has_names
                && !word.is_empty()
                && (parents::is_null(word) || parents::is_from_spreadsheet(word))
        };
        let children = self.rows().map(|(_, [_, child])| child);
        let with_rows: HashSet<_> = children.filter(|it| has_parents && is_doubtful(it)).collect();
        let is_node = |word: &str, line| match ends {
            _ if is_flag(word, &options.root) => Ok(true),
            _ if is_flag(word, &options.no_parent) => Ok(false),
            _ if !is_doubtful(word) => Ok(!parents::is_null(word)),
            _ if ends == Ends::Nodes || with_rows.contains(word) => Ok(true),
            Ends::ParentAnd(_) if parents::is_null(word) && !word.eq_ignore_ascii_case("n") => {
                Ok(false)
            }
            _ => Err(Refusal { line: Some(line), ..parents::ambiguous(word) }),
        };
        let (mut edges, mut roots, mut is_child_first) =
            (Vec::with_capacity(self.len()), Vec::new(), false);
        for (line, [first, second]) in self.rows() {
            let may_be_parent =
                !has_parents && (ends != Ends::SourceAndTarget || !second.is_empty());
            if !is_node(first, line)? {
                roots.push(keys.node(second, line)?);
            } else if may_be_parent && !is_node(second, line)? {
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
fn find_root(keys: &Keys, edges: &[Edge], roots: &[i32]) -> Result<Option<i32>, Refusal> {
    let name = |node| quote(&keys.word(node));
    let (mut parents, mut children): (Vec<_>, Vec<_>) = edges.iter().copied().unzip();
    children.extend(roots);
    children.sort_unstable();
    if let Some(twice) = children.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(Refusal::not_a_tree(format!(
            "node {} is listed as a child twice, so it has a row too many, or a row lacks a cell",
            name(twice[0])
        )));
    }
    parents.sort_unstable();
    parents.dedup();
    let without_rows = parents.into_iter().filter(|parent| children.binary_search(parent).is_err());
    let mut tops = roots.iter().copied().chain(without_rows);
    match (tops.next(), tops.next()) {
        (Some(top), Some(other)) => Err(Refusal::not_a_tree(format!(
            "nodes {} and {} are not connected, since neither has a parent; a tree has one root",
            name(top),
            name(other)
        ))),
        (top, _) => Ok(top),
    }
}

/// Whether `word` is the value of `flag`, however a number in them is spelled.
fn is_flag(word: &str, flag: &Option<String>) -> bool {
    let Some(flag) = flag else { return false };
    match keys::whole_number(flag) {
        None => word == flag || (!word.is_ascii() && keys::plain_spelling(word) == *flag),
        number => keys::whole_number(word) == number,
    }
}
