//! TLS settings: the authorities that the client trusts, and its own certificate.

use std::{fmt, sync::Arc};

use tokio_rustls::{
    TlsConnector,
    rustls::{
        self, CertificateError, ClientConfig, RootCertStore,
        crypto::aws_lc_rs,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
};

use crate::Error;

/// The TLS settings for [`Builder::tls`](crate::Builder::tls).
///
/// By default the system's roots are trusted, and the client has no certificate. A certificate or a
/// key that is unusable is reported when the client is made.
///
/// ```no_run
/// use std::fs::read;
/// use treecolor_client::{Client, Tls};
///
/// let tls = Tls::new().roots(read("ca.pem")?).identity(read("me.pem")?, read("me.key")?);
/// let client = Client::builder("solver.example.com:50051").tls(tls).connect_lazy()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Tls {
    roots: Option<Vec<u8>>,
    identity: Option<Identity>,
    pub(crate) server_name: Option<String>,
}

/// The client's certificate chain and key, in PEM form.
#[derive(Clone)]
struct Identity {
    chain: Vec<u8>,
    key: Vec<u8>,
}

impl Tls {
    /// Starts from the default settings, which trust the system's roots.
    pub fn new() -> Self {
        Self::default()
    }

    /// Trusts these PEM certificates instead of the system's.
    pub fn roots(mut self, pem: impl Into<Vec<u8>>) -> Self {
        self.roots = Some(pem.into());
        self
    }

    /// Presents this PEM certificate chain and key, for mutual TLS.
    pub fn identity(mut self, certificate: impl Into<Vec<u8>>, key: impl Into<Vec<u8>>) -> Self {
        self.identity = Some(Identity { chain: certificate.into(), key: key.into() });
        self
    }

    /// Expects this name in the server's certificate, instead of the address's host.
    pub fn server_name(mut self, name: impl Into<String>) -> Self {
        self.server_name = Some(name.into());
        self
    }

    pub(crate) fn connector(&self) -> Result<TlsConnector, Error> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(match &self.roots {
            Some(pem) => certificates(pem, "roots")?,
            None => rustls_native_certs::load_native_certs().certs,
        });
        if roots.is_empty() {
            return Err(Error::invalid_setting("there is no usable TLS root certificate to trust"));
        }
        let config = ClientConfig::builder_with_provider(aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()
            .map_err(Error::invalid_setting)?
            .with_root_certificates(roots);
        let mut config = match &self.identity {
            None => config.with_no_client_auth(),
            Some(Identity { chain, key }) => {
                let key = PrivateKeyDer::from_pem_slice(key).map_err(|_| {
                    Error::invalid_setting("the TLS key is not a private key in PEM form")
                })?;
                let chain = certificates(chain, "identity")?;
                config.with_client_auth_cert(chain, key).map_err(unusable_identity)?
            }
        };
        config.alpn_protocols = vec![b"h2".to_vec()];
        Ok(Arc::new(config).into())
    }
}

impl fmt::Debug for Tls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tls").field("server_name", &self.server_name).finish_non_exhaustive()
    }
}

fn unusable_identity(cause: rustls::Error) -> Error {
    let advice = match &cause {
        rustls::Error::InconsistentKeys(_) => "give the key that the certificate was made for",
        rustls::Error::InvalidCertificate(CertificateError::Other(other))
            if matches!(other.0.downcast_ref(), Some(webpki::Error::UnsupportedCertVersion)) =>
        {
            "the certificate was made without extensions (X.509 version 1); make it again with \
             extendedKeyUsage=clientAuth"
        }
        _ => "they must be an X.509 certificate and its RSA, ECDSA or Ed25519 key",
    };
    Error::invalid_setting(format!(
        "the client's TLS certificate and key do not work: {advice} ({cause})"
    ))
}

fn certificates(pem: &[u8], role: &str) -> Result<Vec<CertificateDer<'static>>, Error> {
    match CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>() {
        Ok(certificates) if !certificates.is_empty() => Ok(certificates),
        _ => {
            Err(Error::invalid_setting(format!("the TLS {role} must be certificates in PEM form")))
        }
    }
}
