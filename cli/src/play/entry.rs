//! What a person enters at the prompt.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use crate::{
    exit::{Exit, Failure},
    terminal::Inert,
};

/// The bytes of a line that are kept. No entry that means anything comes near it.
const LONGEST: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Entry {
    Node(i32),
    Hint,
    Undo,
    /// The end of the input, too.
    Quit,
    Unclear,
}

impl Entry {
    /// Blocks until a line comes. The connection lives on the runtime's other threads meanwhile.
    pub(super) fn ask(prompt: &str) -> Result<Self, Failure> {
        let mut out = io::stdout();
        write!(out, "{prompt}").and_then(|()| out.flush()).map_err(Failure::writing)?;
        let line = read_line()
            .map_err(|cause| Failure::new(Exit::Failed, format!("cannot read a move: {cause}")))?;
        let text = String::from_utf8_lossy(&line);
        // Unless a terminal has echoed a whole line, the prompt's line is still open.
        if line.is_empty() || !io::stdin().is_terminal() {
            writeln!(out, "{}", Inert(text.trim())).map_err(Failure::writing)?;
        }
        Ok(match text.trim().to_ascii_lowercase().as_str() {
            _ if line.is_empty() => Self::Quit,
            _ if line.len() > LONGEST => Self::Unclear,
            "h" | "hint" => Self::Hint,
            "u" | "undo" => Self::Undo,
            "q" | "quit" | "exit" => Self::Quit,
            other => other.parse().map_or(Self::Unclear, Self::Node),
        })
    }
}

/// The next line, cut off one byte past [`LONGEST`]. It is empty at the end of the input.
fn read_line() -> io::Result<Vec<u8>> {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    input.by_ref().take(LONGEST as u64 + 1).read_until(b'\n', &mut line)?;
    if line.len() > LONGEST && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(line)
}
