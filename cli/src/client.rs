//! Making the SDK's client, either for remote servers or for a server inside this process.

use std::{
    fs, future, io,
    path::{Path, PathBuf},
    time::Duration,
};

use treecolor_client::{Builder, Client, Compression, Tls};
use treecolor_server::{Config, Server, Tokens};

use crate::exit::{CommandError, Exit};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Server")]
pub(crate) struct ClientArgs {
    /// Ask these servers, instead of solving in this process
    #[arg(long, value_name = "ADDR[,ADDR...]")]
    server: Option<String>,
    #[command(flatten)]
    tls: TlsArgs,
    /// Send the first token in this file, and follow changes to it
    #[arg(long, value_name = "FILE", requires = "server")]
    token_file: Option<PathBuf>,
    /// Compress requests
    #[arg(long, value_name = "CODEC", requires = "server")]
    compression: Option<CompressionFlag>,
    /// How long each game may take, such as 5s [default: no limit]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    /// How long a server may take to accept a call
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration, default_value = "5s")]
    connect_timeout: Duration,
    /// How long to send games again when servers stop answering
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration, default_value = "30s")]
    retry_for: Duration,
    /// Reject larger trees. A server has a limit of its own as well
    #[arg(long, value_name = "N", default_value_t = Config::default().max_nodes)]
    max_nodes: usize,
}

#[derive(Debug, clap::Args)]
pub(crate) struct TlsArgs {
    /// Use TLS, trusting the system's roots
    #[arg(long, requires = "server")]
    tls: bool,
    /// Use TLS, trusting the certificates in this PEM file
    #[arg(long, value_name = "FILE", requires = "server")]
    tls_ca: Option<PathBuf>,
    /// Use mutual TLS, with this PEM certificate chain
    #[arg(long, value_name = "FILE", requires_all = ["server", "tls_key"])]
    tls_cert: Option<PathBuf>,
    /// The PEM key of --tls-cert
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Use TLS, expecting this name in the server's certificate
    #[arg(long, value_name = "NAME", requires = "server")]
    tls_server_name: Option<String>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum CompressionFlag {
    Gzip,
    Zstd,
}

impl ClientArgs {
    pub(crate) fn max_nodes(&self) -> usize {
        self.max_nodes
    }

    pub(crate) async fn connect(&self) -> Result<Client, CommandError> {
        let mut builder = match &self.server {
            Some(addresses) => self.remote(addresses)?,
            None => self.in_process()?,
        };
        if let Some(timeout) = self.timeout {
            builder = builder.deadline(timeout);
        }
        let builder = builder.connect_timeout(self.connect_timeout).retry_for(self.retry_for);
        Ok(builder.connect().await?)
    }

    fn remote(&self, addresses: &str) -> Result<Builder, CommandError> {
        let mut builder = self.tls.builder(addresses)?;
        if let Some(path) = &self.token_file {
            builder = with_token_file(builder, path)?;
        }
        Ok(match self.compression {
            None => builder,
            Some(CompressionFlag::Gzip) => builder.compression(Compression::Gzip),
            Some(CompressionFlag::Zstd) => builder.compression(Compression::Zstd),
        })
    }

    /// Starts a server in this process, which is reached through an in-memory pipe. Only
    /// `--max-nodes` and the machine's memory limit its games.
    fn in_process(&self) -> Result<Builder, CommandError> {
        let mut config = Config::default();
        config.max_nodes = self.max_nodes;
        config.max_listed_moves = usize::MAX;
        config.max_message_size = usize::MAX;
        config.memory_budget = usize::MAX;
        config.stall_timeout = Duration::MAX;
        let server = Server::new(config).map_err(|cause| CommandError::new(Exit::Failed, cause))?;
        Ok(Builder::in_process(move |io| server.clone().serve_connection(io)))
    }
}

impl TlsArgs {
    /// A builder for these addresses, with TLS if any flag asks for it.
    pub(crate) fn builder(&self, addresses: &str) -> Result<Builder, CommandError> {
        let builder = Client::builder(addresses);
        Ok(match self.tls()? {
            Some(tls) => builder.tls(tls),
            None => builder,
        })
    }

    fn tls(&self) -> Result<Option<Tls>, CommandError> {
        let is_asked_for = self.tls
            || self.tls_ca.is_some()
            || self.tls_cert.is_some()
            || self.tls_server_name.is_some();
        if !is_asked_for {
            return Ok(None);
        }
        let mut tls = Tls::new();
        if let Some(roots) = &self.tls_ca {
            tls = tls.roots(read(roots)?);
        }
        if let (Some(certificate), Some(key)) = (&self.tls_cert, &self.tls_key) {
            tls = tls.identity(read(certificate)?, read(key)?);
        }
        if let Some(name) = &self.tls_server_name {
            tls = tls.server_name(name);
        }
        Ok(Some(tls))
    }
}

/// The file is read again for each call, so that the client follows a rotation.
fn with_token_file(builder: Builder, path: &Path) -> Result<Builder, CommandError> {
    let first_token = |path: &Path| Tokens::load(path).map(|tokens| tokens.first().to_owned());
    let token = first_token(path).map_err(|cause| CommandError::new(Exit::Failed, cause))?;
    // A pipe can be read only once.
    if !path.is_file() {
        return Ok(builder.token(token));
    }
    let path = path.to_owned();
    Ok(builder.token_source(move || future::ready(first_token(&path).map_err(io::Error::other))))
}

fn read(path: &Path) -> Result<String, CommandError> {
    fs::read_to_string(path).map_err(|cause| {
        CommandError::new(Exit::Failed, format!("cannot read {}: {cause}", path.display()))
    })
}
