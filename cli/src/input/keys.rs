//! The keys of one tree: whether they are numbers or names, and which node each stands for.
//!
//! A [`Census`] counts the tree's words by class. That gives the kind of its [`Keys`], which then
//! turn each word into a number for the solver.

use std::{borrow::Cow, collections::HashMap};

use treecolor_client::{Reason, Rejection};

use super::{
    fault::{Fault, quote},
    names::Names,
    word::{self, Class, Null, Number, Word},
};

/// Which keys an input may have. Each variant allows more than the one before, and so catches fewer
/// typos.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Allowed {
    /// Only numbers from 0 to 2^31-1, or codes. This is for a table without a header.
    Values,
    /// Either numbers and codes, or names, so that the typo `3x` does not pass as a name.
    Unmixed,
    /// Any word. This is for keys that the user has vouched for, as with `--columns`.
    Any,
}

/// How many of a tree's words are of each class.
#[derive(Default)]
pub(super) struct Census<'a> {
    values: Tally<'a>,
    negatives: Tally<'a>,
    larges: Tally<'a>,
    codes: Tally<'a>,
    names: Tally<'a>,
}

#[derive(Clone, Copy, Default)]
struct Tally<'a> {
    count: usize,
    /// The first such word, with its line.
    first: Option<(u64, &'a str)>,
}

impl<'a> Census<'a> {
    /// Counts a word that names a node, even if it looks like a null.
    #[inline]
    pub(super) fn add(&mut self, word: Word<'a>, line: u64) {
        let tally = match word.class {
            Class::Number(Number::Value(_)) => &mut self.values,
            Class::Number(Number::Negative) | Class::Null(Null::MinusOne) => &mut self.negatives,
            Class::Number(Number::Large) => &mut self.larges,
            Class::Code => &mut self.codes,
            Class::Name | Class::Placeholder | Class::Null(_) => &mut self.names,
        };
        tally.count += 1;
        tally.first.get_or_insert((line, word.text));
    }

    /// The narrowest kind of keys that holds all the words.
    pub(super) fn keys(&self) -> Keys {
        let other_numbers = self.negatives.count + self.larges.count;
        let words = self.values.count + other_numbers + self.codes.count + self.names.count;
        // A tree's edges name each node twice, on average.
        let nodes = words / 2 + 1;
        if self.names.count > 0 {
            Keys::Names(Names::with_capacity(nodes))
        } else if self.codes.count > 0 {
            Keys::Codes(Names::with_capacity(nodes))
        } else if other_numbers > 0 {
            Keys::Numbers(Names::with_capacity(nodes))
        } else {
            Keys::Values
        }
    }

    /// Refuses a word that is not `allowed`. Of numbers and names, the fewer are blamed.
    pub(super) fn check(&self, allowed: Allowed) -> Result<(), Fault> {
        let Self { values, negatives, larges, codes, names } = self;
        let (odd_word, cause) = match allowed {
            Allowed::Any => return Ok(()),
            Allowed::Values if names.count > 0 => (names.first, "is not a whole number"),
            Allowed::Values if larges.count > 0 && codes.count == 0 => {
                (larges.first, "is out of range")
            }
            _ if names.count == 0 => (negatives.first, "is negative"),
            _ if names.count <= values.count + larges.count + codes.count => {
                (names.first, "is not a whole number, as other keys are")
            }
            _ => (values.first.or(larges.first).or(codes.first), "is a number among names"),
        };
        let Some((line, text)) = odd_word else { return Ok(()) };
        let advice = "in a table, --columns takes keys as they stand";
        Err(Fault::at(line, format!("{} {cause}; {advice}", quote(text))))
    }
}

/// The kind of keys that one tree has.
pub(super) enum Keys {
    /// All are numbers that go to the solver as they are.
    Values,
    /// All are numbers, but some are out of the solver's range. `7.0` is the same key as `7`.
    Numbers(Box<Names>),
    /// All spell numbers, and some are codes such as `04`. So each is a name, as it is written.
    Codes(Box<Names>),
    /// Each is a name as it is written, even if it looks like a number.
    Names(Box<Names>),
}

