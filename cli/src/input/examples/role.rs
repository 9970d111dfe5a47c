//! What a token means, by its own look and by where it stands.

use super::{
    tokens::{Kind, Token},
    words::{self, Label, Part},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Label(Label),
    /// It is the answer to compare with, after `Output:` or `expected =`.
    Answer,
    /// It is named n, x, y or moves.
    Value,
    /// It is a number without a name, which may be n or x.
    BareNumber,
    /// It is a number under a name that means nothing here, as in `z = 2`.
    UnknownValue,
    /// It is a number under the name of a tree, as in `root = 1,2,3`.
    TreeWithoutBrackets,
    /// It is a list that is meant as a tree, or could be.
    List,
    /// It is any other word. Brackets that hold code, a range or the text of a link are prose too.
    Prose,
}

impl Role {
    /// The role of `token`, in a phrase that `has_prose` before it or not.
    pub(super) fn of(token: &Token, has_prose: bool) -> Self {
        let is_number = words::starts_number(&token.text);
        match (&token.kind, token.part) {
            (Kind::Label(label), _) => Self::Label(*label),
            (_, Some(Part::Expected)) => Self::Answer,
            (_, Some(Part::N | Part::X | Part::Y | Part::Moves)) => Self::Value,
            _ if is_labelled_answer(token) => Self::Answer,
            (Kind::Word, _) if !is_number => Self::Prose,
            (Kind::Word, Some(Part::Tree(_))) => Self::TreeWithoutBrackets,
            (Kind::Word, None) if token.has_name() => Self::UnknownValue,
            (Kind::Word, None) => Self::BareNumber,
            (Kind::List, None) if is_no_tree(token, has_prose) => Self::Prose,
            (Kind::List | Kind::BadList(_), _) => Self::List,
        }
    }
}

/// A list on the line below `Output:` is the next game, and the answer is missing.
fn is_labelled_answer(token: &Token) -> bool {
    let is_list_below = token.starts_line && !matches!(token.kind, Kind::Word);
    token.after == Some(Label::Answer) && !token.has_name() && !is_list_below
}

/// Whether a list holds no nodes, or is a range in a sentence.
fn is_no_tree(list: &Token, has_prose: bool) -> bool {
    // A sentence may have been broken just before its `[1, n]`.
    let is_in_sentence = has_prose || list.has_name() || list.text.ends_with(" n]");
    !list.is_labelled_game()
        && (!words::has_nodes(&list.text) || (is_in_sentence && words::is_range(&list.text)))
}
