//! What a person enters at the prompt.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use crate::{
    exit::{Exit, Failure},
    input::{Key, Tree},
    terminal::{Escaped, shorten},
};

/// The bytes of a line that are kept. No name that anybody would type comes near it.
const LONGEST: usize = 1024;
/// How many characters of an entry are shown again.
const ECHOED: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Typed {
    Take(i32),
    Hint,
    Undo,
    Finish,
    /// The end of the input, too.
    Quit,
    Nothing,
    Unclear,
}

/// Blocks until a line comes. The connection lives on the runtime's other threads meanwhile.
pub(super) fn ask(prompt: &str, tree: &Tree) -> Result<Typed, Failure> {
    let mut out = io::stdout();
    write!(out, "{prompt}").and_then(|()| out.flush()).map_err(Failure::writing)?;
    let line = read_line()
        .map_err(|cause| Failure::new(Exit::Failed, format!("cannot read a move: {cause}")))?;
    let text = String::from_utf8_lossy(&line);
    let text = text.trim();
    // Unless a terminal has echoed a whole line, the prompt's line is still open.
    if line.is_empty() || !io::stdin().is_terminal() {
        writeln!(out, "{}", shorten(Escaped(text).to_string(), ECHOED))
            .map_err(Failure::writing)?;
    }
    // A node may be named like a command, which then still has its other spelling.
    let node = match (&tree.keys, tree.own_key(&Key::Text(text.to_owned()))) {
        (Some(keys), key) => keys.number(&key.to_string()),
        (None, Key::Value(value)) => Some(value),
        (None, Key::Text(_)) => None,
    };
    Ok(match (node, text.to_ascii_lowercase().as_str()) {
        _ if line.is_empty() => Typed::Quit,
        _ if line.len() > LONGEST => Typed::Unclear,
        (Some(node), _) => Typed::Take(node),
        (_, "h" | "hint") => Typed::Hint,
        (_, "u" | "undo") => Typed::Undo,
        (_, "f" | "finish") => Typed::Finish,
        (_, "q" | "quit" | "exit") => Typed::Quit,
        (_, "") => Typed::Nothing,
        _ => Typed::Unclear,
    })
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
