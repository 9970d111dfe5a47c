//! The words and signs that give pasted text its structure.
//!
//! In `Input: root = [1,2,3]`, `Input:` is a label, `root` is a name, and `[1,2,3]` is a list.

use regex::regex;
use treecolor_solver::text::spelling::{self, COMMAS};

use super::markup::{self, BREAKS};
use crate::input::{options::ListFormat, pairs};

/// The words that may join the parts of a game, as in `x = 1 and y = 2`.
pub(super) const JOINING_WORDS: [&str; 2] = ["and", "with"];

/// A part of a game that can be named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    /// The tree, with the layout that its name chooses.
    Tree(ListFormat),
    N,
    X,
    Y,
    Moves,
    Expected,
}

const PARTS: [(&str, Part); 12] = [
    ("root", Part::Tree(ListFormat::Auto)),
    ("tree", Part::Tree(ListFormat::Auto)),
    ("edges", Part::Tree(ListFormat::Edges)),
    ("parent", Part::Tree(ListFormat::Parents)),
    ("parents", Part::Tree(ListFormat::Parents)),
    ("preorder", Part::Tree(ListFormat::Preorder)),
    ("n", Part::N),
    ("x", Part::X),
    ("y", Part::Y),
    ("moves", Part::Moves),
    ("expected", Part::Expected),
    ("output", Part::Expected),
];

/// What a label says comes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Label {
    Game,
    Answer,
}

impl Part {
    pub(super) fn named(name: &str) -> Option<Self> {
        // A name may be in brackets or in italics.
        let name = name.trim_matches(['(', '_']);
        PARTS.iter().find(|(word, _)| name.eq_ignore_ascii_case(word)).map(|&(_, part)| part)
    }
}

/// The label that `text` starts with, such as `Sample input 2:`, and its length. Alone on its line a
/// label needs no colon. Before a `true` or `false` that ends the line, any word is one.
pub(super) fn label(text: &str, starts_line: bool) -> Option<(Label, usize)> {
    let pattern = regex!(
        r"(?ix) ^ ( ( input | example | test | case | sample | game | output | expected | answer
                      | \p{Han}{0,8} (输入|輸入|示例) ) [\s0-9*\#_--\r\n]* ){1,3} [:：\r\n]
              | ^ [\pL\pM]+ [\s*--\r\n]* [:：] [\W--\r\n]* (true|false) [\W--\r\n]* [\r\n]"
    );
    let through_colon = pattern.find(text)?.as_str().split_inclusive([':', '：']).next()?;
    let label = match through_colon.strip_suffix(BREAKS) {
        Some(without_colon) if starts_line => without_colon,
        Some(_) => return None,
        None => through_colon,
    };
    let is_of_game = !regex!("(?i)output|expected|answer").is_match(label)
        && regex!(r"(?i)(input|example|test|case|sample|game|入|示例)\P{L}*$").is_match(label);
    Some((if is_of_game { Label::Game } else { Label::Answer }, label.len()))
}

/// The name that `text` starts with, and the length of that with its `=` or `:`.
pub(super) fn name(text: &str) -> Option<(&str, usize)> {
    let (name, after) = text.split_at(word(text).len());
    if !name.ends_with(|c: char| c.is_alphanumeric() || ")_".contains(c)) {
        return None;
    }
    let sign = regex!(r#"^[\s"'`*]*(==?|:=|[＝:：])"#).find(after)?.as_str();
    let is_name = if sign.ends_with(['=', '＝']) {
        !sign.ends_with("==")
    } else {
        // Prose is full of colons, so one makes a name only where a value may follow.
        may_be_value_of(name, after[sign.len()..].trim_start_matches(is_filler))
    };
    is_name.then_some((name, name.len() + sign.len()))
}

/// Whether the `rest` of a line may start with the value for `name`.
fn may_be_value_of(name: &str, rest: &str) -> bool {
    let is_part = Part::named(name).is_some();
    let is_one_word = || !rest.trim_end().contains(' ');
    // The value may also be on the next line.
    rest.is_empty()
        || starts_list(rest, is_part)
        || (is_part && (starts_number(rest) || is_one_word()))
}

/// Whether `c` is punctuation that means nothing between the parts of a game.
pub(super) fn is_filler(c: char) -> bool {
    spelling::is_space(c) || COMMAS.contains(&c) || "\"'`“”‘’*>|$。:：".contains(c)
}

/// The word that `text` starts with. An index, as in `size[0]`, is a part of it.
pub(super) fn word(text: &str) -> &str {
    let ends_word = |c| is_filler(c) || "=＝<".contains(c) || spelling::is_opener(c);
    // A word has at least one character, whatever that is.
    let next = text.char_indices().skip(1).find(|&(_, c)| ends_word(c));
    let after = &text[next.map_or(text.len(), |(offset, _)| offset)..];
    let after = without_index(after).unwrap_or(after);
    &text[..text.len() - after.len()]
}

fn without_index(text: &str) -> Option<&str> {
    text.strip_prefix('[')?.trim_start_matches(char::is_numeric).strip_prefix(']')
}

pub(super) fn starts_number(text: &str) -> bool {
    text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit())
}

