//! A pasted game while its parts are being collected.

use super::{
    tokens::{Kind, Token},
    words::Part,
};
use crate::input::{
    draft::{self, Draft, FoundGame, Given},
    edges::{self, EdgeRows, Ends},
    fault::{Fault, quote},
    keys::Allowed,
    list,
    options::{ListFormat, Options},
    pairs, word,
};

pub(super) struct Example {
    pub(super) line: u64,
    tree: Option<Tree>,
    given: Given,
    /// Its first fault.
    fault: Option<Fault>,
    since_tree: SinceTree,
}

enum Tree {
    /// A flat list. It is read at the end, since its layout may depend on an n that comes later.
    List(Token, ListFormat),
    /// A list of pairs.
    Edges(EdgeRows),
    /// Pairs that stand by themselves, so that more may follow.
    LoosePairs(EdgeRows),
}

/// What has stood in the text since a game's tree. That decides which values can still be the game's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SinceTree {
    /// Nothing but its own values has come.
    Nothing,
    /// Prose or a label has come. A bare number is now more prose. A named value is still the game's,
    /// unless it is itself [in a sentence](Standing::InSentence).
    Prose,
    /// What may start a comment has come. Any value may be commented out, and so is refused.
    Comment,
    /// Both have come, so a bare number is prose, and a named value is refused.
    ProseAndComment,
}

/// Where a value stands in its own phrase, whatever the lines above it hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// It is among the parts of a game, or by itself.
    Clear,
    /// It is in a sentence, as in `Suppose that y = 4`, or it may be another game's.
    InSentence,
}

impl Example {
    pub(super) fn new(line: u64) -> Self {
        Self {
            line,
            tree: None,
            given: Given::default(),
            fault: None,
            since_tree: SinceTree::Nothing,
        }
    }

    /// Whether it has its tree, or a fault in place of one. Another list then starts another game.
    pub(super) fn has_tree_or_fault(&self) -> bool {
        self.tree.is_some() || self.fault.is_some()
    }

    /// Whether it is to be reported. An n by itself, as in a line of code, is no game.
    pub(super) fn is_game(&self) -> bool {
        self.has_tree_or_fault() || self.given.played().next().is_some()
    }

    pub(super) fn has_tree(&self) -> bool {
        self.tree.is_some()
    }

    pub(super) fn has_loose_pairs(&self) -> bool {
        matches!(self.tree, Some(Tree::LoosePairs(_)))
    }

    /// Its tree, if that is a level-order list and nothing else has been given or said.
    pub(super) fn lone_list(&self) -> Option<&Token> {
        let Some(Tree::List(list, ListFormat::Auto)) = &self.tree else { return None };
        let is_alone =
            self.takes_bare_numbers() && self.given.n.is_none() && self.given.x.is_none();
        is_alone.then_some(list)
    }

    /// Whether it started on a line above its list, as it does where n comes first.
    pub(super) fn starts_above_list(&self) -> bool {
        matches!(&self.tree, Some(Tree::List(list, _)) if list.line > self.line)
    }

    pub(super) fn takes_bare_numbers(&self) -> bool {
        matches!(self.since_tree, SinceTree::Nothing | SinceTree::Comment)
    }

    fn may_be_in_comment(&self) -> bool {
        matches!(self.since_tree, SinceTree::Comment | SinceTree::ProseAndComment)
    }

    pub(super) fn note_prose(&mut self) {
        self.since_tree =
            if self.may_be_in_comment() { SinceTree::ProseAndComment } else { SinceTree::Prose };
    }

    pub(super) fn note_comment(&mut self) {
        self.since_tree =
            if self.takes_bare_numbers() { SinceTree::Comment } else { SinceTree::ProseAndComment };
    }

    pub(super) fn refuse(&mut self, fault: Fault) {
        self.fault.get_or_insert(fault);
    }

    /// Adds the tree, and the `values` that stand before it in its phrase.
    pub(super) fn add_tree(
        &mut self,
        list: Token,
        format: ListFormat,
        values: &[Token],
        standing: Standing,
        options: &Options,
    ) {
        self.since_tree = SinceTree::Nothing;
        for value in values {
            self.add_value(value, standing);
        }
        self.add_list(list, format, options);
    }

