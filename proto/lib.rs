//! The code generated from `treecolor/v1/solver.proto`.
//!
//! This is plumbing between the treecolor crates. It follows tonic's version and promises nothing:
//! use `treecolor-client`, or generate your own stubs from the schema.
#![doc(hidden)]

#[cfg(feature = "json")]
pub mod json;
pub mod raw;

/// The messages, and stubs that encode and decode them with prost.
#[allow(missing_docs)]
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/treecolor.v1.rs"));
}

impl v1::Rejection {
    /// The name of a rejection among the details of a status.
    pub const TYPE_URL: &str = "type.googleapis.com/treecolor.v1.Rejection";

    /// The rejection as a detail of a status.
    pub fn to_detail(&self) -> prost_types::Any {
        let value = prost::Message::encode_to_vec(self);
        prost_types::Any { type_url: Self::TYPE_URL.to_owned(), value }
    }
}

/// The schema with its comments and its import, encoded for the reflection service.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// The vocabulary of the `google.rpc.ErrorInfo` on a status.
pub mod error_info {
    /// The domain of every reason.
    pub const DOMAIN: &str = "treecolor";
    /// The reason of a call that ended at a message over the size limit.
    pub const MESSAGE_TOO_LARGE: &str = "MESSAGE_TOO_LARGE";
    /// The metadata key under which [`MESSAGE_TOO_LARGE`] gives that limit, in bytes.
    pub const LIMIT: &str = "limit";
    /// The reason of a call that was turned away because its caller has its share of something scarce.
    pub const OVERLOADED: &str = "OVERLOADED";
    /// The reason of a call that held memory without moving.
    pub const STALLED: &str = "STALLED";
    /// The reason of a call that ended because the server is shutting down.
    pub const DRAINING: &str = "DRAINING";
}
