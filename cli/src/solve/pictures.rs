//! Where the pictures of `--draw` and `--svg` go, and the words that go with them.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use terminal_size::terminal_size_of;
use treecolor_client::Solution;

use super::{feed::Label, words};
use crate::{
    exit::{Exit, Failure},
    input::Origin,
    picture::{Board, svg, text},
    terminal::{self, Inert},
};

/// Refuses a file for `--svg` that is one of the inputs.
pub(super) fn spare_inputs(path: &Path, origins: &[Origin]) -> Result<(), Failure> {
    let Ok(target) = path.canonicalize() else { return Ok(()) };
    let is_target = |file: &Path| file.canonicalize().is_ok_and(|file| file == target);
    if origins.iter().any(|origin| matches!(origin, Origin::File(file) if is_target(file))) {
        let message =
            format!("--svg would overwrite the input {}; name another file", path.display());
        return Err(Failure::new(Exit::Usage, message));
    }
    Ok(())
}

/// Draws below a game's words, in what goes to standard output.
pub(super) fn follow(out: &mut impl Write, board: &Board, is_batch: bool) -> io::Result<()> {
    writeln!(out)?;
    text::draw(out, board, terminal::columns(terminal_size_of(io::stdout())))?;
    if is_batch { writeln!(out) } else { Ok(()) }
}

/// Draws on standard error, so that standard output stays JSON Lines.
pub(super) fn aside(board: &Board, label: &Label, solution: &Solution) {
    let verdict = words::verdict(label.x, solution);
    let mut drawing = format!("{}: {verdict}\n\n", Inert(&label.id)).into_bytes();
    // Nobody may be looking, and that must not stop the results.
    _ = text::draw(&mut drawing, board, terminal::columns(terminal_size_of(io::stderr())))
        .and_then(|()| writeln!(drawing))
        .and_then(|()| anstream::stderr().write_all(&drawing));
}

pub(super) fn save(
    path: &Path,
    board: &Board,
    label: &Label,
    solution: &Solution,
) -> io::Result<()> {
    let Label { id, origin, .. } = label;
    let caption = match &**origin {
        // The folders above it mean nothing to those who are sent the picture.
        Origin::File(file) => file.file_name().map(|name| format!("{}, game {id}", name.display())),
        _ => (id != "1").then(|| format!("game {id}")),
    };
    let title = words::verdict(label.x, solution);
    fs::write(path, svg::draw(board, &title, caption.as_deref()))
}
