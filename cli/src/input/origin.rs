//! Where an input comes from.

use std::{
    ffi::OsString,
    fmt,
    fs::File,
    io::{self, Cursor, Read},
    path::{Path, PathBuf},
};

use treecolor_solver::text::spelling::{self, COMMAS};

use super::{keys, pairs};

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Stdin,
    File(PathBuf),
    /// The argument is itself the input.
    Argument(String),
}

impl Origin {
    /// The inputs that the arguments name. An argument is a file if one of that name exists.
    /// Otherwise it is a game if it looks like one, and a game that the shell has split into words
    /// is joined again.
    pub(crate) fn all(arguments: Vec<OsString>) -> Result<Vec<Self>, String> {
        let (mut origins, mut open_brackets) = (Vec::new(), 0);
        let mut arguments = arguments.into_iter().map(PathBuf::from).peekable();
        while let Some(path) = arguments.next() {
            let word = path.to_str().filter(|_| open_brackets > 0 || !path.exists());
            let is_value = word.is_some_and(is_values);
            match (origins.last_mut(), word) {
                (Some(Self::Argument(game)), Some(word))
                    if open_brackets > 0 || continues_game(game, word) =>
                {
                    // The n and x after a list without brackets must not be taken for more items.
                    let is_in_list = |c: char| c.is_ascii_alphanumeric() || ",#-".contains(c);
                    if game.contains(',') && !game.ends_with(',') && game.chars().all(is_in_list) {
                        *game = format!("[{game}]");
                    }
                    game.extend([" ", word]);
                }
                (Some(file @ (Self::File(_) | Self::Stdin)), Some(word))
                    if is_value && !word.contains(COMMAS) =>
                {
                    return Err(format!(
                        "{word:?} after {file} is neither a file nor a tree; give n and x as flags, as \
                         in -n 3 -x 1"
                    ));
                }
                (_, Some("-")) => origins.push(Self::Stdin),
                (_, Some(word))
                    if looks_like_a_game(word)
                        || (starts_game(word) && arguments.peek().is_some()) =>
                {
                    origins.push(Self::Argument(word.to_owned()));
                }
                _ => origins.push(Self::File(path.clone())),
            }
            if let (Some(Self::Argument(_)), Some(word)) = (origins.last(), word) {
                open_brackets += word.matches(spelling::is_opener).count();
                open_brackets =
                    open_brackets.saturating_sub(word.matches(spelling::is_closer).count());
            }
        }
        Ok(origins)
    }

    pub(crate) fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::Stdin => Box::new(io::stdin()),
            Self::File(path) => Box::new(File::open(path)?),
            Self::Argument(text) => Box::new(Cursor::new(text.clone())),
        })
    }

    /// The input's length in bytes, if that can be known beforehand. If not, the input is live.
    pub(crate) fn length(&self) -> Option<u64> {
        let path = match self {
            // Standard input may be redirected from a file. On a system without this path, it
            // always counts as a pipe.
            Self::Stdin => Path::new("/dev/stdin"),
            Self::File(path) => path,
            Self::Argument(text) => return Some(text.len() as u64),
        };
        path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
    }
}

/// Whether `word` is the next part of `game`.
fn continues_game(game: &str, word: &str) -> bool {
    let is_awaited = game.ends_with(['=', ':']) || game.ends_with(COMMAS);
    let item = word.trim_end_matches(COMMAS);
    let is_list = item.contains(COMMAS) || item.contains(' ');
    word.starts_with('=')
        || spelling::is_null(item)
        || (is_values(word) && (!is_list || word.contains('=')))
        || (is_awaited && (looks_like_a_game(word) || starts_game(word)))
}

/// Whether `text` holds nothing but numbers and the names n, x, y and moves, as `3` and `x=1` do.
fn is_values(text: &str) -> bool {
    let mut words = text.split([' ', ',', '=', ':']).filter(|word| !word.is_empty()).peekable();
    words.peek().is_some()
        && words.all(|word| keys::is_number(word) || ["n", "x", "y", "moves"].contains(&word))
}

/// Whether `word` may be the first of an example's, as `Input:` and `root` may.
fn starts_game(word: &str) -> bool {
    let names = ["root", "tree", "edges", "parent", "parents", "preorder", "n", "x", "y", "moves"];
    word.ends_with(':') || names.contains(&word)
}

fn looks_like_a_game(text: &str) -> bool {
    let start = text.trim_start_matches(|c: char| c.is_whitespace() || "\"'`\\".contains(c));
    let is_bare_list = start.starts_with(|c: char| c.is_ascii_digit())
        && (start.contains(COMMAS)
            || start.contains(' ')
            || start.bytes().all(|it| it.is_ascii_digit()));
    is_bare_list
        || start.starts_with(|c| pairs::closer_of(c).is_some())
        || text.contains(['=', '\n'])
        || text.split_once(':').is_some_and(|(_, rest)| rest.trim_start().starts_with('['))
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
