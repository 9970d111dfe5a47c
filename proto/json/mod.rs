//! Requests from JSON, for the server's POST and the SDK alike, and replies as JSON.
//!
//! [`read`] takes protobuf's JSON, and a few spellings that people write by hand. It checks only the
//! shape. Whether the nodes form a tree, and whether the moves are legal, is for the solver to say.
//!
//! The reader is written by hand on serde's visitors. A derived one would word its errors in terms of
//! Rust, and would copy unknown values into memory that the server has not counted.
//!
//! | module | job |
//! |---|---|
//! | `request`, `tree` | the objects of a request, with each field's name and advice |
//! | `fields` | finding an object's keys among its fields |
//! | `value` | how any value is read |
//! | `scalars` | numbers, flags and strings |
//! | `path` | where a value stands, and the [`Fault`] that says so |
//! | `reply` | what the generated messages need to derive `Serialize` |

mod fields;
mod path;
pub(crate) mod reply;
mod request;
mod scalars;
mod tree;
mod value;

use std::cell::Cell;

use serde::Deserializer;

use self::path::{Context, Path};
pub use self::{
    path::Fault,
    request::Request,
    scalars::Key,
    tree::{Node, Slots, Tree},
    value::FromJson,
};

/// What to do with a key at the top of a request that is none of its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnknownKeys {
    /// Refuse the request.
    Refuse,
    /// Take the key for a note of the sender's. One that looks like a misspelt part of the question is
    /// still refused, since ignoring it would answer another question.
    Ignore,
}

/// Why a request could not be read.
#[derive(Debug)]
pub struct Error<E> {
    /// The deserializer's error. If there is a `fault`, this has its message.
    pub source: E,
    /// The mistake of shape. It is `None` if the deserializer itself gave up, as on broken syntax.
    pub fault: Option<Fault>,
}

/// Reads a request whose nodes are of the type `N`, which is `i32` or a [`Key`].
pub fn read<'de, N: FromJson<'de>, D: Deserializer<'de>>(
    deserializer: D,
    unknown_keys: UnknownKeys,
) -> Result<Request<N>, Error<D::Error>> {
    let is_binary = !deserializer.is_human_readable();
    let context = Context { unknown_keys, is_binary, fault: Cell::new(None) };
    let path = Path::of_request(&context);
    Request::read(path, deserializer)
        .and_then(|request| request.ok_or_else(|| path.mismatch("null")))
        .map_err(|source| Error { source, fault: context.fault.take() })
}
