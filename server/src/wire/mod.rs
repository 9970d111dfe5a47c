//! Between protobuf and the solver's types.
//!
//! Requests are decoded by hand: prost recurses on nested nodes, copies every list, and cannot count
//! nodes before it allocates them. The decoder accepts all that prost does, and reads it alike.

mod column;
#[cfg(test)]
mod conformance;
mod field;
mod nested;
mod reply;
mod request;
mod tree;

pub(crate) use reply::{rejection, solution};
pub(crate) use request::{Request, salvage_id};
pub(crate) use tree::Form;
