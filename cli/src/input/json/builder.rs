//! Adding what the parser finds to a document, within the limits on size and nesting.

use super::{
    document::{Document, Kind},
    vocabulary,
};
use crate::input::{options::Options, source::MOST_NESTING};

pub(super) struct Builder {
    pub(super) document: Document,
    /// The key of the member whose value comes next. It is empty in an array.
    key: String,
    depth: usize,
    /// The depth at which there last was a sign of a node. A tree may nest to any depth, so the limit
    /// on nesting counts from here.
    node_depth: usize,
    /// How many objects, arrays and items the game has so far.
    items: usize,
    most_items: usize,
    /// The game is past a limit. The rest of it is parsed, to find its end, but is not kept.
    is_too_large: bool,
}

impl Builder {
    pub(super) fn new(options: &Options) -> Self {
        Self {
            document: Document::default(),
            key: String::new(),
            depth: 0,
            node_depth: 0,
            items: 0,
            most_items: options.most_items(),
            is_too_large: false,
        }
    }

    /// Empties the document for a game that starts at `line`.
    pub(super) fn begin_game(&mut self, line: u64) {
        self.document.begin(line);
        self.items = 0;
        self.is_too_large = false;
    }

    /// Prepares for a top-level value, even if the last one was never finished.
    pub(super) fn begin_value(&mut self) {
        self.key.clear();
        self.depth = 0;
        self.node_depth = 0;
    }

    pub(super) fn key(&self) -> &str {
        &self.key
    }

    pub(super) fn set_key(&mut self, key: &str) {
        key.trim().clone_into(&mut self.key);
        // Looking for a sign is slow, so that starts only halfway to the limit.
        if self.depth > self.node_depth + MOST_NESTING / 2 && vocabulary::is_sign_of_node(key) {
            self.node_depth = self.depth;
        }
    }

    /// Adds a value under the last key. An array or an object stays open until [`Self::close`].
    #[inline]
    pub(super) fn add(&mut self, kind: Kind, text: &str, line: u64) {
        if kind.opens() {
            self.depth += 1;
        }
        if kind.opens() || self.key.is_empty() {
            self.count_items(1);
        }
        if !self.is_too_large {
            self.is_too_large = !self.document.push(&self.key, kind, text, line);
        }
        self.key.clear();
    }

    pub(super) fn close(&mut self) {
        self.depth -= 1;
        self.node_depth = self.node_depth.min(self.depth);
        if !self.is_too_large {
            self.document.close();
        }
    }

    pub(super) fn count_items_from_zero(&mut self) {
        self.items = 0;
    }

    pub(super) fn count_items(&mut self, count: usize) {
        self.items += count;
        self.is_too_large |= self.items > self.most_items;
    }

    /// Whether every array and object that was opened has been closed.
    pub(super) fn is_at_top_level(&self) -> bool {
        self.depth == 0
    }

    pub(super) fn is_too_deep(&self) -> bool {
        self.depth > self.node_depth + MOST_NESTING
    }

    pub(super) fn is_too_large(&self) -> bool {
        self.is_too_large
    }
}
