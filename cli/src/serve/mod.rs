//! `treecolor serve`.

mod args;

use std::{fmt::Display, io, net::SocketAddr, time::Duration};

use tokio::net::{TcpListener, TcpSocket, lookup_host};
use tracing_subscriber::{
    Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt,
};
use treecolor_server::Server;

pub(crate) use self::args::Args;
use self::args::LogFormat;
use crate::exit::{Exit, Failure};

pub(crate) async fn run(args: Args) -> Result<Exit, Failure> {
    let address = resolve(&args.listen).await?;
    if !address.ip().to_canonical().is_loopback() && !args.may_be_public() {
        let message = format!(
            "{address} is open to other machines; guard it with --token-file or --tls-client-ca, \
             or pass --allow-anonymous"
        );
        return Err(Failure::new(Exit::Usage, message));
    }
    let server = args.config().and_then(Server::new).map_err(failed)?;
    let shutdown = shutdown_signal().map_err(failed)?;
    let (listener, address) = listen(address)?;
    let metrics = match &args.metrics_listen {
        Some(address) => Some(listen(resolve(address).await?)?),
        None => None,
    };

    start_logging(&args);
    tokio::spawn(return_freed_memory());
    if let Some((listener, address)) = metrics {
        tokio::spawn(server.clone().serve_metrics(listener));
        tracing::info!("metrics on http://{address}/metrics");
    }
    tracing::info!("listening on {address}");
    server.serve(listener, shutdown).await;
    Ok(Exit::Success)
}

/// The allocator hands long-unused memory back to the system only when it is called, which on an
/// idle server is never.
async fn return_freed_memory() {
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        _ = tokio::task::spawn_blocking(|| mimalloc::collect(false)).await;
    }
}

fn failed(cause: impl Display) -> Failure {
    Failure::new(Exit::Failed, cause)
}

/// Of a name's addresses, an IPv4 one is the likeliest to be tried by every client.
async fn resolve(address: &str) -> Result<SocketAddr, Failure> {
    let found =
        lookup_host(address).await.ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    let unknown =
        || format!("cannot listen on {address:?}: give a host and a port, such as 127.0.0.1:50051");
    found.ok_or_else(|| Failure::new(Exit::Usage, unknown()))
}

fn listen(address: SocketAddr) -> Result<(TcpListener, SocketAddr), Failure> {
    /// Connections past `--max-connections` wait in this queue.
    const BACKLOG: u32 = 4096;
    let bind = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        let bound = socket.local_addr()?;
        io::Result::Ok((socket.listen(BACKLOG)?, bound))
    };
    bind().map_err(|cause| failed(format!("cannot listen on {address}: {cause}")))
}

/// Only our own crates log, since what a library traces could hold a token.
fn start_logging(args: &Args) {
    let layer = fmt::layer().with_writer(io::stderr).with_target(false).log_internal_errors(false);
    let layer = match args.log_format {
        LogFormat::Text => layer.boxed(),
        LogFormat::Json => layer.json().flatten_event(true).with_span_list(false).boxed(),
    };
    let ours = Targets::new().with_target("treecolor", args.log_level);
    tracing_subscriber::registry().with(layer).with(ours).init();
}

/// The handlers are in place when this returns, so no signal after "listening" is missed.
#[cfg(unix)]
fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
