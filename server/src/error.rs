//! Why a server cannot start.

use std::{fmt::Display, path::Path};

/// A setting or a file that the server cannot use. It displays as one line that names the cause.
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
