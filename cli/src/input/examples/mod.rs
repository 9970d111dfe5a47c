//! Lists and pasted examples, which may stand in a page of prose.
//!
//! 1. The [`markup`] is taken out of each line, and the rest is cut into [`tokens`]. What makes a
//!    label, a name or a list is in [`words`].
//! 2. Each token gets its [`role`].
//! 3. This module hands each to its [`game`]. A list that starts a line, or follows a label or a name,
//!    begins a game. A game ends only where the next begins, or at the end of the input.
//!
//! Prose is skipped only in a text with labels. Even there, a list of numbers or a move that belongs
//! to no game is refused as left over.

mod game;
mod markup;
mod role;
mod tokens;
mod words;

use std::{io, mem};

pub(super) use self::words::may_start_game;
use self::{
    game::{Example, Standing},
    role::Role,
    tokens::{Token, Tokens},
    words::{JOINING_WORDS, Label, Part},
};
use super::{
    draft::{self, Emit, NO_NODE},
    fault::{Fault, quote},
    list,
    options::{ListFormat, Options},
    pairs,
    source::Source,
};

/// A phrase with more values than this cannot be a game's, so the rest are not kept.
const MOST_VALUES: usize = 16;
/// Bare numbers may take only some of that room, so that a named value after them is still seen.
const MOST_BARE_NUMBERS: usize = MOST_VALUES / 2;

struct Reader<'a> {
    options: &'a Options,
    emit: Emit<'a>,
    /// The game that has begun and not ended.
    game: Option<Example>,
    phrase: Phrase,
    labels: Labels,
    /// The fault of the first word of prose since the last game. It is dropped if the text has labels.
    stray: Option<Fault>,
}

/// A line, or the part of it that follows a label.
#[derive(Default)]
struct Phrase {
    /// The current game's tree, or a fault in its place, is in this phrase.
    has_game: bool,
    /// Its first word of prose.
    prose: Option<Token>,
    /// Values that wait until the phrase shows whose they are, or that they are prose.
    values: Vec<Token>,
}

/// Whether the text has labels such as `Input:`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Labels {
    NoneSoFar,
    /// Prose has come, and a search of the lines ahead has found none either.
    NoneAhead,
    Found,
}

pub(super) fn read(source: &mut Source<'_>, emit: Emit<'_>) -> io::Result<()> {
    let mut reader = Reader {
        options: source.options,
        emit,
        game: None,
        phrase: Phrase::default(),
        labels: Labels::NoneSoFar,
        stray: None,
    };
    let mut tokens = Tokens::new(source);
    let ending = loop {
        // Prose may stand above the first label, too.
        if reader.stray.is_some() && reader.labels == Labels::NoneSoFar {
            let has_label = tokens.has_label_ahead()?;
            reader.labels = if has_label { Labels::Found } else { Labels::NoneAhead };
        }
        match tokens.next() {
            Ok(Some(token)) => reader.add(token)?,
            Ok(None) => break Ok(()),
            // The game before one that is too long is still answered.
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => break Err(error),
            Err(error) => return Err(error),
        }
    };
    reader.end_phrase()?;
    reader.end_game()?;
    ending
}

