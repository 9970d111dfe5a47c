//! The functions that `build.rs` names in the serde attributes of a reply's fields. With them, a
//! derived `Serialize` writes protobuf's JSON.

use serde::{Serialize, Serializer};

/// Protobuf's JSON leaves out a field that is unset, empty or zero. An `optional` zero is set.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// prost keeps a field of the enum `E` as a number. JSON has the name, where that number has one.
pub(crate) fn enum_name<E, S>(number: &i32, serializer: S) -> Result<S::Ok, S::Error>
where
    E: TryFrom<i32> + Serialize,
    S: Serializer,
{
    match E::try_from(*number) {
        Ok(named) => named.serialize(serializer),
        Err(_) => serializer.serialize_i32(*number),
    }
}
