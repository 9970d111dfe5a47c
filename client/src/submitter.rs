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
    Error, Game,
    client_state::ClientState,
    driver::{DriverCommand, Recipient},
    engine::{SettledGame, Submission, SubmitterId},
    wire::request::Encoder,
};

/// Submits games and gets their results in order. Dropping it abandons the games that have no
/// result yet.
pub(crate) struct SubmitterHandle {
    state: Arc<ClientState>,
    encoder: Encoder,
    /// The games without results. They are kept to be submitted again if their driver stops.
    unsettled: VecDeque<Submission>,
    is_finished_submitting: bool,
    is_cancelled: bool,
    registration: Option<Registration>,
}

/// A submitter's id and channels at one driver.
struct Registration {
    id: SubmitterId,
    runtime: runtime::Id,
    driver: UnboundedSender<DriverCommand>,
    results: Results,
}

impl Registration {
    fn send(&self, command: DriverCommand) {
        // If the driver has stopped, `poll_results` finds that out.
        _ = self.driver.send(command);
    }
}

/// The receiving end of a [`Recipient`].
enum Results {
    One(oneshot::Receiver<Vec<SettledGame>>),
    Many(UnboundedReceiver<Vec<SettledGame>>),
}

impl Results {
    fn channel(is_for_one_game: bool) -> (Recipient, Self) {
        if is_for_one_game {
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
            is_cancelled: false,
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
            Some(registration) => {
                let submitter = registration.id;
                let recipient = None;
                registration.send(DriverCommand::Submit { submitter, recipient, games, is_last });
            }
            None => self.register(games),
        }
    }

    /// Submits `games` under a new id, to the driver on the current runtime.
    fn register(&mut self, games: Vec<Submission>) {
        let id = self.state.new_submitter_id();
        let runtime = Handle::current().id();
        let is_last = self.is_finished_submitting;
        let (recipient, results) = Results::channel(is_last && games.len() == 1);
        let registration =
            Registration { id, runtime, driver: self.state.driver(runtime), results };
        let recipient = Some(recipient);
        registration.send(DriverCommand::Submit { submitter: id, recipient, games, is_last });
        self.registration = Some(registration);
    }

    /// Has the driver give every game a result at once. Only the driver knows which answers have
    /// arrived, since it holds them back until all earlier games have theirs.
    pub(crate) fn cancel(&mut self) {
        self.is_cancelled = true;
        if let Some(registration) = &self.registration {
            registration.send(DriverCommand::Cancel { submitter: registration.id });
        }
    }

    /// Polls for the results of the oldest games. If every game has had its result, this returns
    /// `Poll::Pending` without registering the waker.
    pub(crate) fn poll_results(&mut self, cx: &mut Context<'_>) -> Poll<Vec<SettledGame>> {
        while !self.unsettled.is_empty()
            && let Some(registration) = &mut self.registration
        {
            if let Some(results) = ready!(registration.results.poll_recv(cx)) {
                self.unsettled.drain(..results.len());
                return Poll::Ready(results);
            }
            // The driver has stopped, which it does only with its runtime.
            if self.is_cancelled {
                return Poll::Ready(self.fail_all(&Error::cancelled()));
            }
            if registration.runtime == Handle::current().id() {
                // A new driver on this runtime would stop as well.
                return Poll::Ready(self.fail_all(&Error::runtime_stopped()));
            }
            self.register(self.unsettled.iter().cloned().collect());
        }
        Poll::Pending
    }

    /// Gives `error` to every game without a result, in place of a driver that has stopped.
    fn fail_all(&mut self, error: &Error) -> Vec<SettledGame> {
        self.registration = None;
        let failed = |_| SettledGame { reply: Err(error.clone()), deadline_used: None };
        self.unsettled.drain(..).map(failed).collect()
    }
}

impl Drop for SubmitterHandle {
    fn drop(&mut self) {
        // The driver forgets a submitter by itself once it has delivered the last result.
        let is_forgotten = self.is_finished_submitting && self.unsettled.is_empty();
        if !is_forgotten && let Some(registration) = &self.registration {
            registration.send(DriverCommand::Leave { submitter: registration.id });
        }
    }
}
