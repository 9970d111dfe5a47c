//! Converting between protobuf and the solver's types.
//!
//! Requests are decoded by hand: prost recurses on nested nodes, copies every list, and cannot count
//! nodes before it allocates them. The decoder accepts all that prost does, with the same result.
//!
//! 1. A [`request`] is decoded without a copy, [`field`] by field. Its [`tree`] is only measured.
//! 2. Once the limits allow, the tree is built from its form: [`mod@column`]s, a [`list`] or [`nested`]
//!    nodes. It is rejected if it may hide [`nulls`].
//! 3. The [`checked`] tree is solved.
//! 4. The [`reply`] is encoded by hand too, straight into the caller's buffer.
//!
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

pub(crate) use checked::Solved;
pub(crate) use format::Format;
pub(crate) use reply::{Reply, rejection};
pub(crate) use request::{Request, salvage_id};
pub(crate) use tree::Form;
