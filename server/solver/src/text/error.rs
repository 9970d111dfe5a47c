//! Where and why a list cannot be read.

use crate::{Reason, Rejection};

/// A fault in the spelling of a list.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at line {line}, column {column}: {cause}")]
#[non_exhaustive]
pub struct Error {
    /// The byte at which the fault starts.
    pub offset: usize,
    /// Its line, from 1.
    pub line: usize,
    /// Its column in characters, from 1.
    pub column: usize,
    /// What is wrong, and what to do.
    pub cause: String,
}

impl Error {
    pub(super) fn new(text: &str, offset: usize, cause: String) -> Self {
        let before = &text[..offset];
        let line = 1 + before.matches('\n').count();
        let column = 1 + before.chars().rev().take_while(|&c| c != '\n').count();
        Self { offset, line, column, cause }
    }
}

impl From<Error> for Rejection {
    fn from(error: Error) -> Self {
        let offset = error.offset.try_into().ok();
        Self { offset, ..Self::of_tree(Reason::Malformed, error.to_string()) }
    }
}

/// Quotes the start of `text`, with control characters escaped.
pub(super) fn excerpt(text: &str) -> String {
    const LENGTH: usize = 24;
    match text.char_indices().nth(LENGTH) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
