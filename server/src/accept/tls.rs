//! TLS handshakes, with the certificates that are in force at the time.

use std::{future::pending, time::Duration};

use tokio::{sync::watch, time::timeout};
use tokio_rustls::rustls::pki_types::{CertificateDer, UnixTime};

use super::{
    HANDSHAKE_TIMEOUT,
    socket::{Io, linger},
};
use crate::{
    Tls, access,
    resources::{CallerId, Connection, Peer, Resources},
};

/// A client's certificate, which was trusted at the handshake.
pub(super) struct ClientCertificate {
    chain: Vec<CertificateDer<'static>>,
    /// The time of the handshake.
    since: UnixTime,
    /// How long the certificate was still valid then.
    pub(super) time_left: Duration,
    tls: watch::Receiver<Tls>,
}

/// Secures the socket, and names the connection after the client's certificate if it has one. Returns
/// `None` if the handshake fails.
pub(super) async fn accept(
    socket: Box<dyn Io>,
    mut tls: watch::Receiver<Tls>,
    connection: &Connection,
    resources: &Resources,
) -> Option<(Box<dyn Io>, Option<ClientCertificate>)> {
    let handshake = tls.borrow_and_update().acceptor.accept(socket).into_fallible();
    let stream = match timeout(HANDSHAKE_TIMEOUT, handshake).await {
        Ok(Ok(stream)) => stream,
        Ok(Err((error, socket))) => {
            // A socket that just closes, as a balancer's check does, is not a refusal.
            match error.get_ref().and_then(|inner| inner.downcast_ref()) {
                Some(refusal) => {
                    resources.metrics.count_refusal("tls");
                    connection.log().refused("tls", &access::explain(refusal));
                }
                None => connection.log().connection_failed(&error.to_string()),
            }
            linger(socket).await;
            return None;
        }
        Err(_) => {
            connection.log().connection_failed("the TLS handshake timed out");
            return None;
        }
    };
    let chain = stream.get_ref().1.peer_certificates().map(<[_]>::to_vec);
    if let Some([leaf, ..]) = chain.as_deref()
        && let Some(subject) = access::subject(leaf)
    {
        connection.set_peer(Peer {
            id: CallerId::named(&subject),
            caller: resources.callers.get(&subject),
            has_certificate: true,
        });
    }
    Some((Box::new(stream), chain.map(|chain| ClientCertificate::new(chain, tls))))
}

impl ClientCertificate {
    fn new(chain: Vec<CertificateDer<'static>>, tls: watch::Receiver<Tls>) -> Self {
        let expiry = access::expiry(&chain).unwrap_or(u64::MAX);
        // The certificate may have expired since it was checked, a moment ago.
        let since = UnixTime::now().as_secs().min(expiry);
        let time_left = Duration::from_secs((expiry - since).saturating_add(1));
        Self {
            chain,
            since: UnixTime::since_unix_epoch(Duration::from_secs(since)),
            time_left,
            tls,
        }
    }

    /// Resolves when the authorities have changed so that the handshake would have failed. The time
    /// of the handshake counts, so that a change which removes nothing disturbs nobody.
    pub(super) async fn distrusted(mut self) {
        while self.tls.changed().await.is_ok() {
            if !self.tls.borrow_and_update().trusts(&self.chain, self.since) {
                return;
            }
        }
        pending().await
    }
}
