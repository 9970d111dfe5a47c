//! A table with an edge in each row. Contest input is such a table too, with n above the edges, and
//! perhaps a count of test cases above that.

use std::{collections::HashSet, ops::ControlFlow};

use super::{
    plan::{self, Header, Plan},
    rows::{Row, each_row},
};
use crate::input::{
    draft::{Draft, DraftForm, Given},
    edges::{Direction, EdgeRows, is_no_parent},
    error::{InputError, Span, offset_of},
    keys::{self, Allowed},
    reading::{LocatedGames, Reading},
};

pub(super) fn read<'a>(
    text: Span<'a>,
    reading: &Reading<'_>,
) -> Result<LocatedGames<'a>, InputError> {
    let plan = plan::make(text, reading.options.columns.as_ref())?;
    let Some(first_row) = plan.first_row else { return Ok(Vec::new()) };
    if let Some(row) = plan.doubtful_row {
        reading
            .warn(row.place().line, "this row is read as a part of the header, and not as an edge");
    }
    let data = text.skip(offset_of(first_row.text, text.text));
    let mut table = TableReader { plan, data, reading, count: None, tests: Vec::new() };
    let read = each_row(data, table.plan.delimiter, |row| match table.add(row) {
        Ok(()) => ControlFlow::Continue(()),
        Err(error) => ControlFlow::Break(error),
    });
    read.break_value().map_or_else(|| table.finish(), Err)
}

struct TableReader<'a, 'r> {
    plan: Plan<'a>,
    data: Span<'a>,
    reading: &'r Reading<'r>,
    /// The count of tests at the top of a contest's input.
    count: Option<i32>,
    /// The test cases so far. There is only one, unless the input starts with a count.
    tests: Vec<TestCase<'a>>,
}

struct TestCase<'a> {
    start: Span<'a>,
    n: Option<i32>,
    edges: EdgeRows<'a>,
}

impl<'a> TableReader<'a, '_> {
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
            // In a table split by spaces, an empty cell leaves no trace. A single cell is read as
            // the child, with no parent.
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
            self.tests.push(TestCase {
                start: row.span,
                n: None,
                edges: EdgeRows::with_capacity_for_lines(self.data),
            });
        }
        self.tests.last_mut().into_iter().for_each(|test| test.edges.push(row.span, ends));
        Ok(())
    }

    /// Starts a test case at a row that holds n. If two such rows start the table, the first is the
    /// count of test cases.
    fn add_count(&mut self, row: &Row<'a>) -> Result<(), InputError> {
        let n = keys::value(row.filled().next().unwrap_or(""))
            .map_err(|cause| row.span.error(cause))?;
        match &self.tests[..] {
            [] => {}
            _ if self.count.is_some() => {}
            [only] if only.edges.len() == 0 => self.count = self.tests.pop().and_then(|it| it.n),
            _ => return Err(row.span.error("the row has one value, but an edge takes two")),
        }
        self.tests.push(TestCase { start: row.span, n: Some(n), edges: EdgeRows::new(self.data) });
        Ok(())
    }

    fn finish(self) -> Result<LocatedGames<'a>, InputError> {
        let mut games: LocatedGames<'a> =
            self.tests.iter().map(|it| (it.start, self.game(it))).collect();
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

    fn game(&self, TestCase { start, n, edges }: &TestCase<'a>) -> Result<Draft, InputError> {
        let (direction, allowed) = self
            .plan
            .columns
            .map_or((Direction::Unknown, Allowed::Values), |it| (it.direction, it.allowed));
        let given = Given { n: *n, ..Given::default() };
        if self.count.is_some() && *n == Some(1) && edges.len() == 0 {
            return Ok(Draft { tree: DraftForm::LevelOrder(vec![1]).into(), given });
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

    /// In a table without a header, the first row may not be an edge: it could hold counts, or be a
    /// data frame's header `0,1`. This rejects a row that is ambiguous, and warns of one that is
    /// doubtful.
    fn check_first_row(&self, row: Span<'a>, edges: &EdgeRows<'a>) -> Result<(), InputError> {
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
        let advice = format!("if it is not an edge, use --skip-rows {line}");
        self.reading.warn(line, format!("the first row is read as an edge, but {doubt}; {advice}"));
        Ok(())
    }
}
