//! The task that runs an engine. It does what the engine says, and decides nothing.
//!
//! Submitters send the driver [`DriverCommand`]s. Each lookup, connection and call is a task of its
//! own, which reports back on a second channel. All waiting commands and reports go to the engine
//! in one step, so the busier a client is, the more games share each wake-up and each write.

mod tasks;

use std::{future::poll_fn, pin::pin, sync::Arc, task::Poll, time::Duration};

use rustc_hash::FxHashMap;
use tokio::{
    runtime::{self, Handle},
    sync::{
        mpsc::{self, UnboundedReceiver, UnboundedSender},
        oneshot,
    },
    task::{JoinHandle, yield_now},
    time::{Instant, sleep},
};

use self::tasks::Tasks;
use crate::{
    Error,
    engine::{Action, Engine, Event, SettledGame, Submission, SubmitterId},
    transport::Transport,
};

/// Where a submitter's results go.
#[derive(Debug)]
pub(crate) enum Recipient {
    /// A submitter of one game. This channel is several times cheaper to make.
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

/// A running driver. It ends when the last clone of `commands` is dropped.
#[derive(Debug)]
pub(crate) struct DriverHandle {
    pub(crate) runtime: runtime::Id,
    pub(crate) commands: UnboundedSender<DriverCommand>,
    pub(crate) task: JoinHandle<()>,
}

impl DriverHandle {
    /// Starts a driver on the current runtime.
    pub(crate) fn start(transport: Arc<Transport>) -> Self {
        let (targets, retry_for) = (transport.target_count(), transport.settings.retry_for);
        let (commands, inbox) = mpsc::unbounded_channel();
        let driver = Driver {
            engine: Engine::new(targets, retry_for, Instant::now().into_std(), fastrand::u64(..)),
            tasks: Tasks::new(transport),
            recipients: FxHashMap::default(),
            reachability_check: None,
        };
        Self { runtime: Handle::current().id(), commands, task: tokio::spawn(driver.run(inbox)) }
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
        let (mut commands, mut events, mut actions) = (Vec::new(), Vec::new(), Vec::new());
        let (mut timer, mut is_timer_set) = (pin!(sleep(Duration::ZERO)), false);
        loop {
            let has_client = poll_fn(|cx| {
                let received = inbox.poll_recv_many(cx, &mut commands, usize::MAX);
                self.tasks.poll_events(cx, &mut events);
                let is_due = is_timer_set && timer.as_mut().poll(cx).is_ready();
                is_timer_set &= !is_due;
                match received {
                    Poll::Pending if events.is_empty() && !is_due => Poll::Pending,
                    _ => Poll::Ready(received != Poll::Ready(0)),
                }
            });
            if !has_client.await {
                return self.tasks.close().await;
            }
            // tokio runs a task as soon as it is woken, so each of many submitters would get a write
            // of its own. Yielding lets the other submitters submit first, so that their games share a
            // write.
            if !commands.is_empty() && self.recipients.len() > 1 {
                yield_now().await;
                commands.extend(std::iter::from_fn(|| inbox.try_recv().ok()));
            }
            for command in commands.drain(..) {
                events.push(self.accept_command(command));
            }

            let next = self.engine.step(Instant::now().into_std(), events.drain(..), &mut actions);
            actions.drain(..).for_each(|action| self.perform(action));
            // A timer that fires early costs only an empty step, so it is never moved later.
            if let Some(next) = next.map(Instant::from_std)
                && (!is_timer_set || next < timer.deadline())
            {
                timer.as_mut().reset(next);
                is_timer_set = true;
            }
        }
    }

    fn accept_command(&mut self, command: DriverCommand) -> Event {
        match command {
            DriverCommand::Submit { submitter, recipient, games, is_last } => {
                self.recipients.extend(recipient.map(|recipient| (submitter, recipient)));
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
            Action::Reachable(result) => {
                _ = self.reachability_check.take().map(|reply| reply.send(result))
            }
        }
    }
}
