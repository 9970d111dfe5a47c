//! Pasted games: example lines, the test-case box, and a list per line.
//!
//! They are all one grammar: a tree, named or not, with values that are named or stand in the order
//! n, x. A game ends where one of its parts would come a second time.

mod scanner;

use std::io;

use self::scanner::{Scanner, Token};
use super::{
    Draft, Entry, Fault, Format, Given, Place, Shape, fault::quote, list, no_tree, number,
    signs::Part, source::Source,
};

/// A game that is being read.
#[derive(Debug, Default)]
struct Pending {
    start: Place,
    /// By [`Part`]: whether it has been named or given.
    has: [bool; 5],
    /// The part that was named last, if its value is still to come.
    awaited: Option<Part>,
    /// The tree was named `edges`.
    wants_pairs: bool,
    /// x was given without its name, as the last line of the test-case box.
    is_boxed: bool,
    shape: Option<Shape>,
    given: Given,
    fault: Option<Fault>,
    /// Its fault is out already, and it only takes up the rest of its parts.
    is_reported: bool,
    /// The line that it was last added to, and whether that ends in a comma.
    last_line: u64,
    goes_on: bool,
}

pub(super) struct Reader<'a> {
    scanner: Scanner<'a>,
    format: Format,
    pending: Option<Pending>,
    /// A failure to read, held back behind the whole game before it.
    failure: Option<io::Error>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(source: Source<'a>, format: Format, has_preamble: bool) -> Self {
        Self { scanner: Scanner::new(source, has_preamble), format, pending: None, failure: None }
    }

    fn read(&mut self) -> io::Result<Option<Entry>> {
        while let Some((token, place)) = self.scanner.next()? {
            let finished = match token {
                Token::Input | Token::Prose => self.finish(),
                Token::EndOfLine => self.end_line(),
                Token::Equals if self.awaited().is_some() => None,
                Token::Equals => self.stray(place, "="),
                Token::List { text, is_pairs } => self.list(&text, is_pairs, place),
                Token::Word(word) => self.word(&word, place),
            };
            if self.pending.is_none() || finished.is_some() {
                self.scanner.source.begin_game();
            }
            if finished.is_some() {
                return Ok(finished);
            }
        }
        Ok(self.finish())
    }

    fn list(&mut self, text: &str, is_pairs: bool, place: Place) -> Option<Entry> {
        let (part, format) = (self.awaited().unwrap_or(Part::Tree), self.format);
        let (finished, game) = self.give(part, place);
        let read = match part {
            Part::Tree if is_pairs || game.wants_pairs => {
                list::read_pairs(text, place).map(|shape| game.shape = Some(shape))
            }
            Part::Tree => list::read(text, place, format).map(|shape| game.shape = Some(shape)),
            Part::Moves => {
                list::read_moves(text, place).map(|moves| game.given.moves = Some(moves))
            }
            _ => Err(Fault::within(text, place, 0, "expected a number, not a list")),
        };
        game.note(read);
        finished
    }

    fn word(&mut self, word: &str, place: Place) -> Option<Entry> {
        if self.awaited().is_none()
            && let Some(part) = Part::named(word)
        {
            let (finished, game) = self.give(part, place);
            game.awaited = Some(part);
            game.wants_pairs |= word.eq_ignore_ascii_case("edges");
            return finished;
        }
        let in_turn = || {
            let game =
                self.pending.as_ref().filter(|game| game.has(Part::Tree) && !game.has(Part::X))?;
            let is_numeric = word.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
            is_numeric.then_some(if game.has(Part::N) { Part::X } else { Part::N })
        };
        let Some(part @ (Part::N | Part::X | Part::Y)) = self.awaited().or_else(in_turn) else {
            return self.stray(place, word);
        };
        let is_unnamed = self.awaited().is_none();
        let (finished, game) = self.give(part, place);
        game.is_boxed = is_unnamed && part == Part::X;
        let value = number::read(word).map_err(|cause| Fault::at(place, cause));
        let field = match part {
            Part::N => &mut game.given.n,
            Part::X => &mut game.given.x,
            _ => &mut game.given.y,
        };
        let read = value.map(|value| *field = Some(value));
        game.note(read);
        finished
    }

    /// A word that belongs nowhere spoils the game on its line, or stands for one.
    fn stray(&mut self, place: Place, word: &str) -> Option<Entry> {
        let cause =
            format!("{} is no part of a game; expected a list in brackets, n or x", quote(word));
        let fault = self.scanner.give_up_line(place, word, &cause);
        let is_within = |game: &Pending| game.last_line == place.line || game.awaited.is_some();
        let finished =
            if self.pending.as_ref().is_some_and(is_within) { None } else { self.finish() };
        let game = self.pending.get_or_insert_with(|| Pending::new(place));
        (game.has[Part::Tree as usize], game.awaited) = (true, None);
        game.note(Err(fault));
        finished
    }

    /// Reports what need not wait for a next line that may be slow to come.
    fn end_line(&mut self) -> Option<Entry> {
        // What has come of the next line may show that it goes on with this game.
        let source = &self.scanner.source;
        let goes_on =
            || matches!(source.ahead().trim_ascii_start(), [b',' | b'n' | b'y' | b'm', ..]);
        if self.pending.is_none() || !source.may_block() || goes_on() {
            return None;
        }
        let game = self.pending.as_mut()?;
        if let Some(fault) = game.fault.take() {
            game.is_reported = true;
            return Some(Entry { id: None, line: game.start.line, game: Err(fault) });
        }
        let is_whole =
            game.has(Part::Tree) && game.has(Part::X) && game.awaited.is_none() && !game.goes_on;
        if is_whole && (game.is_boxed || game.last_line == game.start.line) {
            self.finish()
        } else {
            None
        }
    }

    /// The game that `part` belongs to, and the one before it if `part` ends that.
    fn give(&mut self, part: Part, place: Place) -> (Option<Entry>, &mut Pending) {
        // All the values on a line belong to the tree that the line names.
        let leaves_tree = |game: &Pending| {
            game.has(Part::Tree) && game.last_line != place.line && self.scanner.has_tree_ahead()
        };
        let is_new =
            |game: &Pending| game.awaited != Some(part) && (game.has(part) || leaves_tree(game));
        let mut finished = None;
        let mut twice = None;
        if let Some(game) = self.pending.as_ref().filter(|game| is_new(game)) {
            // On one line, only a tree or a label can start another game.
            if part != Part::Tree && game.last_line == place.line {
                twice = Some(Fault::at(place, "this value is given twice; keep one"));
            } else {
                finished = self.finish();
            }
        }
        let goes_on = self.scanner.ends_with_comma();
        let game = self.pending.get_or_insert_with(|| Pending::new(place));
        (game.has[part as usize], game.awaited) = (true, None);
        (game.last_line, game.goes_on) = (self.scanner.line(), goes_on);
        game.note(twice.map_or(Ok(()), Err));
        (finished, game)
    }

    fn awaited(&self) -> Option<Part> {
        self.pending.as_ref()?.awaited
    }

    fn finish(&mut self) -> Option<Entry> {
        let Pending { start, awaited, shape, given, fault, .. } =
            self.pending.take().filter(|game| !game.is_reported)?;
        let game = match (fault, shape) {
            (Some(fault), _) => Err(fault),
            (None, None) => Err(no_tree(start, "give a list such as [1,2,3] before n and x")),
            _ if awaited.is_some() => {
                Err(Fault::at(start, "the game ends with a name that has no value"))
            }
            (None, Some(shape)) => Ok(Draft { shape, given }),
        };
        Some(Entry { id: None, line: start.line, game })
    }
}

impl Pending {
    fn new(start: Place) -> Self {
        Self { start, last_line: start.line, ..Self::default() }
    }

    fn has(&self, part: Part) -> bool {
        self.has[part as usize]
    }

    /// Keeps the first fault.
    fn note(&mut self, read: Result<(), Fault>) {
        if self.fault.is_none() && !self.is_reported {
            self.fault = read.err();
        }
    }
}

impl Iterator for Reader<'_> {
    type Item = io::Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.failure.take().map_or_else(|| self.read(), Err) {
            Err(failure) if self.awaited().is_none() && self.scanner.failed_in_new_game() => {
                let Some(entry) = self.finish() else { return Some(Err(failure)) };
                self.failure = Some(failure);
                Some(Ok(entry))
            }
            read => read.transpose(),
        }
    }
}
