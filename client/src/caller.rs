//! How a stream, or one call of `solve`, reaches its client's engine.

use std::{
    collections::VecDeque,
    sync::{
        Arc, PoisonError, RwLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    task::{Context, Poll, ready},
};

use tokio::{
    runtime::{self, Handle},
    sync::{
        mpsc::{self, UnboundedReceiver, UnboundedSender},
        oneshot,
    },
};

use crate::{
    Error, ErrorKind, Game,
    driver::{self, Command},
    engine::{CallerId, Settled, Submission},
    settings::Settings,
    transport::Transport,
    wire::request::Encoder,
};

/// What a client, its clones and its streams share.
#[derive(Debug)]
pub(crate) struct ClientState {
    pub(crate) settings: Settings,
    pub(crate) transport: Arc<Transport>,
    /// Tasks and sockets belong to one runtime, which may stop or stand still while the client lives
    /// on. So each runtime that the client is used on has a driver of its own.
    drivers: RwLock<Vec<(runtime::Id, UnboundedSender<Command>)>>,
    callers: AtomicU64,
}

impl ClientState {
    pub(crate) fn new(settings: Settings, transport: Transport) -> Self {
        let (transport, callers) = (Arc::new(transport), AtomicU64::new(0));
        Self { settings, transport, drivers: RwLock::default(), callers }
    }

    /// Succeeds as soon as one replica has answered a probe.
    pub(crate) async fn reach(&self) -> Result<(), Error> {
        let (reply, reached) = oneshot::channel();
        _ = self.driver(Handle::current().id()).send(Command::Reach(reply));
        reached.await.unwrap_or_else(|_| Err(stopped()))
    }

    /// The driver on the current runtime, whose id this is.
    fn driver(&self, runtime: runtime::Id) -> UnboundedSender<Command> {
        let find = |drivers: &[(runtime::Id, UnboundedSender<Command>)]| {
            let found = drivers.iter().find(|(id, driver)| *id == runtime && !driver.is_closed());
            found.map(|(_, driver)| driver.clone())
        };
        if let Some(driver) = find(&self.drivers.read().unwrap_or_else(PoisonError::into_inner)) {
            return driver;
        }
        let mut drivers = self.drivers.write().unwrap_or_else(PoisonError::into_inner);
        find(&drivers).unwrap_or_else(|| {
            let driver = driver::start(self.transport.clone(), self.settings.retry_for);
            drivers.retain(|(_, driver)| !driver.is_closed());
            drivers.push((runtime, driver.clone()));
            driver
        })
    }
}

fn stopped() -> Error {
    Error::new(ErrorKind::Unavailable, "the client's runtime has stopped")
}

/// Submits games and gets their results in order. Dropping it cancels those that have none yet.
pub(crate) struct Caller {
    state: Arc<ClientState>,
    encoder: Encoder,
    /// The games without results. They are kept to be submitted again if their driver stops.
    unsettled: VecDeque<Submission>,
    is_finished_submitting: bool,
    registration: Option<Registration>,
}

/// A caller's place at one driver.
struct Registration {
    id: CallerId,
    runtime: runtime::Id,
    driver: UnboundedSender<Command>,
    results: UnboundedReceiver<Vec<Settled>>,
}

impl Caller {
    pub(crate) fn new(state: Arc<ClientState>) -> Self {
        Self {
            state,
            encoder: Encoder::default(),
            unsettled: VecDeque::new(),
            is_finished_submitting: false,
            registration: None,
        }
    }

    /// A game's id, and the game as it is to be submitted.
    pub(crate) fn encode(&mut self, game: Game) -> (String, Submission) {
        let deadline = game.deadline.or(self.state.settings.deadline);
        let (id, request) = self.encoder.encode(game);
        (id, Submission { request, deadline })
    }

    /// Hands in at least one game. With `is_last`, no more will follow.
    pub(crate) fn submit(&mut self, games: Vec<Submission>, is_last: bool) {
        self.unsettled.extend(games.iter().cloned());
        self.is_finished_submitting = is_last;
        match &self.registration {
            Some(Registration { id, driver, .. }) => {
                _ = driver.send(Command::Submit { caller: *id, recipient: None, games, is_last });
            }
            None => self.register(games),
        }
    }

    fn register(&mut self, games: Vec<Submission>) {
        let (id, runtime) =
            (CallerId(self.state.callers.fetch_add(1, Relaxed)), Handle::current().id());
        let (driver, (recipient, results)) =
            (self.state.driver(runtime), mpsc::unbounded_channel());
        let (recipient, is_last) = (Some(recipient), self.is_finished_submitting);
        _ = driver.send(Command::Submit { caller: id, recipient, games, is_last });
        self.registration = Some(Registration { id, runtime, driver, results });
    }

    /// The results of the next games. While no game lacks one, it is pending and wakes nobody.
    pub(crate) fn poll_results(&mut self, cx: &mut Context<'_>) -> Poll<Vec<Settled>> {
        while let Some(registration) =
            self.registration.as_mut().filter(|_| !self.unsettled.is_empty())
        {
            let results = match ready!(registration.results.poll_recv(cx)) {
                Some(results) => results,
                None if registration.runtime != Handle::current().id() => {
                    self.register(self.unsettled.iter().cloned().collect());
                    continue;
                }
                // This very runtime is shutting down, so a new driver would stop as well.
                None => {
                    self.registration = None;
                    let failed = |_| Settled { reply: Err(stopped()), deadline_used: None };
                    self.unsettled.iter().map(failed).collect()
                }
            };
            self.unsettled.drain(..results.len());
            return Poll::Ready(results);
        }
        Poll::Pending
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        let is_forgotten = self.is_finished_submitting && self.unsettled.is_empty();
        if let Some(Registration { id, driver, .. }) =
            self.registration.as_ref().filter(|_| !is_forgotten)
        {
            _ = driver.send(Command::Cancel { caller: *id });
        }
    }
}
