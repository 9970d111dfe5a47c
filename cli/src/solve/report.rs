//! Reporting each game, and keeping the run's counts.

use std::fmt::Display;

use treecolor_client::{Outcome, Reason, Rejection, Solution};

use super::{
    args::OutputFlags,
    feed::GameTag,
    json,
    output::Output,
    pictures,
    words::{self, Words},
};
use crate::{
    exit::{CommandError, Exit},
    input::{Fault, Origin},
    picture::{Board, View},
    position::InputPosition,
    terminal,
};

#[derive(Debug)]
pub(super) struct Report {
    flags: OutputFlags,
    pub(super) output: Output,
    /// A flag gives a node by name, which is wrong usage for a tree of numbers.
    names_a_node: bool,
    /// There is more than one game, so each gets just a line.
    pub(super) is_batch: bool,
    /// A game has been written to the file of `--svg`.
    has_saved: bool,
    counts: OutcomeCounts,
}

#[derive(Debug, Default)]
struct OutcomeCounts {
    first_wins: u64,
    second_wins: u64,
    draws: u64,
    rejected: u64,
}

impl Report {
    pub(super) fn new(flags: OutputFlags, output: Output, names_a_node: bool) -> Self {
        let counts = OutcomeCounts::default();
        Self { flags, output, names_a_node, is_batch: false, has_saved: false, counts }
    }

    /// Whether the form of the next result depends on whether more will follow.
    pub(super) fn needs_to_know_if_batch(&self) -> bool {
        !self.flags.json && !self.is_batch
    }

    pub(super) fn solved(
        &mut self,
        tag: &GameTag,
        position: &InputPosition,
        solution: Solution,
    ) -> Result<(), CommandError> {
        self.output.games += 1;
        match solution.outcome() {
            Outcome::FirstWins => self.counts.first_wins += 1,
            Outcome::SecondWins => self.counts.second_wins += 1,
            Outcome::Draw => self.counts.draws += 1,
        }
        if !self.flags.has_pictures() {
            return self.write_solution(tag, position, &solution);
        }

        let board = Board::new(position, &position.checked_tree()?, &solution, View::Forecast)?;
        let title = words::verdict(position, &solution);
        // The file is saved before anything is printed, since a closed pipe would end the run.
        self.save(&board, tag, &title)?;
        self.write_solution(tag, position, &solution)?;
        self.draw(&board, tag, &title)
    }

    /// Writes the solution in JSON or in words, and warns if the input expects the other answer.
    fn write_solution(
        &mut self,
        tag: &GameTag,
        position: &InputPosition,
        solution: &Solution,
    ) -> Result<(), CommandError> {
        if self.flags.json {
            let names = position.tree.names.as_deref();
            self.output.result(|out| json::solved(out, &tag.id, solution, names))?;
        } else if self.is_batch {
            let words = Words::new(position, solution)?;
            self.output.result(|out| words.summarize(out, &tag.id))?;
        } else {
            let words = Words::new(position, solution)?;
            self.output.result(|out| words.explain(out))?;
        }

        let answer = solution.second_player_wins();
        let opposite = !answer;
        if position.is_classic() && position.given.expected.contains(&opposite) {
            let game = self.locate(tag, tag.line, None);
            let message = format!("{game}the input says {opposite}, but the answer is {answer}");
            self.output.warning(message)?;
        }
        Ok(())
    }

    /// Reports the server's rejection. A tree that lacks only its x can still be drawn.
    pub(super) fn rejected_by_server(
        &mut self,
        tag: &GameTag,
        position: &InputPosition,
        rejection: &Rejection,
    ) -> Result<(), CommandError> {
        let mut fault = position.fault(rejection);
        let is_name_in_tree_of_numbers = self.names_a_node
            && rejection.reason == Reason::UnknownNode
            && position.tree.names.is_none();
        if is_name_in_tree_of_numbers {
            self.output.fail(Exit::Usage);
            fault = fault.with_note("; its nodes are numbers");
        }

        let lacks_only_x = rejection.reason == Reason::MissingMove && position.played().is_empty();
        if lacks_only_x && !self.flags.json {
            fault.rejection.message = words::X_IS_MISSING.to_owned();
        }
        if lacks_only_x && self.flags.has_pictures() {
            self.show_empty_board(tag, position, fault)
        } else {
            self.rejected(tag, fault)
        }
    }

