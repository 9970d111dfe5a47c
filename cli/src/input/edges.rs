//! Rows of two keys, from a table, pairs or JSON, and the tree that they make.

use csv::StringRecord;
use treecolor_client::Reason;
use treecolor_solver::text::spelling;

use super::{
    draft::DraftTree,
    error::{InputError, Span, offset_of, quote},
    keys::{self, Allowed, Keys},
    reading::Reading,
};

/// What is known of the two keys of each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    /// Either may be the parent.
    Unknown,
    /// The first is a source, and the second a target.
    SourceFirst,
    /// The first is the parent. A row that makes a node its own parent marks the root.
    ParentFirst,
    /// The first is the parent, and the second is from a column such as `node` or `name`. A parent of 0
    /// is read as a node, with a warning if it could also mean "no parent".
    ParentOfNode,
    /// The first is the parent, and the second is the row's own id. A parent of 0 may mean "no
    /// parent".
    ParentOfId,
}

/// Rows of two keys, still as text, with their places for error messages.
pub(super) struct EdgeRows<'a> {
    span: Span<'a>,
    /// The two keys of each row in turn.
    words: StringRecord,
    /// Where in the span each row starts.
    offsets: Vec<usize>,
}

/// A row that has no parent.
#[derive(Clone, Copy)]
struct RootRow {
    node: i32,
    row: usize,
    /// The missing parent is in the second cell, which shows that every row has the child first.
    is_child_first: bool,
}

/// Whether a cell says that there is no parent.
pub(super) fn is_no_parent(word: &str) -> bool {
    match word.as_bytes() {
        [b'0'..=b'9', ..] => false,
        [] | b"\\N" | b"-" | b"(none)" | b"(null)" | b"[NULL]" => true,
        _ => spelling::is_null(word) || keys::whole_number(word) == Some(-1),
    }
}

impl<'a> EdgeRows<'a> {
    /// Starts with no rows. Every row that is added must be a part of `span`.
    pub(super) fn new(span: Span<'a>) -> Self {
        Self { span, words: StringRecord::new(), offsets: Vec::new() }
    }

    /// Like [`Self::new`], but reserves a row for every line of `span`, since growing by steps
    /// would take a large table longer than reading it does.
    pub(super) fn with_capacity_for_lines(span: Span<'a>) -> Self {
        let rows = 1 + memchr::memchr_iter(b'\n', span.text.as_bytes()).count();
        // The shortest row takes four bytes. This bound keeps a text of empty lines from reserving
        // much memory.
        let rows = rows.min(span.text.len() / 4);
        let words = StringRecord::with_capacity(span.text.len().min(16 * rows), 2 * rows);
        Self { span, words, offsets: Vec::with_capacity(rows) }
    }

    pub(super) fn push(&mut self, row: Span<'a>, [first, second]: [&str; 2]) {
        self.offsets.push(offset_of(row.text, self.span.text));
        self.words.push_field(first);
        self.words.push_field(second);
    }

    pub(super) fn without_first_row(&self) -> Self {
        let words = self.words.iter().skip(2).collect();
        Self { span: self.span, words, offsets: self.offsets[1..].to_vec() }
    }

