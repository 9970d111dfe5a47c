//! Lists and pasted examples, which may stand in a page of prose.
//!
//! The text is cut into [`tokens`], and each list that starts a line, or follows a label or a name,
//! begins a [`game`]. A game ends only where the next begins, or at the end of the input.

mod game;
mod tokens;
mod words;

use std::{io, mem};

pub(super) use self::words::has_game;
use self::{
    game::{Example, Tree},
    tokens::{Kind, Token, Tokens},
    words::Part,
};
use super::{
    Emit, FoundGame, draft,
    fault::{Fault, quote},
    list,
    options::{ListFormat, Options},
    pairs,
    source::Source,
};

/// A line with more values than this cannot be a game's, so the rest are not kept.
const MOST_VALUES: usize = 16;

struct Reader<'a> {
    options: &'a Options,
    emit: Emit<'a>,
    game: Option<Example>,
    phrase: Phrase,
    /// The first word of prose since the last game, which is refused unless a label comes.
    stray: Option<Fault>,
    has_labels: bool,
    awaits_output: bool,
}

/// A line, or the part of it that follows a label.
#[derive(Default)]
struct Phrase {
    has_game: bool,
    first_word: Option<Token>,
    /// Values that wait until the phrase shows whose they are, or that they are prose.
    values: Vec<Token>,
}

pub(super) fn read(source: &mut Source<'_>, emit: Emit<'_>) -> io::Result<()> {
    let (options, phrase, mut tokens) = (source.options, Phrase::default(), Tokens::new(source));
    let (game, stray, has_labels, awaits_output) = (None, None, false, false);
    let mut reader = Reader { options, emit, game, phrase, stray, has_labels, awaits_output };
    let mut has_searched = false;
    let end = loop {
        // Prose may stand above the first label, too.
        if reader.stray.is_some() && !reader.has_labels && !mem::replace(&mut has_searched, true) {
            reader.has_labels = tokens.has_label_ahead()?;
        }
        match tokens.next() {
            Ok(Some(token)) => reader.add(token)?,
            Err(cause) if cause.kind() != io::ErrorKind::FileTooLarge => return Err(cause),
            end => break end.map(drop),
        }
    };
    reader.end_phrase()?;
    reader.end_game().and(end)
}

