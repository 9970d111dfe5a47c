//! The words and signs that give pasted text its structure.

use treecolor_solver::text::spelling::{self, COMMAS};

use crate::input::{options::ListFormat, pairs};

pub(super) const EQUALS: [char; 2] = ['=', '＝'];
pub(super) const COLONS: [char; 2] = [':', '：'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Label {
    /// A game may follow, as after `Input:` or `Example 2:`.
    Game,
    /// The expected answer follows.
    Output,
    /// Prose follows, as after `Explanation:`.
    Remark,
}

const LABELS: [(Label, &[&str]); 4] = [
    (Label::Game, &["input", "输入", "輸入", "示例"]),
    (Label::Game, &["example", "test", "case", "testcase", "sample", "game"]),
    (Label::Output, &["output", "expected", "answer", "输出", "輸出"]),
    (Label::Remark, &["explanation", "constraints", "note", "解释", "提示"]),
];

impl Label {
    /// The label that `text` starts with, such as `Sample input 2:`, and what follows it. Alone on
    /// its line, a label needs no colon.
    pub(super) fn at_start(text: &str, starts_line: bool) -> Option<(Self, &str)> {
        let (mut label, mut rest) = (None, text);
        for _ in 0..3 {
            let (word, after) = rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(0));
            // Chinese has no spaces, so its label may end a longer run of letters.
            let is_it =
                |it: &&str| word.eq_ignore_ascii_case(it) || (!it.is_ascii() && word.ends_with(it));
            let Some(next) = LABELS.iter().find(|(_, words)| words.iter().any(is_it)) else {
                break;
            };
            let is_in_label =
                |c: char| c.is_ascii_digit() || spelling::is_space(c) || "*#_".contains(c);
            (label, rest) = (Some(next.0), skip_markup(after, is_in_label));
        }
        let is_alone = starts_line && (rest.is_empty() || after_line_break(rest).is_some());
        label.zip(rest.strip_prefix(COLONS).or(is_alone.then_some(rest)))
    }
}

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

impl Part {
    pub(super) fn named(name: &str) -> Option<Self> {
        const NAMES: [(&str, Part); 12] = [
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
        NAMES.iter().find(|(word, _)| name.eq_ignore_ascii_case(word)).map(|&(_, part)| part)
    }
}

/// Whether `c` is a quote, or Markdown's mark for code or emphasis.
pub(super) fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '`' | '“' | '”' | '‘' | '’' | '*')
}

/// Whether `c` is punctuation that means nothing between the parts of a game.
pub(super) fn is_filler(c: char) -> bool {
    spelling::is_space(c)
        || COMMAS.contains(&c)
        || is_quote(c)
        || matches!(c, '>' | '。' | ':' | '：')
}

/// The word that `text` starts with. If a quote stands `before` it, it runs to the closing one.
pub(super) fn first(text: &str, before: Option<char>) -> &str {
    let quoted = before.filter(|c| "\"'".contains(*c)).and_then(|quote| text.split_once(quote));
    if let Some((name, _)) = quoted {
        return name;
    }
    let ends =
        |c| is_filler(c) || EQUALS.contains(&c) || spelling::is_opener(c) || "<\\".contains(c);
    let end = text.char_indices().skip(1).find(|&(_, c)| ends(c)).map_or(text.len(), |(at, _)| at);
    // An index, as in `size[0]`, is a part of its word.
    let index = text[end..].strip_prefix('[').map(|it| it.trim_start_matches(char::is_numeric));
    let after = index.and_then(|it| it.strip_prefix(']')).unwrap_or(&text[end..]);
    text[..text.len() - after.len()].trim_end_matches('.')
}

/// Whether a list starts here. Prose is full of brackets too, so unless it `is_named` as a part,
/// its first item must look like one.
pub(super) fn starts_list(text: &str, is_named: bool) -> bool {
    let mut characters = text.strip_prefix('\\').unwrap_or(text).chars();
    let Some(open) = characters.next().filter(|&c| pairs::closer_of(c).is_some()) else {
        return false;
    };
    let item = characters.as_str().trim_start_matches(spelling::is_space);
    let word = first(item, None);
    let is_number = item.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
    match open {
        _ if is_named || item.is_empty() || item.starts_with(['"', '\'', '\\', '[', '(', '{']) => {
            true
        }
        '(' => is_number && item[word.len()..].trim_start().starts_with(COMMAS),
        _ => is_number || spelling::is_null(word) || item.starts_with("//"),
    }
}

/// Whether a line starts with a label or a name, which ends a list that was left open.
pub(super) fn starts_part(line: &str) -> bool {
    let sign = line.chars().find(|&c| !c.is_alphanumeric() && !" ,*".contains(c));
    sign.is_some_and(|sign| EQUALS.contains(&sign) || COLONS.contains(&sign))
}

/// Whether `text` starts like a comment of some language. Its signs are not skipped as filler, so
/// that a move which was commented out is not played.
pub(super) fn starts_other_comment(text: &str) -> bool {
    ["/", "<!--", "--", "%", ";", "' ", "'''", "\"\"\""].iter().any(|sign| text.starts_with(sign))
        && !text.starts_with("//")
}

/// Skips the characters that `is_skipped`, and HTML tags other than those that break a line.
pub(super) fn skip_markup(mut text: &str, is_skipped: impl Fn(char) -> bool) -> &str {
    loop {
        text = text.trim_start_matches(&is_skipped);
        match tag(text) {
            Some((_, after)) if after_line_break(text).is_none() => text = after,
            _ => return text,
        }
    }
}

/// What follows the literal `\n`, or the HTML tag that breaks a line, at the start of `text`.
pub(super) fn after_line_break(text: &str) -> Option<&str> {
    const BLOCKS: [&str; 11] = ["br", "p", "pre", "div", "li", "tr", "td", "h1", "h2", "h3", "h4"];
    let block =
        tag(text).filter(|tag| BLOCKS.iter().any(|block| tag.0.eq_ignore_ascii_case(block)));
    text.strip_prefix(r"\n").or(block.map(|(_, after)| after))
}

/// The name of the HTML tag that `text` starts with, and what follows the tag.
fn tag(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('<')?;
    let (inside, after) = inside.split_at(inside.find(['<', '>', '\n'])?);
    let (name, attributes) = inside
        .trim_matches(['/', ' '])
        .split_once(' ')
        .unwrap_or((inside.trim_matches(['/', ' ']), "=\""));
    let is_name = name.starts_with(char::is_alphabetic) && name.chars().all(char::is_alphanumeric);
    // A formatter may have moved the `>` to the next line.
    let after = after.strip_prefix('>').or((after == "\n").then_some(after))?;
    (is_name && attributes.contains("=\"")).then_some((name, after))
}
