//! The text of an error, with the settings that it points to kept as data.

use std::fmt::{self, Display};

use crate::Setting;

/// Pieces of text, each perhaps followed by the setting that mends what it describes.
#[derive(Clone, Debug)]
pub(crate) struct Message(Vec<(String, Option<Setting>)>);

impl Message {
    pub(crate) fn new(text: impl Display, setting: Option<Setting>) -> Self {
        Self(vec![(text.to_string(), setting)])
    }

    pub(crate) fn followed_by(mut self, more: &Self) -> Self {
        self.0.extend_from_slice(&more.0);
        self
    }

    /// The text, in which each setting is called what `name` says.
    pub(crate) fn naming<N: Display>(&self, name: impl Fn(Setting) -> N) -> impl Display {
        fmt::from_fn(move |f| {
            self.0.iter().try_for_each(|(text, setting)| match setting {
                Some(setting) => write!(f, "{text}; see {}", name(*setting)),
                None => f.write_str(text),
            })
        })
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.naming(|setting| setting).fmt(f)
    }
}
