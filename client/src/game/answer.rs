//! One game's result in a stream.

use crate::{Error, Solution};

/// The solution of one game of a stream, or why it has none.
///
/// ```
/// # use treecolor_client::*;
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
/// let game = Game::new(Tree::text("[1,2,3]"), 2).id("first");
/// let answer = client.solve_all([game]).next().await.unwrap();
/// assert_eq!(answer.index, 0);
/// assert_eq!(answer.id, "first");
/// assert!(answer.result?.second_player_wins());
/// # Ok(()) }
/// ```
///
/// With the `serde` feature, an answer has the JSON of `treecolor solve --json`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer<K = i32> {
    /// The game's position in the stream, from 0.
    pub index: u64,
    /// The game's [id](crate::Game::id), which is empty if it had none.
    pub id: String,
    /// The solution, or why there is none. An error of any kind but
    /// [`Rejected`](crate::ErrorKind::Rejected) means that the game went unanswered.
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
