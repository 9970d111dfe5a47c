//! A list without brackets, such as `1 2 3 null 4`. With `--format parents` its n may stand above it.

use std::io;

use super::{
    draft::{Draft, Emit, FoundGame, Given},
    fault::Fault,
    kind, list,
    options::ListFormat,
    source::{Line, Source},
    span::Span,
    word,
};

/// Such an input has at most two lines, so a third is enough to refuse it.
const MOST_LINES_READ: usize = 3;

/// A line without its comment.
struct Content {
    line: u64,
    text: String,
}

pub(super) fn read(source: &mut Source<'_>, emit: Emit<'_>) -> io::Result<()> {
    let options = source.options;
    let mut lines = Vec::new();
    while lines.len() < MOST_LINES_READ {
        let line = source.line;
        let mut text = String::new();
        match source.read_line(&mut text)? {
            Line::End => break,
            Line::TooLarge => return emit(FoundGame::at(line, Err(Fault::too_large(options)))),
            Line::Read if kind::is_blank(text.trim()) => {}
            Line::Read => {
                text.truncate(text.find("//").unwrap_or(text.len()));
                lines.push(Content { line, text });
            }
        }
    }
    if !lines.iter().any(|content| content.text.contains(char::is_numeric)) {
        // This is prose, so the input has no game.
        return Ok(());
    }
    emit(game(&lines, options.format))
}

fn game(lines: &[Content], format: ListFormat) -> FoundGame {
    match lines {
        [list] => read_list(list, format, None),
        [above, list]
            if format == ListFormat::Parents
                && let Ok(n) = word::value(above.text.trim()) =>
        {
            read_list(list, format, Some(n))
        }
        // A second line could be another list, or more of the first.
        _ => Fault::at(lines[0].line, list::NO_BRACKETS).into(),
    }
}

fn read_list(list: &Content, format: ListFormat, n: Option<i32>) -> FoundGame {
    let span = Span { text: list.text.trim_end(), line: list.line, column: 1 };
    let given = Given { n, ..Given::default() };
    let game = list::read_tree(span, format, n).map(|tree| Draft { tree, given });
    FoundGame::at(list.line, game)
}
