//! The settings that a client runs under.

use std::time::Duration;

/// The cap on every duration that a user sets. Adding it to an instant cannot overflow.
pub(crate) const CENTURY: Duration = Duration::from_secs(100 * 365 * 24 * 3600);

/// Each field is described at the `Builder` method of the same name.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub(crate) compression: Option<Compression>,
    pub(crate) connect_timeout: Duration,
    pub(crate) deadline: Option<Duration>,
    pub(crate) retry_for: Duration,
    pub(crate) max_games_in_flight: usize,
    pub(crate) max_bytes_in_flight: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            compression: None,
            connect_timeout: Duration::from_secs(5),
            deadline: None,
            retry_for: Duration::from_secs(30),
            max_games_in_flight: 4096,
            max_bytes_in_flight: 32 << 20,
        }
    }
}

/// How [`Builder::compression`](crate::Builder::compression) compresses requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// The gzip format.
    Gzip,
    /// The Zstandard format.
    Zstd,
}

/// A setting that the message of an error points to.
///
/// It displays as the method that sets it.
/// [`Error::with_setting_names`](crate::Error::with_setting_names) puts in names of your own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[non_exhaustive]
pub enum Setting {
    /// Whether TLS is used.
    #[strum(to_string = "Builder::tls")]
    Tls,
    /// The authorities that the client trusts.
    #[strum(to_string = "Tls::roots")]
    TlsRoots,
    /// The client's certificate and key.
    #[strum(to_string = "Tls::identity")]
    TlsIdentity,
    /// The name that the server's certificate must have.
    #[strum(to_string = "Tls::server_name")]
    TlsServerName,
    /// How requests are compressed.
    #[strum(to_string = "Builder::compression")]
    Compression,
}
