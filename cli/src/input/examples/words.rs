//! The words and signs that give pasted text its structure.

use regex::{Regex, regex};
use treecolor_solver::text::spelling::{self, COMMAS};

use crate::input::{options::ListFormat, pairs};

/// What ends a line. `\r` stands for a break within a line of the input: a tag, or a literal `\n`.
pub(super) const BREAKS: [char; 2] = ['\n', '\r'];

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
        const NAMES: [(&[&str], Part); 9] = [
            (&["root", "tree"], Part::Tree(ListFormat::Auto)),
            (&["edges"], Part::Tree(ListFormat::Edges)),
            (&["parent", "parents"], Part::Tree(ListFormat::Parents)),
            (&["preorder"], Part::Tree(ListFormat::Preorder)),
            (&["n"], Part::N),
            (&["x"], Part::X),
            (&["y"], Part::Y),
            (&["moves"], Part::Moves),
            (&["expected", "output"], Part::Expected),
        ];
        // A name may be in brackets or in italics.
        let name = name.trim_matches(['(', '_']);
        let is_it = |word: &&str| name.eq_ignore_ascii_case(word);
        NAMES.iter().find(|(words, _)| words.iter().any(is_it)).map(|&(_, part)| part)
    }
}

/// Takes the comments, the HTML and the escapes out of a line.
pub(super) fn clean(line: &mut String) {
    if !regex!(r"[<&\\#`]|//").is_match(line) {
        return;
    }
    let mut replace = |old: &Regex, new: &str| *line = old.replace_all(line, new).into_owned();
    // A formatter may have moved a tag's `>` to the next line.
    replace(regex!(r#"(?i)</?(br|p|pre|div|li|t[rd]|h\d)( [^<>]*=[^<>]*| ?/)?>|\\n"#), "\r");
    replace(regex!(r#"(?i)</?([abiu]|em|strong|code|var|span|font)( [^<>]*=.*?)?(>|(?m:$))"#), "");
    replace(regex!(r"^\s*```\w*|\\r"), "");
    replace(regex!(r"\\([\[\]{}])"), "$1");
    replace(regex!(r#"(?R)(^|[^:"])//.*|([\])}][ \t,;]*)#.*"#), "$1$2");
    *line = html_escape::decode_html_entities(line).into_owned();
}

/// The label that `text` starts with, such as `Sample input 2:`. Alone on its line it needs no colon.
/// Before a `true` or `false` that ends the line, any word is one.
pub(super) fn label(text: &str, starts_line: bool) -> Option<&str> {
    let label = regex!(
        r"(?ix) ^ ( ( input | example | test | case | sample | game | output | expected | answer
                      | \p{Han}{0,8} (输入|輸入|示例) ) [\s0-9*\#_--\r\n]* ){1,3} [:：\r\n]
              | ^ [\pL\pM]+ [\s*--\r\n]* [:：] [\W--\r\n]* (true|false) [\W--\r\n]* [\r\n]"
    );
    let label = label.find(text)?.as_str().split_inclusive([':', '：']).next()?;
    label.strip_suffix(BREAKS).map_or(Some(label), |bare| starts_line.then_some(bare))
}

pub(super) fn is_output(label: &str) -> bool {
    regex!("(?i)output|expected|answer").is_match(label)
        || !regex!(r"(?i)(input|example|test|case|sample|game|入|示例)\P{L}*$").is_match(label)
}

/// The name that `text` starts with, and the length of that with its `=` or `:`.
pub(super) fn name(text: &str) -> Option<(&str, usize)> {
    let (name, after) = text.split_at(word(text).len());
    let sign = regex!(r#"^[\s"'`*]*(==?|:=|[＝:：])"#).find(after)?.as_str();
    let value = after[sign.len()..].trim_start_matches(is_filler);
    let is_part = Part::named(name).is_some();
    // Prose is full of colons, so one makes a name only where a value may follow.
    let is_value = starts_list(value, is_part)
        || value.is_empty()
        || (is_part && (starts_number(value) || !value.trim_end().contains(' ')));
    let is_name = !sign.ends_with("==") && (is_value || sign.ends_with(['=', '＝']));
    (is_name && name.ends_with(|c: char| c.is_alphanumeric() || ")_".contains(c)))
        .then_some((name, name.len() + sign.len()))
}

/// Whether `c` is punctuation that means nothing between the parts of a game.
pub(super) fn is_filler(c: char) -> bool {
    spelling::is_space(c) || COMMAS.contains(&c) || "\"'`“”‘’*>|$。:：".contains(c)
}

/// The word that `text` starts with. An index, as in `size[0]`, is a part of it.
pub(super) fn word(text: &str) -> &str {
    let ends = |c| is_filler(c) || "=＝<".contains(c) || spelling::is_opener(c);
    let end = text.char_indices().skip(1).find(|&(_, c)| ends(c)).map_or(text.len(), |(at, _)| at);
    let index = text[end..].strip_prefix('[').map(|it| it.trim_start_matches(char::is_numeric));
    let after = index.and_then(|it| it.strip_prefix(']')).unwrap_or(&text[end..]);
    &text[..text.len() - after.len()]
}

pub(super) fn starts_number(text: &str) -> bool {
    text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit())
}

/// Whether a list starts here. Prose is full of brackets too, so unless the list `is_named`, it
/// must start like a list of nodes.
pub(super) fn starts_list(text: &str, is_named: bool) -> bool {
    let Some(item) = text.strip_prefix(pairs::is_opener) else { return false };
    let item = item.trim_start_matches(spelling::is_space);
    match text.starts_with('(') {
        _ if is_named || item.is_empty() || item.starts_with(['"', '\'', '[', '(', '{']) => true,
        true => regex!(r"^-?[0-9.]+\s*[,;，]").is_match(item),
        // `[12. A title]` is the text of a link.
        false if starts_number(item) => !regex!(r"^[0-9]+\. \p{L}").is_match(item),
        false => spelling::is_null(word(item)),
    }
}

/// Whether `text` starts like a comment of some other language. A move that was commented out must
/// not be played.
pub(super) fn starts_other_comment(text: &str) -> bool {
    ["/", "<!--", "--", "%", ";", "' ", "'''", "\"\"\""].iter().any(|sign| text.starts_with(sign))
}

/// Whether a list has a number or another list in it. A block of code must hold a list of numbers.
pub(super) fn has_nodes(list: &str) -> bool {
    match regex!(r"^\{[ \t]*[\r\n]").is_match(list) {
        true => regex!(r#"(^|[^\w\])])[\[{][\s"'(]*[0-9]"#).is_match(list),
        false => list.chars().skip(1).any(|c| c.is_numeric() || pairs::is_opener(c)),
    }
}

/// Whether brackets hold a number and a formula, as `[1, n]` and `[0, 10^5]` do.
pub(super) fn is_range(list: &str) -> bool {
    regex!(r"^.\s*-?[0-9]+\s*([,，]|\.\.)[^,，]*[\pL^][^,，]*$").is_match(list)
}

/// Whether a line has a list where a game may start: first, or after a label or a name.
pub(in crate::input) fn has_game(line: &str) -> bool {
    let mut line = line.to_owned();
    clean(&mut line);
    regex!(r#"(^|[=＝:：\r])[\s"'`“‘*>\u{feff}-]*"#).find_iter(&line).any(|place| {
        let (is_named, list) = (place.as_str().starts_with('='), &line[place.end()..]);
        starts_list(list, is_named) && (is_named || has_nodes(list) || list.trim().len() == 1)
    })
}
