//! Running the binary.

pub mod process;
#[allow(dead_code, reason = "the benchmark uses the rest")]
#[cfg(target_os = "linux")]
pub mod trees;

use std::{
    io::Write,
    process::{Command, Stdio},
    thread,
};

use serde_json::Value;
use tonic::transport::Channel;
use treecolor_proto::v1::solver_service_client::SolverServiceClient;

use self::process::Process;

/// The tree of the problem's first example. With x = 3 the second player wins 8 to 3.
pub const EXAMPLE: &str = "[1,2,3,4,5,6,7,8,9,10,11]";

/// The binary with these arguments, with an empty environment and a pipe for each stream.
pub fn treecolor(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_treecolor"));
    command.args(args).env_clear();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// How a run ended.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command, stdin: impl AsRef<[u8]>) -> Self {
        let mut child = command.spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        let stdin = stdin.as_ref();
        let output = thread::scope(|scope| {
            // The result is ignored, since the command may exit without reading its input.
            scope.spawn(move || pipe.write_all(stdin));
            child.wait_with_output().unwrap()
        });
        Self {
            status: output.status.code().expect("no signal"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Standard output, as one value for each line.
    pub fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Runs the binary to its end.
pub fn run(args: &[&str], stdin: impl AsRef<[u8]>) -> Run {
    Run::of(&mut treecolor(args), stdin)
}

/// tonic's generated client, which would not hide a failure by trying again.
pub async fn stock_client(server: &Process) -> SolverServiceClient<Channel> {
    let endpoint = Channel::from_shared(format!("http://{}", server.address)).unwrap();
    SolverServiceClient::new(endpoint.connect().await.unwrap())
}
