//! A pasted game while its parts are being collected.

use super::{
    tokens::{Kind, Token},
    words::Part,
};
use crate::input::{
    draft::{self, Draft, Given},
    edges::{EdgeRows, Ends},
    fault::{Fault, quote},
    keys::{self, Allowed},
    list,
    options::{ListFormat, Options},
    pairs,
};

#[derive(Default)]
pub(super) struct Example {
    pub(super) line: u64,
    pub(super) tree: Option<Tree>,
    pub(super) given: Given,
    pub(super) refusal: Option<Fault>,
    /// Prose or an output has come since the tree, so bare numbers are no longer its n and x.
    pub(super) has_prose: bool,
    /// Something like a comment has come since the tree, so any more values are left over.
    pub(super) is_closed: bool,
}

pub(super) enum Tree {
    /// A flat list. It is read at the end, since its layout may depend on an n that comes later.
    List(Token, ListFormat),
    /// A list of pairs.
    Edges(EdgeRows),
    /// Pairs that stand by themselves, so that more may follow.
    Pairs(EdgeRows),
}

impl Example {
    /// Keeps the first refusal.
    pub(super) fn note(&mut self, result: Result<(), Fault>) {
        self.refusal = self.refusal.take().or(result.err());
    }

    /// Adds the tree, or one more of its pairs.
    pub(super) fn add_list(&mut self, list: Token, format: ListFormat, options: &Options) {
        let is_flat = pairs::is_flat(&list.text);
        if let Kind::BadList(refusal) = list.kind {
            self.note(Err(*refusal));
        } else if is_flat && format != ListFormat::Edges && !list.text.starts_with('(') {
            self.tree = Some(Tree::List(list, format));
        } else {
            let mut edges = match self.tree.take() {
                Some(Tree::Pairs(edges)) => edges,
                _ => EdgeRows::default(),
            };
            if edges.len() <= options.max_nodes {
                self.note(pairs::read(list.span(), &mut edges));
            }
            self.tree = Some(if is_flat { Tree::Pairs(edges) } else { Tree::Edges(edges) });
        }
    }

    /// Adds a named value, or a bare number, which is n or else x.
    pub(super) fn add_value(&mut self, value: &Token, is_in_prose: bool) {
        let result = match Part::named(&value.name) {
            _ if !is_in_prose && !self.is_closed => self.set(value),
            // Prose may repeat the game's own moves.
            Some(Part::X) if self.given.x.as_ref() == Some(&value.text) => Ok(()),
            Some(Part::Y) if self.given.y.as_ref() == Some(&value.text) => Ok(()),
            Some(Part::N) => Ok(()),
            _ => Err(value.refuse(
                "this value is left over in prose; put it on its game's line, or start a comment with //",
            )),
        };
        self.note(result);
    }

    fn set(&mut self, value: &Token) -> Result<(), Fault> {
        let (given, name, text) = (&mut self.given, &value.name[..], &value.text[..]);
        let count = || keys::value(text).map_err(|cause| value.refuse(cause));
        let bare = if given.n.is_none() { Part::N } else { Part::X };
        let was_given = match (Part::named(name).unwrap_or(bare), &value.kind) {
            (_, Kind::BadList(refusal)) => return Err((**refusal).clone()),
            (Part::Moves, _) => {
                let moves = draft::moves(&pairs::keys(value.span())?);
                given.moves.replace(moves.map_err(|cause| value.refuse(cause))?).is_some()
            }
            (_, Kind::List) => return Err(value.refuse("expected a number, not a list")),
            _ if text.is_empty() => return Err(value.refuse(format!("{name} has no value"))),
            (Part::N, _) => given.n.replace(count()?).is_some(),
            (Part::X, _) => given.x.replace(text.into()).is_some(),
            _ => given.y.replace(text.into()).is_some(),
        };
        let advice = "write each game's values on its line, or after its list";
        match name {
            _ if !was_given => Ok(()),
            "" => Err(value.refuse("only n and x can follow a list without their names")),
            name => Err(value.refuse(format!("{} is given twice; {advice}", quote(name)))),
        }
    }

    pub(super) fn finish(self, options: &Options) -> Result<Draft, Fault> {
        self.refusal.map_or(Ok(()), Err)?;
        let tree = match self.tree {
            None => Err(Fault::no_tree("give a list such as [1,2,3] before n and x")),
            Some(Tree::List(list, format)) => list::read_tree(list.span(), format, self.given.n),
            Some(Tree::Edges(it) | Tree::Pairs(it)) => {
                it.to_tree(Ends::Nodes, Allowed::Unmixed, options)
            }
        };
        Ok(Draft { tree: tree?, given: self.given })
    }
}
