//! Where results, complaints and progress go, and what the run comes to.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
};

use indicatif::{ProgressBar, ProgressStyle};
use treecolor_client::{Outcome, Reason, Rejection, Solution};

use super::{args::Output, feed::Label, json, pictures, words};
use crate::{
    exit::{Exit, Failure},
    input::{Fault, Origin},
    picture::{Board, View},
    terminal::{self, count},
};

/// Why a game has no solution, whether the reader or the server found it.
#[derive(Debug)]
pub(super) struct Refusal<'a> {
    pub(super) reason: Reason,
    pub(super) message: &'a str,
    pub(super) field: &'a str,
    pub(super) line: u64,
    pub(super) column: Option<u64>,
}

impl<'a> Refusal<'a> {
    pub(super) fn of_reader(Fault { reason, place, message }: &'a Fault) -> Self {
        Self { reason: *reason, message, field: "", line: place.line, column: Some(place.column) }
    }

    pub(super) fn of_server(rejection: &'a Rejection, line: u64) -> Self {
        let Rejection { reason, message, field, .. } = rejection;
        // The form in which we sent the tree means nothing to the user.
        let field = field.split('.').next().unwrap_or(field);
        Self { reason: *reason, message, field, line, column: None }
    }
}

#[derive(Debug)]
pub(super) struct Report {
    output: Output,
    /// Results that have not been written yet.
    buffer: Vec<u8>,
    progress: ProgressBar,
    /// There is more than one game, so each gets just a line.
    pub(super) is_batch: bool,
    tally: Tally,
    pub(super) exit: Exit,
}

#[derive(Debug, Default)]
struct Tally {
    first_wins: u64,
    second_wins: u64,
    draws: u64,
    rejected: u64,
}

impl Tally {
    fn solved(&self) -> u64 {
        self.first_wins + self.second_wins + self.draws
    }

    fn games(&self) -> u64 {
        self.solved() + self.rejected
    }
}

/// A bar that shows only on a terminal, and not while somebody types at it.
pub(super) fn progress_bar(origins: &[Origin]) -> ProgressBar {
    if origins.iter().any(|origin| matches!(origin, Origin::Stdin)) && io::stdin().is_terminal() {
        return ProgressBar::hidden();
    }
    let (bar, template) = match origins.iter().map(Origin::length).sum() {
        Some(length) => (ProgressBar::new(length), "{wide_bar} {percent:>3}%  {msg}"),
        None => (ProgressBar::no_length(), "{spinner} {bytes} read  {msg}"),
    };
    bar.with_style(
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
    )
}

impl Report {
    pub(super) fn new(output: Output, progress: ProgressBar) -> Self {
        let (buffer, tally) = Default::default();
        Self { output, buffer, progress, is_batch: false, tally, exit: Exit::Success }
    }

    /// Whether the form of the next result depends on whether more will follow.
    pub(super) fn is_undecided(&self) -> bool {
        !self.output.json && !self.is_batch
    }

    pub(super) fn solved(&mut self, label: &Label, solution: &Solution) -> Result<(), Failure> {
        *match solution.outcome() {
            Outcome::FirstWins => &mut self.tally.first_wins,
            Outcome::SecondWins => &mut self.tally.second_wins,
            Outcome::Draw => &mut self.tally.draws,
        } += 1;
        let draft = label.draft.as_ref().filter(|_| self.output.has_pictures());
        let board =
            draft.map(|it| Board::new(&it.shape, &it.given.played(), solution, View::Forecast));
        let board = board.transpose()?;
        // The file comes first, since a closed pipe ends the run.
        if let Some(board) = &board {
            self.save(board, label, solution)?;
        }

        let out = &mut self.buffer;
        let written = if self.output.json {
            json::solved(out, &label.id, solution)
        } else if self.is_batch {
            words::summarize(out, &label.id, label.x, solution)
        } else {
            words::explain(out, label.x, label.y.is_some(), solution)
        };
        self.wrote(written)?;
        board.filter(|_| self.output.draw).map_or(Ok(()), |it| self.draw(&it, label, solution))
    }

