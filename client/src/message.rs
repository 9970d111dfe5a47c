//! The text of an error. The settings that it points to are kept as data, so that a program can
//! give them its own names.

use std::fmt::{self, Display};

use crate::Setting;

#[derive(Clone, Debug)]
pub(crate) struct Message(Vec<Piece>);

#[derive(Clone, Debug)]
struct Piece {
    text: String,
    /// The setting that mends what the text describes.
    setting: Option<Setting>,
}

impl Message {
    pub(crate) fn new(text: impl Display, setting: Option<Setting>) -> Self {
        Self(vec![Piece { text: text.to_string(), setting }])
    }

    /// Joins messages, with semicolons between them.
    pub(crate) fn join<'a>(messages: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut joined = Self(Vec::new());
        for message in messages {
            if !joined.0.is_empty() {
                joined = joined.followed_by(&Self::new("; ", None));
            }
            joined = joined.followed_by(message);
        }
        joined
    }

    pub(crate) fn followed_by(mut self, more: &Self) -> Self {
        self.0.extend_from_slice(&more.0);
        self
    }

    /// The text, in which each setting is called what `name` says.
    pub(crate) fn naming<N: Display>(&self, name: impl Fn(Setting) -> N) -> impl Display {
        fmt::from_fn(move |f| {
            for piece in &self.0 {
                f.write_str(&piece.text)?;
                if let Some(setting) = piece.setting {
                    write!(f, "; see {}", name(setting))?;
                }
            }
            Ok(())
        })
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.naming(|setting| setting).fmt(f)
    }
}
