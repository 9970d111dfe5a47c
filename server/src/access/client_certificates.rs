//! What a client's certificate says, and why one is refused.

use tokio_rustls::rustls::{self, CertificateError, pki_types::CertificateDer};
use x509_parser::parse_x509_certificate;

use super::tls::{ADD_EXTENSIONS, ISSUE_A_LEAF};

/// The name that a certificate gives its holder, unless that is empty.
pub(crate) fn subject(certificate: &CertificateDer<'_>) -> Option<String> {
    let (_, certificate) = parse_x509_certificate(certificate).ok()?;
    let subject = certificate.subject().to_string();
    Some(subject).filter(|subject| !subject.is_empty())
}

/// When the first certificate of a chain expires, in seconds since 1970.
pub(crate) fn expiry(chain: &[CertificateDer<'_>]) -> Option<u64> {
    let (_, certificate) = parse_x509_certificate(chain.first()?).ok()?;
    certificate.validity().not_after.timestamp().try_into().ok()
}

/// Says why a handshake failed, and what to do where that is known.
pub(crate) fn explain(error: &rustls::Error) -> String {
    let advice = match error {
        rustls::Error::NoCertificatesPresented => "it is missing, and --tls-client-ca requires one",
        rustls::Error::InvalidCertificate(cause) => match advice(cause) {
            Some(advice) => advice,
            None => return format!("the client's certificate is refused: {cause}"),
        },
        rustls::Error::InvalidMessage(_) => return "the client does not speak TLS".to_owned(),
        _ => return format!("the TLS handshake failed: {error}"),
    };
    format!("the client's certificate is refused: {advice}")
}

fn advice(cause: &CertificateError) -> Option<&'static str> {
    Some(match cause {
        CertificateError::UnknownIssuer => "it was not issued by an authority in --tls-client-ca",
        CertificateError::Expired | CertificateError::ExpiredContext { .. } => {
            "it has expired; issue a new one"
        }
        // rustls has no variants for these, and passes on webpki's error.
        CertificateError::Other(other) => match other.0.downcast_ref()? {
            webpki::Error::CaUsedAsEndEntity => ISSUE_A_LEAF,
            webpki::Error::UnsupportedCertVersion => ADD_EXTENSIONS,
            _ => return None,
        },
        _ => return None,
    })
}
