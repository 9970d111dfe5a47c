//! A server as a process of its own. The benchmark includes this file too.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, ChildStderr, Command, Stdio},
};

/// A running server, which is killed when this is dropped.
pub struct Process {
    child: Child,
    log: BufReader<ChildStderr>,
    /// What the server logged up to the line with its address.
    pub banner: String,
    pub address: String,
}

impl Process {
    /// Runs `treecolor serve`, on a free port unless the flags name one.
    pub fn serve(flags: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_treecolor"));
        Self::start(command.arg("serve").args(flags).env("TREECOLOR_LISTEN", "127.0.0.1:0"))
    }

    /// Runs a command, and waits until it says where it listens.
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap());
        let mut banner = String::new();
        while !banner.contains("listening on ") {
            assert!(log.read_line(&mut banner).unwrap() > 0, "it did not start: {banner}");
        }
        // In a log of JSON, a quote ends the address.
        let address = between(&banner, "listening on ", &['"', '\n']).to_owned();
        Self { child, log, banner, address }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Reads the log up to a line with these words, and returns that line.
    pub fn await_log(&mut self, words: &str) -> String {
        let line = (&mut self.log).lines().map(Result::unwrap).find(|line| line.contains(words));
        line.unwrap_or_else(|| panic!("it never said {words}"))
    }

    /// The metrics page of a server that was given `--metrics-listen`.
    pub fn scrape(&self) -> String {
        let address = between(&self.banner, "metrics on http://", &['/']);
        let mut socket = TcpStream::connect(address).unwrap();
        let mut page = String::new();
        socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
        socket.read_to_string(&mut page).unwrap();
        page
    }

    /// The CPU time that the server has used, in Linux's ticks of 10 ms.
    pub fn cpu_ticks(&self) -> u64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.id())).unwrap();
        // The 14th and the 15th field are the time in user mode and in the kernel.
        stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    /// Waits for the server to exit while nobody reads its log, and returns its exit status.
    pub fn wait_without_reading(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }

    /// Waits for the server to exit, and returns its exit status and the rest of its log.
    pub fn wait(&mut self) -> (Option<i32>, String) {
        let mut log = String::new();
        self.log.read_to_string(&mut log).unwrap();
        (self.child.wait().unwrap().code(), log)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// The part of `text` from the end of `start` to the next of the `ends`.
fn between<'a>(text: &'a str, start: &str, ends: &[char]) -> &'a str {
    let (_, rest) = text.split_once(start).unwrap();
    rest.split(ends).next().unwrap()
}

/// A figure that Linux keeps on a process, in bytes: `VmRSS` is its memory, and `VmHWM` the peak.
pub fn memory(process: u32, figure: &str) -> usize {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find(|line| line.starts_with(figure)).unwrap();
    1024 * line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap()
}
