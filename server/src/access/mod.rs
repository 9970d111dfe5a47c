//! Who may call: tokens and TLS, and the files that they come from.

mod client_certificates;
mod file;
mod reload;
mod tls;
mod tokens;

pub(crate) use self::{
    client_certificates::{expiry, explain, subject},
    reload::keep_up_to_date,
    tls::warn_of_expiry,
    tokens::Token,
};
pub use self::{tls::Tls, tokens::Tokens};
