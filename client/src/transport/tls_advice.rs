//! Saying what to do about a failed TLS handshake.

use std::io;

use tokio_rustls::rustls::{self, AlertDescription as Alert, CertificateError as Certificate};

use crate::{
    ErrorKind, Setting,
    failure::{Failure, FailureKind},
};

/// Turns a TLS error into a failure with advice, and returns `None` for any other error. The
/// message quotes the TLS library's own words, which are what people search for.
pub(super) fn failure_of(error: &io::Error) -> Option<Failure> {
    let cause = error.get_ref()?.downcast_ref::<rustls::Error>()?;
    // These two mean that bytes were damaged on the way, so another connection may work.
    if matches!(
        cause,
        rustls::Error::DecryptError | rustls::Error::AlertReceived(Alert::BadRecordMac)
    ) {
        return None;
    }
    let message = match advice(cause) {
        Some(advice) => format!("TLS failed: {advice} ({cause})"),
        None => format!("TLS failed: {cause}"),
    };
    let failure = Failure::new(FailureKind::Refused(ErrorKind::Refused), message);
    Some(failure.mended_by(setting(cause)).caused_by(cause.clone()))
}

/// The client's setting that the advice is about, if it is about one.
fn setting(cause: &rustls::Error) -> Option<Setting> {
    match cause {
        rustls::Error::InvalidCertificate(fault) => match fault {
            Certificate::UnknownIssuer | Certificate::BadSignature => Some(Setting::TlsRoots),
            Certificate::NotValidForName | Certificate::NotValidForNameContext { .. } => {
                Some(Setting::TlsServerName)
            }
            _ => None,
        },
        rustls::Error::AlertReceived(Alert::CertificateRequired) => Some(Setting::TlsIdentity),
        _ => None,
    }
}

fn advice(cause: &rustls::Error) -> Option<&'static str> {
    Some(match cause {
        rustls::Error::InvalidCertificate(fault) => return about_servers_certificate(fault),
        rustls::Error::AlertReceived(alert) => return about_alert(*alert),
        rustls::Error::InvalidMessage(_) => {
            "the server does not speak TLS; connect without it, or give the server a certificate"
        }
        rustls::Error::PeerIncompatible(_) => NOTHING_IN_COMMON,
        _ => return None,
    })
}

const NOTHING_IN_COMMON: &str =
    "the two ends have no TLS version or cipher in common; the server must offer TLS 1.2 or 1.3";

fn about_servers_certificate(fault: &Certificate) -> Option<&'static str> {
    Some(match fault {
        Certificate::UnknownIssuer => {
            "the server's certificate is not signed by an authority that the client trusts; trust \
             that authority's certificate, and have the server send any \
             intermediate certificates"
        }
        Certificate::BadSignature => {
            "the server's certificate was not signed by the key of the trusted authority of that \
             name; if the authority was made anew, trust its new certificate"
        }
        Certificate::NotValidForName | Certificate::NotValidForNameContext { .. } => {
            "the server's certificate is for another name; connect by a name that is in its \
             subjectAltName, or say which one to expect"
        }
        Certificate::Expired | Certificate::ExpiredContext { .. } => {
            "the server's certificate has expired; renew it, or correct this machine's clock"
        }
        Certificate::NotValidYet | Certificate::NotValidYetContext { .. } => {
            "the server's certificate is not valid yet; check the clocks of this machine and of \
             the one that made it"
        }
        Certificate::InvalidPurpose | Certificate::InvalidPurposeContext { .. } => {
            "the server's certificate is not for a server; make it again with \
             extendedKeyUsage=serverAuth"
        }
        Certificate::Other(other) => match other.0.downcast_ref()? {
            webpki::Error::CaUsedAsEndEntity => {
                "the server's certificate is an authority's, as `openssl req -x509` makes by \
                 default; make it again with basicConstraints=CA:FALSE, or use it to sign another \
                 one for the server"
            }
            webpki::Error::EndEntityUsedAsCa => {
                "the server's certificate is signed by one that is not an authority; make that one \
                 again with basicConstraints=CA:TRUE"
            }
            webpki::Error::UnsupportedCertVersion => {
                "the server's certificate was made without extensions (X.509 version 1); make it \
                 again with a subjectAltName that holds the server's name"
            }
            _ => return None,
        },
        _ => return None,
    })
}

/// Advice for a handshake that the server refused. The alert is all that it says of its reason.
fn about_alert(alert: Alert) -> Option<&'static str> {
    Some(match alert {
        Alert::CertificateRequired => "the server wants a client certificate; give one",
        Alert::UnknownCA | Alert::DecryptError => {
            "the client's certificate is not signed by an authority that the server trusts; use \
             one from the authority in the server's --tls-client-ca"
        }
        Alert::CertificateExpired => {
            "the client's certificate has expired or is not valid yet; renew it, or correct the \
             server's clock"
        }
        Alert::BadCertificate | Alert::UnsupportedCertificate | Alert::CertificateUnknown => {
            "the server cannot use the client's certificate; make it again with \
             basicConstraints=CA:FALSE and extendedKeyUsage=clientAuth"
        }
        Alert::NoApplicationProtocol => {
            "the server does not offer HTTP/2; check the address, or have the proxy offer h2 by ALPN"
        }
        Alert::ProtocolVersion | Alert::HandshakeFailure => NOTHING_IN_COMMON,
        _ => return None,
    })
}
