//! The ways in which a move can name a key.

use std::{borrow::Cow, rc::Rc, sync::Arc};

/// A move in a [`KeyedGame`](crate::KeyedGame) whose keys are `K`: a key, a reference to one, or a
/// `&str` where the keys are strings.
pub trait IntoKey<K> {
    /// The key.
    fn into_key(self) -> K;
}

impl<K> IntoKey<K> for K {
    fn into_key(self) -> K {
        self
    }
}

impl<K: Clone> IntoKey<K> for &K {
    fn into_key(self) -> K {
        self.clone()
    }
}

macro_rules! from_str {
    ($($key:ty),*) => {$(
        impl<'a> IntoKey<$key> for &'a str {
            fn into_key(self) -> $key {
                self.into()
            }
        }
    )*};
}

from_str!(String, Box<str>, Rc<str>, Arc<str>, Cow<'a, str>);
