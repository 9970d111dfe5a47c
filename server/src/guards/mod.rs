//! The limits on calls, each a tower layer in a file of its own. They know nothing of h2 or of the
//! solver, so they work on any HTTP/2 server. `routes` says in which order a request passes them.

mod budget;
mod deadline;
mod drain;
mod framing;
mod interrupt;
mod layer;
mod message_size;
mod protocol;
mod record;
mod stall;
mod stream_limit;
mod token;

pub(crate) use self::{
    budget::{MemoryBudget, NoBudget},
    deadline::Deadline,
    drain::Drain,
    layer::{Handler, layer},
    message_size::MessageSize,
    protocol::Protocol,
    record::RecordCall,
    stall::Stall,
    stream_limit::StreamLimit,
    token::RequireToken,
};
