//! Converting between protobuf and the solver's types.
//!
//! Requests are decoded by hand: prost recurses on nested nodes, copies every list, and cannot count
//! nodes before it allocates them. The decoder accepts all that prost does, with the same result.
//! A [`request`] is first decoded without a copy, and its [`tree`] is only measured. Once the limits allow,
//! the tree is built from its form ([`mod@column`], [`list`] or [`nested`]), [`checked`] and solved, unless
//! it may hide [`nulls`]. The [`reply`] is encoded by hand too, straight into the caller's buffer.
//! A plain POST's [`json`] is converted before and after all that.

#[cfg(test)]
mod allocations;
mod checked;
mod column;
#[cfg(test)]
mod conformance;
mod field;
mod format;
pub(crate) mod json;
mod list;
mod nested;
mod nulls;
mod reply;
mod request;
mod tree;
mod writer;

pub(crate) use checked::Solved;
pub(crate) use format::Format;
pub(crate) use reply::{Reply, rejection};
pub(crate) use request::{Request, salvage_id};
pub(crate) use tree::Form;
