//! Who may call.

mod tls;
mod tokens;

pub use tls::Tls;
pub use tokens::Tokens;
