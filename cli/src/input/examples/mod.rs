//! Lists and pasted examples, which may stand in a page of prose.
//!
//! The text is cut into [`tokens`], and each list that starts a line, or follows a label or a name,
//! begins a [`game`]. A game ends only where the next begins, or at the end of the input.

mod game;
mod tokens;
mod words;

use std::{io, mem};

use self::{
    game::{Example, Tree},
    tokens::{Kind, Token, Tokens},
    words::{Label, Part},
};
use super::{
    Emit, FoundGame, draft, keys, list,
    options::{ListFormat, Options},
    pairs,
    refusal::{Refusal, quote},
    source::Source,
};

/// A line with more values than this cannot be a game's, so the rest are not kept.
const MOST_VALUES: usize = 16;

struct Reader<'a> {
    options: &'a Options,
    emit: Emit<'a>,
    game: Option<Example>,
    phrase: Phrase,
    /// The text has had a label, so its prose is skipped.
    has_labels: bool,
    /// The first line of prose since the last game, which is refused unless a label comes.
    stray: Option<Refusal>,
    awaits_output: bool,
}

/// A line, or the part of it that follows a label.
#[derive(Default)]
struct Phrase {
    has_game: bool,
    is_remark: bool,
    first_word: Option<Token>,
    /// Values that wait until the phrase shows whose they are, or that they are prose.
    values: Vec<Token>,
}

pub(super) fn read(source: &mut Source<'_>, emit: Emit<'_>) -> io::Result<()> {
    let (options, phrase) = (source.options, Phrase::default());
    let mut reader = Reader {
        options,
        emit,
        game: None,
        phrase,
        has_labels: false,
        stray: None,
        awaits_output: false,
    };
    let mut tokens = Tokens::new(source);
    let end = loop {
        match tokens.next() {
            Ok(Some(token)) => reader.add(token)?,
            Err(cause) if cause.kind() != io::ErrorKind::FileTooLarge => return Err(cause),
            end => break end.map(drop),
        }
    };
    reader.end_phrase()?;
    reader.end_game().and(end)
}

/// Whether a line has a list where a game may start: first, or after a label or a name.
pub(super) fn has_game(line: &str, options: &Options) -> bool {
    if !line.contains(|c| pairs::closer_of(c).is_some() || c == '&') {
        return false;
    }
    let mut source = Source::new(line.as_bytes(), options);
    let (mut tokens, mut may_start) = (Tokens::new(&mut source), true);
    while let Ok(Some(Token { kind, name, text, starts_line, .. })) = tokens.next() {
        let has_items = text.contains(char::is_numeric) || !text.ends_with([']', '}', ')']);
        match kind {
            Kind::List if Part::named(&name).is_some() => return true,
            Kind::List if has_items && (may_start || starts_line || !name.is_empty()) => {
                return true;
            }
            Kind::List if may_start && pairs::is_nested(&text) => return true,
            _ => may_start = matches!(kind, Kind::Label(Label::Game)),
        }
    }
    false
}

