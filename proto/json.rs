//! The messages with protobuf's JSON mapping, which pbjson generates from the schema.
//!
//! They are a second set, so that the types in [`v1`](crate::v1) need no serde. pbjson leaves two
//! types to us: [`ListValue`] and the reader of numbers.

use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, Unexpected, Visitor},
};

pub use self::generated::*;

#[allow(missing_docs, clippy::all)]
mod generated {
    use super::Int32;

    include!(concat!(env!("OUT_DIR"), "/json/treecolor.v1.rs"));
    include!(concat!(env!("OUT_DIR"), "/json/treecolor.v1.serde.rs"));
}

/// A `google.protobuf.ListValue` of numbers and nulls. No other item has a place in a tree.
#[derive(Clone, PartialEq, prost::Message, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ListValue {
    #[prost(message, repeated, tag = "1")]
    values: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, prost::Message, Serialize, Deserialize)]
#[serde(from = "Option<f64>", into = "Option<f64>")]
struct Value {
    #[prost(int32, optional, tag = "1")]
    null: Option<i32>,
    #[prost(double, optional, tag = "2")]
    number: Option<f64>,
}

impl From<Option<f64>> for Value {
    fn from(number: Option<f64>) -> Self {
        Self { null: number.is_none().then_some(0), number }
    }
}

impl From<Value> for Option<f64> {
    fn from(value: Value) -> Self {
        value.number
    }
}

/// A number in any spelling that protobuf allows: `7`, `7.0`, `0.7e1` or `"7"`.
struct Int32(i32);

impl<'de> Deserialize<'de> for Int32 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Int32Visitor).map(Self)
    }
}

struct Int32Visitor;

impl Visitor<'_> for Int32Visitor {
    type Value = i32;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a whole number of 32 bits")
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<i32, E> {
        number.try_into().map_err(|_| E::invalid_value(Unexpected::Unsigned(number), &self))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<i32, E> {
        number.try_into().map_err(|_| E::invalid_value(Unexpected::Signed(number), &self))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<i32, E> {
        let whole = Some(number as i32).filter(|&whole| f64::from(whole) == number);
        whole.ok_or_else(|| E::invalid_value(Unexpected::Float(number), &self))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<i32, E> {
        text.parse().map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
    }
}
