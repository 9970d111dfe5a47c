//! The flags of `treecolor serve`.

use std::{path::PathBuf, time::Duration};

use bytesize::ByteSize;
use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use tracing::level_filters::LevelFilter;
use treecolor_server::{Config, Error, Tls, Tokens};

use super::log::LogFormat;
use crate::flags::{count, size, time};

const EXAMPLES: &str = "\
Examples:
  treecolor serve
  treecolor serve --listen 0.0.0.0:50051 --tls-cert cert.pem --tls-key key.pem --token-file tokens";

/// Run the gRPC server
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Where to listen: HOST:PORT or unix:PATH. Beyond loopback it takes --token-file, --tls-client-ca or --allow-anonymous
    #[arg(long, env = "TREECOLOR_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:50051")]
    pub(super) listen: String,
    /// Serve /metrics and /healthz here, without access control
    #[arg(long, env = "TREECOLOR_METRICS_LISTEN", value_name = "ADDR")]
    pub(super) metrics_listen: Option<String>,
    /// The form of the log, which goes to standard error
    #[arg(long, env = "TREECOLOR_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    pub(super) log_format: LogFormat,
    /// How much to log
    #[arg(long, env = "TREECOLOR_LOG_LEVEL", value_name = "LEVEL", value_parser = log_level(), ignore_case = true, default_value = "info")]
    pub(super) log_level: LevelFilter,
    /// Log a game that takes longer, from its first byte until its reply is ready
    #[arg(long, env = "TREECOLOR_LOG_SLOW", value_name = "TIME", value_parser = humantime::parse_duration, default_value = "1s")]
    log_slow: Duration,
    #[command(flatten)]
    access: AccessFlags,
    #[command(flatten)]
    limits: LimitFlags,
}

fn log_level() -> impl TypedValueParser<Value = LevelFilter> {
    let names = PossibleValuesParser::new(["off", "error", "warn", "info", "debug"]);
    names.try_map(|name| name.parse::<LevelFilter>())
}

