//! Where an input comes from.

use std::{
    ffi::OsString,
    fmt,
    path::{Path, PathBuf},
};

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Stdin,
    File(PathBuf),
    /// The argument is itself the input.
    Argument(String),
}

impl Origin {
    /// A file of that name comes first. Without one, what looks like a game is taken as a game.
    pub(crate) fn of(argument: OsString) -> Self {
        let path = PathBuf::from(argument);
        match path.to_str() {
            Some("-") => Self::Stdin,
            Some(text) if looks_like_a_game(text) && !path.exists() => {
                Self::Argument(text.to_owned())
            }
            _ => Self::File(path),
        }
    }

    /// Its length in bytes, if that can be known beforehand.
    pub(crate) fn length(&self) -> Option<u64> {
        let path = match self {
            // It may be redirected from a file. Where this path does not exist, it counts as a pipe.
            Self::Stdin => Path::new("/dev/stdin"),
            Self::File(path) => path,
            Self::Argument(text) => return Some(text.len() as u64),
        };
        path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
    }
}

fn looks_like_a_game(text: &str) -> bool {
    let start = text.trim_start_matches(|c: char| c.is_whitespace() || "\"'`\\".contains(c));
    let is_bare_list = start.starts_with(|c: char| c.is_ascii_digit())
        && (start.contains([',', ';', ' ', '，'])
            || start.bytes().all(|byte| byte.is_ascii_digit()));
    is_bare_list || start.starts_with(super::signs::OPENERS) || text.contains(['=', '\n'])
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stdin => f.write_str("<stdin>"),
            Self::File(path) => path.display().fmt(f),
            Self::Argument(_) => f.write_str("<argument>"),
        }
    }
}
