//! Rows of two keys, from a table, pairs or JSON, and the tree that they make.

use std::collections::HashSet;

use super::{
    draft::DraftTree,
    keys::{self, Allowed, Keys},
    options::Options,
    parents::{self, ChildColumn},
    refusal::{Refusal, quote},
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

#[derive(Default)]
pub(super) struct EdgeRows {
    /// The keys of all rows, end to end.
    words: String,
    /// Each row's line, and where its two keys end in `words`.
    rows: Vec<(u64, usize, usize)>,
}

/// The rows with their keys numbered.
struct Numbered {
    keys: Keys,
    /// The parent comes first, if it is known.
    edges: Vec<(i32, i32)>,
    /// The nodes whose rows say that they have no parent.
    roots: Vec<i32>,
    /// The refusal of a key that is not allowed.
    odd_key: Option<Refusal>,
}

impl EdgeRows {
    pub(super) fn push(&mut self, line: u64, [first, second]: [&str; 2]) {
        self.words.extend([first, second]);
        self.rows.push((line, self.words.len() - second.len(), self.words.len()));
    }

    pub(super) fn remove_first(&mut self) {
        let mut rest = Self::default();
        self.rows().skip(1).for_each(|(line, words)| rest.push(line, words));
        *self = rest;
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = (u64, [&str; 2])> {
        self.rows.iter().scan(0, |start, &(line, middle, end)| {
            let first = &self.words[std::mem::replace(start, end)..middle];
            Some((line, [first, &self.words[middle..end]]))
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
        let Numbered { keys, mut edges, roots, odd_key } = self.number(ends, allowed, options)?;
        let is_declared = |node| is_flag(&keys.word(node), &options.root);
        let mut root = roots.first().copied();
        match ends {
            _ if root.is_some() => {
                find_root(&keys, &edges, &roots)
                    .map_err(|fault| odd_key.clone().unwrap_or(fault))?;
            }
            Ends::ParentAnd(beside) => match find_root(&keys, &edges, &[]) {
                Ok(Some(top)) => {
                    let children = edges.iter().filter(|edge| edge.0 == top).count();
                    let word = keys.word(top).into_owned();
                    if !is_declared(top) && !parents::is_root(&word, children, beside)? {
                        drop((keys, edges));
                        return self.to_tree(
                            ends,
                            allowed,
                            &Options { no_parent: Some(word), ..options.clone() },
                        );
                    }
                    root = Some(top);
                }
                Err(fault) if beside != ChildColumn::Chosen => return Err(odd_key.unwrap_or(fault)),
                _ => {}
            },
            // Ids beside their parents, with 0 above the top one, look like any other edges.
            Ends::Unnamed if matches!(keys, Keys::Values) && !is_declared(0) => {
                let zeros = edges.iter().filter(|edge| edge.0 == 0 || edge.1 == 0);
                let mut ids = HashSet::new();
                if matches!(zeros.take(2).collect::<Vec<_>>()[..], [(1.., 0)])
                    && edges.iter().all(|edge| ids.insert(edge.0))
                {
                    return Err(parents::ambiguous("0"));
                }
            }
            _ => {}
        }
        odd_key.map_or(Ok(()), Err)?;
        // Pictures start at the first node of the first edge.
        let from_root = edges.iter().position(|edge| Some(edge.0) == root);
        from_root.into_iter().for_each(|at| edges.swap(0, at));
        keys.into_tree(root.unwrap_or(0), edges)
    }

    fn number(&self, ends: Ends, allowed: Allowed, options: &Options) -> Result<Numbered, Refusal> {
        let is_root = |word: &str| is_flag(word, &options.root);
        let is_placeholder = |word: &str| is_flag(word, &options.no_parent);
        let is_null =
            |word: &str| !is_root(word) && (parents::is_null(word) || is_placeholder(word));
        let has_odd_root = options.root.as_ref().is_some_and(|root| keys::value(root).is_err())
            && self.words().any(|(_, word)| is_root(word));
        let allowed = if has_odd_root { Allowed::Any } else { allowed };
        let (mut keys, odd_key) =
            Keys::of(self.words().filter(|(_, word)| !is_null(word)), allowed);

        // Among names, a word such as `NA` is a node if it has a row of its own.
        let (has_names, has_parents) =
            (matches!(keys, Keys::Names(_)), matches!(ends, Ends::ParentAnd(_)));
        let is_doubtful = |word: &str| {
            has_names
                && !word.is_empty()
                && (parents::is_null(word) || parents::is_from_spreadsheet(word))
        };
        let children = self.rows().map(|(_, [_, child])| child);
        let with_rows: HashSet<_> =
            children.filter(|child| has_parents && is_doubtful(child)).collect();
        let is_node = |word: &str| match ends {
            _ if is_root(word) => Ok(true),
            _ if is_placeholder(word) => Ok(false),
            _ if !is_doubtful(word) => Ok(!parents::is_null(word)),
            Ends::Nodes => Ok(true),
            Ends::ParentAnd(_) if with_rows.contains(word) => Ok(true),
            Ends::ParentAnd(_) | Ends::Unnamed
                if parents::is_null(word) && !word.eq_ignore_ascii_case("n") =>
            {
                Ok(false)
            }
            _ => Err(parents::ambiguous(word)),
        };

        let (mut edges, mut roots) = (Vec::with_capacity(self.len()), Vec::new());
        let mut is_child_first = false;
        for (line, [first, second]) in self.rows() {
            let mut node = |word| keys.node(word).map_err(|cause| Refusal::at(line, cause));
            let is_node = |word| is_node(word).map_err(|refusal| refusal.on_line(line));
            let may_be_parent =
                matches!(ends, Ends::Nodes | Ends::Unnamed) || (!has_parents && !second.is_empty());
            if !is_node(first)? {
                roots.push(node(second)?);
            } else if may_be_parent && !is_node(second)? {
                is_child_first = true;
                roots.push(node(first)?);
            } else {
                match (node(first)?, node(second)?) {
                    (parent, child) if parent == child && has_parents => roots.push(child),
                    edge => edges.push(edge),
                }
            }
        }
        if is_child_first {
            edges.iter_mut().for_each(|edge| *edge = (edge.1, edge.0));
        }
        Ok(Numbered { keys, edges, roots, odd_key })
    }
}

/// Finds the node that is no node's child, and checks that there is only one. So a row that has
/// lost its parent's cell cannot pass for the root's.
fn find_root(keys: &Keys, edges: &[(i32, i32)], roots: &[i32]) -> Result<Option<i32>, Refusal> {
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
    match (keys::whole_number(word), keys::whole_number(flag)) {
        (Some(word), Some(flag)) => word == flag,
        _ => {
            word == flag
                || (!word.is_ascii() && keys::plain_spelling(word) == keys::plain_spelling(flag))
        }
    }
}
