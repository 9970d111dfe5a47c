//! Where the pictures of `--draw` and `--svg` go.

use std::{
    io::{self, Write},
    path::Path,
};

use same_file::Handle;
use terminal_size::terminal_size_of;

use super::{feed::GameTag, whole_file};
use crate::{
    exit::{CommandError, Exit},
    input::Origin,
    picture::{Board, svg, text},
    terminal::{self, Escaped},
};

/// Refuses a file for `--svg` that is one of the inputs, under whatever name.
pub(super) fn check_is_no_input(path: &Path, origins: &[Origin]) -> Result<(), CommandError> {
    // Only a regular file is opened, since opening a named pipe would wait for its other end.
    let open = |path: &Path| if path.is_file() { Handle::from_path(path).ok() } else { None };
    let Some(target) = open(path) else { return Ok(()) };
    let is_target = |origin: &Origin| match origin {
        Origin::Stdin => Handle::stdin().is_ok_and(|stdin| stdin == target),
        Origin::File(file) => open(file).is_some_and(|file| file == target),
        Origin::Argument(_) => false,
    };
    if origins.iter().any(is_target) {
        let message =
            format!("--svg would overwrite the input {}; name another file", path.display());
        return Err(CommandError::new(Exit::Usage, message));
    }
    Ok(())
}

pub(super) fn draw_below_words(
    out: &mut impl Write,
    board: &Board<'_>,
    is_batch: bool,
) -> io::Result<()> {
    writeln!(out)?;
    text::draw(out, board, terminal::columns(terminal_size_of(io::stdout())))?;
    if is_batch { writeln!(out) } else { Ok(()) }
}

/// Draws a game for `--json`, whose standard output must hold only JSON Lines.
pub(super) fn draw_on_stderr(board: &Board<'_>, tag: &GameTag, title: &str) -> io::Result<()> {
    let mut drawing = format!("{}: {title}\n\n", Escaped(&tag.id)).into_bytes();
    text::draw(&mut drawing, board, terminal::columns(terminal_size_of(io::stderr())))?;
    writeln!(drawing)?;
    anstream::stderr().write_all(&drawing)
}

pub(super) fn save(path: &Path, board: &Board<'_>, tag: &GameTag, title: &str) -> io::Result<()> {
    let GameTag { id, origin, .. } = tag;
    let caption = match &**origin {
        // The caption has only the file's name, since its folders mean nothing to those who are
        // sent the picture.
        Origin::File(file) => file.file_name().map(|name| format!("{}, game {id}", name.display())),
        _ if id == "1" => None,
        _ => Some(format!("game {id}")),
    };
    whole_file::write(path, svg::draw(board, title, caption.as_deref()).as_bytes())
}