impl Reader<'_> {
    fn add(&mut self, token: Token) -> io::Result<()> {
        if token.starts_line || matches!(token.kind, Kind::Label) {
            self.end_phrase()?;
        }
        let (part, is_bare) = (Part::named(&token.name), token.name.is_empty());
        let is_number = words::starts_number(&token.text);
        let may_be_output = is_bare && (!token.starts_line || matches!(token.kind, Kind::Word));
        let is_output = mem::take(&mut self.awaits_output) && may_be_output;
        let Phrase { has_game, first_word, values } = &mut self.phrase;
        let is_in_sentence = first_word.is_some() || !is_bare || token.text.ends_with(" n]");
        let is_other = |list| !words::has_nodes(list) || (is_in_sentence && words::is_range(list));
        match (&token.kind, part) {
            (Kind::Label, _) => {
                (self.has_labels, self.awaits_output) = (true, words::is_output(&token.text));
                self.game.iter_mut().for_each(|game| game.has_prose = true);
                return if self.awaits_output { Ok(()) } else { self.end_game() };
            }
            _ if is_output || part == Some(Part::Expected) => {
                let expected = draft::expected_answer(&token.text);
                self.game.iter_mut().for_each(|game| game.given.expected.extend(expected));
                *first_word = first_word.take().or(expected.is_none().then_some(token));
            }
            (_, Some(Part::N | Part::X | Part::Y | Part::Moves)) => self.add_value(token),
            (Kind::Word, None) if is_number && is_bare => match first_word {
                Some(_) if *has_game => self.left_over(&token, "this number has no name")?,
                None if values.len() < MOST_VALUES / 2 => self.add_value(token),
                _ => {}
            },
            (Kind::Word, Some(_)) if is_number => self.left_over(&token, list::NO_BRACKETS)?,
            (Kind::Word, None) if is_number && *has_game => {
                self.left_over(&token, &format!("{} is not n, x, y or moves", quote(&token.name)))?;
            }
            // Other brackets hold code, a range in a sentence, or the text of a link.
            (Kind::List, None) if !token.is_input && is_other(&token.text) => self.add_word(token),
            (Kind::List | Kind::BadList(_), _) => self.add_list(token)?,
            (Kind::Word, _) => self.add_word(token),
        }
        Ok(())
    }

    fn add_value(&mut self, value: Token) {
        let Phrase { has_game, first_word, values } = &mut self.phrase;
        match &mut self.game {
            Some(game) if *has_game && first_word.is_none() => game.add_value(&value, false),
            _ => values.extend((values.len() < MOST_VALUES).then_some(value)),
        }
    }

    fn add_word(&mut self, word: Token) {
        if let Some(game) = &mut self.game {
            game.is_closed |= words::starts_other_comment(&word.text);
        }
        if !(self.phrase.has_game && ["and", "with"].contains(&&*word.text)) {
            self.phrase.first_word.get_or_insert(word);
        }
    }

    fn add_list(&mut self, list: Token) -> io::Result<()> {
        let Phrase { has_game, first_word, values } = &mut self.phrase;
        let is_in_prose = first_word.is_some() || values.iter().any(|it| it.name.is_empty());
        let format = match Part::named(&list.name) {
            Some(Part::Tree(format)) if format != ListFormat::Auto => format,
            None if !list.name.is_empty() => {
                let advice = "name a list root, tree, edges, parent, parents or preorder";
                let cause = format!("{} is not read; {advice}", quote(&list.name));
                return self.left_over(&list, &cause);
            }
            None if is_in_prose => {
                let cause =
                    "this list is left over in prose; start a line with it, or name it root";
                return self.left_over(&list, cause);
            }
            _ => self.options.format,
        };
        if let Some(game) = self.game.as_mut().filter(|_| list.name.is_empty()) {
            let is_edge = *has_game || format == ListFormat::Edges || list.text.starts_with('(');
            let is_bare = !game.has_prose && game.given.n.is_none() && game.given.x.is_none();
            match &game.tree {
                Some(Tree::Pairs(_)) if is_edge && pairs::is_flat(&list.text) => {
                    *has_game = true;
                    game.add_list(list, ListFormat::Edges, self.options);
                    return Ok(());
                }
                Some(Tree::List(last, ListFormat::Auto))
                    if is_bare && is_pair(last) && is_pair(&list) =>
                {
                    let cause = "each of these pairs may be an edge, or a tree of two nodes; add \
                                 --format edges, or write root = before each tree";
                    game.note(Err(last.refuse(cause)));
                    return Ok(());
                }
                Some(_) if *has_game => {
                    return self.left_over(&list, "a second list needs a line of its own");
                }
                _ => {}
            }
        }
        // Words before the name of a tree declare it, as in `const root = [1,2,3]`.
        first_word.take_if(|word| word.text.starts_with(char::is_alphabetic));
        let (values, is_in_prose) = (mem::take(values), *has_game);
        if self.game.as_ref().is_some_and(|game| game.tree.is_some() || game.refusal.is_some()) {
            self.end_game()?;
        }
        self.phrase.has_game = true;
        let (options, game) = (self.options, self.game_at(list.line));
        (game.has_prose, game.is_closed) = (false, false);
        values.iter().for_each(|value| game.add_value(value, is_in_prose));
        game.add_list(list, format, options);
        Ok(())
    }

    /// The current game, or a new one that starts at `line`.
    fn game_at(&mut self, line: u64) -> &mut Example {
        self.game.get_or_insert_with(|| Example { line, ..Example::default() })
    }

    /// Refuses the game of this phrase or, if it has none, begins one to be refused.
    fn left_over(&mut self, token: &Token, cause: &str) -> io::Result<()> {
        if !mem::replace(&mut self.phrase.has_game, true) {
            self.end_game()?;
        }
        self.game_at(token.line).note(Err(token.refuse(cause)));
        Ok(())
    }

    fn end_phrase(&mut self) -> io::Result<()> {
        let (values, mut first_word) =
            (mem::take(&mut self.phrase.values), self.phrase.first_word.take());
        let (is_prose, is_alone) = (first_word.is_some(), values.len() == 1);
        for value in values {
            let (is_bare, game) = (value.name.is_empty(), self.game.as_ref());
            // A bare number is the n of the next list of parents, if the last had its n above.
            let had_n_above = |game: &Example| matches!(&game.tree, Some(Tree::List(list, _)) if list.line > game.line);
            let is_n_above =
                self.options.format == ListFormat::Parents && game.is_none_or(had_n_above);
            if is_bare && is_n_above && is_alone && !is_prose {
                self.end_game()?;
            } else if is_bare && (is_prose || game.is_none_or(|game| game.has_prose)) {
                if !is_prose && !is_alone {
                    self.left_over(&value, list::NO_BRACKETS)?;
                }
                first_word.get_or_insert(value);
                continue;
            }
            self.game_at(value.line).add_value(&value, is_prose);
        }
        let has_game = mem::take(&mut self.phrase.has_game);
        let Some(word) = first_word else { return Ok(()) };
        self.game.iter_mut().for_each(|game| game.has_prose |= !has_game);
        let cause =
            "this is no part of a game; prose is skipped only in a text with labels such as Input:";
        self.stray.get_or_insert_with(|| word.refuse(cause));
        Ok(())
    }

    fn end_game(&mut self) -> io::Result<()> {
        let mut stray = self.stray.take().filter(|_| !self.has_labels);
        // An n by itself, as in a line of code, is no game and is dropped.
        let is_game = |game: &Example| {
            game.tree.is_some() || game.refusal.is_some() || game.given.played().next().is_some()
        };
        if let Some(mut game) = self.game.take().filter(is_game) {
            // A stray word above a game or on its line may change what it means.
            game.note(stray.take_if(|it| it.line <= Some(game.line)).map_or(Ok(()), Err));
            (self.emit)(FoundGame::at(game.line, game.finish(self.options)))?;
        }
        stray.map_or(Ok(()), |stray| (self.emit)(stray.into()))
    }
}

fn is_pair(list: &Token) -> bool {
    let has_two = |items: Vec<i32>| items.len() == 2 && !items.contains(&-1);
    list.name.is_empty() && list.text.len() < 100 && list::items(list.span()).is_ok_and(has_two)
}
