//! A submitter is one stream, or one call of `solve`. This is its link to the client's driver.

use std::{
    collections::VecDeque,
    sync::Arc,
    task::{Context, Poll, ready},
};

use futures_util::FutureExt;
use tokio::{
    runtime::{self, Handle},
    sync::{
        mpsc::{self, UnboundedReceiver, UnboundedSender},
        oneshot,
    },
};

use crate::{
    Game,
    client_state::{ClientState, runtime_stopped},
    driver::{DriverCommand, Recipient},
    engine::{SettledGame, Submission, SubmitterId},
    wire::request::Encoder,
};

/// Submits games and gets their results in order. Dropping it cancels the games that have no result
/// yet.
pub(crate) struct SubmitterHandle {
    state: Arc<ClientState>,
    encoder: Encoder,
    /// The games without results. They are kept to be submitted again if their driver stops.
    unsettled: VecDeque<Submission>,
    is_finished_submitting: bool,
    registration: Option<Registration>,
}

/// A submitter's id and channels at one driver.
struct Registration {
    id: SubmitterId,
    runtime: runtime::Id,
    driver: UnboundedSender<DriverCommand>,
    results: Results,
}

/// The other end of a [`Recipient`].
enum Results {
    One(oneshot::Receiver<Vec<SettledGame>>),
    Many(UnboundedReceiver<Vec<SettledGame>>),
}

impl Results {
    fn channel(is_for_one: bool) -> (Recipient, Self) {
        if is_for_one {
            let (sender, receiver) = oneshot::channel();
            (Recipient::One(sender), Self::One(receiver))
        } else {
            let (sender, receiver) = mpsc::unbounded_channel();
            (Recipient::Many(sender), Self::Many(receiver))
        }
    }

    /// Gives `None` if the driver has stopped.
    fn poll_recv(&mut self, cx: &mut Context<'_>) -> Poll<Option<Vec<SettledGame>>> {
        match self {
            Self::One(receiver) => receiver.poll_unpin(cx).map(Result::ok),
            Self::Many(receiver) => receiver.poll_recv(cx),
        }
    }
}

impl SubmitterHandle {
    pub(crate) fn new(state: Arc<ClientState>) -> Self {
        Self {
            state,
            encoder: Encoder::default(),
            unsettled: VecDeque::new(),
            is_finished_submitting: false,
            registration: None,
        }
    }

    /// Encodes a game, and returns its id and what to submit.
    pub(crate) fn encode(&mut self, game: Game) -> (String, Submission) {
        let deadline = game.deadline.or(self.state.transport.settings.deadline);
        let (id, request) = self.encoder.encode(game);
        (id, Submission { request, deadline })
    }

    /// Submits `games`, which must not be empty. With `is_last`, no more will follow.
    pub(crate) fn submit(&mut self, games: Vec<Submission>, is_last: bool) {
        self.unsettled.extend(games.iter().cloned());
        self.is_finished_submitting = is_last;
        match &self.registration {
            Some(Registration { id, driver, .. }) => {
                _ = driver.send(DriverCommand::Submit {
                    submitter: *id,
                    recipient: None,
                    games,
                    is_last,
                });
            }
            None => self.register(games),
        }
    }

    fn register(&mut self, games: Vec<Submission>) {
        let (id, runtime) = (self.state.new_submitter_id(), Handle::current().id());
        let (driver, is_last) = (self.state.driver(runtime), self.is_finished_submitting);
        let (recipient, results) = Results::channel(is_last && games.len() == 1);
        let recipient = Some(recipient);
        _ = driver.send(DriverCommand::Submit { submitter: id, recipient, games, is_last });
        self.registration = Some(Registration { id, runtime, driver, results });
    }

    /// Polls for the results of the oldest games. If every game has had its result, this returns
    /// `Pending` without registering the waker.
    pub(crate) fn poll_results(&mut self, cx: &mut Context<'_>) -> Poll<Vec<SettledGame>> {
        while let Some(registration) =
            self.registration.as_mut().filter(|_| !self.unsettled.is_empty())
        {
            let results = match ready!(registration.results.poll_recv(cx)) {
                Some(results) => results,
                None if registration.runtime != Handle::current().id() => {
                    self.register(self.unsettled.iter().cloned().collect());
                    continue;
                }
                // The current runtime is shutting down, so a new driver would stop as well.
                None => {
                    self.registration = None;
                    let failed =
                        |_| SettledGame { reply: Err(runtime_stopped()), deadline_used: None };
                    self.unsettled.iter().map(failed).collect()
                }
            };
            self.unsettled.drain(..results.len());
            return Poll::Ready(results);
        }
        Poll::Pending
    }
}

impl Drop for SubmitterHandle {
    fn drop(&mut self) {
        let is_complete = self.is_finished_submitting && self.unsettled.is_empty();
        if let Some(Registration { id, driver, .. }) =
            self.registration.as_ref().filter(|_| !is_complete)
        {
            _ = driver.send(DriverCommand::Cancel { submitter: *id });
        }
    }
}
