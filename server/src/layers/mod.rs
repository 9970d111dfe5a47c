//! The wrappers round every call's request and response, by which it can be stopped or ended early.

pub(crate) mod request_body;
pub(crate) mod response;
