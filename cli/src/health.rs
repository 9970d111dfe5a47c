//! `treecolor health`: asking a server whether it is serving.

use std::{
    io::{self, Write},
    time::Duration,
};

use crate::{
    client::TlsArgs,
    exit::{CommandError, Exit},
};

/// Check that a server is serving
///
/// Exits 0 if it is, and 3 if it is not or cannot be reached. It needs no token.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  treecolor health --server localhost:50051")]
pub(crate) struct Args {
    /// The server to ask. Of several, each must be serving
    #[arg(long, value_name = "ADDR[,ADDR...]")]
    server: String,
    #[command(flatten)]
    tls: TlsArgs,
    /// How long a server may take to answer
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration, default_value = "5s")]
    connect_timeout: Duration,
}

pub(crate) async fn run(args: Args) -> Result<Exit, CommandError> {
    let builder = args.tls.builder(&args.server)?.connect_timeout(args.connect_timeout);
    builder.connect_lazy()?.check_health().await?;
    writeln!(io::stdout(), "serving").map_err(CommandError::writing)?;
    Ok(Exit::Success)
}
