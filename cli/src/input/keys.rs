//! The keys of nodes: small numbers, which go to the solver as they are, and large numbers and names,
//! which the SDK numbers.

use treecolor_client::Numbering;
use treecolor_solver::text::spelling;
use unicode_normalization::UnicodeNormalization;

use super::{
    draft::{DraftForm, DraftTree, Key},
    error::quote,
};

/// Which keys an input may have. Each variant allows more than the one before, and so catches fewer
/// typos.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Allowed {
    /// Numbers from 0 to 2^31-1.
    Values,
    /// All numbers of any size, or all names.
    Unmixed,
    Any,
}

/// The kind of keys that one tree has, with the numbering of those that the solver cannot take as
/// they are.
pub(super) enum Keys {
    Values,
    Numbers(Numbering<String>),
    Names(Numbering<String>),
}

impl Keys {
    /// Finds out which kind of keys `words` are. If they are mixed and may not be, it returns the
    /// index of the first key of the rarer kind, and a message.
    pub(super) fn of<'a>(
        words: impl Iterator<Item = (usize, &'a str)>,
        allowed: Allowed,
    ) -> Result<Self, (usize, String)> {
        if allowed == Allowed::Values {
            return Ok(Self::Values);
        }
        // This holds the count and the first example of the names, and then of the numbers.
        let mut kinds = [(0_usize, (0, "")); 2];
        let mut has_large = false;
        for (index, word) in words {
            let number = whole_number(word);
            let (count, first) = &mut kinds[usize::from(number.is_some())];
            *first = if *count == 0 { (index, word) } else { *first };
            *count += 1;
            // A small negative number is more likely a mark for the root than a key.
            let lowest = if allowed == Allowed::Any { 0 } else { i32::MIN.into() };
            has_large |= number.is_some_and(|it| it < lowest || it > i32::MAX.into());
        }
        let advice = "if it is a key as it stands, choose the columns with --columns";
        match kinds {
            [(0, _), _] if has_large => Ok(Self::Numbers(Numbering::default())),
            [(0, _), _] => Ok(Self::Values),
            [_, (numbers, _)] if numbers == 0 || allowed == Allowed::Any => {
                Ok(Self::Names(Numbering::default()))
            }
            [(names, (index, name)), (numbers, _)] if names <= numbers => Err((
                index,
                format!("{} is not a whole number, as other keys are; {advice}", quote(name)),
            )),
            [_, (_, (index, number))] => {
                Err((index, format!("{} is a number among names; {advice}", quote(number))))
            }
        }
    }

    /// The number by which the solver knows the node that `word` names.
    pub(super) fn number(&mut self, word: &str) -> Result<i32, String> {
        /// Up to here, a floating-point number holds every whole number.
        const EXACT: u128 = 1 << 53;
        match self {
            _ if word.is_empty() => Err("this names no node".to_owned()),
            Self::Values => match word.parse().or_else(|_| value(word))? {
                value @ ..0 => Err(format!("{value} is negative; node values start at 0")),
                value => Ok(value),
            },
            Self::Numbers(numbering) => match whole_number(word).map(i128::unsigned_abs) {
                None => value(word),
                Some(EXACT..) if word.contains(['.', 'e', 'E']) => Err(format!(
                    "{} has been rounded, so two keys may have become one; export the keys as text",
                    quote(word)
                )),
                Some(_) => Ok(numbering.number(&plain_spelling(word))),
            },
            Self::Names(_) if word.contains(char::REPLACEMENT_CHARACTER) => {
                Err(format!("the name {} is not UTF-8; save the file as UTF-8", quote(word)))
            }
            Self::Names(numbering) if word.is_ascii() => Ok(numbering.number(word)),
            // An accented letter has two encodings, which look the same.
            Self::Names(numbering) => Ok(numbering.insert(word.nfc().collect())),
        }
    }

    /// The word for a number that [`Self::number`] gave.
    pub(super) fn name(&self, number: i32) -> String {
        match self {
            Self::Values => number.to_string(),
            Self::Numbers(keys) | Self::Names(keys) => quote(keys.key(number).map_or("", |it| it)),
        }
    }

    /// Makes the tree of `edges`. If there are none, the tree is the single node `root`.
    pub(super) fn into_tree(self, root: i32, edges: Vec<(i32, i32)>) -> DraftTree {
        let keys = match self {
            Self::Values => None,
            Self::Numbers(keys) | Self::Names(keys) => Some(keys.into_tree(edges.clone())),
        };
        let form = if edges.is_empty() {
            DraftForm::LevelOrder(vec![root])
        } else {
            DraftForm::Edges(edges)
        };
        DraftTree { form, keys }
    }
}

impl DraftTree {
    /// Respells `key` as the tree spells its own keys, so that `07` finds the node 7.
    pub(crate) fn own_key(&self, key: &Key) -> Key {
        match (key, &self.keys) {
            (Key::Text(text), None) => value(text).map_or_else(|_| key.clone(), Key::Value),
            (Key::Text(text), Some(keys)) if keys.number(text).is_none() => {
                Key::Text(plain_spelling(text))
            }
            _ => key.clone(),
        }
    }
}

/// Reads x, y or a move of a game on `tree`. It must be a value, unless the tree has names or large
/// numbers for keys.
pub(super) fn node(word: &str, tree: Option<&DraftTree>) -> Result<Key, String> {
    match tree.and_then(|tree| tree.keys.as_ref()) {
        Some(_) => Ok(Key::Text(word.to_owned())),
        None => value(word).map(Key::Value),
    }
}

/// Reads a node's value or a count, or says why `word` is not one.
pub(super) fn value(word: &str) -> Result<i32, String> {
    let problem = match whole_number(word).map(i32::try_from) {
        Some(Ok(value)) => return Ok(value),
        Some(Err(_)) => "is out of range",
        None => "is not a whole number",
    };
    Err(format!("{} {problem}; node values run from 0 to {}", quote(word), i32::MAX))
}

pub(super) fn is_number(word: &str) -> bool {
    whole_number(word).is_some()
}

pub(super) fn whole_number(word: &str) -> Option<i128> {
    word.parse::<i64>().map(i128::from).ok().or_else(|| spelling::whole_number(word))
}

/// The usual spelling of a key. A number loses its decimal point, exponent and leading zeros, and a
/// name is normalized to NFC.
fn plain_spelling(word: &str) -> String {
    let number = whole_number(word).filter(|number| number.abs() < i128::MAX);
    number.map_or_else(|| word.nfc().collect(), |number| number.to_string())
}
