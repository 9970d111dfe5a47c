//! `treecolor serve`: runs the server library with the settings of its flags, until a signal stops
//! it.

mod args;
mod listen;
mod memory;
mod signals;

use std::io;

use bytesize::ByteSize;
use tracing_subscriber::{
    Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt,
};
use treecolor_server::Server;

pub(crate) use self::args::Args;
use self::{args::LogFormat, listen::ListenAddress};
use crate::exit::{CommandError, Exit};

pub(crate) async fn run(args: Args) -> Result<Exit, CommandError> {
    let address = ListenAddress::resolve(&args.listen).await?;
    if address.is_public() && !args.may_be_public() {
        let message = format!(
            "{address} is open to other machines; guard it with --token-file or --tls-client-ca, \
             or pass --allow-anonymous"
        );
        return Err(CommandError::new(Exit::Usage, message));
    }
    let mut config = args.config().map_err(failed)?;
    let container = (!args.has_memory_budget()).then(memory::container_limit).flatten();
    let container = container.filter(|&limit| memory::budget_within(limit) < config.memory_budget);
    config.memory_budget = container.map_or(config.memory_budget, memory::budget_within);

    let server = Server::new(config).map_err(failed)?;
    let shutdown = signals::handle(server.clone()).map_err(failed)?;
    let (listener, address) = address.listen()?;
    let metrics = match &args.metrics_listen {
        Some(address) => Some(listen::tcp(listen::resolve_tcp(address).await?)?),
        None => None,
    };

    start_logging(&args);
    tokio::spawn(memory::return_freed_memory());
    if let Some((listener, address)) = metrics {
        tokio::spawn(server.clone().serve_metrics(listener));
        tracing::info!("metrics on http://{address}/metrics");
    }
    if let Some(limit) = container {
        let [limit, budget] =
            [limit, memory::budget_within(limit)].map(|it| ByteSize(it as u64).display().iec());
        tracing::info!("the memory budget is {budget}, to fit the container's limit of {limit}");
    }
    tracing::info!("listening on {address}");
    listener.serve(server, shutdown).await;
    Ok(Exit::Success)
}

fn failed(cause: impl std::fmt::Display) -> CommandError {
    CommandError::new(Exit::Failed, cause)
}

/// Starts the log. Only treecolor's own crates may write to it, since a library's traces could hold
/// a token.
fn start_logging(args: &Args) {
    let layer = fmt::layer().with_writer(io::stderr).with_target(false).log_internal_errors(false);
    let layer = match args.log_format {
        LogFormat::Text => layer.boxed(),
        LogFormat::Json => layer.json().flatten_event(true).with_span_list(false).boxed(),
    };
    let ours = Targets::new().with_target("treecolor", args.log_level);
    tracing_subscriber::registry().with(layer).with(ours).init();
}