fn time_or_never(text: &str) -> Result<Duration, &'static str> {
    if text.eq_ignore_ascii_case("never") {
        return Ok(Duration::MAX);
    }
    time(text).or(Err("give a time above 0, such as 5m, or never"))
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Access")]
struct AccessFlags {
    /// Serve TLS with this PEM certificate chain
    #[arg(long, env = "TREECOLOR_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The PEM key of --tls-cert
    #[arg(long, env = "TREECOLOR_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Require a client certificate from an authority in this PEM file
    #[arg(long, env = "TREECOLOR_TLS_CLIENT_CA", value_name = "FILE", requires = "tls_cert")]
    tls_client_ca: Option<PathBuf>,
    /// Require one of this file's tokens on every call but health. A line is TOKEN or TOKEN NAME
    #[arg(long, env = "TREECOLOR_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Listen beyond loopback with no access control
    #[arg(long, env = "TREECOLOR_ALLOW_ANONYMOUS", value_parser = BoolishValueParser::new())]
    allow_anonymous: bool,
    /// Take tokens without TLS beyond loopback, behind a mesh or a proxy that does the TLS
    #[arg(long, env = "TREECOLOR_ALLOW_PLAINTEXT", value_parser = BoolishValueParser::new())]
    allow_plaintext: bool,
    /// Let web pages from this origin call, such as https://example.org, or * for all. It may be repeated
    #[arg(long, env = "TREECOLOR_ALLOW_ORIGIN", value_name = "ORIGIN", value_delimiter = ',')]
    #[allow(rustdoc::bare_urls, reason = "this is the text of --help")]
    allow_origin: Vec<String>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
struct LimitFlags {
    /// Reject a tree with more nodes
    #[arg(long, env = "TREECOLOR_MAX_NODES", value_name = "N", value_parser = count(), default_value = "20000000")]
    max_nodes: usize,
    /// Reject a request whose rated moves, line or board would be longer
    #[arg(long, env = "TREECOLOR_MAX_LISTED_MOVES", value_name = "N", default_value = "1000000")]
    max_listed_moves: usize,
    /// End a call that sends a larger message, before or after decompression
    #[arg(long, env = "TREECOLOR_MAX_MESSAGE_SIZE", value_name = "SIZE", value_parser = size, default_value = "256MiB")]
    max_message_size: usize,
    /// The most memory that the process takes [default: what its container or machine has, less a margin]
    #[arg(long, env = "TREECOLOR_MAX_MEMORY", value_name = "SIZE", value_parser = size)]
    max_memory: Option<usize>,
    /// The memory that large requests and their replies share [default: half of --max-memory, at most 2GiB]
    #[arg(long, env = "TREECOLOR_MEMORY_BUDGET", value_name = "SIZE", value_parser = size)]
    memory_budget: Option<usize>,
    /// End a call that holds budget and moves next to no bytes, or that waits for budget, for this long
    #[arg(long, env = "TREECOLOR_STALL_TIMEOUT", value_name = "TIME", value_parser = time, default_value = "30s")]
    stall_timeout: Duration,
    /// The most open connections. A new one evicts one that has no calls [default: one for each 400KiB of --max-memory]
    #[arg(long, env = "TREECOLOR_MAX_CONNECTIONS", value_name = "N", value_parser = count())]
    max_connections: Option<usize>,
    /// Send GOAWAY to a connection of up to this age, so that a TCP proxy can move its client to a new replica
    #[arg(long, env = "TREECOLOR_MAX_CONNECTION_AGE", value_name = "TIME", value_parser = time_or_never, default_value = "never")]
    max_connection_age: Duration,
    /// The most calls open at once. A caller may have three quarters of what the others leave [default: one for each 128KiB of --max-memory, at most 8192]
    #[arg(long, env = "TREECOLOR_MAX_STREAMS", value_name = "N", value_parser = count())]
    max_streams: Option<usize>,
    /// Exit within this time of SIGTERM or Ctrl-C
    #[arg(long, env = "TREECOLOR_DRAIN_TIMEOUT", value_name = "TIME", value_parser = humantime::parse_duration, default_value = "10s")]
    drain_timeout: Duration,
}

impl Args {
    /// What keeps the server from listening beyond loopback, if anything does.
    pub(super) fn objection_to_public(&self) -> Option<&'static str> {
        let access = &self.access;
        let has_tokens = access.token_file.is_some();
        let is_guarded = has_tokens || access.tls_client_ca.is_some();
        if !is_guarded && !access.allow_anonymous {
            return Some(
                "guard it with --token-file or --tls-client-ca, or pass --allow-anonymous",
            );
        }
        let tokens_are_exposed = has_tokens && access.tls_cert.is_none();
        if tokens_are_exposed && !access.allow_plaintext {
            return Some(
                "tokens would cross the network in the clear, so give --tls-cert and --tls-key, or \
                 pass --allow-plaintext if a mesh or a proxy does the TLS",
            );
        }
        None
    }

    /// Warns of each limit that was asked for, but that the server cannot have.
    pub(super) fn warn_of_lowered_limits(&self, connections: usize, budget: usize) {
        if self.limits.max_connections.is_some_and(|asked| asked > connections) {
            tracing::warn!(
                "--max-connections is lowered to {connections}, to fit --max-memory and the hard \
                 limit on open files (ulimit -Hn)"
            );
        }
        if self.limits.memory_budget.is_some_and(|asked| asked > budget) {
            let budget = ByteSize(budget as u64).display().iec();
            tracing::warn!("--memory-budget is lowered to {budget}, to fit --max-memory");
        }
    }

