//! Who is calling: a token's name, else a certificate's subject, else a token, else an address.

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
