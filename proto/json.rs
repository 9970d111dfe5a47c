//! The messages with protobuf's JSON mapping, which pbjson generates from the schema.
//!
//! They are a second set, so that the types in [`v1`](crate::v1) need no serde. pbjson leaves two
//! types to us: [`ListValue`] and the reader of numbers.

use std::fmt;

use bytes::{Buf, BufMut};
use prost::{
    DecodeError, Message,
    encoding::{DecodeContext, WireType, skip_field},
};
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
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListValue(Vec<Option<f64>>);

impl ListValue {
    // The key and the length of an item, and then the key of its kind.
    const NULL: [u8; 4] = [0x0a, 2, 0x08, 0];
    const BEFORE_NUMBER: [u8; 3] = [0x0a, 9, 0x11];
}

impl Message for ListValue {
    fn encode_raw(&self, bytes: &mut impl BufMut) {
        for item in &self.0 {
            match item {
                None => bytes.put_slice(&Self::NULL),
                Some(number) => {
                    bytes.put_slice(&Self::BEFORE_NUMBER);
                    bytes.put_f64_le(*number);
                }
            }
        }
    }

    fn encoded_len(&self) -> usize {
        let numbers = self.0.iter().filter(|item| item.is_some()).count();
        let number_length = Self::BEFORE_NUMBER.len() + size_of::<f64>();
        numbers * number_length + (self.0.len() - numbers) * Self::NULL.len()
    }

    /// These lists come only from JSON, so protobuf's items are skipped.
    fn merge_field(
        &mut self,
        tag: u32,
        wire_type: WireType,
        bytes: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), DecodeError> {
        skip_field(wire_type, tag, bytes, context)
    }

    fn clear(&mut self) {
        self.0.clear();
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
