//! TLS handshakes, with the certificates that are in force at the time.

use std::{io, sync::Arc};

use tokio::sync::watch;
use tokio_rustls::{
    TlsAcceptor,
    rustls::{self, CertificateError, pki_types::CertificateDer},
};
use x509_parser::parse_x509_certificate;

use super::tls::{ADD_EXTENSIONS, ISSUE_A_LEAF, Tls};
use crate::{callers::Callers, connection_info::ClientSubject, http2::TlsSource, metrics::Metrics};

#[derive(Debug)]
pub(crate) struct CurrentTls {
    pub(crate) tls: watch::Receiver<Tls>,
    pub(crate) callers: Arc<Callers>,
    pub(crate) metrics: Arc<Metrics>,
}

impl TlsSource for CurrentTls {
    fn acceptor(&self) -> TlsAcceptor {
        self.tls.borrow().acceptor.clone()
    }

    fn subject(&self, certificate: &CertificateDer<'_>) -> Option<ClientSubject> {
        let subject = parse_x509_certificate(certificate).ok()?.1.subject().to_string();
        (!subject.is_empty()).then(|| ClientSubject(subject.into()))
    }

    /// A socket that just closes, as a balancer's check does, is not a refusal.
    fn report_failure(&self, error: &io::Error) {
        const CAUSE: &str = "tls";
        tracing::debug!(%error, "TLS failed");
        if let Some(error) = error.get_ref().and_then(|inner| inner.downcast_ref()) {
            self.metrics.count_refusal(CAUSE);
            self.callers.get("anonymous").log_refusal(CAUSE, &explain(error));
        }
    }
}

fn explain(error: &rustls::Error) -> String {
    let advice = match error {
        rustls::Error::NoCertificatesPresented => "it is missing, and --tls-client-ca requires one",
        rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer) => {
            "it was not issued by an authority in --tls-client-ca"
        }
        // rustls has no variants for these, and passes on the names that webpki gives them.
        rustls::Error::InvalidCertificate(cause) => match format!("{cause:?}") {
            name if name.contains("CaUsedAsEndEntity") => ISSUE_A_LEAF,
            name if name.contains("UnsupportedCertVersion") => ADD_EXTENSIONS,
            _ => return format!("the client's certificate is refused: {cause}"),
        },
        rustls::Error::InvalidMessage(_) => return "the client does not speak TLS".to_owned(),
        _ => return format!("the TLS handshake failed: {error}"),
    };
    format!("the client's certificate is refused: {advice}")
}
