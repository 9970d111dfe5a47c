//! What is said about each game, and what the run comes to.

use std::fmt::Display;

use treecolor_client::{Error, Outcome, Reason, Rejection, Solution};

use super::{args::OutputFlags, feed::Tag, json, output::Output, pictures, words};
use crate::{
    exit::{Exit, Failure},
    input::Origin,
    picture::{Board, View},
    position::Position,
    terminal,
};

#[derive(Debug)]
pub(super) struct Report {
    flags: OutputFlags,
    pub(super) output: Output,
    /// There is more than one game, so each gets just a line.
    pub(super) is_batch: bool,
    /// The file of `--svg` has its one game.
    has_saved: bool,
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

impl Report {
    pub(super) fn new(flags: OutputFlags, output: Output) -> Self {
        let tally = Tally::default();
        Self { flags, output, is_batch: false, has_saved: false, tally, exit: Exit::Success }
    }

    /// Whether the form of the next result depends on whether more will follow.
    pub(super) fn is_undecided(&self) -> bool {
        !self.flags.json && !self.is_batch
    }

    pub(super) fn solved(
        &mut self,
        tag: &Tag,
        position: &Position,
        solution: Solution,
    ) -> Result<(), Failure> {
        self.output.games += 1;
        *match solution.outcome() {
            Outcome::FirstWins => &mut self.tally.first_wins,
            Outcome::SecondWins => &mut self.tally.second_wins,
            Outcome::Draw => &mut self.tally.draws,
        } += 1;
        let lists_replies =
            !self.flags.json && position.is_classic() && solution.second_player_wins();
        let tree = (lists_replies || self.flags.has_pictures())
            .then(|| position.checked_tree())
            .transpose()?;
        let board = tree.as_ref().filter(|_| self.flags.has_pictures());
        let board = board.map(|tree| Board::new(position, tree, &solution, View::Forecast));
        let picture = board.map(|board| (board, words::verdict(position, &solution)));
        // The file comes first, since a closed pipe ends the run.
        if let Some((board, title)) = &picture {
            self.save(board, tag, title)?;
        }

        let (id, is_batch) = (&tag.id, self.is_batch);
        match &position.keyed {
            Some(keyed) if self.flags.json => {
                let solution = keyed.with_keys(Ok(solution.clone()))?;
                self.output.result(|out| json::solved(out, id, &solution))
            }
            None if self.flags.json => self.output.result(|out| json::solved(out, id, &solution)),
            _ => {
                let words = words::Words::new(position, &solution, tree.as_ref());
                self.output.result(|out| {
                    if is_batch { words.summarize(out, id) } else { words.explain(out) }
                })
            }
        }?;
        let wins = solution.second_player_wins();
        if position.is_classic() && position.given.expected.contains(&!wins) {
            let game = self.locate(tag, None);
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
        tag: &Tag,
        position: &Position,
        mut error: Error,
    ) -> Result<(), Failure> {
        if let Some(keyed) = &position.keyed {
            error = keyed.with_keys(Err(error.clone())).err().unwrap_or(error);
        }
        let Some(mut rejection) = error.rejection().cloned() else { return Err(error.into()) };
        // The form in which we sent the tree means nothing to the user.
        rejection.field.truncate(rejection.field.find('.').unwrap_or(usize::MAX));
        let is_empty_board =
            rejection.reason == Reason::MissingMove && position.played().is_empty();
        if !(is_empty_board && self.flags.has_pictures()) {
            return self.rejected(tag, rejection, None);
        }
        let board = Board::empty(position, &position.checked_tree()?);
        self.save(&board, tag, words::NO_OPENING)?;
        if self.flags.json {
            // Programs get a line for every game, and the same one with pictures as without.
            self.rejected(tag, rejection, None)?;
        } else {
            let id = self.is_batch.then_some(&tag.id[..]);
            self.output.result(|out| words::ask_for_opening(out, id))?;
        }
        self.draw(&board, tag, words::NO_OPENING)
    }

    pub(super) fn rejected(
        &mut self,
        tag: &Tag,
        mut rejection: Rejection,
        column: Option<u64>,
    ) -> Result<(), Failure> {
        self.output.games += 1;
        self.tally.rejected += 1;
        if !self.flags.json {
            let game = self.locate(tag, column);
            return self.error(Exit::Failed, format_args!("{game}{rejection}"));
        }
        self.exit = self.exit.max(Exit::Failed);
        if let Some(column) = column {
            rejection.message.insert_str(0, &format!("at line {}, column {column}: ", tag.line));
        }
        let file = matches!(*tag.origin, Origin::File(_)).then(|| tag.origin.to_string());
        let line = (!matches!(*tag.origin, Origin::Argument(_))).then_some(tag.line);
        self.output.result(|out| json::rejected(out, &tag.id, &rejection, file, line))
    }

    pub(super) fn error(&mut self, exit: Exit, message: impl Display) -> Result<(), Failure> {
        self.exit = self.exit.max(exit);
        self.output.aside(|| terminal::error(message))
    }

    pub(super) fn finish(&mut self) -> Result<(), Failure> {
        let Tally { first_wins, second_wins, draws, rejected } = self.tally;
        self.output.finish(format_args!(
            "{first_wins} won by the first player, {second_wins} by the second, {draws} drawn, \
             {rejected} rejected"
        ))
    }

    /// What stands before a message about a game: its place, and in a batch its id.
    fn locate(&self, Tag { id, origin, line }: &Tag, column: Option<u64>) -> String {
        let place = match (&**origin, column) {
            (_, Some(column)) => format!("{origin}:{line}:{column}: "),
            (Origin::Argument(_), None) => String::new(),
            (_, None) => format!("{origin}:{line}: "),
        };
        if self.is_batch || self.flags.json { format!("{place}game {id}: ") } else { place }
    }

    /// The file of `--svg` has room for one game: the first that can be drawn.
    fn save(&mut self, board: &Board<'_>, tag: &Tag, title: &str) -> Result<(), Failure> {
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

    fn draw(&mut self, board: &Board<'_>, tag: &Tag, title: &str) -> Result<(), Failure> {
        match self.flags {
            OutputFlags { draw: false, .. } => Ok(()),
            OutputFlags { json: true, .. } => {
                self.output.aside(|| pictures::draw_on_stderr(board, tag, title))
            }
            OutputFlags { .. } => {
                self.output.result(|out| pictures::draw_below_words(out, board, self.is_batch))
            }
        }
    }
}