    /// `available` is the default of `--max-memory`.
    pub(super) fn config(&self, available: Option<usize>) -> Result<Config, Error> {
        let Self { access, limits, .. } = self;
        let memory = limits.max_memory.or(available);
        let mut config = memory.map_or_else(Config::default, Config::for_memory);
        config.max_nodes = limits.max_nodes;
        config.max_listed_moves = limits.max_listed_moves;
        config.max_message_size = limits.max_message_size;
        config.memory_budget = limits.memory_budget.unwrap_or(config.memory_budget);
        config.stall_timeout = limits.stall_timeout;
        config.max_connections = limits.max_connections.unwrap_or(config.max_connections);
        config.max_connection_age = limits.max_connection_age;
        config.log_slow = self.log_slow;
        config.max_streams = limits.max_streams.unwrap_or(config.max_streams);
        config.drain_timeout = limits.drain_timeout;
        config.allowed_origins.clone_from(&access.allow_origin);
        config.tokens = access.token_file.as_deref().map(Tokens::load).transpose()?;
        if let (Some(certificate), Some(key)) = (&access.tls_cert, &access.tls_key) {
            config.tls = Some(Tls::load(certificate, key, access.tls_client_ca.as_deref())?);
        }
        Ok(config)
    }
}

#[cfg(test)]
mod tests {
    use clap::{Args as _, Command, FromArgMatches};

    use super::*;

    #[test]
    fn the_defaults_are_the_librarys_and_every_flag_has_its_variable() {
        let command = Args::augment_args(Command::new("serve"));
        for flag in command.get_arguments() {
            let name = flag.get_long().unwrap().to_uppercase().replace('-', "_");
            assert_eq!(flag.get_env().unwrap().to_str().unwrap(), format!("TREECOLOR_{name}"));
        }
        let args = Args::from_arg_matches(&command.get_matches_from(["serve"])).unwrap();
        assert_eq!(format!("{:?}", args.config(None).unwrap()), format!("{:?}", Config::default()));
    }

    #[test]
    fn a_public_address_needs_access_control_and_tokens_need_tls() {
        for (flags, objection) in [
            ("", "--allow-anonymous"),
            ("--allow-plaintext", "--allow-anonymous"),
            ("--token-file t", "--allow-plaintext"),
            ("--token-file t --allow-anonymous", "--allow-plaintext"),
            ("--token-file t --allow-plaintext", "none"),
            ("--token-file t --tls-cert c --tls-key k", "none"),
            ("--tls-client-ca a --tls-cert c --tls-key k", "none"),
            ("--allow-anonymous", "none"),
        ] {
            let words = ["serve"].into_iter().chain(flags.split_whitespace());
            let matches = Args::augment_args(Command::new("serve")).get_matches_from(words);
            let found = Args::from_arg_matches(&matches).unwrap().objection_to_public();
            assert!(found.unwrap_or("none").contains(objection), "{flags}: {found:?}");
        }
    }

    #[test]
    fn each_limit_sets_its_own_field() {
        let line = "serve --max-nodes 1 --max-listed-moves 2 --max-message-size 3MiB \
                    --memory-budget 4MiB --stall-timeout 5s --max-connections 6 --max-streams 7 \
                    --drain-timeout 8s --max-memory 9GiB --max-connection-age 10s --log-slow 11s";
        let matches = Args::augment_args(Command::new("serve")).get_matches_from(line.split(' '));
        let config = Args::from_arg_matches(&matches).unwrap().config(Some(1)).unwrap();
        assert_eq!([config.max_nodes, config.max_listed_moves], [1, 2]);
        assert_eq!([config.max_message_size, config.memory_budget], [3 << 20, 4 << 20]);
        assert_eq!([config.max_connections, config.max_streams], [6, 7]);
        assert_eq!([config.stall_timeout, config.drain_timeout], [5, 8].map(Duration::from_secs));
        assert_eq!([config.max_connection_age, config.log_slow], [10, 11].map(Duration::from_secs));
        assert_eq!(config.max_memory, Some(9 << 30));
    }

    #[test]
    fn the_budget_follows_from_the_memory_that_is_available() {
        let matches = Args::augment_args(Command::new("serve")).get_matches_from(["serve"]);
        let args = Args::from_arg_matches(&matches).unwrap();
        let budget = |mib: usize| args.config(Some(mib << 20)).unwrap().memory_budget >> 20;
        assert_eq!([448, 4096, 20_000].map(budget), [224, 2048, 2048]);
    }
}
