//! Numbers, flags and strings, in the spellings that JSON tools give them.

use serde::{Deserialize, Deserializer};

use super::{
    path::Path,
    value::{FromJson, Scalar},
};

/// Tools that have only floating point write `5.0` or `5e0`, and protobuf allows any of these in quotes.
impl FromJson<'_> for i32 {
    #[inline]
    fn from_scalar(scalar: Scalar<'_>) -> Option<Self> {
        match scalar {
            Scalar::Unsigned(number) => number.try_into().ok(),
            Scalar::Signed(number) => number.try_into().ok(),
            Scalar::Float(number) => whole(number),
            Scalar::Text(text) => whole(text.parse().ok()?),
            Scalar::Bool(_) => None,
        }
    }
}

fn whole(number: f64) -> Option<i32> {
    let whole = number as i32;
    (f64::from(whole) == number).then_some(whole)
}

impl FromJson<'_> for bool {
    fn from_scalar(scalar: Scalar<'_>) -> Option<Self> {
        match scalar {
            Scalar::Bool(flag) => Some(flag),
            Scalar::Text(text) => text.parse().ok(),
            _ => None,
        }
    }
}

impl FromJson<'_> for String {
    fn from_scalar(scalar: Scalar<'_>) -> Option<Self> {
        match scalar {
            Scalar::Text(text) => Some(text.to_owned()),
            _ => None,
        }
    }
}

/// A game's label. A number stands for its digits.
pub(super) struct Id(pub(super) String);

impl FromJson<'_> for Id {
    fn from_scalar(scalar: Scalar<'_>) -> Option<Self> {
        match scalar {
            Scalar::Unsigned(_) | Scalar::Signed(_) => Some(Self(scalar.to_string())),
            _ => String::from_scalar(scalar).map(Self),
        }
    }
}

/// How many moves to rate. A count above the largest `i32` means all, as that one does.
pub(super) struct MoveCount(pub(super) i32);

impl FromJson<'_> for MoveCount {
    fn from_scalar(scalar: Scalar<'_>) -> Option<Self> {
        match scalar {
            Scalar::Unsigned(count) => Some(Self(count.try_into().unwrap_or(i32::MAX))),
            _ => i32::from_scalar(scalar).map(Self),
        }
    }
}

/// A node that has a key of the user's own. Its type says how it is written.
#[derive(Debug)]
pub struct Key<K>(pub K);

impl<'de, K: Deserialize<'de>> FromJson<'de> for Key<K> {
    fn read<D: Deserializer<'de>>(_: Path<'_>, json: D) -> Result<Option<Self>, D::Error> {
        Ok(Option::deserialize(json)?.map(Self))
    }
}
