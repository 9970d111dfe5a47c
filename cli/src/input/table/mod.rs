//! Text without brackets: an edge table as typed or exported, contest input, or one list.

mod plan;
mod rows;

use std::{collections::HashSet, io, ops::ControlFlow};

use self::{
    plan::{Header, Plan},
    rows::{Row, each_row},
};
use super::{
    draft::{Draft, Form, Given},
    edges::{Direction, Edges, is_no_parent},
    error::{InputError, Span, offset_of},
    keys::{self, Allowed},
    list,
    options::Format,
    reading::Reading,
};

pub(super) fn read(text: Span<'_>, reading: &Reading<'_>) -> io::Result<()> {
    let (body, options) = (text.of(text.text.trim()), reading.options);
    let has_digits = body.text.contains(|c: char| c.is_ascii_digit());
    let is_table = match options.format {
        Format::Auto => body.text.contains('\n') || options.columns.is_some(),
        format => format == Format::Edges,
    };
    let games = match is_table {
        true => read_table(text, reading),
        false if has_digits => read_lists(body, options.format),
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

/// Each game of a text, with where it starts.
type Games<'a> = Vec<(Span<'a>, Result<Draft, InputError>)>;

/// Reads one list. With `--format parents` its n may stand above it, and a count of tests above that.
fn read_lists(body: Span<'_>, format: Format) -> Result<Games<'_>, InputError> {
    let lines: Vec<_> = body.text.lines().map(str::trim).filter(|it| !it.is_empty()).collect();
    let tests = match lines[..] {
        [n, _] if format == Format::Parents && keys::is_number(n) => &lines[..],
        [count, _, _, ..]
            if format == Format::Parents
                && keys::value(count).is_ok_and(|it| 2 * it as i64 + 1 == lines.len() as i64) =>
        {
            &lines[1..]
        }
        _ => return Ok(vec![(body, list::read_tree(body, format).map(Draft::from))]),
    };
    let read = |n, parents| {
        let n = keys::value(n).map_err(|cause| body.of(n).error(cause))?;
        let tree = list::read_tree(body.of(parents), format)?;
        Ok(Draft { tree, given: Given { n: Some(n), ..Given::default() } })
    };
    Ok(tests.chunks_exact(2).map(|test| (body.of(test[0]), read(test[0], test[1]))).collect())
}

fn read_table<'a>(text: Span<'a>, reading: &Reading<'_>) -> Result<Games<'a>, InputError> {
    let plan = plan::make(text, reading.options.columns.as_ref())?;
    let Some(first_row) = plan.first_row else { return Ok(Vec::new()) };
    if let Some(row) = plan.doubtful_row {
        reading
            .warn(row.place().line, "this row is read as a part of the header, and not as an edge");
    }
    let data = text.skip(offset_of(first_row.text, text.text));
    let mut table = Table { plan, data, reading, count: None, tests: Vec::new() };
    let read = each_row(data, table.plan.delimiter, |row| match table.add(row) {
        Ok(()) => ControlFlow::Continue(()),
        Err(error) => ControlFlow::Break(error),
    });
    read.break_value().map_or_else(|| table.finish(), Err)
}

struct Table<'a, 'r> {
    plan: Plan<'a>,
    data: Span<'a>,
    reading: &'r Reading<'r>,
    /// The count of tests at the top of a contest's input.
    count: Option<i32>,
    /// There is only one, unless the input has such a count.
    tests: Vec<Test<'a>>,
}

struct Test<'a> {
    start: Span<'a>,
    n: Option<i32>,
    edges: Edges<'a>,
}

impl<'a> Table<'a, '_> {
    fn add(&mut self, row: &Row<'a>) -> Result<(), InputError> {
        let (header, is_spaced) = (self.plan.header, self.plan.delimiter.is_none());
        let has_names = self.plan.columns.is_some_and(|it| it.allowed != Allowed::Values);
        if (row.len() == 1 || is_spaced || !has_names)
            && !row.cell(0).starts_with(|c: char| c.is_ascii_digit())
            && row.is_comment()
        {
            return Ok(());
        }
        let is_single = row.len() == 1 && !matches!(header, Header::Known { .. });
        if is_single || (header == Header::Counts && self.tests.is_empty()) {
            return self.add_count(row);
        }
        let ends = match (self.plan.columns, header) {
            (Some(_), Header::Known { width })
                if row.cells().skip(width).any(|it| !it.is_empty()) =>
            {
                return Err(row.span.error("the row has more columns than the header"));
            }
            // Spaces cannot show which cell is empty.
            (Some(_), Header::Known { width: 2 }) if is_spaced && row.len() == 1 => {
                ["", row.cell(0)]
            }
            (Some(_), Header::Known { width }) if is_spaced && row.len() < width => {
                return Err(row
                    .span
                    .error("the row has fewer columns than the header; use commas"));
            }
            (Some(columns), _) => columns.positions.map(|position| row.cell(position)),
            (None, _) => {
                let mut filled = row.filled();
                match (filled.next().unwrap_or(""), filled.next(), filled.next()) {
                    (only, None, _) if row.cell(row.len() - 1) == only => ["", only],
                    (first, second, None) => [first, second.unwrap_or("")],
                    _ => return Err(plan::too_many_columns(row)),
                }
            }
        };
        if self.tests.is_empty() {
            self.tests.push(Test {
                start: row.span,
                n: None,
                edges: Edges::with_room_for_lines(self.data),
            });
        }
        self.tests.last_mut().into_iter().for_each(|test| test.edges.push(row.span, ends));
        Ok(())
    }

    /// Takes a row that holds n. If two such rows start the table, the first counts the tests.
    fn add_count(&mut self, row: &Row<'a>) -> Result<(), InputError> {
        let n = keys::value(row.filled().next().unwrap_or(""))
            .map_err(|cause| row.span.error(cause))?;
        match &self.tests[..] {
            [] => {}
            _ if self.count.is_some() => {}
            [only] if only.edges.len() == 0 => self.count = self.tests.pop().and_then(|it| it.n),
            _ => return Err(row.span.error("the row has one value, but an edge takes two")),
        }
        self.tests.push(Test { start: row.span, n: Some(n), edges: Edges::new(self.data) });
        Ok(())
    }

    fn finish(self) -> Result<Games<'a>, InputError> {
        let mut games: Games<'a> = self.tests.iter().map(|it| (it.start, self.game(it))).collect();
        if let Some(count) = self.count.filter(|&count| usize::try_from(count) != Ok(games.len())) {
            let cause = format!("the input counts {count} tests, but has {}", games.len());
            if self.tests.iter().all(|test| test.edges.len() == 0) {
                return Err(self.data.error("each row has one value, but an edge takes two"));
            }
            let end = games.last().map_or(self.data, |game| game.0);
            games.push((end, Err(self.data.error(cause))));
        }
        Ok(games)
    }

    fn game(&self, Test { start, n, edges }: &Test<'a>) -> Result<Draft, InputError> {
        let (direction, allowed) = self
            .plan
            .columns
            .map_or((Direction::Unknown, Allowed::Values), |it| (it.direction, it.allowed));
        let given = Given { n: *n, ..Given::default() };
        if self.count.is_some() && *n == Some(1) && edges.len() == 0 {
            return Ok(Draft { tree: Form::LevelOrder(vec![1]).into(), given });
        }
        if self.plan.header == Header::None && n.is_none() {
            // A spreadsheet pads the line that holds n, which makes it look like the root's row.
            if let Some([n, ""]) = edges.rows().next()
                && edges.len() > 1
                && keys::value(n).is_ok_and(|n| usize::try_from(n) == Ok(edges.len()))
            {
                return edges
                    .without_first_row()
                    .to_tree(direction, allowed, false, self.reading)
                    .map(Draft::from);
            }
            self.check_first_row(*start, edges)?;
        }
        Ok(Draft { tree: edges.to_tree(direction, allowed, false, self.reading)?, given })
    }

    /// A first row without a header may hold counts, or be a data frame's header `0,1`.
    fn check_first_row(&self, row: Span<'a>, edges: &Edges<'a>) -> Result<(), InputError> {
        let [first, second] = edges.rows().next().unwrap_or_default().map(keys::whole_number);
        // `--columns` gives the child first, and the edges have the parent first.
        let is_swapped = self.plan.columns.is_some_and(|it| it.positions[0] > it.positions[1]);
        let (Some(a), Some(b)) = (if is_swapped { (second, first) } else { (first, second) })
        else {
            return Ok(());
        };
        let others = || edges.rows().skip(1).flatten();
        if edges.len() == 1 && (a, b) != (1, 0) {
            return Ok(());
        }
        let has_root_row = || others().any(is_no_parent);
        let rows = edges.len() as i128;
        let nodes = || {
            others()
                .filter_map(keys::whole_number)
                .filter(|&it| it >= 0)
                .collect::<HashSet<_>>()
                .len()
        };
        let doubt = if (a, b) == (rows, rows - 1) && !has_root_row() {
            return Err(row.error(
                "the first row is ambiguous: it may be the counts of nodes and edges, or an edge; \
                 leave it out with --skip-rows, or put the header \"source target\" above it",
            ));
        } else if (a - rows).abs() <= 1 && a == nodes() as i128 {
            format!("{a} is also the number of nodes below it")
        } else if (a, b) == (0, 1)
            && matches!(self.plan.delimiter, Some(b',' | b'\t'))
            && others().all(|it| keys::whole_number(it) != Some(0))
        {
            "it is also the header that a data frame without names writes".to_owned()
        } else {
            return Ok(());
        };
        let line = row.place().line;
        let advice = format!("if it is no edge, use --skip-rows {line}");
        self.reading.warn(line, format!("the first row is read as an edge, but {doubt}; {advice}"));
        Ok(())
    }
}