impl Reader<'_> {
    fn add(&mut self, token: Token) -> io::Result<()> {
        if token.starts_line {
            self.end_phrase()?;
        }
        match Role::of(&token, self.phrase.prose.is_some()) {
            Role::Label(label) => self.add_label(label)?,
            Role::Answer => self.add_answer(token),
            Role::Value => self.add_value(token),
            Role::BareNumber => self.add_bare_number(token)?,
            Role::UnknownValue if self.phrase.has_game => {
                let cause = format!("{} is not n, x, y or moves", quote(&token.name));
                self.left_over(&token, &cause)?;
            }
            Role::TreeWithoutBrackets => self.left_over(&token, list::NO_BRACKETS)?,
            Role::List => self.add_list(token)?,
            Role::UnknownValue | Role::Prose => self.add_prose(token),
        }
        Ok(())
    }

    fn add_label(&mut self, label: Label) -> io::Result<()> {
        self.end_phrase()?;
        self.labels = Labels::Found;
        if label == Label::Game {
            self.end_game()?;
        } else if let Some(game) = &mut self.game {
            game.note_prose();
        }
        Ok(())
    }

    fn add_answer(&mut self, answer: Token) {
        match (draft::truth(&answer.text), &mut self.game) {
            (Some(truth), Some(game)) => game.add_answer(truth),
            (Some(_), None) => {}
            // It answers some other question, as `Output: [4,5]` does.
            (None, _) => _ = self.phrase.prose.get_or_insert(answer),
        }
    }

    fn add_value(&mut self, value: Token) {
        let follows_tree = self.phrase.has_game && self.phrase.prose.is_none();
        if follows_tree && let Some(game) = &mut self.game {
            game.add_value(&value, Standing::Clear);
        } else if self.phrase.values.len() < MOST_VALUES {
            self.phrase.values.push(value);
        }
    }

    fn add_bare_number(&mut self, number: Token) -> io::Result<()> {
        if self.phrase.prose.is_none() {
            if self.phrase.values.len() < MOST_BARE_NUMBERS {
                self.add_value(number);
            }
        } else if self.phrase.has_game {
            // On a game's line, the 4 of `y 4` may be a move. Elsewhere it is more prose.
            self.left_over(&number, "this number has no name")?;
        }
        Ok(())
    }

    fn add_prose(&mut self, word: Token) {
        if let Some(game) = &mut self.game
            && markup::starts_other_comment(&word.text)
        {
            game.note_comment();
        }
        let joins_parts = self.phrase.has_game && JOINING_WORDS.contains(&word.text.as_str());
        if !joins_parts {
            self.phrase.prose.get_or_insert(word);
        }
    }

    fn add_list(&mut self, list: Token) -> io::Result<()> {
        let format = match list.part {
            Some(Part::Tree(format)) if format != ListFormat::Auto => format,
            _ => self.options.format,
        };
        if list.part.is_some() {
            self.begin_game(list, format)
        } else if list.has_name() {
            let advice = "name a list root, tree, edges, parent, parents or preorder";
            self.left_over(&list, &format!("{} is not read; {advice}", quote(&list.name)))
        } else if self.phrase.has_prose_or_bare_number() {
            self.left_over(
                &list,
                "this list is left over in prose; start a line with it, or name it root",
            )
        } else {
            self.add_unnamed_list(list, format)
        }
    }

    /// Adds a list that may begin a game, or be one more pair of the current one.
    fn add_unnamed_list(&mut self, list: Token, format: ListFormat) -> io::Result<()> {
        let Some(game) = &mut self.game else { return self.begin_game(list, format) };
        let is_meant_as_pair =
            self.phrase.has_game || format == ListFormat::Edges || list.text.starts_with('(');
        if game.has_loose_pairs() && is_meant_as_pair && pairs::is_flat(&list.text) {
            self.phrase.has_game = true;
            game.add_list(list, ListFormat::Edges, self.options);
            Ok(())
        } else if let Some(last) = game.lone_list().filter(|last| is_pair(last) && is_pair(&list)) {
            let cause = "each of these pairs may be an edge, or a tree of two nodes; add --format \
                         edges, or write root = before each tree";
            game.refuse(last.fault(cause));
            Ok(())
        } else if game.has_tree() && self.phrase.has_game {
            self.left_over(&list, "a second list needs a line of its own")
        } else {
            self.begin_game(list, format)
        }
    }

    /// Makes `list` the tree of a new game, or of one that has only had values so far.
    fn begin_game(&mut self, list: Token, format: ListFormat) -> io::Result<()> {
        // Words before the name of a tree declare it, as in `const root = [1,2,3]`.
        self.phrase.prose.take_if(|word| word.text.starts_with(char::is_alphabetic));
        if self.game.as_ref().is_some_and(Example::has_tree_or_fault) {
            self.end_game()?;
        }
        // Values that wait between two trees of one phrase may belong to either.
        let standing = if self.phrase.has_game { Standing::InSentence } else { Standing::Clear };
        self.phrase.has_game = true;
        let values = mem::take(&mut self.phrase.values);
        let options = self.options;
        self.game_at(list.line).add_tree(list, format, &values, standing, options);
        Ok(())
    }

    /// The current game, or a new one that starts at `line`.
    fn game_at(&mut self, line: u64) -> &mut Example {
        self.game.get_or_insert_with(|| Example::new(line))
    }

    /// Refuses the game of this phrase or, if it has none, begins one to be refused.
    fn left_over(&mut self, token: &Token, cause: &str) -> io::Result<()> {
        if !self.phrase.has_game {
            self.end_game()?;
            self.phrase.has_game = true;
        }
        self.game_at(token.line).refuse(token.fault(cause));
        Ok(())
    }

    fn end_phrase(&mut self) -> io::Result<()> {
        self.place_waiting_values()?;
        let Phrase { has_game, prose, .. } = mem::take(&mut self.phrase);
        let Some(word) = prose else { return Ok(()) };
        if !has_game && let Some(game) = &mut self.game {
            game.note_prose();
        }
        let cause =
            "this is no part of a game; prose is skipped only in a text with labels such as Input:";
        self.stray.get_or_insert_with(|| word.fault(cause));
        Ok(())
    }

    /// Gives the values that no tree has followed in their phrase to the current game.
    fn place_waiting_values(&mut self) -> io::Result<()> {
        let values = mem::take(&mut self.phrase.values);
        let standing =
            if self.phrase.prose.is_some() { Standing::InSentence } else { Standing::Clear };
        let is_alone = values.len() == 1;
        for value in values {
            if value.has_name() {
                self.game_at(value.line).add_value(&value, standing);
            } else if standing == Standing::Clear {
                self.place_bare_number(value, is_alone)?;
            }
        }
        Ok(())
    }

    /// Places a number from a phrase without prose, in which it `is_alone` or has other values beside it.
    fn place_bare_number(&mut self, number: Token, is_alone: bool) -> io::Result<()> {
        // Among lists of parents, n stands above each list if it did above the last.
        let is_n_of_next_list = is_alone
            && self.options.format == ListFormat::Parents
            && self.game.as_ref().is_none_or(Example::starts_above_list);
        if is_n_of_next_list {
            self.end_game()?;
        } else if !self.game.as_ref().is_some_and(Example::takes_bare_numbers) {
            // One number may be a page's, but several look like a tree.
            if !is_alone {
                self.left_over(&number, list::NO_BRACKETS)?;
            }
            self.phrase.prose.get_or_insert(number);
            return Ok(());
        }
        self.game_at(number.line).add_value(&number, Standing::Clear);
        Ok(())
    }

    fn end_game(&mut self) -> io::Result<()> {
        let mut stray = self.stray.take().filter(|_| self.labels != Labels::Found);
        if let Some(mut game) = self.game.take().filter(Example::is_game) {
            // A stray word above a game or on its line may change what it means.
            if let Some(fault) = stray.take_if(|fault| fault.line <= Some(game.line)) {
                game.refuse(fault);
            }
            (self.emit)(game.finish(self.options))?;
        }
        match stray {
            Some(fault) => (self.emit)(fault.into()),
            None => Ok(()),
        }
    }
}

impl Phrase {
    fn has_prose_or_bare_number(&self) -> bool {
        self.prose.is_some() || self.values.iter().any(|value| !value.has_name())
    }
}

/// Whether a list without a name holds just two nodes.
fn is_pair(list: &Token) -> bool {
    /// A longer list is not worth reading to count its items.
    const MOST_BYTES: usize = 100;
    let has_two_nodes = |items: Vec<i32>| items.len() == 2 && !items.contains(&NO_NODE);
    !list.has_name()
        && list.text.len() < MOST_BYTES
        && list::items(list.span()).is_ok_and(has_two_nodes)
}