    /// Draws a tree that has no x, so that the user can choose one.
    fn show_empty_board(
        &mut self,
        tag: &GameTag,
        position: &InputPosition,
        fault: Fault,
    ) -> Result<(), CommandError> {
        let board = Board::empty(position, &position.checked_tree()?);
        self.save(&board, tag, words::NO_OPENING)?;
        if self.flags.json {
            // Programs get a line for every game, and the same one with pictures as without.
            self.rejected(tag, fault)?;
        } else {
            let id = self.is_batch.then_some(tag.id.as_str());
            // The file is named only if it is the only picture.
            let file = if self.flags.draw { None } else { self.flags.svg.as_deref() };
            self.output.result(|out| words::ask_for_opening(out, id, file))?;
        }
        self.draw(&board, tag, words::NO_OPENING)
    }

    pub(super) fn rejected(&mut self, tag: &GameTag, mut fault: Fault) -> Result<(), CommandError> {
        self.output.games += 1;
        self.counts.rejected += 1;
        let line = fault.line.unwrap_or(tag.line);
        if !self.flags.json {
            let game = self.locate(tag, line, fault.column);
            return self.error(Exit::Failed, format_args!("{game}{}", fault.rejection.message));
        }

        self.output.fail(Exit::Failed);
        if fault.line.is_some() {
            let location = match fault.column {
                Some(column) => format!("at line {line}, column {column}: "),
                None => format!("at line {line}: "),
            };
            fault.rejection.message.insert_str(0, &location);
        }
        let (file, line) = match *tag.origin {
            Origin::File(_) => (Some(tag.origin.to_string()), Some(line)),
            Origin::Stdin => (None, Some(line)),
            Origin::Argument(_) => (None, None),
        };
        self.output.result(|out| json::rejected(out, &tag.id, &fault.rejection, file, line))
    }

    pub(super) fn error(&mut self, exit: Exit, message: impl Display) -> Result<(), CommandError> {
        self.output.fail(exit);
        self.output.write_to_stderr(|| terminal::error(message))
    }

    pub(super) fn finish(&mut self) -> Result<(), CommandError> {
        let OutcomeCounts { first_wins, second_wins, draws, rejected } = self.counts;
        self.output.finish(format_args!(
            "{first_wins} won by the first player, {second_wins} by the second, {draws} drawn, \
             {rejected} rejected"
        ))
    }

    /// The prefix of a message about a game: where it is in the input, and in a batch its id.
    fn locate(&self, tag: &GameTag, line: u64, column: Option<u64>) -> String {
        let GameTag { id, origin, .. } = tag;
        let location = match (&**origin, column) {
            (_, Some(column)) => format!("{origin}:{line}:{column}: "),
            (Origin::Argument(_), None) => String::new(),
            (_, None) => format!("{origin}:{line}: "),
        };
        if self.is_batch || self.flags.json { format!("{location}game {id}: ") } else { location }
    }

    /// Writes the file of `--svg`. It holds only the first game that can be drawn, and a second one
    /// is an error. After an error the flag is dropped, so that the error is reported only once.
    fn save(&mut self, board: &Board<'_>, tag: &GameTag, title: &str) -> Result<(), CommandError> {
        let Some(path) = &self.flags.svg else { return Ok(()) };
        if self.has_saved {
            let message = format!(
                "--svg draws one game, so game {} and those after it are not in {}; solve each \
                 alone, or use --draw",
                tag.id,
                path.display()
            );
            self.flags.svg = None;
            return self.error(Exit::Usage, message);
        }
        if let Err(cause) = pictures::save(path, board, tag, title) {
            let message = format!("cannot write {}: {cause}", path.display());
            self.flags.svg = None;
            return self.error(Exit::Failed, message);
        }
        self.has_saved = true;
        Ok(())
    }

    /// Draws the board in the terminal, if `--draw` asks for that.
    fn draw(&mut self, board: &Board<'_>, tag: &GameTag, title: &str) -> Result<(), CommandError> {
        if !self.flags.draw {
            Ok(())
        } else if self.flags.json {
            self.output.write_to_stderr(|| pictures::draw_on_stderr(board, tag, title))
        } else {
            self.output.result(|out| pictures::draw_below_words(out, board, self.is_batch))
        }
    }
}
