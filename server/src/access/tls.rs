//! The server's side of TLS and of mutual TLS, made from PEM files.

use std::{
    fmt,
    path::Path,
    sync::Arc,
    time::{Duration, SystemTime},
};

use tokio::{sync::watch, time::timeout};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        RootCertStore, ServerConfig,
        crypto::{CryptoProvider, aws_lc_rs},
        pki_types::{CertificateDer, PrivateKeyDer, UnixTime, pem, pem::PemObject},
        server::{NoServerSessionStorage, WebPkiClientVerifier, danger::ClientCertVerifier},
    },
};
use x509_parser::{parse_x509_certificate, x509::X509Version};

use super::{file::File, reload::Reload};
use crate::Error;

const DAY: Duration = Duration::from_secs(24 * 3600);
/// From so many days before the certificate expires, the log warns once a day.
const WARNING_DAYS: i64 = 14;

pub(super) const ADD_EXTENSIONS: &str = "it is an X.509 version 1 certificate, with no extensions; \
    issue it again with a subjectAltName (with openssl x509, pass -extfile or -copy_extensions copy)";
pub(super) const ISSUE_A_LEAF: &str = "it is marked as an authority (CA:TRUE), as openssl marks \
    self-signed ones; issue one with basicConstraints=CA:FALSE";

/// The server's certificate and key, and whose client certificates it accepts.
#[derive(Clone)]
pub struct Tls {
    pub(crate) acceptor: TlsAcceptor,
    verifier: Arc<dyn ClientCertVerifier>,
    files: Vec<File>,
    /// When the certificate expires, in seconds since 1970.
    expiry: Option<i64>,
    /// Whether the certificate is marked as an authority, which Rust clients refuse.
    is_authority: bool,
}

impl Tls {
    /// Reads PEM files. With `client_ca`, only clients with a certificate from it can connect.
    ///
    /// ```
    /// use treecolor_server::{Config, Tls};
    ///
    /// let mut config = Config::default();
    /// match Tls::load("server.pem".as_ref(), "server.key".as_ref(), None) {
    ///     Ok(tls) => config.tls = Some(tls),
    ///     Err(error) => assert!(error.to_string().contains("server.pem")),
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if a file cannot be read or holds no unencrypted PEM, if the key does not belong to the
    /// certificate, or if the certificate is of X.509 version 1.
    pub fn load(certificate: &Path, key: &Path, client_ca: Option<&Path>) -> Result<Self, Error> {
        let mut files = vec![File::read("certificate", certificate)?, File::read("key", key)?];
        if let Some(client_ca) = client_ca {
            files.push(File::read("client CA", client_ca)?);
        }
        Self::from_files(files)
    }

    /// Whether a client could have connected at that `time` with this chain.
    pub(crate) fn trusts(&self, chain: &[CertificateDer<'_>], time: UnixTime) -> bool {
        chain.split_first().is_some_and(|(leaf, intermediates)| {
            self.verifier.verify_client_cert(leaf, intermediates, time).is_ok()
        })
    }

    pub(crate) fn expiry(&self) -> Option<i64> {
        self.expiry
    }
}

impl Reload for Tls {
    const NAME: &str = "tls";

    fn files(&self) -> Vec<File> {
        self.files.clone()
    }

    fn from_files(files: Vec<File>) -> Result<Self, Error> {
        let [certificate, key, client_ca @ ..] = &files[..] else {
            return Err(Error::new("TLS needs a certificate and a key"));
        };
        let chain = certificates(certificate)?;
        let private =
            PrivateKeyDer::from_pem_slice(&key.bytes).map_err(|cause| unreadable(key, cause))?;
        let leaf = chain.first().and_then(|leaf| Some(parse_x509_certificate(leaf).ok()?.1));
        if leaf.as_ref().is_some_and(|leaf| leaf.version() == X509Version::V1) {
            return Err(certificate.error(ADD_EXTENSIONS));
        }
        let expiry = leaf.as_ref().map(|leaf| leaf.validity().not_after.timestamp());
        let is_authority = leaf.is_some_and(|leaf| leaf.is_ca());

        let provider = Arc::new(aws_lc_rs::default_provider());
        let verifier = match client_ca.first() {
            Some(client_ca) => client_verifier(client_ca, provider.clone())?,
            None => WebPkiClientVerifier::no_client_auth(),
        };
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(Error::new)?
            .with_client_cert_verifier(verifier.clone())
            .with_single_cert(chain, private)
            .map_err(|cause| {
                certificate
                    .error(format!("it does not work with the key {:?}: {cause}", key.path()))
            })?;
        // rustls does not check the client's certificate when a session is resumed, so one that has
        // expired could open connections for ever.
        if verifier.offer_client_auth() {
            config.session_storage = Arc::new(NoServerSessionStorage {});
        }
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(Self { acceptor: Arc::new(config).into(), verifier, files, expiry, is_authority })
    }

    fn log_warnings(&self) {
        if self.is_authority {
            tracing::warn!("Rust clients will refuse the certificate: {ISSUE_A_LEAF}");
        }
    }
}

impl fmt::Debug for Tls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tls").finish_non_exhaustive()
    }
}

/// Warns if the certificate is about to expire. It looks now, whenever it is replaced, and once a day.
pub(crate) async fn warn_of_expiry(mut tls: watch::Receiver<Tls>) {
    loop {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed();
        let seconds_left = tls.borrow_and_update().expiry.map(|expiry| expiry - now);
        match seconds_left.map(|seconds| seconds.div_euclid(DAY.as_secs().cast_signed())) {
            Some(..0) => tracing::error!("the certificate has expired; replace its file"),
            Some(days_left @ ..WARNING_DAYS) => {
                tracing::warn!(days_left, "the certificate is about to expire; replace its file");
            }
            _ => {}
        }
        if let Ok(Err(_closed)) = timeout(DAY, tls.changed()).await {
            return;
        }
    }
}

fn client_verifier(
    file: &File,
    provider: Arc<CryptoProvider>,
) -> Result<Arc<dyn ClientCertVerifier>, Error> {
    let mut roots = RootCertStore::empty();
    for root in certificates(file)? {
        roots.add(root).map_err(|cause| file.error(cause))?;
    }
    let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider);
    verifier.build().map_err(|cause| file.error(cause))
}

fn certificates(file: &File) -> Result<Vec<CertificateDer<'static>>, Error> {
    let read: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&file.bytes).collect();
    match read {
        Ok(certificates) if certificates.is_empty() => {
            Err(unreadable(file, pem::Error::NoItemsFound))
        }
        Ok(certificates) => Ok(certificates),
        Err(cause) => Err(unreadable(file, cause)),
    }
}

fn unreadable(file: &File, cause: pem::Error) -> Error {
    match cause {
        pem::Error::NoItemsFound => file.error("it holds none in unencrypted PEM form"),
        // The other causes quote the file, which may be a key.
        _ => file.error("its PEM is damaged"),
    }
}
