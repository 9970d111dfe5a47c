//! Large requests, and the story of a request's memory.
//!
//! # What a request holds
//!
//! A message is *small* if it has at most [`SMALL`](crate::messages::SMALL) bytes once it is decompressed,
//! or a quarter of that in JSON.
//! A small request takes no budget. It is solved on the spot if it is cheap, and otherwise on a thread.
//! Its reply counts toward its stream's reply queue, and the stream reads no further while that is full.
//!
//! Any other request is *large*, and goes through these stages:
//!
//! | stage | in | it holds | who may refuse it |
//! |---|---|---|---|
//! | 1. Its length is known, from its prefix or its `content-length`. | `messages` | nothing | The size limit ends the call. A message that the budget could never hold is skipped, and rejected as `TOO_LARGE`. |
//! | 2. It waits for room for its message. | [`upload`] | what its caller sends ahead, which HTTP keeps and the waiting limit counts | The waiting limit refuses the call at once, or the budget after `--stall-timeout`. Both say `OVERLOADED`. |
//! | 3. Its message arrives. | [`upload`] | the message's length, of the budget | The monitor ends a call that stops sending, as `STALLED`. |
//! | 4. A thread decompresses it, reads its JSON, and measures its tree. | [`game`] | its message, and each unpacked form of it | The size limit ends the call. A game that the budget could never hold is rejected as `TOO_LARGE`. |
//! | 5. If what it needs is not free, it waits, and then repeats stage 4. | [`game`] | only its message | The budget says `OVERLOADED` after `--stall-timeout`, or at once if waiting could deadlock. |
//! | 6. The thread solves it. | [`game`] | all that `resources::cost` charges for it | nobody |
//! | 7. Its reply is sent. | [`mod@splice`] | the reply's length, if that is large | The monitor ends a call that stops reading, as `STALLED`. |
//!
//! A request that is only just large, and cheap, goes through stages 4 and 6 without a thread. See
//! [`try_on_the_spot`].
//!
//! From stage 2 on, one [`BudgetPermit`](crate::resources::BudgetPermit) stands for all that the request
//! holds of the budget. Only [`upload`] and [`game`] change it, and dropping the request at any stage gives
//! it back. The budget's ledger decides whose turn it is.
//!
//! # The way round tonic
//!
//! tonic would reserve any length that a caller declares, and keep a stream's largest buffer for as long
//! as the stream lives. So a large message is set aside in the [`handoff`], and tonic carries only an
//! empty message as its *marker*. The markers keep large and small messages in order.
//!
//! ```text
//! request body -> upload --- a marker -> tonic -> service -> tonic -> a marker ---> splice -> response
//!                   '-> the message, by handoff -> game -> the reply, by handoff -----^
//! ```

mod game;
mod handoff;
mod splice;
mod upload;

pub(crate) use self::{
    game::{LargeGame, over_budget, try_on_the_spot},
    handoff::{LargeReplies, LargeRequest, LargeRequests, SetAside},
    splice::splice,
    upload::set_aside_uploads,
};
