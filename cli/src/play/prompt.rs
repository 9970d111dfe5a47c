//! What a person enters at the prompt.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use crate::{
    exit::{CommandError, Exit},
    input::DraftTree,
    terminal::{Escaped, shorten},
};

/// The most bytes that an entry may have. No name that anybody would type comes near it.
const LONGEST_LINE: usize = 1024;
/// How many characters of an entry are shown again.
const ECHOED_CHARACTERS: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Typed {
    Take(i32),
    Hint,
    Undo,
    Finish,
    /// The person typed `quit`, or the input ended.
    Quit,
    Nothing,
    Unclear,
}

/// Shows the prompt, and blocks until a line comes. Meanwhile the runtime's other threads keep the
/// connection to the server alive.
pub(super) fn ask(prompt: &str, tree: &DraftTree) -> Result<Typed, CommandError> {
    let mut out = io::stdout();
    write!(out, "{prompt}").map_err(CommandError::writing)?;
    out.flush().map_err(CommandError::writing)?;
    let line = read_line()
        .map_err(|cause| CommandError::new(Exit::Failed, format!("cannot read a move: {cause}")))?;
    let text = String::from_utf8_lossy(&line);
    let text = text.trim();
    // A terminal echoes the entry and its line break. Otherwise they are written here, to end the
    // prompt's line.
    if line.is_empty() || !io::stdin().is_terminal() {
        writeln!(out, "{}", shorten(Escaped(text).to_string(), ECHOED_CHARACTERS))
            .map_err(CommandError::writing)?;
    }
    Ok(if line.is_empty() {
        Typed::Quit
    } else if line.len() > LONGEST_LINE {
        Typed::Unclear
    } else {
        interpret(text, tree)
    })
}

/// A node's name wins over a command. If a node is named `q`, the person can still type `quit`.
fn interpret(text: &str, tree: &DraftTree) -> Typed {
    if let Some(node) = tree.node(text) {
        return Typed::Take(node);
    }
    match text.to_ascii_lowercase().as_str() {
        "h" | "hint" => Typed::Hint,
        "u" | "undo" => Typed::Undo,
        "f" | "finish" => Typed::Finish,
        "q" | "quit" | "exit" => Typed::Quit,
        "" => Typed::Nothing,
        _ => Typed::Unclear,
    }
}

/// The next line, cut off one byte past [`LONGEST_LINE`]. It is empty at the end of the input.
fn read_line() -> io::Result<Vec<u8>> {
    let mut input = io::stdin().lock();
    let mut line = Vec::new();
    input.by_ref().take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut line)?;
    if line.len() > LONGEST_LINE && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(line)
}
