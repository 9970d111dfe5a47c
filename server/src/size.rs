//! Sizes in bytes, as limits and in messages.

use std::fmt::Display;

use bytesize::ByteSize;

/// The most bytes in a message, and what sets that limit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SizeLimit {
    pub(crate) bytes: usize,
    pub(crate) set_by: &'static str,
}

/// A size for people to read, such as `1.5 MiB`.
pub(crate) fn readable(bytes: usize) -> impl Display {
    ByteSize(bytes as u64).display().iec()
}
