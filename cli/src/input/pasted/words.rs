//! The words that give pasted text its structure: labels such as `Input:`, and names such as `x`.

use treecolor_solver::text::spelling::{self, COMMAS};

use crate::input::{draft, keys, pairs};

pub(super) const EQUALS: [char; 2] = ['=', '＝'];
pub(super) const COLONS: [char; 2] = [':', '：'];
pub(super) const FULL_STOPS: [char; 2] = ['.', '。'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::input) enum Label {
    /// A game follows.
    Input,
    /// The expected answer follows.
    Output,
    /// A game may follow, as after `Example 2:`.
    Heading,
    /// No game follows on this line, as after `Explanation:`.
    Remark,
}

const LABELS: [(Label, &[&str]); 4] = [
    (Label::Input, &["input", "输入", "輸入"]),
    (Label::Output, &["output", "expected", "answer", "输出", "輸出"]),
    (Label::Heading, &["example", "test", "case", "testcase", "sample", "game", "示例"]),
    (Label::Remark, &["explanation", "constraints", "note", "解释", "提示"]),
];

impl Label {
    pub(super) fn named(word: &str) -> Option<Self> {
        // Chinese has no spaces, so its label may end a longer run of letters.
        let is_it =
            |it: &&str| word.eq_ignore_ascii_case(it) || (!it.is_ascii() && word.ends_with(it));
        LABELS.iter().find(|(_, words)| words.iter().any(is_it)).map(|&(label, _)| label)
    }

    /// The label that `text` starts with, such as `Sample input 2:`, and its length. Alone on its
    /// line, it needs no colon. `expected = true` is a label too, with its answer.
    pub(in crate::input) fn at_start(text: &str) -> Option<(Self, usize)> {
        let (mut label, mut rest) = (None, text);
        for _ in 0..3 {
            let after = rest.trim_start_matches(char::is_alphabetic);
            let Some(next) = Self::named(&rest[..rest.len() - after.len()]) else { break };
            (label, rest) = (Some(next), after.trim_start_matches(is_in_label));
        }
        let rest = rest
            .strip_prefix(COLONS)
            .or(rest.strip_prefix(EQUALS).filter(|_| assigns_answer(text)))
            .or(rest.is_empty().then_some(rest))?;
        Some((label?, text.len() - rest.len()))
    }
}

/// Whether `text` starts as `expected = true` does. `answer = true` does not count, since a
/// solution's code may well contain it.
fn assigns_answer(text: &str) -> bool {
    let mut words = split(text);
    let mut next_is = |choices: [&str; 2]| {
        words.next().is_some_and(|word| choices.iter().any(|it| word.eq_ignore_ascii_case(it)))
    };
    next_is(["expected", "output"]) && next_is(["true", "false"])
}

/// Whether `c` may stand between the word of a label and its colon.
pub(super) fn is_in_label(c: char) -> bool {
    c.is_ascii_digit() || spelling::is_space(c) || "*#_".contains(c)
}

/// A part of a game that can be named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Tree,
    N,
    X,
    Y,
    Moves,
}

impl Part {
    pub(super) fn named(name: &str) -> Option<Self> {
        const NAMES: [(&str, Part); 7] = [
            ("root", Part::Tree),
            ("tree", Part::Tree),
            ("edges", Part::Tree),
            ("n", Part::N),
            ("x", Part::X),
            ("y", Part::Y),
            ("moves", Part::Moves),
        ];
        NAMES.iter().find(|(word, _)| name.eq_ignore_ascii_case(word)).map(|&(_, part)| part)
    }
}

/// Whether `c` is punctuation that means nothing between the parts of a game, such as Markdown's
/// emphasis.
pub(super) fn is_filler(c: char) -> bool {
    spelling::is_space(c) || COMMAS.contains(&c) || "\"'`“”‘’*>#".contains(c)
}

pub(super) fn skip_filler(text: &str) -> &str {
    text.trim_start_matches(is_filler)
}

/// The words of `text`, without the punctuation between them.
pub(super) fn split(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let words = text.split(|c| is_filler(c) || EQUALS.contains(&c) || COLONS.contains(&c));
    words.map(|word| word.trim_end_matches(FULL_STOPS)).filter(|word| !word.is_empty())
}

/// Whether the word is a number, or the name of a part.
pub(super) fn is_value(word: &str) -> bool {
    keys::is_number(word) || Part::named(word).is_some()
}

/// What follows the bracket, if `text` starts with one. A parenthesis counts only before a pair,
/// since prose is full of them.
pub(super) fn inside_bracket(text: &str) -> Option<&str> {
    let mut characters = text.strip_prefix('\\').unwrap_or(text).chars();
    let open = characters.next().filter(|&c| pairs::closer_of(c).is_some())?;
    let inside = characters.as_str();
    let is_pair = || {
        let item = inside.strip_prefix(['(', '[']).unwrap_or(inside).trim_start();
        let after = item.trim_start_matches(|c: char| c.is_ascii_digit());
        item.is_empty()
            || item.starts_with(['\'', '"'])
            || (after.len() < item.len() && after.trim_start().starts_with(COMMAS))
    };
    (open != '(' || is_pair()).then_some(inside)
}

/// The answer that `text` starts with: whether the second player wins.
pub(super) fn answer(text: &str) -> Option<bool> {
    draft::expected_answer(split(text).next()?)
}

/// Whether `text` holds nothing but numbers and the names n, x, y and moves, as `3` and `x=1` do.
pub(in crate::input) fn is_values(text: &str) -> bool {
    let is_part = |word| is_value(word) && Part::named(word) != Some(Part::Tree);
    split(text).next().is_some() && split(text).all(is_part)
}

/// Whether `line` starts with a part of a game other than its tree.
pub(super) fn continues_game(line: &str) -> bool {
    split(line).next().is_some_and(|word| is_numeric(word) || is_values(word))
}

/// Whether the word starts as a number does, so that anything else in it is a typo.
pub(super) fn is_numeric(word: &str) -> bool {
    word.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit())
}

/// Whether `text` starts with `Input:` or with the name of a part.
pub(in crate::input) fn starts_game(text: &str) -> bool {
    let is_label = text.contains(COLONS) && Label::at_start(text).is_some();
    is_label
        || split(text).next().is_some_and(|word| {
            Part::named(word).is_some() && text.starts_with(word) && !text.contains('.')
        })
}
