//! Tells who is calling.
//!
//! The caller is the first of these that the call has: a token's name, a certificate's subject, a token
//! without a name, or an address.

use crate::{
    access::Token,
    observe::Callers,
    resources::{CallerId, Connection, Peer},
};

pub(crate) fn identify(token: Option<&Token>, connection: &Connection, callers: &Callers) -> Peer {
    let peer = connection.peer();
    match token {
        Some(Token { name: Some(name), .. }) => {
            Peer { id: CallerId::named(name), caller: callers.get(name), ..peer }
        }
        Some(token) if !peer.has_certificate => {
            Peer { id: CallerId::with_token(&token.secret), caller: callers.get("unnamed"), ..peer }
        }
        _ => peer,
    }
}
