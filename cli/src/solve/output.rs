//! Writing to standard output and standard error in order, without garbling the progress bar.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
};

use indicatif::{ProgressBar, ProgressStyle};

use crate::{
    exit::{CommandError, Exit},
    input::Origin,
    terminal::{self, count},
};

#[derive(Debug)]
pub(super) struct Output {
    /// Results that have not been written yet.
    buffer: Vec<u8>,
    progress: ProgressBar,
    is_json: bool,
    /// How many games the progress bar is to show.
    pub(super) games: u64,
    /// The exit status so far.
    pub(super) exit: Exit,
}

impl Output {
    pub(super) fn new(origins: &[Origin], is_json: bool) -> Self {
        let progress = progress_bar(origins);
        Self { buffer: Vec::new(), progress, is_json, games: 0, exit: Exit::Success }
    }

    /// Raises the exit status to `exit`. The run goes on.
    pub(super) fn fail(&mut self, exit: Exit) {
        self.exit = self.exit.max(exit);
    }

    pub(super) fn progress_bar(&self) -> ProgressBar {
        self.progress.clone()
    }

    /// Adds to the results, which are written out once there are enough.
    pub(super) fn result(
        &mut self,
        write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
    ) -> Result<(), CommandError> {
        const FLUSH_AT_BYTES: usize = 64 << 10;
        write(&mut self.buffer).map_err(CommandError::writing)?;
        if self.buffer.len() >= FLUSH_AT_BYTES { self.flush() } else { Ok(()) }
    }

    /// Writes to standard error, after the results so far. A failure there shows only in the exit
    /// status, so that it costs no answer.
    pub(super) fn write_to_stderr(
        &mut self,
        write: impl FnOnce() -> io::Result<()>,
    ) -> Result<(), CommandError> {
        self.flush()?;
        if let Err(cause) = self.progress.suspend(write) {
            self.fail(CommandError::writing(cause).exit);
        }
        Ok(())
    }

    pub(super) fn warning(&mut self, message: impl Display) -> Result<(), CommandError> {
        self.write_to_stderr(|| terminal::warning(message))
    }

    pub(super) fn flush(&mut self) -> Result<(), CommandError> {
        if self.buffer.is_empty() {
            return Ok(());
        }
        self.progress.set_message(count(self.games, "game"));
        let write = |out: &mut dyn Write| {
            out.write_all(&self.buffer)?;
            out.flush()
        };
        let written = self.progress.suspend(|| {
            // JSON bypasses `anstream`. It has no styles to strip, and stripping could take
            // characters out of ids.
            if self.is_json { write(&mut io::stdout()) } else { write(&mut anstream::stdout()) }
        });
        self.buffer.clear();
        written.map_err(CommandError::writing)
    }

    /// Writes the remaining results. After several games, it also shows `summary` if standard error
    /// is a terminal.
    pub(super) fn finish(&mut self, summary: impl Display) -> Result<(), CommandError> {
        self.progress.finish_and_clear();
        self.flush()?;
        if self.games > 1 && io::stderr().is_terminal() {
            let games = self.games;
            let time = self.progress.elapsed();
            self.write_to_stderr(|| {
                writeln!(io::stderr(), "{games} games in {time:.1?}: {summary}")
            })?;
        }
        Ok(())
    }
}

/// Whether a person is to type or paste the games.
pub(super) fn reads_from_terminal(origins: &[Origin]) -> bool {
    origins.iter().any(|origin| matches!(origin, Origin::Stdin)) && io::stdin().is_terminal()
}

/// Makes the progress bar. It shows only on a terminal, and not while somebody types games at that
/// terminal.
fn progress_bar(origins: &[Origin]) -> ProgressBar {
    if reads_from_terminal(origins) {
        return ProgressBar::hidden();
    }
    let (bar, template) = match origins.iter().map(Origin::length).sum() {
        Some(length) => (ProgressBar::new(length), "{wide_bar} {percent:>3}%  {msg}"),
        None => (ProgressBar::no_length(), "{spinner} {bytes} read  {msg}"),
    };
    let style = ProgressStyle::with_template(template);
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
