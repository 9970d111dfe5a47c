//! The task that runs an engine. It does what the engine says, and decides nothing.
//!
//! Submitters send the driver [`DriverCommand`]s. Each lookup, connection and call is a task of its
//! own, which reports back on a second channel. All waiting commands and reports go to the engine
//! in one step, so the busier a client is, the more games share each wake-up and each write.

mod alarm;
mod tasks;

use std::{future::poll_fn, sync::Arc, task::Poll};

use rustc_hash::FxHashMap;
use tokio::{
    runtime::{self, Handle},
    sync::{
        mpsc::{self, UnboundedReceiver, UnboundedSender},
        oneshot,
    },
    task::{JoinHandle, yield_now},
    time::Instant,
};

use self::{alarm::Alarm, tasks::Tasks};
use crate::{
    Error,
    engine::{Action, Engine, Event, SettledGame, Submission, SubmitterId},
    transport::Transport,
};

/// Where a submitter's results go.
#[derive(Debug)]
pub(crate) enum Recipient {
    /// The submitter has only one game. This channel is several times cheaper to make.
    One(oneshot::Sender<Vec<SettledGame>>),
    Many(UnboundedSender<Vec<SettledGame>>),
}

#[derive(Debug)]
pub(crate) enum DriverCommand {
    /// Submits games. Only a submitter's first submission has a `recipient`.
    Submit {
        submitter: SubmitterId,
        recipient: Option<Recipient>,
        games: Vec<Submission>,
        is_last: bool,
    },
    /// Asks for the results of all the submitter's games at once, answered or not.
    Cancel { submitter: SubmitterId },
    /// Says that the submitter has gone, and wants no more results.
    Leave { submitter: SubmitterId },
    /// Asks whether any replica accepts calls.
    CheckReachable(oneshot::Sender<Result<(), Error>>),
}

/// A driver that was started. It ends with its runtime, or when the last clone of `commands` is
/// dropped.
#[derive(Debug)]
pub(crate) struct DriverHandle {
    pub(crate) runtime: runtime::Id,
    pub(crate) commands: UnboundedSender<DriverCommand>,
    pub(crate) task: JoinHandle<()>,
}

impl DriverHandle {
    /// Starts a driver on the current runtime.
    pub(crate) fn start(transport: Arc<Transport>) -> Self {
        let engine = Engine::new(
            transport.target_count(),
            transport.settings.retry_for,
            Instant::now().into_std(),
            fastrand::u64(..),
        );
        let driver = Driver {
            engine,
            tasks: Tasks::new(transport),
            recipients: FxHashMap::default(),
            reachability_check: None,
        };
        let (commands, inbox) = mpsc::unbounded_channel();
        Self { runtime: Handle::current().id(), commands, task: tokio::spawn(driver.run(inbox)) }
    }

    pub(crate) fn is_running(&self) -> bool {
        !self.commands.is_closed()
    }
}

struct Driver {
    engine: Engine,
    tasks: Tasks,
    recipients: FxHashMap<SubmitterId, Recipient>,
    reachability_check: Option<oneshot::Sender<Result<(), Error>>>,
}

impl Driver {
    async fn run(mut self, mut inbox: UnboundedReceiver<DriverCommand>) {
        let mut commands = Vec::new();
        let mut events = Vec::new();
        let mut actions = Vec::new();
        let mut alarm = Alarm::new();
        while self.wait(&mut inbox, &mut alarm, &mut commands, &mut events).await {
            // tokio runs a task as soon as it is woken, so each of many submitters would get a
            // write of its own. Yielding lets the others submit first, so that their games share a
            // write.
            if !commands.is_empty() && self.recipients.len() > 1 {
                yield_now().await;
                while let Ok(command) = inbox.try_recv() {
                    commands.push(command);
                }
            }
            for command in commands.drain(..) {
                events.push(self.accept(command));
            }

            let now = Instant::now().into_std();
            let next_step = self.engine.step(now, events.drain(..), &mut actions);
            for action in actions.drain(..) {
                self.perform(action);
            }
            if let Some(time) = next_step {
                alarm.ring_by(time.into());
            }
        }
        self.tasks.close().await;
    }

    /// Waits for commands, events or the alarm, and collects all that has come. Returns `false`
    /// once the client has been dropped.
    async fn wait(
        &mut self,
        inbox: &mut UnboundedReceiver<DriverCommand>,
        alarm: &mut Alarm,
        commands: &mut Vec<DriverCommand>,
        events: &mut Vec<Event>,
    ) -> bool {
        poll_fn(|cx| {
            let received = inbox.poll_recv_many(cx, commands, usize::MAX);
            self.tasks.poll_events(cx, events);
            let has_rung = alarm.poll(cx).is_ready();
            match received {
                Poll::Ready(0) => Poll::Ready(false),
                Poll::Pending if events.is_empty() && !has_rung => Poll::Pending,
                _ => Poll::Ready(true),
            }
        })
        .await
    }

    /// Keeps the channel that a command carries, and turns the rest into an event.
    fn accept(&mut self, command: DriverCommand) -> Event {
        match command {
            DriverCommand::Submit { submitter, recipient, games, is_last } => {
                if let Some(recipient) = recipient {
                    self.recipients.insert(submitter, recipient);
                }
                Event::Submit { submitter, games, is_last }
            }
            DriverCommand::Cancel { submitter } => Event::Cancel { submitter },
            DriverCommand::Leave { submitter } => {
                self.recipients.remove(&submitter);
                Event::Leave { submitter }
            }
            DriverCommand::CheckReachable(reply) => {
                self.reachability_check = Some(reply);
                Event::CheckReachable
            }
        }
    }

    fn perform(&mut self, action: Action) {
        match action {
            Action::Resolve { target } => self.tasks.resolve(target),
            Action::Connect { connection, address } => self.tasks.connect(connection, address),
            Action::Disconnect { connection } => self.tasks.disconnect(connection),
            Action::Send { call, requests } => self.tasks.send(call, requests),
            Action::Finish { call } => self.tasks.finish(call),
            Action::Abort { call } => self.tasks.abort(call),
            Action::Deliver { submitter, results, is_last } => {
                self.deliver(submitter, results, is_last);
            }
            Action::Reachable(result) => {
                if let Some(reply) = self.reachability_check.take() {
                    _ = reply.send(result);
                }
            }
        }
    }

    fn deliver(&mut self, submitter: SubmitterId, results: Vec<SettledGame>, is_last: bool) {
        if is_last {
            match self.recipients.remove(&submitter) {
                Some(Recipient::One(recipient)) => _ = recipient.send(results),
                Some(Recipient::Many(recipient)) => _ = recipient.send(results),
                None => {}
            }
        } else if let Some(Recipient::Many(recipient)) = self.recipients.get(&submitter) {
            _ = recipient.send(results);
        }
    }
}
