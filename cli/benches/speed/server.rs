//! Starting the servers that are measured, and connecting to them.

use std::{fs, path::Path, process::Command};

use tempfile::TempDir;
use tonic::{
    Request,
    transport::{Certificate, Channel, ClientTlsConfig},
};

use crate::{argument, baselines::Baseline, cpu_clock::CpuClock, in_role, process::Process};

const TOKEN: &str = "a-token-that-serves-only-the-benchmark";

/// A server's process, which is killed when this is dropped.
pub struct Server {
    process: Process,
    pub endpoint: Endpoint,
    _credentials: Option<TempDir>,
}

/// What a client needs to call a server.
#[derive(Clone)]
pub struct Endpoint {
    pub address: String,
    /// The certificate of a server that wants TLS and a token.
    certificate: Option<String>,
}

impl Server {
    /// Runs `treecolor serve` with these flags.
    pub fn treecolor(binary: &Path, flags: &[&str]) -> Self {
        Self::start(serve(binary).args(flags))
    }

    /// Runs `treecolor serve` as it is deployed: with TLS, a token and metrics.
    pub fn deployed(binary: &Path) -> Self {
        let certified = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let certificate = certified.cert.pem();
        let folder = tempfile::tempdir().unwrap();
        let mut command = serve(binary);
        command.args(["--metrics-listen", "127.0.0.1:0"]);
        for (flag, content) in [
            ("tls-cert", certificate.as_str()),
            ("tls-key", &certified.signing_key.serialize_pem()),
            ("token-file", TOKEN),
        ] {
            let file = folder.path().join(flag);
            fs::write(&file, content).unwrap();
            command.arg(format!("--{flag}")).arg(file);
        }
        let mut server = Self::start(&mut command);
        server.endpoint.certificate = Some(certificate);
        Self { _credentials: Some(folder), ..server }
    }

    pub fn baseline(baseline: Baseline) -> Self {
        Self::start(in_role("baseline").arg(argument(baseline)))
    }

    fn start(command: &mut Command) -> Self {
        let process = Process::start(command);
        Self { endpoint: Endpoint::open(&process.address), process, _credentials: None }
    }

    pub fn address(&self) -> &str {
        &self.endpoint.address
    }

    pub fn cpu_clock(&self) -> CpuClock {
        CpuClock::start(self.process.id())
    }
}

fn serve(binary: &Path) -> Command {
    let mut command = Command::new(binary);
    command.args(["serve", "--listen", "127.0.0.1:0"]);
    command
}

impl Endpoint {
    /// A server that wants neither TLS nor a token.
    pub fn open(address: &str) -> Self {
        Self { address: address.to_owned(), certificate: None }
    }

    /// Opens a connection with tonic's default settings.
    pub async fn connect(&self) -> Channel {
        let builder =
            |scheme| Channel::from_shared(format!("{scheme}://{}", self.address)).unwrap();
        let builder = match &self.certificate {
            Some(pem) => {
                let tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem));
                builder("https").tls_config(tls).unwrap()
            }
            None => builder("http"),
        };
        builder.connect().await.unwrap()
    }

    /// A call's request, with the token if the server wants it.
    pub fn request<T>(&self, content: T) -> Request<T> {
        let mut request = Request::new(content);
        if self.certificate.is_some() {
            let bearer = format!("Bearer {TOKEN}").parse().unwrap();
            request.metadata_mut().insert("authorization", bearer);
        }
        request
    }
}
