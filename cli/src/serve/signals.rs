//! The signals that a server obeys.

use std::io;

use treecolor_server::Server;

/// Makes SIGHUP reload the server's files, and returns a future that resolves at SIGTERM or Ctrl-C.
/// The handlers are in place when this returns, so no signal after "listening" is missed.
#[cfg(unix)]
pub(super) fn handle(server: Server) -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut hangup = signal(SignalKind::hangup())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        loop {
            tokio::select! {
                _ = hangup.recv() => server.reload(),
                _ = terminate.recv() => return,
                _ = interrupt.recv() => return,
            }
        }
    })
}

#[cfg(not(unix))]
pub(super) fn handle(_: Server) -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
