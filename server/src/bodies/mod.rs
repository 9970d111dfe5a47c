//! The wrappers round every call's [`request`] body and [`response`], by which the call can be stopped or
//! ended early.

pub(crate) mod request;
pub(crate) mod response;
