//! What a client, its clones and its streams share: the transport and the drivers.

use std::sync::{
    Arc, PoisonError, RwLock,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use tokio::{
    runtime::{self, Handle},
    sync::{mpsc::UnboundedSender, oneshot},
};

use crate::{
    Error,
    driver::{DriverCommand, DriverHandle},
    engine::SubmitterId,
    transport::Transport,
};

#[derive(Debug)]
pub(crate) struct ClientState {
    pub(crate) transport: Arc<Transport>,
    /// Each runtime that the client is used on has a driver of its own. Tasks and sockets belong to
    /// one runtime, which may be shut down or no longer run while the client is still in use.
    drivers: RwLock<Vec<DriverHandle>>,
    /// How many submitter ids have been given out.
    submitters: AtomicU64,
}

impl ClientState {
    pub(crate) fn new(transport: Transport) -> Self {
        Self { transport: transport.into(), drivers: RwLock::default(), submitters: 0.into() }
    }

    pub(crate) fn new_submitter_id(&self) -> SubmitterId {
        SubmitterId(self.submitters.fetch_add(1, Relaxed))
    }

    /// Succeeds as soon as one replica has answered a probe.
    pub(crate) async fn check_reachable(&self) -> Result<(), Error> {
        let (reply, reachable) = oneshot::channel();
        _ = self.driver(Handle::current().id()).send(DriverCommand::CheckReachable(reply));
        reachable.await.unwrap_or_else(|_| Err(Error::runtime_stopped()))
    }

    /// Returns the driver on the current runtime, and starts one if there is none. `runtime` must
    /// be the id of the current runtime.
    pub(crate) fn driver(&self, runtime: runtime::Id) -> UnboundedSender<DriverCommand> {
        let drivers = self.drivers.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(commands) = running_on(runtime, &drivers) {
            return commands;
        }
        drop(drivers);

        let mut drivers = self.drivers.write().unwrap_or_else(PoisonError::into_inner);
        // Another thread may have started one between the two locks.
        if let Some(commands) = running_on(runtime, &drivers) {
            return commands;
        }
        drivers.retain(DriverHandle::is_running);
        let driver = DriverHandle::start(self.transport.clone());
        let commands = driver.commands.clone();
        drivers.push(driver);
        commands
    }

    /// Stops every driver, and waits for the one on the current runtime.
    pub(crate) async fn close(self) {
        let drivers = self.drivers.into_inner().unwrap_or_else(PoisonError::into_inner);
        let current = drivers.into_iter().find(|driver| driver.runtime == Handle::current().id());
        if let Some(DriverHandle { commands, task, .. }) = current {
            drop(commands);
            _ = task.await;
        }
    }
}

fn running_on(
    runtime: runtime::Id,
    drivers: &[DriverHandle],
) -> Option<UnboundedSender<DriverCommand>> {
    let driver = drivers.iter().find(|driver| driver.runtime == runtime && driver.is_running())?;
    Some(driver.commands.clone())
}
