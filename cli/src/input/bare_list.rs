//! A list without brackets, such as `1 2 3 null 4`. With `--format parents` its n may stand above
//! it, and a count of tests above that.

use std::io;

use super::{
    Emit, FoundGame,
    draft::{Draft, Given},
    keys, kind, list,
    options::ListFormat,
    refusal::{Refusal, Span},
    source::{Line, Source},
};

pub(super) fn read(source: &mut Source<'_>, emit: Emit<'_>) -> io::Result<()> {
    let (options, mut text) = (source.options, String::new());
    let is_parents = options.format == ListFormat::Parents;
    // A second line could be more of the first list, so a list without its n must stand alone.
    let mut lines = 0;
    source.look_ahead(b'\n', |piece| {
        lines += usize::from(!kind::is_blank(piece.trim()));
        lines < 3 && piece.ends_with('\n')
    })?;
    let (mut count, mut n, mut tests) = (None, None, 0);
    loop {
        source.begin_game();
        let (line, read) = (source.line, source.read_line(&mut text)?);
        let list = text.split("//").next().unwrap_or_default().trim_end();
        let number = keys::value(list.trim()).ok().filter(|_| is_parents && n.is_none());
        let tree = match read {
            Line::End => break,
            Line::TooLarge => Err(Refusal::too_large(options)),
            _ if kind::is_blank(list.trim()) && (n != Some(1) || !list.is_empty()) => continue,
            _ if number.is_some() && lines > 2 && count.is_none() && tests == 0 => {
                count = number;
                continue;
            }
            _ if number.is_some() && lines > 1 => {
                n = number;
                continue;
            }
            _ if n.is_none() && (lines > 1 || tests > 0) => {
                let cause = "a list needs brackets, unless it is the only line";
                return emit(FoundGame { id: None, line, game: Err(Refusal::at(line, cause)) });
            }
            _ if n.is_none() && !list.contains(|c: char| c.is_ascii_digit()) => continue,
            _ => list::read_tree(Span { text: list, line, column: 1 }, options.format, n),
        };
        let given = Given { n: n.take(), ..Given::default() };
        tests += 1;
        emit(FoundGame { id: None, line, game: tree.map(|tree| Draft { tree, given }) })?;
    }
    let Some(count) = count.filter(|&count| count != tests || n.is_some()) else { return Ok(()) };
    Err(io::Error::other(format!("it counts {count} tests, but has {tests}")))
}
