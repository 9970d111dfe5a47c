//! Large messages, which are those over [`SMALL`](crate::messages::SMALL).
//!
//! They go round tonic. It would reserve any length that a caller declares, and keep a stream's largest
//! buffer for as long as the stream lives. A large message must wait for the memory budget first, and
//! give its memory back as soon as it has been answered.
//!
//! ```text
//! request body -> admit ---- a marker -> tonic -> service -> tonic -> a marker ---> splice -> response
//!                   '-> the message, by handoff -> game -> the reply, by handoff -----^
//! ```
//!
//! 1. [`mod@admit`] waits for the budget, reads the message and sets it aside. tonic gets a marker in
//!    its place, which keeps the order of the requests.
//! 2. The service trades the marker for the message, in the [`handoff`].
//! 3. [`game`] takes the working memory, and solves it: on a thread, unless it is cheap and only just large.
//! 4. A large reply is set aside in the same way, and [`mod@splice`] puts it into the response.

mod admit;
mod game;
mod handoff;
mod splice;

pub(crate) use self::{
    admit::admit,
    game::{LargeGame, over_budget, try_on_the_spot},
    handoff::{LargeReplies, LargeRequest, LargeRequests, SetAside},
    splice::splice,
};
