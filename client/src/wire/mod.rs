//! Converting between the SDK's types and protobuf.

pub(crate) mod request;
pub(crate) mod response;
