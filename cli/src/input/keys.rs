//! The keys of nodes: small numbers, which go to the solver as they are, and large numbers and
//! names, which are numbered first.

use std::{borrow::Cow, collections::HashMap, hash::RandomState};

use string_interner::{StringInterner, Symbol, backend::StringBackend};
use treecolor_client::{Reason, Rejection};
use treecolor_solver::text::spelling;
use unicode_normalization::UnicodeNormalization;

use super::fault::{Fault, quote};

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

/// Names or large numbers, numbered from 1 as they first appear.
#[derive(Debug)]
pub(crate) struct Names(StringInterner<StringBackend, RandomState>);

impl Names {
    pub(super) fn with_capacity(nodes: usize) -> Box<Self> {
        Box::new(Self(StringInterner::with_capacity(nodes)))
    }

    pub(crate) fn name(&self, node: i32) -> Option<&str> {
        self.0.resolve(Symbol::try_from_usize(usize::try_from(node).ok()?.checked_sub(1)?)?)
    }

    /// The node of this name, in any spelling: `07` finds the key 7.
    pub(super) fn node(&self, name: &str) -> Option<i32> {
        let node = self.0.get(name).or_else(|| self.0.get(plain_spelling(name)))?;
        Some(node.to_usize() as i32 + 1)
    }

    pub(super) fn add(&mut self, name: &str) -> i32 {
        self.0.get_or_intern(name).to_usize() as i32 + 1
    }
}

/// The kind of keys that one tree has.
pub(super) enum Keys {
    Values,
    Numbers(Box<Names>),
    Names(Box<Names>),
}

impl Keys {
    /// Finds the kind of `words`, each of which comes with its line. If one is not `allowed`, it
    /// also returns a refusal, for the caller to give unless it finds a better one.
    pub(super) fn of<'a>(
        words: impl Iterator<Item = (u64, &'a str)>,
        allowed: Allowed,
    ) -> (Self, Option<Fault>) {
        // The count and the first example of each kind of word.
        let mut kinds = [(0_usize, None); 4];
        for (line, word) in words {
            const LEAST: i128 = i32::MIN as _;
            let (count, first) = &mut kinds[match whole_number(word) {
                None => 0,
                Some(0..=0x7fff_ffff) => 1,
                Some(LEAST..0) => 2,
                Some(_) => 3,
            }];
            *count += 1;
            first.get_or_insert((line, word));
        }
        let [(names, name), (values, number), (_, negative), (larges, large)] = kinds;
        let (odd, cause) = match allowed {
            Allowed::Any => (None, ""),
            Allowed::Values if name.is_some() => (name, "is not a whole number"),
            Allowed::Values if large.is_some() => (large, "is out of range"),
            _ if name.is_none() => (negative, "is negative"),
            _ if names <= values + larges => (name, "is not a whole number, as other keys are"),
            _ => (number.or(large), "is a number among names"),
        };
        let advice = "in a table, --columns takes keys as they stand";
        let odd = odd.map(|(line, it)| Fault::at(line, format!("{} {cause}; {advice}", quote(it))));
        // A tree's edges name each node twice, on average.
        let nodes = kinds.iter().map(|kind| kind.0).sum::<usize>() / 2 + 1;
        let table = || Names::with_capacity(nodes);
        match (name, negative.or(large)) {
            (Some(_), _) => (Self::Names(table()), odd),
            (None, Some(_)) => (Self::Numbers(table()), odd),
            (None, None) => (Self::Values, odd),
        }
    }

    /// The number by which the solver knows the node that `word` names.
    pub(super) fn node(&mut self, word: &str, line: u64) -> Result<i32, Fault> {
        /// Up to here, a floating-point number holds every whole number.
        const EXACT: u128 = 1 << 53;
        let is_inexact = || whole_number(word).is_some_and(|it| it.unsigned_abs() >= EXACT);
        let fault = match self {
            _ if word.is_empty() => "is empty, and so names no node",
            Self::Numbers(_) if word.contains(['.', 'e', 'E']) && is_inexact() => {
                "has been rounded, so two keys may have become one; export them as text"
            }
            Self::Numbers(keys) if is_number(word) => return Ok(keys.add(&plain_spelling(word))),
            Self::Values | Self::Numbers(_) => {
                return value(word).map_err(|cause| Fault::at(line, cause));
            }
            Self::Names(names) if word.is_ascii() => return Ok(names.add(word)),
            Self::Names(_) if word.contains(char::REPLACEMENT_CHARACTER) => {
                "is not UTF-8; save the file as UTF-8"
            }
            // An accented letter has two encodings, which look the same.
            Self::Names(names) => return Ok(names.add(&plain_spelling(word))),
        };
        Err(Fault::at(line, format!("the key {} {fault}", quote(word))))
    }