impl Reader<'_> {
    fn add(&mut self, token: Token) -> io::Result<()> {
        if token.starts_line || matches!(token.kind, Kind::Label(_)) {
            self.end_phrase()?;
        }
        let (part, is_bare) = (Part::named(&token.name), token.name.is_empty());
        let follows_output = mem::take(&mut self.awaits_output);
        let is_output = part == Some(Part::Expected) || (follows_output && is_bare);
        let is_number =
            token.text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
        self.phrase.is_remark |= follows_output && !is_bare && !token.starts_line;
        match (&token.kind, part) {
            (&Kind::Label(label), _) => {
                self.has_labels = true;
                self.phrase.is_remark = label == Label::Remark;
                self.awaits_output = label == Label::Output;
                self.game.iter_mut().for_each(|game| game.has_prose = true);
                return if label == Label::Game { self.end_game() } else { Ok(()) };
            }
            (kind, _)
                if is_output && (!token.starts_line || !is_bare || matches!(kind, Kind::Word)) =>
            {
                let expected = draft::expected_answer(&token.text);
                self.game.iter_mut().for_each(|game| game.given.expected.extend(expected));
                self.phrase.is_remark |= expected.is_none() && token.starts_line;
            }
            (_, Some(Part::N | Part::X | Part::Y | Part::Moves)) => self.hold(token),
            (Kind::Word, Some(Part::Tree(_))) if is_number => {
                self.left_over(token.refuse("a list needs brackets, unless it is the only line"))?;
            }
            (Kind::Word, None) if is_number && is_bare && self.phrase.first_word.is_none() => {
                self.hold(token)
            }
            (Kind::Word, None) if is_number && !is_bare && self.phrase.has_game => {
                self.left_over(
                    token.refuse(format!("{} is not n, x, y or moves", quote(&token.name))),
                )?;
            }
            (Kind::List, None) if !is_list_of_nodes(&token) => self.add_word(token),
            (Kind::List | Kind::BadList(_), _) => self.add_list(token)?,
            (Kind::Word, _) => self.add_word(token),
        }
        Ok(())
    }

    fn hold(&mut self, value: Token) {
        let room = if value.name.is_empty() { MOST_VALUES / 2 } else { MOST_VALUES };
        self.phrase.values.extend((self.phrase.values.len() < room).then_some(value));
    }

    fn add_word(&mut self, word: Token) {
        if words::starts_other_comment(&word.text) {
            self.give_values();
            self.game.iter_mut().for_each(|game| game.is_closed = true);
        }
        self.phrase.first_word.get_or_insert(word);
    }

    fn add_list(&mut self, list: Token) -> io::Result<()> {
        let Phrase { has_game, is_remark, first_word, values } = &mut self.phrase;
        let is_plain =
            !*is_remark && first_word.is_none() && values.iter().all(|it| !it.name.is_empty());
        let format = match Part::named(&list.name) {
            Some(Part::Tree(ListFormat::Auto)) => self.options.format,
            Some(Part::Tree(format)) => format,
            None if list.name.is_empty() && is_plain => self.options.format,
            _ if list.name.is_empty() => {
                let cause = "this list is left over in prose; start a line with it, or write root = before it";
                return self.left_over(list.refuse(cause));
            }
            _ => {
                let names = "root, tree, edges, parent, parents or preorder";
                return self.left_over(
                    list.refuse(format!("{} is not read; name a list {names}", quote(&list.name))),
                );
            }
        };
        if let Some(game) = self.game.as_mut().filter(|_| list.name.is_empty()) {
            match &game.tree {
                Some(Tree::Pairs(_))
                    if (*has_game || format == ListFormat::Edges || list.text.starts_with('('))
                        && !pairs::is_nested(&list.text) =>
                {
                    game.add_list(list, ListFormat::Edges, self.options);
                    *has_game = true;
                    return Ok(());
                }
                Some(Tree::List(last, ListFormat::Auto))
                    if !game.has_prose
                        && game.given.n.is_none()
                        && game.given.x.is_none()
                        && is_pair(&list)
                        && is_pair(last) =>
                {
                    let cause = "each of these pairs may be an edge, or a tree of two nodes; add \
                                 --format edges, or write root = before each tree";
                    game.refuse(last.refuse(cause));
                    return Ok(());
                }
                Some(_) if *has_game => {
                    return self.left_over(list.refuse("a second list needs a line of its own"));
                }
                _ => {}
            }
        }
        // Words before the name of a tree declare it, as in `const root = [1,2,3]`.
        first_word.take_if(|word| word.text.starts_with(char::is_alphabetic));
        self.give_values();
        if self.game.as_ref().is_some_and(|game| game.tree.is_some() || game.refusal.is_some()) {
            self.end_game()?;
        }
        let game =
            self.game.get_or_insert_with(|| Example { line: list.line, ..Example::default() });
        (game.has_prose, game.is_closed, self.phrase.has_game) = (false, false, true);
        game.add_list(list, format, self.options);
        Ok(())
    }

    /// Refuses the game of this phrase or, if it has none, begins one to be refused.
    fn left_over(&mut self, refusal: Refusal) -> io::Result<()> {
        if !mem::replace(&mut self.phrase.has_game, true) {
            self.end_game()?;
        }
        let line = refusal.line.unwrap_or_default();
        self.game.get_or_insert_with(|| Example { line, ..Example::default() }).refuse(refusal);
        Ok(())
    }

    /// Gives the values so far to the game of this phrase, if it has one.
    fn give_values(&mut self) {
        let Some(game) = self.game.as_mut().filter(|_| self.phrase.has_game) else { return };
        for value in self.phrase.values.drain(..) {
            if game.is_closed { refuse_left_over(game, &value) } else { game.add_value(&value) }
        }
    }

    fn end_phrase(&mut self) -> io::Result<()> {
        self.give_values();
        let Phrase { has_game, is_remark, mut first_word, values } = mem::take(&mut self.phrase);
        let (is_prose, count) = (is_remark || first_word.is_some(), values.len());
        for value in values {
            let is_bare = value.name.is_empty();
            let is_open = self.game.as_ref().is_some_and(|game| !game.has_prose);
            // Above a list of parents, a bare number is its n.
            let is_n_above = is_bare
                && count == 1
                && self.options.format == ListFormat::Parents
                && self.game.as_ref().is_none_or(
                    |game| matches!(&game.tree, Some(Tree::List(list, _)) if list.line > game.line),
                );
            if is_n_above && !is_prose {
                self.end_game()?;
            } else if (is_prose && (is_bare || Part::named(&value.name) == Some(Part::N)))
                || (is_bare && !is_open && count == 1)
            {
                first_word.get_or_insert(value);
                continue;
            } else if is_bare && !is_open {
                self.left_over(
                    value.refuse("these numbers are in no game; a list needs brackets"),
                )?;
                return self.end_phrase();
            }
            let game =
                self.game.get_or_insert_with(|| Example { line: value.line, ..Example::default() });
            if is_prose || game.is_closed {
                refuse_left_over(game, &value)
            } else {
                game.add_value(&value)
            }
        }
        let Some(word) = first_word else { return Ok(()) };
        self.game.iter_mut().for_each(|game| game.has_prose |= !has_game);
        if !self.has_labels && self.stray.is_none() {
            let cause = "this is no part of a game; prose is skipped only in a text with labels such as Input:";
            self.stray = Some(word.refuse(cause));
        }
        Ok(())
    }

    fn end_game(&mut self) -> io::Result<()> {
        let mut stray = self.stray.take().filter(|_| !self.has_labels);
        // An n by itself, as in a line of code, is not what is left of a game.
        let is_game = |game: &Example| {
            game.tree.is_some() || game.refusal.is_some() || game.given.played().next().is_some()
        };
        if let Some(mut game) = self.game.take().filter(is_game) {
            // A stray word above a game or on its line may change what it means.
            stray
                .take_if(|it| it.line <= Some(game.line))
                .into_iter()
                .for_each(|it| game.refuse(it));
            (self.emit)(FoundGame { id: None, line: game.line, game: game.finish(self.options) })?;
        }
        let Some(stray) = stray else { return Ok(()) };
        (self.emit)(FoundGame { id: None, line: stray.line.unwrap_or_default(), game: Err(stray) })
    }
}

/// Refuses `game` for a value in the prose after it, unless that only repeats the game's own.
fn refuse_left_over(game: &mut Example, value: &Token) {
    let own = match Part::named(&value.name) {
        Some(Part::X) => game.given.x.as_ref(),
        Some(Part::Y) => game.given.y.as_ref(),
        _ => None,
    };
    if own != Some(&value.text.as_str().into()) {
        let name = if value.name.is_empty() { "a number" } else { &value.name };
        let advice = "put it on its game's line, or start a comment with //";
        game.refuse(value.refuse(format!("{name} is left over in prose; {advice}")));
    }
}

/// Whether a list could hold nodes, and is not the block of some code or the text of a link.
fn is_list_of_nodes(list: &Token) -> bool {
    let mut words = list.text.split(' ').take(4);
    let is_title =
        words.next().is_some_and(|it| it.ends_with('.')) && words.any(|it| !keys::is_number(it));
    !is_title && (list.text.contains(char::is_numeric) || pairs::is_nested(&list.text))
}

fn is_pair(list: &Token) -> bool {
    list.name.is_empty()
        && list.text.len() < 100
        && list::items(list.span()).is_ok_and(|it| it.len() == 2 && !it.contains(&-1))
}
