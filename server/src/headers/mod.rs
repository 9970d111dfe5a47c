//! What a request's headers say: whether it speaks our [`protocol`], who the [`caller`] is, and its
//! [`deadline`].

pub(crate) mod caller;
pub(crate) mod deadline;
pub(crate) mod protocol;
