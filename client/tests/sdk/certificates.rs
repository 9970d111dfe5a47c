//! Each mistake that people make with certificates gets an error that says what to do.

use std::sync::Arc;

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    date_time_ymd,
};
use tokio::{io::AsyncWriteExt, net::TcpListener};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        RootCertStore, ServerConfig,
        crypto::aws_lc_rs,
        pki_types::PrivateKeyDer,
        server::WebPkiClientVerifier,
        sign::{CertifiedKey, SingleCertAndKey},
    },
};
use treecolor_client::{Client, ErrorKind, Tls};

type CertificateMistake = fn(&mut CertificateParams);

const NONE: CertificateMistake = |_| {};
const EXPIRED: CertificateMistake = |params| params.not_after = date_time_ymd(2001, 1, 1);
const AUTHORITY: CertificateMistake =
    |params| params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);

struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    fn new() -> Self {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(rcgen::DnType::CommonName, "authority");
        AUTHORITY(&mut params);
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }

    fn issue(&self, mistake: CertificateMistake) -> (rcgen::Certificate, KeyPair) {
        let mut params = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
        mistake(&mut params);
        let key = KeyPair::generate().unwrap();
        (params.signed_by(&key, &self.0).unwrap(), key)
    }

    /// The error of a client with these settings, at a server that presents this certificate and
    /// wants one from this authority. It is a bare TLS server, which takes any certificate as its
    /// own.
    async fn error(&self, certificate: &[u8], key: &KeyPair, tls: Tls) -> String {
        let provider = Arc::new(aws_lc_rs::default_provider());
        let key = PrivateKeyDer::try_from(key.serialize_der()).unwrap();
        let key = provider.key_provider.load_private_key(key).unwrap();
        let own = SingleCertAndKey::from(CertifiedKey::new(vec![certificate.to_vec().into()], key));
        let mut roots = RootCertStore::empty();
        roots.add(self.0.der().clone()).unwrap();
        let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone());
        let config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_client_cert_verifier(verifier.build().unwrap())
            .with_cert_resolver(Arc::new(own));

        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let builder = Client::builder(listener.local_addr().unwrap().to_string()).tls(tls);
        tokio::spawn(async move {
            let accepting = TlsAcceptor::from(Arc::new(config)).accept(listener.accept().await?.0);
            let (_, mut socket) = accepting.into_fallible().await.unwrap_err();
            // Closing with unread input would reset the socket, and could destroy the alert.
            socket.shutdown().await?;
            tokio::io::copy(&mut socket, &mut tokio::io::sink()).await
        });
        let error = builder.connect().await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Refused, "{error}");
        error.to_string()
    }

    fn trusted(&self) -> Tls {
        Tls::new().roots(self.0.pem())
    }
}

#[tokio::test]
async fn a_mistake_in_the_servers_certificate_is_explained() {
    let authority = Authority::new();
    let mistakes: [(CertificateMistake, &str); 5] = [
        (AUTHORITY, "basicConstraints=CA:FALSE"),
        (EXPIRED, "server's certificate has expired; renew it"),
        (|params| params.not_before = date_time_ymd(3000, 1, 1), "not valid yet; check the clocks"),
        (|params| params.subject_alt_names.clear(), "subjectAltName"),
        (
            |params| params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth],
            "serverAuth",
        ),
    ];
    for (mistake, advice) in mistakes {
        let (certificate, key) = authority.issue(mistake);
        let error = authority.error(certificate.der(), &key, authority.trusted()).await;
        assert!(error.contains(advice), "{error}");
    }

    let (certificate, key) = authority.issue(NONE);
    let stranger = rcgen::generate_simple_self_signed([]).unwrap().cert;
    for (tls, advice) in [
        (Tls::new().roots(stranger.pem()), "; see Tls::roots"),
        (Authority::new().trusted(), "if the authority was made anew"),
        (authority.trusted().server_name("other.test"), "Tls::server_name"),
    ] {
        let error = authority.error(certificate.der(), &key, tls).await;
        assert!(error.contains(advice), "{error}");
    }

    // rcgen writes only version 3, so the version's number is changed in place.
    let mut old = certificate.der().to_vec();
    let at = old.windows(5).position(|bytes| bytes == [0xa0, 3, 2, 1, 2]).unwrap();
    old[at + 4] = 0;
    let error = authority.error(&old, &key, authority.trusted()).await;
    assert!(
        error.contains("without extensions") && error.contains("UnsupportedCertVersion"),
        "{error}"
    );
}

#[tokio::test]
async fn a_mistake_in_the_clients_certificate_is_explained() {
    let authority = Authority::new();
    let (certificate, key) = authority.issue(NONE);
    let with = |(own, key): (rcgen::Certificate, KeyPair)| {
        authority.trusted().identity(own.pem(), key.serialize_pem())
    };
    let for_servers: CertificateMistake =
        |params| params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    for (tls, advice) in [
        (authority.trusted(), "wants a client certificate"),
        (with(Authority::new().issue(NONE)), "--tls-client-ca"),
        (with(authority.issue(EXPIRED)), "client's certificate has expired"),
        (with(authority.issue(AUTHORITY)), "basicConstraints=CA:FALSE"),
        (with(authority.issue(for_servers)), "extendedKeyUsage=clientAuth"),
    ] {
        let error = authority.error(certificate.der(), &key, tls).await;
        assert!(error.contains(advice), "{error}");
    }
}

#[test]
fn a_key_of_another_certificate_is_explained_before_any_connection() {
    let authority = Authority::new();
    let tls = authority
        .trusted()
        .identity(authority.issue(NONE).0.pem(), authority.issue(NONE).1.serialize_pem());
    let error = Client::builder("127.0.0.1:1").tls(tls).connect_lazy().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidSetting);
    assert!(
        error.to_string().contains("give the key that the certificate was made for"),
        "{error}"
    );
}
