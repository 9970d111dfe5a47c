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

impl<K> Answer<K> {
    /// The same answer with another result, such as one that names its nodes your way.
    pub fn map_result<T>(
        self,
        replace: impl FnOnce(Result<Solution<K>, Error>) -> Result<Solution<T>, Error>,
    ) -> Answer<T> {
        Answer { index: self.index, id: self.id, result: replace(self.result) }
    }
}
