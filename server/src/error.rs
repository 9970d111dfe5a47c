//! Why a server cannot start.

use std::{fmt::Display, path::Path};

/// A setting or a file that the server cannot use. It displays as one line that names the cause.
///
/// ```
/// use treecolor_server::{Config, Server};
///
/// let error = Server::new(Config::for_memory(1 << 20)).unwrap_err();
/// assert_eq!(error.to_string(), "the memory limit must be at least 64.0 MiB");
/// ```
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub(crate) fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }

    pub(crate) fn in_file(role: &str, path: &Path, cause: impl Display) -> Self {
        Self(format!("cannot use the {role} {path:?}: {cause}"))
    }
}
