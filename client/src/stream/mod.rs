//! Streams of games and their answers.
//!
//! [`TaggedAnswers`] does the work, and [`Answers`] is the same without tags. A stream reads games
//! from its input only while its [`window`] has room, and submits them to the driver in batches.

mod answers;
mod iter;
mod pacing;
mod tagged;
mod window;

pub use self::{answers::Answers, iter::IterStream, tagged::TaggedAnswers};
