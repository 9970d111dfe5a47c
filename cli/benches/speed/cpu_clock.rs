//! The CPU time that a server uses.
//!
//! Linux gives that of a thread in nanoseconds, but that of a whole process only in ticks of 10 ms.

use std::{collections::HashMap, ffi::OsString, fs};

pub struct CpuClock {
    process: u32,
    /// The nanoseconds that each thread had used at the start.
    start: HashMap<OsString, u64>,
}

impl CpuClock {
    pub fn start(process: u32) -> Self {
        Self { process, start: by_thread(process) }
    }

    /// A thread that has ended meanwhile is left out. It had been idle for ten seconds.
    pub fn seconds(&self) -> f64 {
        let since_start = |(thread, time)| time - self.start.get(&thread).unwrap_or(&0);
        by_thread(self.process).into_iter().map(since_start).sum::<u64>() as f64 / 1e9
    }
}

fn by_thread(process: u32) -> HashMap<OsString, u64> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).unwrap().flatten();
    let time = |thread: fs::DirEntry| {
        let figures = fs::read_to_string(thread.path().join("schedstat")).ok()?;
        Some((thread.file_name(), figures.split(' ').next().unwrap().parse().unwrap()))
    };
    threads.filter_map(time).collect()
}
