//! Accepting connections, up to a limit.

use std::{io::ErrorKind, sync::Arc, time::Duration};

use tokio::{
    net::{TcpListener, TcpStream},
    sync::{OwnedSemaphorePermit, Semaphore},
    time::sleep,
};

/// How long to wait after a failure that is ours, such as running out of file descriptors.
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub(crate) struct Listener {
    socket: TcpListener,
    slots: Arc<Semaphore>,
}

impl Listener {
    pub(crate) fn new(socket: TcpListener, limit: usize) -> Self {
        Self { socket, slots: Arc::new(Semaphore::new(limit.min(Semaphore::MAX_PERMITS))) }
    }

    /// The next connection, and its slot. While none is free, callers wait in the kernel's queue.
    pub(crate) async fn accept(&self) -> (TcpStream, Option<OwnedSemaphorePermit>) {
        let slot = self.slots.clone().acquire_owned().await.ok();
        let mut warned = false;
        loop {
            match self.socket.accept().await {
                Ok((socket, _)) => return (socket, slot),
                Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    if !std::mem::replace(&mut warned, true) {
                        tracing::warn!(%error, "cannot accept connections for now");
                    }
                    sleep(PAUSE).await;
                }
            }
        }
    }
}
