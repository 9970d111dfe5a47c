//! What a request's headers say: who the [`caller`] is, and its [`deadline`].

pub(crate) mod caller;
pub(crate) mod deadline;
