//! Who may call: tokens and TLS, and the files that they come from.

mod file;
mod handshakes;
mod reload;
mod tls;
mod tokens;

pub(crate) use self::{handshakes::CurrentTls, reload::keep_up_to_date, tls::warn_of_expiry};
pub use self::{tls::Tls, tokens::Tokens};
