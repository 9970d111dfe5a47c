//! One game's result in a stream.

use crate::{Error, Solution};

/// The solution of one game of a stream, or why it has none.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer<K = i32> {
    /// The game's place in the stream, from 0.
    pub index: u64,
    /// The game's [id](crate::Game::id), which is empty if it had none.
    pub id: String,
    /// An error of any kind but [`Rejected`](crate::ErrorKind::Rejected) means that the game went
    /// unanswered.
    pub result: Result<Solution<K>, Error>,
}
