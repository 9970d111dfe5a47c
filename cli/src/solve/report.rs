//! Reporting each game, and keeping the run's counts.

use std::fmt::Display;

use treecolor_client::{Outcome, Reason, Rejection, Solution};

use super::{args::OutputFlags, feed::GameTag, json, output::Output, pictures, words};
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
        *match solution.outcome() {
            Outcome::FirstWins => &mut self.counts.first_wins,
            Outcome::SecondWins => &mut self.counts.second_wins,
            Outcome::Draw => &mut self.counts.draws,
        } += 1;
        let tree = self.flags.has_pictures().then(|| position.checked_tree()).transpose()?;
        let board = tree.as_ref().map(|tree| Board::new(position, tree, &solution, View::Forecast));
        let picture = board.transpose()?.map(|board| (board, words::verdict(position, &solution)));
        // The file is saved before anything is printed, since a closed pipe would end the run.
        if let Some((board, title)) = &picture {
            self.save(board, tag, title)?;
        }

        let (id, is_batch) = (&tag.id, self.is_batch);
        if self.flags.json {
            let names = position.tree.names.as_deref();
            self.output.result(|out| json::solved(out, id, &solution, names))?;
        } else {
            let words = words::Words::new(position, &solution)?;
            self.output.result(|out| {
                if is_batch { words.summarize(out, id) } else { words.explain(out) }
            })?;
        }
        let wins = solution.second_player_wins();
        if position.is_classic() && position.given.expected.contains(&!wins) {
            let game = self.locate(tag, tag.line, None);
            self.output.warning(format_args!(
                "{game}the input says {}, but the answer is {wins}",
                !wins
            ))?;
        }
        picture.map_or(Ok(()), |(board, title)| self.draw(&board, tag, &title))
    }

    /// Reports the server's rejection. A tree that lacks only its x can still be drawn.
    pub(super) fn rejected_by_server(
        &mut self,
        tag: &GameTag,
        position: &InputPosition,
        rejection: &Rejection,
    ) -> Result<(), CommandError> {
        let mut refusal = position.refusal(rejection);
        if self.names_a_node
            && rejection.reason == Reason::UnknownNode
            && position.tree.names.is_none()
        {
            self.output.fail(Exit::Usage);
            refusal = refusal.with_note("; its nodes are numbers");
        }
        let is_empty_board =
            rejection.reason == Reason::MissingMove && position.played().is_empty();
        if is_empty_board && !self.flags.json {
            words::X_IS_MISSING.clone_into(&mut refusal.rejection.message);
        }
        if !(is_empty_board && self.flags.has_pictures()) {
            return self.rejected(tag, refusal);
        }
        let board = Board::empty(position, &position.checked_tree()?);
        self.save(&board, tag, words::NO_OPENING)?;
        if self.flags.json {
            // Programs get a line for every game, and the same one with pictures as without.
            self.rejected(tag, refusal)?;
        } else {
            let id = self.is_batch.then_some(&tag.id[..]);
            // The file is named only if it is the only picture.
            let file = self.flags.svg.as_deref().filter(|_| !self.flags.draw);
            self.output.result(|out| words::ask_for_opening(out, id, file))?;
        }
        self.draw(&board, tag, words::NO_OPENING)
    }

    pub(super) fn rejected(
        &mut self,
        tag: &GameTag,
        mut refusal: Fault,
    ) -> Result<(), CommandError> {
        self.output.games += 1;
        self.counts.rejected += 1;
        let line = refusal.line.unwrap_or(tag.line);
        if !self.flags.json {
            let game = self.locate(tag, line, refusal.column);
            return self.error(Exit::Failed, format_args!("{game}{}", refusal.rejection.message));
        }
        self.output.fail(Exit::Failed);
        if refusal.line.is_some() {
            let column = refusal.column.map_or(String::new(), |it| format!(", column {it}"));
            refusal.rejection.message.insert_str(0, &format!("at line {line}{column}: "));
        }
        let file = matches!(*tag.origin, Origin::File(_)).then(|| tag.origin.to_string());
        let line = (!matches!(*tag.origin, Origin::Argument(_))).then_some(line);
        self.output.result(|out| json::rejected(out, &tag.id, &refusal.rejection, file, line))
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

    /// The prefix of a message about a game: its place, and in a batch its id.
    fn locate(
        &self,
        GameTag { id, origin, .. }: &GameTag,
        line: u64,
        column: Option<u64>,
    ) -> String {
        let place = match (&**origin, column) {
            (_, Some(column)) => format!("{origin}:{line}:{column}: "),
            (Origin::Argument(_), None) => String::new(),
            (_, None) => format!("{origin}:{line}: "),
        };
        if self.is_batch || self.flags.json { format!("{place}game {id}: ") } else { place }
    }

    /// Writes the file of `--svg`. It holds only the first game that can be drawn, and a second one
    /// is an error.
    fn save(&mut self, board: &Board<'_>, tag: &GameTag, title: &str) -> Result<(), CommandError> {
        let Some(path) = &self.flags.svg else { return Ok(()) };
        let (exit, message) = if self.has_saved {
            let message = format!(
                "--svg draws one game, so game {} and those after it are not in {}; solve each \
                 alone, or use --draw",
                tag.id,
                path.display()
            );
            (Exit::Usage, message)
        } else if let Err(cause) = pictures::save(path, board, tag, title) {
            (Exit::Failed, format!("cannot write {}: {cause}", path.display()))
        } else {
            self.has_saved = true;
            return Ok(());
        };
        self.flags.svg = None;
        self.error(exit, message)
    }

    fn draw(&mut self, board: &Board<'_>, tag: &GameTag, title: &str) -> Result<(), CommandError> {
        match self.flags {
            OutputFlags { draw: false, .. } => Ok(()),
            OutputFlags { json: true, .. } => {
                self.output.write_to_stderr(|| pictures::draw_on_stderr(board, tag, title))
            }
            OutputFlags { .. } => {
                self.output.result(|out| pictures::draw_below_words(out, board, self.is_batch))
            }
        }
    }
}
