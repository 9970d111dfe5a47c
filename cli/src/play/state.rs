//! The position of a game in play. The solver decides whose turn it is and which moves are legal.

use std::mem;

use treecolor_client::{Client, Error, Game, Solution};

use crate::{
    exit::{CommandError, Exit},
    picture::{Board, View},
    position::InputPosition,
};

#[derive(Debug)]
pub(super) struct PlayState {
    client: Client,
    /// The tree as it is sent to the server.
    sdk_tree: treecolor_client::Tree,
    /// The tree as it is drawn.
    checked_tree: treecolor_solver::Tree,
    pub(super) position: InputPosition,
    pub(super) solution: Solution,
}

/// What is needed to go back to an earlier position.
#[derive(Debug)]
pub(super) struct Checkpoint {
    /// How many moves had been played.
    moves: usize,
    solution: Solution,
}

impl PlayState {
    pub(super) async fn new(client: Client, position: InputPosition) -> Result<Self, CommandError> {
        let explain = |error: Error| match error.rejection() {
            Some(rejection) => CommandError::new(Exit::Failed, position.fault(rejection).rejection),
            None => error.into(),
        };
        let solution = client.solve(position.game()).await.map_err(explain)?;
        let sdk_tree = position.sdk_tree();
        let checked_tree = position.checked_tree()?;
        Ok(Self { client, sdk_tree, checked_tree, position, solution })
    }

    pub(super) fn board(&self, view: View) -> Result<Board<'_>, CommandError> {
        Board::new(&self.position, &self.checked_tree, &self.solution, view)
    }

    pub(super) fn uncolored_nodes(&self) -> u64 {
        (self.checked_tree.node_count() - self.position.played().len()) as u64
    }

    /// Colors `node` if that is legal, and returns a checkpoint of the position before it.
    pub(super) async fn take(&mut self, node: i32) -> Result<Checkpoint, Error> {
        let mut played = self.position.played();
        let moves = played.len();
        played.push(node);
        let game = played.iter().copied().fold(Game::opening(self.sdk_tree.clone()), Game::play);
        let solution = self.client.solve(game).await?;
        self.set_moves(&played);
        Ok(Checkpoint { moves, solution: mem::replace(&mut self.solution, solution) })
    }

    /// Returns to a checkpoint, and gives the first of the moves that are taken back.
    pub(super) fn restore(&mut self, Checkpoint { moves, solution }: Checkpoint) -> i32 {
        let played = self.position.played();
        self.set_moves(&played[..moves]);
        self.solution = solution;
        played[moves]
    }

    fn set_moves(&mut self, played: &[i32]) {
        let mut nodes = played.iter().copied();
        self.position.x = nodes.next();
        self.position.y = nodes.next();
        self.position.moves = nodes.collect();
    }
}