    /// Numbers the nodes anew, with repeated names made unique: the second `lib` becomes `lib#2`. A
    /// suffix is skipped if another node already has that name.
    pub(super) fn with_suffixes(&self, nodes: &[i32]) -> (Self, Vec<i32>) {
        let (mut unique, mut counts) =
            (Names::with_capacity(nodes.len()), HashMap::<i32, u32>::new());
        let mut add = |&node: &i32| loop {
            let count = *counts.entry(node).and_modify(|count| *count += 1).or_insert(1);
            let suffix = if count == 1 { String::new() } else { format!("#{count}") };
            let name = self.word(node) + &*suffix;
            if count == 1 || !matches!(self, Self::Names(names) if names.node(&name).is_some()) {
                return unique.add(&name);
            }
        };
        let nodes = nodes.iter().map(&mut add).collect();
        (Self::Names(unique), nodes)
    }

    /// The word for a number that [`Self::node`] gave.
    pub(super) fn word(&self, node: i32) -> Cow<'_, str> {
        self.name(node).map_or_else(|| node.to_string().into(), Cow::from)
    }

    /// The names that its nodes stand for, unless they are the input's own values.
    pub(super) fn into_names(self) -> Option<Box<Names>> {
        if let Self::Numbers(names) | Self::Names(names) = self { Some(names) } else { None }
    }

    /// The refusal of rows that make no tree. `format` has `{0}` and `{1}` for the `nodes`.
    pub(super) fn refuse(&self, format: &str, nodes: &[i32]) -> Fault {
        let mut rejection = Rejection::new(Reason::NotATree, "tree", "");
        rejection.message_format = format.to_owned();
        rejection.nodes = nodes.iter().map(|&node| node.into()).collect();
        Fault::naming(rejection, |node| self.name(node))
    }

    fn name(&self, node: i32) -> Option<&str> {
        if let Self::Numbers(names) | Self::Names(names) = self { names.name(node) } else { None }
    }
}

/// Reads a node's value or a count, or says why `word` is not one.
pub(super) fn value(word: &str) -> Result<i32, String> {
    let problem = match whole_number(word).map(i32::try_from) {
        Some(Ok(value @ 0..)) => return Ok(value),
        Some(_) => "is out of range",
        None => "is not a whole number",
    };
    Err(format!("{} {problem}; values run from 0 to {}", quote(word), i32::MAX))
}

/// The value that `word` is, if it is written in the usual way. This is the quick first try.
#[inline]
pub(super) fn plain_value(word: &str) -> Option<i32> {
    let is_plain = matches!(word.as_bytes(), [b'0'] | [b'1'..=b'9', ..]) && word.len() <= 10;
    let add = |sum: u64, byte: u8| byte.is_ascii_digit().then(|| 10 * sum + u64::from(byte - b'0'));
    is_plain.then(|| word.bytes().try_fold(0, add))??.try_into().ok()
}

pub(super) fn is_number(word: &str) -> bool {
    whole_number(word).is_some()
}

pub(super) fn whole_number(word: &str) -> Option<i128> {
    let is_name = word.starts_with(|c: char| c.is_ascii_alphabetic());
    let quick = || word.parse::<i64>().map(i128::from).ok();
    if is_name { None } else { quick().or_else(|| spelling::whole_number(word)) }
}

/// The usual spelling of a key. A number loses its decimal point, exponent and leading zeros, and a
/// name is normalized to NFC.
pub(super) fn plain_spelling(word: &str) -> String {
    let number = whole_number(word).filter(|number| number.abs() < i128::MAX);
    number.map_or_else(|| word.nfc().collect(), |number| number.to_string())
}