    /// Adds the list that is the tree, or is one more of its pairs.
    pub(super) fn add_list(&mut self, list: Token, format: ListFormat, options: &Options) {
        if let Kind::BadList(fault) = list.kind {
            return self.refuse(*fault);
        }
        let is_flat = pairs::is_flat(&list.text);
        let is_one_pair = format == ListFormat::Edges || list.text.starts_with('(');
        if is_flat && !is_one_pair {
            self.tree = Some(Tree::List(list, format));
            return;
        }
        let mut rows = match self.tree.take() {
            Some(Tree::LoosePairs(rows)) => rows,
            _ => EdgeRows::default(),
        };
        // Past the limit the game will be refused, so no more pairs are kept.
        if rows.len() <= options.max_nodes
            && let Err(fault) = pairs::read(list.span(), &mut rows)
        {
            self.refuse(fault);
        }
        self.tree = Some(if is_flat { Tree::LoosePairs(rows) } else { Tree::Edges(rows) });
    }

    /// Adds a named value, or a bare number, which is n or else x.
    ///
    /// A value in a sentence or after a comment may or may not be meant as a move. So it refuses the
    /// game, unless it would change nothing.
    pub(super) fn add_value(&mut self, value: &Token, standing: Standing) {
        if standing == Standing::Clear && !self.may_be_in_comment() {
            if let Err(fault) = self.set(value) {
                self.refuse(fault);
            }
        } else if !self.is_unchanged_by(value) {
            let advice = "put it on its game's line, or start a comment with //";
            self.refuse(value.fault(format!("this value is left over in prose; {advice}")));
        }
    }

    pub(super) fn add_answer(&mut self, second_player_wins: bool) {
        self.given.expected.push(second_player_wins);
    }

    pub(super) fn finish(self, options: &Options) -> FoundGame {
        let tree = match (self.fault, self.tree) {
            (Some(fault), _) => Err(fault),
            (None, None) => Err(Fault::no_tree("give a list such as [1,2,3] before n and x")),
            (None, Some(Tree::List(list, format))) => {
                list::read_tree(list.span(), format, self.given.n)
            }
            (None, Some(Tree::Edges(rows) | Tree::LoosePairs(rows))) => {
                edges::to_tree(&rows, Ends::Nodes, Allowed::Unmixed, options)
            }
        };
        FoundGame::at(self.line, tree.map(|tree| Draft { tree, given: self.given }))
    }

    /// Whether a value in prose can be skipped: it repeats a move, or is an n, which changes no answer.
    fn is_unchanged_by(&self, value: &Token) -> bool {
        match value.part {
            Some(Part::N) => true,
            Some(Part::X) => self.given.x.as_ref() == Some(&value.text),
            Some(Part::Y) => self.given.y.as_ref() == Some(&value.text),
            _ => false,
        }
    }

    fn set(&mut self, value: &Token) -> Result<(), Fault> {
        if let Kind::BadList(fault) = &value.kind {
            return Err(Fault::clone(fault));
        }
        let given = &mut self.given;
        let next_bare = if given.n.is_none() { Part::N } else { Part::X };
        let was_given = match value.part.unwrap_or(next_bare) {
            Part::Moves => given.moves.replace(moves(value)?).is_some(),
            Part::N => given.n.replace(count(value)?).is_some(),
            Part::X => given.x.replace(one_word(value)?.to_owned()).is_some(),
            // No other part has the role of a value.
            _ => given.y.replace(one_word(value)?.to_owned()).is_some(),
        };
        if !was_given {
            Ok(())
        } else if value.has_name() {
            let advice = "write each game's values on its line, or after its list";
            Err(value.fault(format!("{} is given twice; {advice}", quote(&value.name))))
        } else {
            Err(value.fault("only n and x can follow a list without their names"))
        }
    }
}

fn moves(value: &Token) -> Result<Vec<String>, Fault> {
    draft::moves(&pairs::keys(value.span())?).map_err(|cause| value.fault(cause))
}

fn count(value: &Token) -> Result<i32, Fault> {
    word::value(one_word(value)?).map_err(|cause| value.fault(cause))
}

fn one_word(value: &Token) -> Result<&str, Fault> {
    if matches!(value.kind, Kind::List) {
        Err(value.fault("expected a number, not a list"))
    } else if value.text.is_empty() {
        Err(value.fault(format!("{} has no value", value.name)))
    } else {
        Ok(&value.text)
    }
}
