//! Bearer tokens, and the file that lists them.

use std::{collections::HashMap, fmt, path::Path, sync::Arc};

use aws_lc_rs::digest::{SHA256, digest};
use http::{HeaderMap, header::AUTHORIZATION};

use super::{file::File, reload::Reload};
use crate::Error;

/// The tokens that callers may send as `authorization: Bearer ...`.
#[derive(Clone)]
pub struct Tokens {
    file: File,
    tokens: Vec<Arc<Token>>,
    /// A lookup compares digests and never secrets, so its timing says nothing of how near a guess is.
    by_digest: HashMap<Box<[u8]>, Arc<Token>>,
}

pub(crate) struct Token {
    pub(crate) secret: String,
    pub(crate) name: Option<String>,
}

impl Tokens {
    /// Reads a file of `TOKEN` or `TOKEN NAME` lines.
    ///
    /// The name stands for the caller in the log and the metrics. A word that starts with `#` begins a
    /// comment.
    ///
    /// ```
    /// use treecolor_server::{Config, Tokens};
    ///
    /// # fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let file = tempfile::NamedTempFile::new()?;
    /// # let path = file.path();
    /// std::fs::write(path, "3c9f0e7ab41d52c8 judge  # The grader.")?;
    /// let tokens = Tokens::load(path)?;
    /// assert_eq!(tokens.first(), "3c9f0e7ab41d52c8");
    ///
    /// let mut config = Config::default();
    /// config.tokens = Some(tokens);
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, is over 16 MiB, holds no token, or has a line of another form.
    /// The error never quotes the file.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let tokens = Self::parse(File::read("token file", path)?)?;
        if tokens.admits_nobody() {
            let cause = "it holds no token; a word that starts with # is a comment";
            return Err(tokens.file.error(cause));
        }
        Ok(tokens)
    }

    /// The file's first token, which is the one that a client with this file sends.
    pub fn first(&self) -> &str {
        self.tokens.first().map_or("", |token| &token.secret)
    }

    /// The token that a request offers, if it is one of ours.
    pub(crate) fn find(&self, headers: &HeaderMap) -> Option<&Arc<Token>> {
        let (scheme, offered) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
        self.find_secret(offered.trim()).filter(|_| scheme.eq_ignore_ascii_case("bearer"))
    }

    pub(crate) fn contains(&self, token: &Token) -> bool {
        self.find_secret(&token.secret).is_some()
    }

    fn find_secret(&self, offered: &str) -> Option<&Arc<Token>> {
        self.by_digest.get(digest_of(offered).as_ref())
    }

    fn parse(file: File) -> Result<Self, Error> {
        let text = String::from_utf8_lossy(&file.bytes);
        let mut by_line = Vec::new();
        for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
            match parse_line(line.trim()) {
                Ok(Some(token)) => by_line.push((number, Arc::new(token))),
                Ok(None) => {}
                Err(cause) => return Err(file.error(format!("line {number} {cause}"))),
            }
        }

        let mut by_digest = HashMap::<Box<[u8]>, _>::new();
        for (_, token) in &by_line {
            // A token that is listed twice keeps the name on its first line.
            by_digest.entry(digest_of(&token.secret).as_ref().into()).or_insert(token.clone());
        }
        for (number, token) in &by_line {
            if let Some(name) = &token.name
                && by_digest.contains_key(digest_of(name).as_ref())
            {
                let cause = format!("line {number} has a token for a name, and names are logged");
                return Err(file.error(cause));
            }
        }
        let tokens = by_line.into_iter().map(|(_, token)| token).collect();
        Ok(Self { file, tokens, by_digest })
    }
}

fn digest_of(secret: &str) -> impl AsRef<[u8]> + use<> {
    digest(&SHA256, secret.as_bytes())
}

/// Returns `None` for a line that is empty or only a comment. An error never quotes the line.
fn parse_line(line: &str) -> Result<Option<Token>, &'static str> {
    if line.contains(|character: char| character.is_control() && character != '\t') {
        return Err("has a control character; save the file as UTF-8, with LF or CRLF line ends");
    }
    let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
    let Some(secret) = words.next() else { return Ok(None) };
    let name = words.next();
    if secret == "Bearer" || (secret.eq_ignore_ascii_case("bearer") && name.is_some()) {
        Err("starts with \"Bearer\"; write the token without it")
    } else if words.next().is_some() {
        Err("has a third word; write TOKEN NAME, and # before a comment")
    } else if !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
        Err("is not a token: use visible ASCII")
    } else {
        Ok(Some(Token { secret: secret.to_owned(), name: name.map(str::to_owned) }))
    }
}

impl Reload for Tokens {
    const NAME: &str = "tokens";

    fn files(&self) -> Vec<File> {
        vec![self.file.clone()]
    }

    fn from_files(mut files: Vec<File>) -> Result<Self, Error> {
        Self::parse(files.pop().ok_or_else(|| Error::new("there is no token file"))?)
    }

    fn log_warnings(&self) {
        if self.admits_nobody() {
            tracing::warn!("the token file holds no token, so every call is refused");
        }
    }

    fn admits_nobody(&self) -> bool {
        self.tokens.is_empty()
    }
}

impl fmt::Debug for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tokens").finish_non_exhaustive()
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Token").field("name", &self.name).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(text: &str) -> Result<Tokens, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        Tokens::load(file.path()).map_err(|error| error.to_string())
    }

    fn entries(tokens: &Tokens) -> Vec<(&str, Option<&str>)> {
        tokens.tokens.iter().map(|token| (&*token.secret, token.name.as_deref())).collect()
    }

    #[test]
    fn a_file_of_bare_tokens_loads() {
        let tokens = load("\u{feff}one\r\n\r\n  t#o\t\n\u{a0}\"3\"=").unwrap();
        assert_eq!(entries(&tokens), [("one", None), ("t#o", None), ("\"3\"=", None)]);
    }

    #[test]
    fn a_line_has_a_token_a_name_and_a_comment() {
        let tokens = load("# teams\na judge\n#old\nb\tЯрус # since May\nc #none\n####").unwrap();
        assert_eq!(entries(&tokens), [("a", Some("judge")), ("b", Some("Ярус")), ("c", None)]);
    }

    #[test]
    fn each_of_many_tokens_is_found_under_its_first_name_and_no_near_miss_is() {
        let lines: String = (0..30_000).map(|at| format!("token-{at}. name-{at}\n")).collect();
        let tokens = load(&format!("{lines}token-7. later")).unwrap();
        let name_of = |secret: String| tokens.find_secret(&secret)?.name.clone();
        for at in 0..30_000 {
            assert_eq!(name_of(format!("token-{at}.")), Some(format!("name-{at}")));
            assert_eq!(name_of(format!("token-{at}")), None);
        }
    }

    #[test]
    fn no_secret_becomes_a_name_or_part_of_a_message() {
        for (text, cause) in [
            ("a\nBearer secret", "line 2 starts with \"Bearer\""),
            ("BEARER secret", "line 1 starts with \"Bearer\""),
            ("authorization: Bearer secret", "line 1 has a third word"),
            ("secret\nother secret", "line 2 has a token for a name"),
            ("first\rsecret\r", "line 1 has a control character"),
            ("secret’s", "line 1 is not a token"),
            ("#secret", "starts with # is a comment"),
        ] {
            let error = load(text).unwrap_err();
            assert!(error.contains(cause) && !error.contains("secret"), "{error}");
        }
    }
}