impl Keys {
    /// The number by which the solver knows the node that `word` names.
    #[inline]
    pub(super) fn node(&mut self, word: Word<'_>, line: u64) -> Result<i32, Fault> {
        let node = match self {
            _ if word.is_empty() => Err(bad_key(word, "is empty, and so names no node")),
            Self::Values => word.value().ok_or_else(|| word::why_no_value(word.text)),
            Self::Numbers(keys) => check_number(word).map(|()| keys.add(&word.usual_spelling())),
            Self::Codes(keys) => check_number(word).map(|()| keys.add(word.text)),
            Self::Names(names) => add_name(names, word),
        };
        node.map_err(|cause| Fault::at(line, cause))
    }

    /// The word for a number that [`Self::node`] gave.
    pub(super) fn text(&self, node: i32) -> Cow<'_, str> {
        self.name(node).map_or_else(|| node.to_string().into(), Cow::from)
    }

    /// The names that its nodes stand for, unless they are the input's own values.
    pub(super) fn into_names(self) -> Option<Box<Names>> {
        match self {
            Self::Values => None,
            Self::Numbers(names) | Self::Codes(names) | Self::Names(names) => Some(names),
        }
    }

    /// Numbers the `nodes` anew, so that each has a name of its own: the second `lib` becomes
    /// `lib#2`. A suffix is skipped if the input already has that name.
    pub(super) fn with_suffixes(&self, nodes: &mut [i32]) -> Self {
        let mut unique = Names::with_capacity(nodes.len());
        let mut last_suffixes = HashMap::<i32, u32>::new();
        for node in nodes {
            let suffix = last_suffixes.entry(*node).or_insert(0);
            let text = self.text(*node);
            let mut name = text.to_string();
            *suffix += 1;
            while *suffix > 1 {
                name = format!("{text}#{suffix}");
                if !self.has_name(&name) {
                    break;
                }
                *suffix += 1;
            }
            *node = unique.add(&name);
        }
        Self::Names(unique)
    }

    /// What to add to the fault of rows that make no tree, if two keys differ only by leading zeros.
    pub(super) fn note_on_zeros(&self) -> Option<String> {
        let (Self::Codes(names) | Self::Names(names)) = self else { return None };
        let words = || names.iter().map(Word::new);
        if !words().any(|word| word.class == Class::Code) {
            return None;
        }
        let mut numbers: Vec<_> = words().filter_map(|it| Some((it.number()?, it.text))).collect();
        numbers.sort_unstable();
        let [(_, first), (_, second)] = numbers.array_windows().find(|[a, b]| a.0 == b.0)?;
        Some(format!(
            "; {} and {} are different keys, so if a spreadsheet has stripped the leading zeros \
             from one column, export that column as text",
            quote(first),
            quote(second)
        ))
    }

    /// The fault of rows that make no tree. `format` has `{0}` and `{1}` for the `nodes`.
    pub(super) fn not_a_tree(&self, format: &str, nodes: &[i32]) -> Fault {
        let mut rejection = Rejection::new(Reason::NotATree, "tree", "");
        rejection.message_format = format.to_owned();
        rejection.nodes = nodes.iter().map(|&node| node.into()).collect();
        Fault::naming(rejection, |node| self.name(node))
    }

    fn name(&self, node: i32) -> Option<&str> {
        match self {
            Self::Values => None,
            Self::Numbers(names) | Self::Codes(names) | Self::Names(names) => names.name(node),
        }
    }

    fn has_name(&self, name: &str) -> bool {
        matches!(self, Self::Names(names) if names.node(name).is_some())
    }
}

/// Refuses a word that spells no number, or one that may have lost digits.
fn check_number(word: Word<'_>) -> Result<(), String> {
    /// Below this, a floating-point number holds every whole number exactly.
    const EXACT: u128 = 1 << 53;
    let number = word.number().ok_or_else(|| word::why_no_value(word.text))?;
    if number.unsigned_abs() >= EXACT && word.text.contains(['.', 'e', 'E']) {
        let cause = "has been rounded, so two keys may have become one; export them as text";
        return Err(bad_key(word, cause));
    }
    Ok(())
}

fn add_name(names: &mut Names, word: Word<'_>) -> Result<i32, String> {
    if word.text.is_ascii() {
        Ok(names.add(word.text))
    } else if word.text.contains(char::REPLACEMENT_CHARACTER) {
        // Two names that differ only in the lost bytes would become one.
        Err(bad_key(word, "is not UTF-8; save the file as UTF-8"))
    } else {
        Ok(names.add(&word.usual_spelling()))
    }
}

fn bad_key(word: Word<'_>, cause: &str) -> String {
    format!("the key {} {cause}", quote(word.text))
}
