//! A file of secrets, as it was when it was read.

use std::{
    fmt::Display,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use crate::{Error, status::readable};

const MAX_BYTES: usize = 16 << 20;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct File {
    /// What the file is for, as messages name it.
    role: &'static str,
    path: PathBuf,
    /// A pipe, such as a shell's `<(...)`, can be read only once.
    is_regular: bool,
    pub(super) bytes: Vec<u8>,
}

impl File {
    pub(super) fn read(role: &'static str, path: &Path) -> Result<Self, Error> {
        let read = || {
            let file = fs::File::open(path)?;
            let mut bytes = Vec::new();
            (&file).take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
            if bytes.len() > MAX_BYTES {
                return Err(io::Error::other(format!("it is over {}", readable(MAX_BYTES))));
            }
            Ok(Self { role, path: path.to_owned(), is_regular: file.metadata()?.is_file(), bytes })
        };
        read().map_err(|cause| Error::in_file(role, path, cause))
    }

    pub(super) fn read_again(&self) -> Result<Self, Error> {
        if self.is_regular { Self::read(self.role, &self.path) } else { Ok(self.clone()) }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn error(&self, cause: impl Display) -> Error {
        Error::in_file(self.role, &self.path, cause)
    }
}
