//! The signs by which pasted text is known: brackets, labels and names.

use super::number;

pub(super) const OPENERS: [char; 5] = ['[', '{', '［', '｛', '【'];
pub(super) const CLOSERS: [char; 5] = [']', '}', '］', '｝', '】'];
pub(super) const FULL_STOPS: [char; 2] = ['.', '。'];
pub(super) const EQUALS: [char; 2] = ['=', '＝'];

pub(super) const INPUT_LABELS: [&str; 3] = ["input", "输入", "輸入"];
pub(super) const PROSE_LABELS: [&str; 11] = [
    "example",
    "output",
    "expected",
    "explanation",
    "constraints",
    "note",
    "示例",
    "输出",
    "輸出",
    "解释",
    "提示",
];

/// What a name stands for.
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
        Some(match name.to_ascii_lowercase().as_str() {
            "root" | "edges" => Self::Tree,
            "n" => Self::N,
            "x" => Self::X,
            "y" => Self::Y,
            "moves" => Self::Moves,
            _ => return None,
        })
    }
}

pub(super) fn is_filler(c: char) -> bool {
    c.is_whitespace() || ",;，；\"'`“”‘’*>#\u{feff}\u{200b}".contains(c)
}

pub(super) fn skip_filler(text: &str) -> &str {
    text.trim_start_matches(is_filler)
}

/// A code fence, or a comment that is no heading of an example.
pub(super) fn is_markup(line: &str) -> bool {
    let line = line.trim();
    let is_fence =
        line.strip_prefix("```").is_some_and(|tag| tag.chars().all(char::is_alphanumeric));
    let is_comment = line.starts_with("//") || line.starts_with("# ");
    is_fence || (is_comment && !begins_with_label(line))
}

pub(super) fn begins_with_label(line: &str) -> bool {
    let line = skip_filler(line);
    label_length(line, &INPUT_LABELS).or_else(|| label_length(line, &PROSE_LABELS)).is_some()
}

/// The length of a label such as `Example 2:` at the start of `text`. Alone on its line it needs no colon.
pub(super) fn label_length(text: &str, labels: &[&str]) -> Option<usize> {
    let is_start = |label: &&&str| {
        text.get(..label.len()).is_some_and(|start| start.eq_ignore_ascii_case(label))
    };
    let after = &text[labels.iter().find(is_start)?.len()..];
    let after =
        after.trim_start_matches(|c: char| c.is_ascii_digit() || c.is_whitespace() || c == '*');
    let after = after.strip_prefix([':', '：']).or(after.is_empty().then_some(after))?;
    Some(text.len() - after.len())
}

/// The offset of an `Input:` in the text.
pub(super) fn find_input_label(text: &str) -> Option<usize> {
    let mut candidates = text.match_indices(['I', 'i', '输', '輸']).map(|(at, _)| at);
    candidates.find(|&at| {
        let is_label = |length: usize| {
            text[at..at + length].contains([':', '：']) || skip_filler(&text[..at]).is_empty()
        };
        label_length(&text[at..], &INPUT_LABELS).is_some_and(is_label)
    })
}

/// Where a game starts in prose. A sentence may well say `x = 3`, so it takes an `Input:`, a named
/// tree, or a line that starts with a list or holds nothing but a named value.
pub(super) fn find_game(text: &str, is_whole_line: bool) -> Option<usize> {
    let first_name = names(text).find(|&(_, name)| Part::named(name).is_some()).map(|(at, _)| at);
    let is_values = || {
        text.split(|c| is_filler(c) || EQUALS.contains(&c))
            .all(|word| word.is_empty() || Part::named(word).is_some() || number::is_integer(word))
    };
    let named = first_name.filter(|_| names_a_tree(text) || (is_whole_line && is_values()));
    let listed = (is_whole_line && opens_a_list(text)).then_some(0);
    [find_input_label(text), named, listed].into_iter().flatten().min()
}

/// Each word that stands before an equals sign, with its offset.
fn names(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices(EQUALS).map(|(at, _)| {
        let before = text[..at].trim_end();
        let start = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').len();
        (start, &before[start..])
    })
}

pub(super) fn names_a_tree(text: &str) -> bool {
    names(text).any(|(_, name)| Part::named(name) == Some(Part::Tree))
}

/// Whether the line starts with a list, or names a tree.
pub(super) fn starts_a_game(line: &str) -> bool {
    opens_a_list(line) || names_a_tree(line)
}

/// Whether the text starts with a bracket, and not with a title in brackets.
fn opens_a_list(text: &str) -> bool {
    let inside = skip_filler(text).trim_start_matches('\\').strip_prefix(OPENERS).map(skip_filler);
    inside.is_some_and(|inside| {
        let word = inside.split(|c: char| !c.is_alphabetic()).next().unwrap_or("");
        ["", "n", "nil", "none", "null"].iter().any(|null| word.eq_ignore_ascii_case(null))
    })
}

/// Whether a list starts the line, or follows a name or an `Input:` in it.
pub(super) fn has_a_list(line: &str) -> bool {
    let after_label = find_input_label(line)
        .and_then(|at| line[at..].split_once([':', '：']))
        .map(|(_, after)| after);
    !is_markup(line)
        && (line.split(EQUALS).any(opens_a_list) || after_label.is_some_and(opens_a_list))
}
