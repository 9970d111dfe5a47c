//! Pasted games: example lines, the test-case box, and a list per line.
//!
//! One grammar covers them all. A game is a tree, named or not, with values that are named or stand
//! in the order n, x. It ends where one of its parts would come a second time, or at a label. The
//! [`scanner`] splits the text into lexemes, and skips [`prose`].

mod game;
mod pair_lines;
mod prose;
mod scanner;
mod words;

use std::{io, mem};

use self::{
    game::PendingGame,
    pair_lines::PairLines,
    scanner::{Lexeme, Scanner},
    words::{Part, is_numeric},
};
pub(super) use self::{
    prose::{Candidate, candidates},
    scanner::is_no_comment,
    words::{Label, is_values, starts_game},
};
use super::{
    error::{InputError, Place, Span, quote},
    markup::Markup,
    options::ListFormat,
    reading::Reading,
    source::Source,
};

/// What stands around the games of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Surroundings {
    /// The text starts with a game.
    None,
    /// Prose or code comes first.
    Prose,
    /// The games are all inside comments.
    Comments,
}

struct PastedReader<'a> {
    scanner: Scanner<'a>,
    reading: &'a Reading<'a>,
    pending: Option<PendingGame>,
    /// The text has labels or starts with prose. A line that belongs to no game is then skipped as
    /// prose, and is not an error.
    is_labelled: bool,
    /// The next game starts in prose or code, so it may turn out not to be a game.
    next_is_doubtful: bool,
    /// The last lexeme was `Output:`, so the expected answer comes next.
    awaits_answer: bool,
    /// The last game that was emitted had no x. Before the first game, this says whether the flags
    /// make an x unnecessary.
    last_lacked_x: bool,
    pair_lines: PairLines,
}

pub(super) fn read<'a>(
    source: Source<'a>,
    surroundings: Surroundings,
    reading: &'a Reading<'a>,
) -> io::Result<()> {
    let first_line = source.place().line;
    let markup = Markup { keeps_comments: surroundings == Surroundings::Comments, closer: None };
    let mut reader = PastedReader {
        scanner: Scanner::new(source, markup, surroundings != Surroundings::None),
        reading,
        pending: None,
        is_labelled: surroundings != Surroundings::None,
        next_is_doubtful: false,
        awaits_answer: false,
        last_lacked_x: reading.flags.x.is_some() || reading.flags.find_opening,
        pair_lines: PairLines::new(reading.options),
    };
    let result = reader.read_all();
    if result.is_ok() || reader.failed_in_next_game() {
        reader.finish()?;
    }
    result?;
    if reader.pair_lines.form_a_tree() {
        let message = "each pair is read as a tree of its own, but together they form one; to read \
                       them as its edges, use --format edges";
        reading.warn(first_line, message);
    }
    match reader.scanner.markup {
        Markup { keeps_comments: false, closer: Some(closer) } => Err(io::Error::other(format!(
            "a comment is never closed with {closer}, so the text after its start was not read"
        ))),
        _ => Ok(()),
    }
}

