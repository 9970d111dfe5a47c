//! What a call passes between tonic's server and a service, one concern to a file. Each is a function
//! on the request, or a wrapper round a body. `routes` says in which order they come.

pub(crate) mod budget;
pub(crate) mod caller;
pub(crate) mod deadline;
mod framing;
mod large_replies;
pub(crate) mod message_size;
pub(crate) mod protocol;
pub(crate) mod request_body;
pub(crate) mod response;
