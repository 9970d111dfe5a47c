//! Where an input comes from: a file, standard input, or the command's own arguments.

use std::{
    ffi::OsString,
    fmt,
    fs::File,
    io::{self, Cursor, Read},
    path::{Path, PathBuf},
};

use regex::regex;

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Stdin,
    File(PathBuf),
    /// The argument is itself the input.
    Argument(String),
}

impl Origin {
    /// The inputs that the arguments name. An argument is a file if one of that name exists.
    /// Otherwise it is a game if it looks like one, or the n or x of the list before it.
    pub(crate) fn all(arguments: Vec<OsString>) -> Result<Vec<Self>, String> {
        let mut origins = Vec::new();
        let mut paths = arguments.into_iter().map(PathBuf::from).peekable();
        while let Some(path) = paths.next() {
            let Some(word) = path.to_str().filter(|_| !path.exists()) else {
                origins.push(Self::File(path));
                continue;
            };
            if is_start_of_split_game(word) && paths.peek().is_some() {
                return Err("the shell has split a game into words; put it in quotes".into());
            }
            match origins.last_mut() {
                Some(last) if is_value(word) => last.add_value(word)?,
                _ if word == "-" => origins.push(Self::Stdin),
                _ if is_game(word) => origins.push(Self::Argument(word.to_owned())),
                _ => origins.push(Self::File(path)),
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

    /// The input's length in bytes, unless it is a pipe or the like.
    pub(crate) fn length(&self) -> Option<u64> {
        let path = match self {
            // Standard input may be redirected from a file. On a system without this path, it
            // always counts as a pipe.
            Self::Stdin => Path::new("/dev/stdin"),
            Self::File(path) => path,
            Self::Argument(text) => return Some(text.len() as u64),
        };
        let metadata = path.metadata().ok()?;
        metadata.is_file().then_some(metadata.len())
    }

    /// Joins a value to the game before it, as in `'[1,2,3]' 3 1`. Without a closing bracket, the
    /// value could be one more item of the list.
    fn add_value(&mut self, value: &str) -> Result<(), String> {
        match self {
            Self::Argument(game) if game.contains([']', '}', '］']) => {
                game.extend([" ", value]);
                Ok(())
            }
            _ => {
                let advice = "put a list in quotes, and give n and x as flags, as in -n 3 -x 1";
                Err(format!("{value:?} is neither a file nor a tree; {advice}"))
            }
        }
    }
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

/// Whether it is a number, or a named value such as `x=1`.
fn is_value(word: &str) -> bool {
    regex!(r"^((n|x|y|moves)=.*|[0-9]+,?)$").is_match(word)
}

/// Whether it starts with a bracket or a number, or has a name or a label in it.
fn is_game(word: &str) -> bool {
    regex!(r#"^[\s"'`\\]*([\[{(［｛【]|[0-9]+([,;，\s]|$))|[=\n]|:\s*\["#).is_match(word)
}

/// Whether it is a list that is not closed, such as `[1,`, or a lone `=`.
fn is_start_of_split_game(word: &str) -> bool {
    regex!(r"^[\[{(]+[^\]})]*$|^=$").is_match(word)
}
