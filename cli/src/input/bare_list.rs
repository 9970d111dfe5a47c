//! A list without brackets, such as `1 2 3 null 4`. With `--format parents` its n may stand above it.

use std::io;

use super::{
    Emit, FoundGame,
    draft::{Draft, Given},
    fault::{Fault, Span},
    keys, kind, list,
    options::ListFormat,
    source::Source,
};

pub(super) fn read(source: &mut Source<'_>, emit: Emit<'_>) -> io::Result<()> {
    let (options, mut lines, mut text) = (source.options, Vec::new(), String::new());
    while let (line, true) = (source.line, lines.len() < 3 && source.read_line(&mut text)?) {
        if source.is_too_large {
            return emit(FoundGame::at(line, Err(Fault::too_large(options))));
        } else if !kind::is_blank(text.trim()) {
            lines.push((line, text.split("//").take(1).collect::<String>()));
        }
    }
    let n = lines.first().and_then(|(_, first)| keys::value(first.trim()).ok());
    let (n, (line, list)) = match &lines[..] {
        _ if !lines.iter().any(|(_, text)| text.contains(char::is_numeric)) => return Ok(()),
        [list] => (None, list),
        [_, list] if n.is_some() && options.format == ListFormat::Parents => (n, list),
        // A second line could be more of the first list.
        _ => return emit(Fault::at(lines[0].0, list::NO_BRACKETS).into()),
    };
    let span = Span { text: list.trim_end(), line: *line, column: 1 };
    let (tree, given) = (list::read_tree(span, options.format, n), Given { n, ..Given::default() });
    emit(FoundGame::at(*line, tree.map(|tree| Draft { tree, given })))
}
