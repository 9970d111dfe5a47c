//! Where an input comes from.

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
        let is_value = |word| regex!(r"^((n|x|y|moves)=.*|[0-9]+,?)$").is_match(word);
        let is_game = |word| {
            regex!(r#"^[\s"'`\\]*([\[{(［｛【]|[0-9]+([,;，\s]|$))|[=\n]|:\s*\["#).is_match(word)
        };
        let is_part = |word| regex!(r"^[\[{(]+[^\]})]*$|^=$").is_match(word);
        let has_list = |game: &str| game.contains([']', '}', '］']);
        let (paths, mut origins) = (Vec::from_iter(arguments.iter().map(Path::new)), Vec::new());
        for (at, path) in paths.iter().enumerate() {
            match (origins.last_mut(), path.to_str().filter(|_| !path.exists())) {
                (_, Some(word)) if at + 1 < paths.len() && is_part(word) => {
                    return Err("the shell has split a game into words; put it in quotes".into());
                }
                (Some(Self::Argument(game)), Some(word)) if is_value(word) && has_list(game) => {
                    game.extend([" ", word]);
                }
                (Some(_), Some(word)) if is_value(word) => {
                    let advice = "put a list in quotes, and give n and x as flags, as in -n 3 -x 1";
                    return Err(format!("{word:?} is neither a file nor a tree; {advice}"));
                }
                (_, Some("-")) => origins.push(Self::Stdin),
                (_, Some(word)) if is_game(word) => origins.push(Self::Argument(word.to_owned())),
                _ => origins.push(Self::File(path.into())),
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
        path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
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
