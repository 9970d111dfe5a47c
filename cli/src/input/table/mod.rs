//! Text without brackets: an [`edge_table`] as typed or exported, or a [`bare_list`].

mod bare_list;
mod edge_table;
mod plan;
mod rows;

use std::io;

use super::{
    error::{InputError, Span, offset_of},
    options::ListFormat,
    reading::Reading,
};

pub(super) fn read(text: Span<'_>, reading: &Reading<'_>) -> io::Result<()> {
    let (body, options) = (text.of(text.text.trim()), reading.options);
    let has_digits = body.text.contains(|c: char| c.is_ascii_digit());
    let is_table = match options.format {
        ListFormat::Auto => body.text.contains('\n') || options.columns.is_some(),
        format => format == ListFormat::Edges,
    };
    let games = match is_table {
        true => edge_table::read(text, reading),
        false if has_digits => bare_list::read(body, options.format),
        false => Ok(Vec::new()),
    };
    match games {
        Ok(games) if games.is_empty() && has_digits => {
            let advice = "no row holds two whole numbers; names need a header such as child,parent, or --columns";
            reading.game(None, body.place().line, Err(InputError::no_tree(text.place(), advice)))
        }
        Ok(games) => {
            let (mut place, mut last) = (body.place(), body.text);
            games.into_iter().enumerate().try_for_each(|(index, (start, game))| {
                if index > 0 {
                    place = place.after(&last.as_bytes()[..offset_of(start.text, last)]);
                    last = body.skip(offset_of(start.text, body.text)).text;
                }
                reading.game(None, place.line, game)
            })
        }
        Err(error) => reading.game(None, body.place().line, Err(error)),
    }
}
