//! Finding an object's keys among its fields. A key that is unknown, or given twice, is a fault.

use std::fmt;

use serde::{
    Deserializer,
    de::{DeserializeSeed, Error, IgnoredAny, MapAccess, Visitor},
};

use super::{
    path::{Field, Path, quote},
    value::{At, FromJson},
};

/// The fields of one kind of object.
pub(super) trait Fields: Copy + 'static {
    /// There are at most 32.
    const ALL: &[(Self, Field)];

    /// Whether to pass over a key that is none of the fields.
    fn ignores(_: Path<'_>, _key: &str) -> bool {
        false
    }

    /// Where to put a key that is none of the fields, if it belongs in another object.
    fn redirect(_key: &str) -> Option<&'static str> {
        None
    }

    /// The position in [`Self::ALL`] of the field with this name, in snake case or camel case.
    #[inline]
    fn find(key: &str) -> Option<usize> {
        let position = Self::ALL.iter().position(|(_, field)| field.name == key);
        position.or_else(|| Self::ALL.iter().position(|(_, field)| is_camel_case(key, field.name)))
    }

    /// The field that `key` may be a misspelling of.
    fn resembled_by(key: &str) -> Option<&'static (Self, Field)> {
        Self::ALL.iter().find(|(_, field)| resembles(key, field.name))
    }
}

fn is_camel_case(key: &str, snake_case: &str) -> bool {
    let mut letters = snake_case.bytes();
    let camel_case = std::iter::from_fn(|| match letters.next()? {
        b'_' => letters.next().map(|letter| letter.to_ascii_uppercase()),
        letter => Some(letter),
    });
    key.bytes().eq(camel_case)
}

/// Whether the two differ only in case and underscores, and by one slip if `name` is longer than a letter.
fn resembles(key: &str, name: &str) -> bool {
    // Comparing takes memory for each letter, and a key may be as long as the request.
    if key.len() > 2 * name.len() + 2 {
        return false;
    }
    let plain = |word: &str| word.to_lowercase().replace('_', "");
    let slips = usize::from(name.len() > 1);
    strsim::osa_distance(&plain(key), &plain(name)) <= slips
}

/// An object that is being read, one field at a time.
pub(super) struct Object<'a, A> {
    path: Path<'a>,
    entries: A,
    /// A bit for each field that has been met.
    seen: u32,
}

/// A field whose value is next in its [`Object`].
pub(super) struct Entry<'a, A> {
    path: Path<'a>,
    entries: &'a mut A,
}

impl<'a, 'de, A: MapAccess<'de>> Object<'a, A> {
    pub(super) fn new(path: Path<'a>, entries: A) -> Self {
        Self { path, entries, seen: 0 }
    }

    #[inline]
    pub(super) fn next_field<F: Fields>(&mut self) -> Result<Option<(F, Entry<'_, A>)>, A::Error> {
        loop {
            let lookup = Lookup { path: self.path, fields: F::ALL };
            let Some(found) = self.entries.next_key_seed(lookup)? else { return Ok(None) };
            let Some(position) = found else {
                self.entries.next_value::<IgnoredAny>()?;
                continue;
            };
            let (which, field) = &F::ALL[position];
            let path = self.path.field(field);
            if self.seen & (1 << position) != 0 {
                return Err(path.refuse(format!("{path} is given twice; keep one of the two")));
            }
            self.seen |= 1 << position;
            return Ok(Some((*which, Entry { path, entries: &mut self.entries })));
        }
    }
}

impl<'de, A: MapAccess<'de>> Entry<'_, A> {
    /// Reads the value. A null is `None`, since protobuf takes it for a field that is left out.
    #[inline]
    pub(super) fn read<T: FromJson<'de>>(self) -> Result<Option<T>, A::Error> {
        self.entries.next_value_seed(At::new(self.path))
    }
}

/// Reads a key, as the position of its field. It is `None` for a key that is to be ignored.
struct Lookup<'a, F: 'static> {
    path: Path<'a>,
    fields: &'static [(F, Field)],
}

impl<F: Fields> Lookup<'_, F> {
    #[cold]
    fn unknown<E: Error>(self, key: &str) -> E {
        let advice = if let Some(advice) = F::redirect(key) {
            advice.to_owned()
        } else if let Some((_, field)) = F::resembled_by(key) {
            format!("did you mean {}?", field.name)
        } else {
            let names: Vec<_> = self.fields.iter().map(|(_, field)| field.name).collect();
            format!("take it out, or write one of: {}", names.join(", "))
        };
        self.path.refuse(format!("{} has the unknown key {}; {advice}", self.path, quote(key)))
    }
}

impl<'de, F: Fields> DeserializeSeed<'de> for Lookup<'_, F> {
    type Value = Option<usize>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, key: D) -> Result<Option<usize>, D::Error> {
        key.deserialize_identifier(self)
    }
}

impl<F: Fields> Visitor<'_> for Lookup<'_, F> {
    type Value = Option<usize>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a key of {}", self.path)
    }

    #[inline]
    fn visit_str<E: Error>(self, key: &str) -> Result<Option<usize>, E> {
        match F::find(key) {
            None if !F::ignores(self.path, key) => Err(self.unknown(key)),
            position => Ok(position),
        }
    }
}