    pub(super) fn len(&self) -> usize {
        self.offsets.len()
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = [&str; 2]> {
        (0..self.len()).map(|row| [&self.words[2 * row], &self.words[2 * row + 1]])
    }

    /// Numbers the keys, finds the root's row if there is one, and makes the tree.
    /// `moves_name_zero` says whether the game's own moves name the node 0, which shows that 0 is a
    /// node.
    pub(super) fn to_tree(
        &self,
        direction: Direction,
        allowed: Allowed,
        moves_name_zero: bool,
        reading: &Reading<'_>,
    ) -> Result<DraftTree, InputError> {
        if self.offsets.is_empty() {
            let cause = "there are no edges; write a tree of one node as a list, such as [1]";
            return Err(self.span.error(cause).because(Reason::EmptyTree));
        }
        let words = self.words.iter().enumerate().filter(|(_, word)| !is_no_parent(word));
        let mut keys =
            Keys::of(words, allowed).map_err(|(index, cause)| self.word(index).error(cause))?;
        let has_names = matches!(keys, Keys::Names(_));
        let zero_row = (!has_names && !moves_name_zero)
            .then(|| self.root_row_with_parent_zero(direction, reading))
            .flatten();
        // In a table of names, `N` is a name and not a null. So is a word such as `NA`, if it has a
        // row of its own.
        let children = self.rows().map(|[_, child]| child);
        let mut null_names: Vec<_> = children
            .filter(|child| has_names && !child.is_empty() && is_no_parent(child))
            .collect();
        null_names.sort_unstable();
        let is_none = |word: &str| {
            is_no_parent(word)
                && !(has_names
                    && (word.eq_ignore_ascii_case("n") || null_names.binary_search(&word).is_ok()))
        };

        let (mut edges, mut root) = (Vec::with_capacity(self.len()), None::<RootRow>);
        for (row, [first, second]) in self.rows().enumerate() {
            let mut number = |index: usize| {
                keys.number(&self.words[index]).map_err(|cause| self.word(index).error(cause))
            };
            let is_child_first = direction == Direction::Unknown && is_none(second);
            let node = if is_child_first || is_none(first) || zero_row == Some(row) {
                number(2 * row + usize::from(!is_child_first))?
            } else {
                let edge = (number(2 * row)?, number(2 * row + 1)?);
                if edge.0 != edge.1 || !direction.knows_parent() {
                    edges.push(edge);
                    continue;
                }
                edge.0
            };
            if let Some(other) = root.replace(RootRow { node, row, is_child_first }) {
                let [node, other] = [node, other.node].map(|node| keys.name(node));
                let cause = format!("node {node} has no parent, and neither has node {other}");
                return Err(self.row(row).not_a_tree(format!("{cause}; a tree has one root")));
            }
        }

        if let Some(root) = root {
            self.check_root(root, &mut edges, &keys)?;
            let parent = &self.words[2 * root.row];
            if has_names && ["Nan", "Nil", "Na"].contains(&parent) {
                let line = self.row(root.row).place().line;
                reading.warn(
                    line,
                    format!(
                        "{} is read as no parent; if it is a node, give it a row of its own",
                        quote(parent)
                    ),
                );
            }
        } else if direction.knows_parent() && !matches!(keys, Keys::Values) {
            put_root_edge_first(&mut edges);
        }
        Ok(keys.into_tree(root.map_or(0, |root| root.node), edges))
    }

    /// Finds the root's row in a table that writes 0 for "no parent". That needs 0 to appear just
    /// once, as a parent. Since such a 0 could be meant either way, this warns of how it is read.
    fn root_row_with_parent_zero(
        &self,
        direction: Direction,
        reading: &Reading<'_>,
    ) -> Option<usize> {
        let message = match direction {
            Direction::ParentOfId => {
                "the parent 0 is read as no parent; if 0 is a node, give it a row of its own"
            }
            Direction::ParentOfNode => {
                "the parent 0 is read as a node; if it means no parent, leave it empty"
            }
            _ => return None,
        };
        let is_zero = |word: &str| word.starts_with('0') && keys::whole_number(word) == Some(0);
        let mut zeros = self.words.iter().enumerate().filter(|(_, word)| is_zero(word));
        let (index, _) = zeros.next().filter(|(index, _)| index % 2 == 0)?;
        if zeros.next().is_some() || reading.flags.played().any(|key| is_zero(&key.to_string())) {
            return None;
        }
        reading.warn(self.word(index).place().line, message);
        (direction == Direction::ParentOfId).then_some(index / 2)
    }

    /// Checks that a row without a parent is the root's, and not one that has lost a cell. Then puts
    /// an edge of the root first.
    fn check_root(
        &self,
        root: RootRow,
        edges: &mut [(i32, i32)],
        keys: &Keys,
    ) -> Result<(), InputError> {
        if root.is_child_first {
            edges.iter_mut().for_each(|edge| *edge = (edge.1, edge.0));
        }
        let mut children: Vec<_> = edges.iter().map(|edge| edge.1).chain([root.node]).collect();
        children.sort_unstable();
        let twice = children.windows(2).find(|pair| pair[0] == pair[1]);
        let cause = match (twice, edges.iter().position(|edge| edge.0 == root.node)) {
            (Some(pair), _) => format!(
                "node {} is listed as a child twice, so it has a row too many, or this row lacks a cell",
                keys.name(pair[0])
            ),
            (None, None) if edges.is_empty() => return Ok(()),
            (None, None) => format!("node {} is not connected to the rest", keys.name(root.node)),
            (None, Some(at)) => {
                edges.swap(0, at);
                return Ok(());
            }
        };
        Err(self.row(root.row).not_a_tree(cause))
    }

    fn row(&self, row: usize) -> Span<'a> {
        self.span.skip(self.offsets[row])
    }

    /// The place of the word with this index, or the start of its row if the word is not found
    /// there.
    fn word(&self, index: usize) -> Span<'a> {
        let row = self.row(index / 2);
        let end = self.offsets.get(index / 2 + 1).map_or(self.span.text.len(), |&next| next);
        let text = row.text.get(..end.saturating_sub(self.offsets[index / 2])).unwrap_or("");
        row.skip(text.find(&self.words[index]).unwrap_or(0))
    }
}

impl Direction {
    fn knows_parent(self) -> bool {
        matches!(self, Self::ParentFirst | Self::ParentOfNode | Self::ParentOfId)
    }
}

/// Moves to the front an edge whose parent is no node's child, so that pictures start at the root.
/// The nodes must be numbered from 0.
fn put_root_edge_first(edges: &mut [(i32, i32)]) {
    let mut is_child = vec![false; 2 * edges.len()];
    edges.iter().for_each(|edge| is_child[edge.1 as usize] = true);
    edges.swap(0, edges.iter().position(|edge| !is_child[edge.0 as usize]).unwrap_or(0));
}
