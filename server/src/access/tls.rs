//! TLS, and mutual TLS.

use std::{fmt, path::Path, sync::Arc};

use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        RootCertStore, ServerConfig,
        crypto::{CryptoProvider, aws_lc_rs},
        pki_types::{CertificateDer, PrivateKeyDer, pem, pem::PemObject},
        server::{WebPkiClientVerifier, danger::ClientCertVerifier},
    },
};

use crate::Error;

/// The server's certificate and key, and whose client certificates it accepts.
#[derive(Clone)]
pub struct Tls(pub(crate) TlsAcceptor);

impl Tls {
    /// Reads PEM files. With `client_ca`, only clients with a certificate from it can connect.
    pub fn load(certificate: &Path, key: &Path, client_ca: Option<&Path>) -> Result<Self, Error> {
        let provider = Arc::new(aws_lc_rs::default_provider());
        let chain = read_certificates("certificate", certificate)?;
        let private = PrivateKeyDer::from_pem_file(key).map_err(|e| unreadable("key", key, e))?;
        let verifier = match client_ca {
            Some(path) => client_verifier(path, provider.clone())?,
            None => WebPkiClientVerifier::no_client_auth(),
        };
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(Error::new)?
            .with_client_cert_verifier(verifier)
            .with_single_cert(chain, private)
            .map_err(|cause| {
                let cause = format!("it does not work with the key {key:?}: {cause}");
                Error::in_file("certificate", certificate, cause)
            })?;
        config.alpn_protocols = vec![b"h2".to_vec()];
        Ok(Self(Arc::new(config).into()))
    }
}

impl fmt::Debug for Tls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tls").finish_non_exhaustive()
    }
}

fn client_verifier(
    path: &Path,
    provider: Arc<CryptoProvider>,
) -> Result<Arc<dyn ClientCertVerifier>, Error> {
    const ROLE: &str = "client CA";
    let mut roots = RootCertStore::empty();
    for root in read_certificates(ROLE, path)? {
        roots.add(root).map_err(|cause| Error::in_file(ROLE, path, cause))?;
    }
    WebPkiClientVerifier::builder_with_provider(roots.into(), provider)
        .build()
        .map_err(|cause| Error::in_file(ROLE, path, cause))
}

fn read_certificates(role: &str, path: &Path) -> Result<Vec<CertificateDer<'static>>, Error> {
    match CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(certificates) if certificates.is_empty() => Err(pem::Error::NoItemsFound),
        read => read,
    }
    .map_err(|cause| unreadable(role, path, cause))
}

fn unreadable(role: &str, path: &Path, cause: pem::Error) -> Error {
    match cause {
        pem::Error::Io(cause) => Error::in_file(role, path, cause),
        pem::Error::NoItemsFound => Error::in_file(role, path, "it holds none in PEM form"),
        // The other causes quote the file, which may be a key.
        _ => Error::in_file(role, path, "its PEM is damaged"),
    }
}
