//! How any value is read.
//!
//! One serde visitor takes every kind of value, and offers it to the type that is expected. So a value
//! of the wrong kind is always refused in our words, and never in serde's.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserializer,
    de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor},
};

use super::path::{Path, quote};

/// A part of a request. It implements the methods for the kinds of value that it can be written as.
pub trait FromJson<'de>: Sized {
    /// Whether it is written as an object.
    const IS_OBJECT: bool = false;

    /// Reads the value at `path`, or `None` for a null.
    #[inline]
    fn read<D: Deserializer<'de>>(path: Path<'_>, json: D) -> Result<Option<Self>, D::Error> {
        json.deserialize_any(At::new(path))
    }

    /// Returns `None` if it cannot be written as this scalar.
    fn from_scalar(_: Scalar<'_>) -> Option<Self> {
        None
    }

    /// Returns `None` if the list stands for a null.
    fn from_list<A: SeqAccess<'de>>(path: Path<'_>, list: A) -> Result<Option<Self>, A::Error> {
        only_item(path, list)
    }

    /// Reads all the fields of the object.
    fn from_object<A: MapAccess<'de>>(path: Path<'_>, _: A) -> Result<Self, A::Error> {
        Err(path.mismatch("an object"))
    }
}

/// A value that is no list, no object and no null.
#[derive(Clone, Copy, Debug)]
pub enum Scalar<'a> {
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    Float(f64),
    Text(&'a str),
}

impl fmt::Display for Scalar<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Unsigned(number) => write!(f, "{number}"),
            Self::Signed(number) => write!(f, "{number}"),
            // Unlike `Display`, this writes a very large or small number with an exponent.
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Text(text) => write!(f, "the string {}", quote(text)),
        }
    }
}

/// Reads a list that stands where one value belongs. As in grpcurl, a list of one item is that item,
/// and an empty list in place of an object is a null. R and PHP write their JSON so.
pub(super) fn only_item<'de, T: FromJson<'de>, A: SeqAccess<'de>>(
    path: Path<'_>,
    mut list: A,
) -> Result<Option<T>, A::Error> {
    if !path.is_field() {
        return Err(path.mismatch("a list"));
    }
    match list.next_element_seed(At::new(path.only_item()))? {
        None if T::IS_OBJECT => Ok(None),
        Some(Some(item)) if list.next_element::<IgnoredAny>()?.is_none() => Ok(Some(item)),
        _ => Err(path.mismatch("a list")),
    }
}

/// Reads the next item of a list that holds no null.
#[inline]
pub(super) fn next_item<'de, T: FromJson<'de>, A: SeqAccess<'de>>(
    path: Path<'_>,
    list: &mut A,
) -> Result<Option<T>, A::Error> {
    match list.next_element_seed(At::new(path))? {
        Some(None) => Err(path.mismatch("null")),
        item => Ok(item.flatten()),
    }
}

/// A list without nulls. Other readers of protobuf's JSON turn a null into 0, which is a node.
impl<'de, T: FromJson<'de>> FromJson<'de> for Vec<T> {
    /// As in grpcurl, a lone value is a list of one.
    fn from_scalar(scalar: Scalar<'_>) -> Option<Self> {
        T::from_scalar(scalar).map(|item| vec![item])
    }

    fn from_list<A: SeqAccess<'de>>(path: Path<'_>, mut list: A) -> Result<Option<Self>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = next_item(path.item(items.len()), &mut list)? {
            items.push(item);
        }
        Ok(Some(items))
    }
}

/// The seed and the visitor for a `T` at a path.
pub(super) struct At<'a, T> {
    path: Path<'a>,
    expected: PhantomData<T>,
}

impl<'a, 'de, T: FromJson<'de>> At<'a, T> {
    #[inline]
    pub(super) fn new(path: Path<'a>) -> Self {
        Self { path, expected: PhantomData }
    }

    #[inline]
    fn visit_scalar<E: Error>(self, scalar: Scalar<'_>) -> Result<Option<T>, E> {
        match T::from_scalar(scalar) {
            None => Err(self.path.mismatch(scalar)),
            value => Ok(value),
        }
    }
}

impl<'de, T: FromJson<'de>> DeserializeSeed<'de> for At<'_, T> {
    type Value = Option<T>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Option<T>, D::Error> {
        T::read(self.path, json)
    }
}

impl<'de, T: FromJson<'de>> Visitor<'de> for At<'_, T> {
    type Value = Option<T>;

    /// Only another format than JSON has a kind of value that gets here.
    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a value that JSON has, for {}", self.path)
    }

    #[inline]
    fn visit_unit<E: Error>(self) -> Result<Option<T>, E> {
        Ok(None)
    }

    fn visit_none<E: Error>(self) -> Result<Option<T>, E> {
        Ok(None)
    }

    fn visit_some<D: Deserializer<'de>>(self, json: D) -> Result<Option<T>, D::Error> {
        self.deserialize(json)
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<Option<T>, E> {
        self.visit_scalar(Scalar::Bool(flag))
    }

    #[inline]
    fn visit_u64<E: Error>(self, number: u64) -> Result<Option<T>, E> {
        self.visit_scalar(Scalar::Unsigned(number))
    }

    #[inline]
    fn visit_i64<E: Error>(self, number: i64) -> Result<Option<T>, E> {
        self.visit_scalar(Scalar::Signed(number))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Option<T>, E> {
        self.visit_scalar(Scalar::Float(number))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Option<T>, E> {
        self.visit_scalar(Scalar::Text(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Option<T>, A::Error> {
        T::from_list(self.path, list)
    }

    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<Option<T>, A::Error> {
        T::from_object(self.path, object).map(Some)
    }
}
