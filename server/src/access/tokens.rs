//! Bearer tokens.

use std::{fmt, fs, path::Path};

use http::{HeaderMap, header::AUTHORIZATION};
use subtle::{Choice, ConstantTimeEq};

use crate::Error;

/// The tokens that callers may send as `authorization: Bearer ...`.
#[derive(Clone)]
pub struct Tokens(Vec<String>);

impl Tokens {
    /// Reads a file of one token a line. Blank lines, and space around a token, are ignored.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let text = fs::read_to_string(path).map_err(|cause| cause.to_string());
        text.and_then(|text| Self::parse(&text))
            .map_err(|cause| Error::in_file("token file", path, cause))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let mut tokens = Vec::new();
        for (line, number) in text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..) {
            if !line.bytes().all(|byte| byte.is_ascii_graphic()) {
                return Err(format!(
                    "line {number} is no token: use visible ASCII, without spaces"
                ));
            }
            tokens.extend((!line.is_empty()).then(|| line.to_owned()));
        }
        if tokens.is_empty() { Err("it holds no token".to_owned()) } else { Ok(Self(tokens)) }
    }

    /// The time taken tells nothing of the tokens but their lengths.
    pub(crate) fn admit(&self, headers: &HeaderMap) -> bool {
        let offer =
            headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        offer.is_some_and(|(scheme, offered)| {
            let matches =
                self.0.iter().map(|token| token.as_bytes().ct_eq(offered.trim().as_bytes()));
            scheme.eq_ignore_ascii_case("bearer")
                && matches.fold(Choice::from(0), |any, matched| any | matched).into()
        })
    }
}

impl fmt::Debug for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tokens").finish_non_exhaustive()
    }
}
