//! Ports, certificates and games.

use std::{fs, net::SocketAddr, path::PathBuf};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;
use tokio::net::TcpSocket;
use treecolor_client::{Answer, Game, Tree};

/// A loopback port that no other test can be given. It refuses connections until a server takes it.
pub struct Port(TcpSocket);

impl Port {
    pub fn reserve() -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_reuseaddr(true).unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        Self(socket)
    }

    pub fn address(&self) -> SocketAddr {
        self.0.local_addr().unwrap()
    }
}

/// A folder with `ca.pem`, and `server` and `client` certificates and keys that it signed. The
/// `foreign` ones come from another authority.
pub struct Credentials(TempDir);

impl Credentials {
    #[expect(clippy::new_without_default, reason = "each call makes new keys")]
    pub fn new() -> Self {
        let credentials = Self(TempDir::new().unwrap());
        for (authority, holders) in
            [("ca", &["server", "client"][..]), ("foreign-ca", &["foreign"])]
        {
            let mut params = CertificateParams::default();
            params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
            params.distinguished_name.push(DnType::CommonName, authority);
            let issuer =
                CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
            credentials.write(&format!("{authority}.pem"), &issuer.pem());
            for holder in holders {
                let key = KeyPair::generate().unwrap();
                let params =
                    CertificateParams::new(["127.0.0.1".to_owned(), "solver.test".to_owned()]);
                let certificate = params.unwrap().signed_by(&key, &issuer).unwrap();
                credentials.write(&format!("{holder}.pem"), &certificate.pem());
                credentials.write(&format!("{holder}.key"), &key.serialize_pem());
            }
        }
        credentials
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) -> PathBuf {
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }
}

/// A complete tree opened at its last leaf, so that the second player takes all the rest.
pub fn complete(nodes: i32) -> Game {
    Game::new(Tree::level_order(1..=nodes), nodes)
}

/// The game at `index` of a long stream. Neighbours have different answers.
pub fn numbered(index: u64) -> Game {
    complete((index % 97) as i32 + 1).id(index.to_string())
}

#[track_caller]
pub fn assert_numbered(answer: Option<Answer>, index: u64) {
    let answer = answer.expect("an answer");
    assert_eq!(answer.index, index);
    assert_eq!(answer.id, index.to_string());
    assert_eq!(u64::from(answer.result.unwrap().score().second), index % 97);
}