    /// The file of `--svg` has room for one game: the first to be solved.
    fn save(&mut self, board: &Board, label: &Label, solution: &Solution) -> Result<(), Failure> {
        let Some(path) = &self.output.svg else { return Ok(()) };
        let (exit, message) = if self.tally.solved() > 1 {
            let message = format!(
                "--svg draws one game, so game {} and those after it are not in {}; solve each \
                 alone, or use --draw",
                label.id,
                path.display()
            );
            (Exit::Usage, message)
        } else if let Err(cause) = pictures::save(path, board, label, solution) {
            (Exit::Failed, format!("cannot write {}: {cause}", path.display()))
        } else {
            return Ok(());
        };
        self.output.svg = None;
        self.complain(exit, message)
    }

    fn draw(&mut self, board: &Board, label: &Label, solution: &Solution) -> Result<(), Failure> {
        if self.output.json {
            self.flush()?;
            self.progress.suspend(|| pictures::aside(board, label, solution));
            return Ok(());
        }
        let written = pictures::follow(&mut self.buffer, board, self.is_batch);
        self.wrote(written)
    }

    pub(super) fn rejected(&mut self, label: &Label, refusal: &Refusal<'_>) -> Result<(), Failure> {
        self.tally.rejected += 1;
        self.exit = self.exit.max(Exit::Failed);
        if self.output.json {
            let Refusal { reason, message, field, line, column } = *refusal;
            let place = column.map(|column| format!("at line {line}, column {column}: "));
            let rejection = Rejection::new(reason, field, place.unwrap_or_default() + message);
            let file = matches!(*label.origin, Origin::File(_)).then(|| label.origin.to_string());
            let line = (!matches!(*label.origin, Origin::Argument(_))).then_some(line);
            let written = json::rejected(&mut self.buffer, &label.id, &rejection, file, line);
            return self.wrote(written);
        }
        let place = match (&*label.origin, refusal.column) {
            (origin, Some(column)) => format!("{origin}:{}:{column}: ", refusal.line),
            (Origin::Argument(_), None) => String::new(),
            (origin, None) => format!("{origin}:{}: ", refusal.line),
        };
        let game = if self.is_batch { format!("game {}: ", label.id) } else { String::new() };
        self.complain(Exit::Failed, format_args!("{place}{game}{}", refusal.message))
    }

    pub(super) fn complain(&mut self, exit: Exit, message: impl Display) -> Result<(), Failure> {
        self.exit = self.exit.max(exit);
        self.flush()?;
        self.progress.suspend(|| terminal::complain(message));
        Ok(())
    }

    pub(super) fn flush(&mut self) -> Result<(), Failure> {
        if self.buffer.is_empty() {
            return Ok(());
        }
        self.progress.set_message(count(self.tally.games(), "game"));
        let write = |out: &mut dyn Write| out.write_all(&self.buffer).and_then(|()| out.flush());
        let written = self.progress.suspend(|| {
            // JSON has no styles, and stripping them would take some characters out of ids.
            if self.output.json { write(&mut io::stdout()) } else { write(&mut anstream::stdout()) }
        });
        self.buffer.clear();
        written.map_err(Failure::writing)
    }

    /// Writes what is left, and on a terminal sums up a batch.
    pub(super) fn finish(&mut self) -> Result<(), Failure> {
        self.progress.finish_and_clear();
        self.flush()?;
        let Tally { first_wins, second_wins, draws, rejected } = self.tally;
        if self.tally.games() > 1 && io::stderr().is_terminal() {
            let (games, time) = (self.tally.games(), self.progress.elapsed());
            _ = writeln!(
                io::stderr(),
                "{games} games in {time:.1?}: {first_wins} won by the first player, {second_wins} by \
                 the second, {draws} drawn, {rejected} rejected"
            );
        }
        Ok(())
    }

    fn wrote(&mut self, written: io::Result<()>) -> Result<(), Failure> {
        const FULL: usize = 64 << 10;
        written.map_err(Failure::writing)?;
        if self.buffer.len() >= FULL { self.flush() } else { Ok(()) }
    }
}
