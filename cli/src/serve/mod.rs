//! `treecolor serve`: runs the server library with the settings of its flags, until a signal stops
//! it.

mod args;
mod descriptors;
mod listen;
mod log;
mod memory;
mod signals;

use std::time::Duration;

use treecolor_server::Server;

pub(crate) use self::args::Args;
use self::{listen::ListenAddress, log::Log};
use crate::exit::{CommandError, Exit};

pub(crate) async fn run(args: Args) -> Result<Exit, CommandError> {
    let address = ListenAddress::resolve(&args.listen).await?;
    if address.is_public()
        && let Some(objection) = args.objection_to_public()
    {
        let message = format!("{address} is open to other machines; {objection}");
        return Err(CommandError::new(Exit::Usage, message));
    }
    let mut config = args.config(memory::available()).map_err(failed)?;
    config.release_memory = Some(memory::release);
    let fit_in_files = descriptors::connections_that_fit().unwrap_or(usize::MAX);
    config.max_connections = config.max_connections.min(fit_in_files);
    let connections = config.connections_within_limit();
    let budget = config.budget_within_limit();
    // The server leaves the last twentieth of its drain timeout to the process.
    let flush_time = (config.drain_timeout / 25).max(Duration::from_millis(20));
    let has_tls = config.tls.is_some();

    let server = Server::new(config).map_err(failed)?;
    let shutdown = signals::handle(server.clone()).map_err(failed)?;
    let (listener, address) = address.listen()?;
    let metrics = match &args.metrics_listen {
        Some(address) => Some(listen::tcp(listen::resolve_tcp(address).await?)?),
        None => None,
    };

    let log = Log::start(args.log_format, args.log_level);
    server.report_dropped_log_lines(log.dropped_lines());
    tokio::spawn(memory::return_freed_memory());
    if let Some((listener, address)) = metrics {
        tokio::spawn(server.clone().serve_metrics(listener));
        tracing::info!("metrics on http://{address}/metrics");
    }
    server.log_limits();
    args.warn_of_lowered_limits(connections, budget);
    if let Some(page) = address.page(has_tls) {
        tracing::info!("play in a browser at {page}");
    }
    tracing::info!("listening on {address}");
    listener.serve(server, shutdown).await;
    log.flush(flush_time).await;
    Ok(Exit::Success)
}

fn failed(cause: impl std::fmt::Display) -> CommandError {
    CommandError::new(Exit::Failed, cause)
}