/// Whether a list starts here. Prose is full of brackets too, so unless the list `is_announced` by a
/// label or a name, it must start like a list of nodes.
pub(super) fn starts_list(text: &str, is_announced: bool) -> bool {
    let Some(inside) = text.strip_prefix(pairs::is_opener) else { return false };
    let item = inside.trim_start_matches(spelling::is_space);
    if is_announced || item.is_empty() || item.starts_with(['"', '\'', '[', '(', '{']) {
        true
    } else if text.starts_with('(') {
        // It must be a tuple, and not a remark such as `(3 of them)`.
        regex!(r"^-?[0-9.]+\s*[,;，]").is_match(item)
    } else if starts_number(item) {
        // `[12. A title]` is the text of a link.
        !regex!(r"^[0-9]+\. \p{L}").is_match(item)
    } else {
        spelling::is_null(word(item))
    }
}

/// The length of the number in brackets that `text` starts with, if it belongs to a title, a footnote
/// or a link: `[1145] A title`, `[1]: URL`, `[1](URL)`. It would otherwise be a game of one node.
pub(super) fn reference(text: &str) -> Option<usize> {
    let brackets = regex!(r"^[\[［【] *[0-9]+ *[\]］】]").find(text)?;
    let after = &text[brackets.end()..];
    // A `#` starts a comment, and the words in another list are its nulls.
    let end = after.find(|c| BREAKS.contains(&c) || c == '#' || spelling::is_opener(c));
    let rest_of_line = &after[..end.unwrap_or(after.len())];
    let mut words = regex!(r"\pL+").find_iter(rest_of_line);
    let is_prose = match words.find(|word| !JOINING_WORDS.contains(&word.as_str())) {
        Some(word) => !starts_part_of_game(&after[word.start()..]),
        None => rest_of_line.trim_start().starts_with([':', '：']),
    };
    is_prose.then_some(brackets.len())
}

/// Whether `text` starts with a value or an answer. The `N` of the title `N-Queens` does not.
fn starts_part_of_game(text: &str) -> bool {
    let first = word(text);
    let has_value = name(text).is_some() || starts_number(text[first.len()..].trim_start());
    match Part::named(first) {
        // A tree's name starts the next game, which the number then only counts.
        Some(Part::Tree(_)) => false,
        Some(_) if has_value => true,
        _ => matches!(label(text, false), Some((Label::Answer, _))),
    }
}

/// Whether a list has a number or another list in it. A block of code must hold a list of numbers.
pub(super) fn has_nodes(list: &str) -> bool {
    let is_block_of_code = regex!(r"^\{[ \t]*[\r\n]").is_match(list);
    if is_block_of_code {
        regex!(r#"(^|[^\w\])])[\[{][\s"'(]*[0-9]"#).is_match(list)
    } else {
        list.chars().skip(1).any(|c| c.is_numeric() || pairs::is_opener(c))
    }
}

/// Whether brackets hold a number and a formula, as `[1, n]` and `[0, 10^5]` do.
pub(super) fn is_range(list: &str) -> bool {
    regex!(r"^.\s*-?[0-9]+\s*([,，]|\.\.)[^,，]*[\pL^][^,，]*$").is_match(list)
}

/// Whether a line has a list where a game may start: first, or after a label or a name.
pub(in crate::input) fn may_start_game(line: &str) -> bool {
    let mut line = format!("{line}\n");
    markup::remove(&mut line);
    let before_list = regex!(r#"(^|[=＝:：\r])[\s"'`“‘*>\u{feff}-]*"#);
    before_list.find_iter(&line).any(|before| {
        let rest = &line[before.end()..];
        if before.as_str().starts_with('=') {
            return starts_list(rest, true);
        }
        let is_lone_bracket = rest.trim().len() == 1;
        let is_after_label = before.as_str().starts_with([':', '：']);
        let is_reference = !is_after_label && reference(rest).is_some();
        starts_list(rest, false) && (has_nodes(rest) || is_lone_bracket) && !is_reference
    })
}