impl PastedReader<'_> {
    fn read_all(&mut self) -> io::Result<()> {
        while let Some((lexeme, place)) = self.scanner.next()? {
            let awaits_answer = mem::take(&mut self.awaits_answer);
            match lexeme {
                Lexeme::EndOfLine => {
                    self.awaits_answer = awaits_answer;
                    self.end_line()?;
                }
                Lexeme::Prose => self.close(),
                Lexeme::Candidate(Candidate::LikelyList) => {
                    self.next_is_doubtful = !self.last_game_lacked_x()
                }
                Lexeme::Candidate(candidate) => {
                    self.next_is_doubtful =
                        matches!(candidate, Candidate::DoubtfulList | Candidate::Values)
                }
                Lexeme::Label(label) => self.label(label)?,
                Lexeme::Word(word) if awaits_answer => {
                    let game = self.pending.iter_mut().filter(|game| game.given.expected.len() < 2);
                    game.for_each(|game| game.given.expected.extend(words::answer(&word)));
                    self.scanner.in_prose = true;
                }
                Lexeme::List { .. } if awaits_answer && self.is_on_same_line() => {
                    self.scanner.in_prose = true;
                }
                Lexeme::Name { part, is_edges } => {
                    let game = self.game_for(part, place)?;
                    (game.awaited, game.is_edges) = (Some(part), game.is_edges || is_edges);
                }
                Lexeme::Equals if self.awaited().is_some() => {}
                Lexeme::Equals => self.stray_word(place, "=")?,
                Lexeme::List { text, is_nested } => {
                    self.list(Span::new(&text, place), is_nested)?
                }
                Lexeme::Word(word) => self.word(&word, place)?,
            }
        }
        Ok(())
    }

    fn label(&mut self, label: Label) -> io::Result<()> {
        (self.is_labelled, self.next_is_doubtful) = (true, false);
        self.close();
        match label {
            Label::Input => self.finish()?,
            Label::Output => self.awaits_answer = true,
            Label::Heading | Label::Remark => self.scanner.in_prose = true,
        }
        Ok(())
    }

    fn list(&mut self, list: Span<'_>, is_nested: bool) -> io::Result<()> {
        let (part, reading) = (self.awaited().unwrap_or(Part::Tree), self.reading);
        let line = self.scanner.line_count;
        match self.pending.as_mut().filter(|game| game.takes_pairs && !game.is_closed) {
            Some(game) if !is_nested && (game.is_edges || game::is_single_pair(list, reading)) => {
                game.last_line = line;
                game.add_list(part, list, false, reading);
            }
            _ => self.game_for(part, list.place())?.add_list(part, list, is_nested, reading),
        }
        Ok(())
    }

    fn word(&mut self, word: &str, place: Place) -> io::Result<()> {
        let unnamed_part =
            match self.open_game().filter(|game| game.has(Part::Tree) && !game.has(Part::X)) {
                _ if !is_numeric(word) => None,
                // With `--format parents`, a number alone above a list is its n.
                _ if self.reading.options.format == ListFormat::Parents && self.n_comes_first() => {
                    self.finish()?;
                    Some(Part::N)
                }
                game => game.map(|game| if game.has(Part::N) { Part::X } else { Part::N }),
            };
        let is_code = self.pending.as_ref().is_some_and(|it| it.is_doubtful) && !is_numeric(word);
        match self.awaited().or(unnamed_part) {
            Some(part @ (Part::N | Part::X | Part::Y)) if !is_code => {
                self.game_for(part, place)?.add_word(part, word, place);
                Ok(())
            }
            _ => self.stray_word(place, word),
        }
    }

    /// Whether an unnamed number now starts a new game. It does at the start of the text, and after
    /// a game whose n also stood before its tree.
    fn n_comes_first(&self) -> bool {
        let is_complete = |game: &PendingGame| game.has(Part::Tree) && game.n_came_first;
        self.pending.as_ref().is_none_or(|game| game.awaited.is_none() && is_complete(game))
    }

    /// Handles a word that is not part of a game. In labelled text it starts prose. Otherwise it is
    /// an error: of the pending game if it stands inside that, and else a rejected game of its own.
    fn stray_word(&mut self, place: Place, word: &str) -> io::Result<()> {
        let game = self.open_game();
        let is_within = game.is_some_and(|game| game.awaited.is_some() || self.is_on_same_line());
        let is_numbers = is_numeric(word) && words::split(self.scanner.rest()).all(words::is_value);
        let is_doubtful = game.is_some_and(|game| game.is_doubtful);
        if is_doubtful || (self.is_labelled && !is_within && !is_numbers) {
            let skipped = self.pending.take_if(|_| is_doubtful && is_within);
            if skipped.is_some_and(|game| game.tree.is_some() && game.given.x.is_some()) {
                let cause = format!("{} is not part of a game", quote(word));
                self.reading.warn(place.line, format!("{cause}, so this tree is skipped as prose"));
            }
            self.close();
            self.scanner.in_prose = true;
            return Ok(());
        }
        let cause =
            format!("{} is not part of a game; expected a list in brackets, n or x", quote(word));
        let error = self.scanner.reject_rest_of_line(place, word, &cause);
        if !is_within {
            self.finish()?;
        }
        let game = self.pending.get_or_insert_with(|| PendingGame::new(place, false));
        game.mark(Part::Tree);
        game.keep_first_error(Err(error));
        Ok(())
    }

    /// At the end of a line, emits a game that looks complete if the input has gone quiet, since
    /// its writer may be waiting for the answer.
    fn end_line(&mut self) -> io::Result<()> {
        self.reject_late_part()?;
        if !self.open_game().is_some_and(|game| game.takes_pairs) {
            self.scanner.source.begin_game();
        }
        let Some(game) = self.pending.as_mut() else { return Ok(()) };
        let has_tree = game.has(Part::Tree) && game.awaited.is_none() && !game.takes_pairs;
        self.scanner.expects_prose = self.is_labelled && has_tree && !game.is_closed;
        let flags = self.reading.flags;
        let has_x = game.has(Part::X) || flags.x.is_some() || flags.find_opening;
        if ((has_tree && has_x) || game.is_closed || game.error.is_some())
            && game.emitted.is_none()
            && self.scanner.needs_input()
            && self.scanner.source.goes_quiet(0)?
            && let Some(draft) = game.take()
        {
            self.reading.game(None, game.start.line, draft)?;
        }
        Ok(())
    }

    fn reject_late_part(&mut self) -> io::Result<()> {
        match self.pending.as_mut().and_then(PendingGame::take_late_error) {
            Some(error) => self.reading.game(None, error.place.line, Err(error)),
            None => Ok(()),
        }
    }

    /// Returns the game that `part` belongs to, and marks the part as given. If `part` starts a new
    /// game, the one before is emitted first.
    fn game_for(&mut self, part: Part, place: Place) -> io::Result<&mut PendingGame> {
        let mut twice = Ok(());
        if let Some(game) =
            self.pending.as_ref().filter(|game| game.awaited != Some(part) || game.is_closed)
        {
            let is_on_same_line = self.is_on_same_line() && !game.is_closed;
            // All the values on a line belong to the tree that the line names.
            let is_for_next_tree =
                game.has(Part::Tree) && !is_on_same_line && self.scanner.names_tree();
            if game.has(part) && part != Part::Tree && is_on_same_line {
                twice = Err(InputError::at(place, "this value is given twice; keep one"));
            } else if game.has(part) || game.is_closed || is_for_next_tree {
                // Code below an example may assign to n or x, and one assignment may follow another.
                let may_be_code = part != Part::Tree || game.is_doubtful;
                self.next_is_doubtful |= self.is_labelled && may_be_code && !game.is_closed;
                self.finish()?;
            }
        }
        let is_doubtful = mem::take(&mut self.next_is_doubtful);
        let game = self.pending.get_or_insert_with(|| PendingGame::new(place, is_doubtful));
        game.n_came_first |= part == Part::N && !game.has(Part::Tree);
        game.mark(part);
        (game.last_line, game.last_place, game.takes_pairs) =
            (self.scanner.line_count, place, false);
        game.keep_first_error(twice);
        Ok(game)
    }

    /// The pending game, if parts can still be added to it.
    fn open_game(&self) -> Option<&PendingGame> {
        self.pending.as_ref().filter(|game| !game.is_closed)
    }

    fn awaited(&self) -> Option<Part> {
        self.open_game()?.awaited
    }

    fn last_game_lacked_x(&self) -> bool {
        let game = self.pending.as_ref().filter(|game| !game.is_doubtful);
        game.map_or(self.last_lacked_x, |game| !game.has(Part::X))
    }

    fn is_on_same_line(&self) -> bool {
        self.pending.as_ref().is_some_and(|game| game.last_line == self.scanner.line_count)
    }

    /// Marks the pending game as taking no more parts. It is not emitted yet, since its expected
    /// answer may follow.
    fn close(&mut self) {
        if let Some(game) = &mut self.pending {
            (game.is_closed, game.last_line) = (true, self.scanner.line_count);
        }
    }

    /// Emits the pending game, if there is one.
    fn finish(&mut self) -> io::Result<()> {
        self.reject_late_part()?;
        self.last_lacked_x = self.last_game_lacked_x();
        let Some(mut game) = self.pending.take() else { return Ok(()) };
        let Some(draft) = game.take() else { return Ok(()) };
        self.pair_lines.add(draft.as_ref().ok());
        self.reading.game(None, game.start.line, draft)
    }

    /// After reading has failed, whether the failure lies past the pending game, which is then
    /// complete and can be emitted.
    fn failed_in_next_game(&self) -> bool {
        let ahead = self.scanner.source.ahead();
        let next = String::from_utf8_lossy(&ahead[..ahead.len().min(64)]);
        let continues_game = !self.scanner.is_within_line() && words::continues_game(&next);
        self.open_game()
            .is_none_or(|game| !continues_game && !game.takes_pairs && game.awaited.is_none())
    }
}
