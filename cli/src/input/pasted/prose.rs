//! Finding games among prose and code, which have brackets and equals signs of their own.

use treecolor_solver::text::spelling;

use super::words::{self, COLONS, EQUALS, Label, Part, is_filler, skip_filler};
use crate::input::{error::offset_of, keys, pairs};

/// How many bytes to either side of a bracket are looked at.
const CONTEXT_BYTES: usize = 512;

/// Something in prose that may be the start of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::input) enum Candidate {
    Label(Label),
    /// A list that is a game, such as `[1,2,3]` alone on its line, or `tree = [1,2,3]`.
    Game {
        is_named: bool,
    },
    /// A list alone after a label that we do not know, or indented as in code. It is a game if it
    /// turns out to have an x, or if the game before it had none either.
    LikelyList,
    /// A list that is a game only if it turns out to have an x, such as `count = [0,0]`.
    DoubtfulList,
    /// A line such as `n = 3`, which belongs to a game only if a tree follows.
    Values,
}

/// Finds the candidates in `line` from the offset `from` on, each with the offset at which to start
/// reading.
pub(in crate::input) fn candidates(
    line: &str,
    from: usize,
) -> impl Iterator<Item = (usize, Candidate)> {
    let start = line.len() - skip_filler(line).len();
    let whole_line = (from == 0).then(|| match Label::at_start(&line[start..]) {
        Some((label, _)) => Some((start, Candidate::Label(label))),
        None if words::split(line).all(words::is_value) => {
            let first = words::split(line).next().filter(|word| Part::named(word).is_some());
            first.map(|_| (start, Candidate::Values))
        }
        None => None,
    });
    let is_sign = |c| COLONS.contains(&c) || pairs::closer_of(c).is_some();
    let within = line[from..].match_indices(is_sign).filter_map(move |(at, sign)| {
        let at = from + at;
        let before = &line[line.floor_char_boundary(at.saturating_sub(CONTEXT_BYTES))..at];
        let (start, candidate) = if sign.starts_with(COLONS) {
            let word = last_word(before);
            let label =
                Label::named(word).filter(|it| matches!(it, Label::Input | Label::Output))?;
            (word, Candidate::Label(label))
        } else {
            list(before, &line[at..line.floor_char_boundary(at + CONTEXT_BYTES)])?
        };
        let start = offset_of(start, line);
        // The names before a list may have been read already.
        (start >= from || !sign.starts_with(COLONS)).then_some((start.max(from), candidate))
    });
    whole_line.flatten().into_iter().chain(within)
}

/// Decides whether the bracket that `text` starts with may open a game, from what stands `before`
/// it and after its list. If so, it also returns the text at which that game starts.
fn list<'a>(before: &'a str, text: &'a str) -> Option<(&'a str, Candidate)> {
    let inside = words::inside_bracket(text)?;
    let is_block = text.starts_with(['{', '(']);
    // Markdown's backslash is a part of the bracket.
    let (before, start) =
        before.strip_suffix('\\').map_or((before, text), |it| (it, &before[it.len()..]));
    let head = before.trim_end_matches(is_filler);
    let name = head.strip_suffix(EQUALS).or(head.strip_suffix(COLONS));
    let word = last_word(name.unwrap_or(head));
    let is_named = Part::named(word) == Some(Part::Tree) && name.is_some();
    let is_announced = match Label::named(word) {
        Some(Label::Output | Label::Remark) => return None,
        Some(Label::Input | Label::Heading) => name.is_some() || head.len() < before.len(),
        // At the start of a line, a list may have a bullet or a number before it.
        None => is_named || head.is_empty() || is_bullet(head),
    };
    // An index such as `a[0]`, or an argument such as `f([0])`, is code.
    if !is_announced && name.is_none() && head.len() == before.len() {
        return None;
    }
    let first = inside.trim_start_matches(|c| {
        is_filler(c) && c != '#' || c == '\\' || pairs::closer_of(c).is_some()
    });
    let first_word = first.split(|c: char| !c.is_alphanumeric() && c != '#').next().unwrap_or("");
    let has_items = first.starts_with(|c: char| c.is_ascii_digit() || c == '-')
        || spelling::is_null(first_word);
    // A brace that ends its line opens a block of code, unless a tree's name stands before it.
    let is_wrapped = first.is_empty() && (is_named || !is_block);
    let is_empty = first.starts_with(spelling::is_closer);
    let has_names = is_named && inside.contains(['"', '\'']);
    if !(has_items || is_wrapped || has_names || (is_empty && is_announced)) {
        return None;
    }

    let (items, after) = split_at_closer(inside);
    let is_prose = |word: &str| word.len() > 2 && !spelling::is_null(word);
    let has_prose = !has_names && items.split(|c: char| !c.is_alphabetic()).any(is_prose);
    let values = numbers_after_list(after);

    let names = words::split(before).rev().take_while(|word| words::is_value(word));
    let first_name = names.filter(|word| Part::named(word).is_some()).last();
    let candidate = match values.filter(|_| !is_empty && !has_prose) {
        Some(0) if head.is_empty() && before.starts_with([' ', '\t']) => Candidate::LikelyList,
        Some(numbers) if is_announced || numbers > usize::from(name.is_none()) => {
            Candidate::Game { is_named: !word.is_empty() }
        }
        Some(_) if head.ends_with(COLONS) => Candidate::LikelyList,
        _ if is_announced || name.is_some() => Candidate::DoubtfulList,
        _ => return None,
    };
    Some((first_name.unwrap_or(start), candidate))
}

/// Counts the numbers that follow a list on its line. It returns `None` if anything follows that
/// cannot be a part of a game.
fn numbers_after_list(after: &str) -> Option<usize> {
    // What lies past a comment's sign, a label or another list does not count.
    let after =
        after.split(|c| c == '#' || pairs::closer_of(c).is_some_and(|_| c != '(')).next()?;
    let words = words::split(after).take_while(|word| Label::named(word).is_none());
    let (mut numbers, mut last) = (0, "");
    for word in words.filter(|word| *word != "\\") {
        let is_number = keys::is_number(word);
        if !is_number && !words::is_value(word) {
            return None;
        }
        (numbers, last) = (numbers + usize::from(is_number), word);
    }
    // `[0] * n` is code.
    (last != "n" || !after.contains('*')).then_some(numbers)
}

/// Splits the inside of a list from what follows it, as far as the line shows.
fn split_at_closer(inside: &str) -> (&str, &str) {
    let mut depth = 1;
    for (at, c) in inside.char_indices() {
        depth += usize::from(pairs::closer_of(c).is_some());
        depth -= usize::from(spelling::is_closer(c) || c == ')');
        if depth == 0 {
            return (&inside[..at], &inside[at + c.len_utf8()..]);
        }
    }
    (inside.split(EQUALS).next().unwrap_or(inside), "")
}

/// The last word of a label or a name, without the number after it.
fn last_word(text: &str) -> &str {
    let text = text.trim_end_matches(|c| words::is_in_label(c) || is_filler(c));
    &text[text.trim_end_matches(char::is_alphabetic).len()..]
}

fn is_bullet(head: &str) -> bool {
    let sign = skip_filler(head).trim_start_matches(|c: char| c.is_ascii_digit());
    ["-", "+", "•", ".", ")", ":"].contains(&sign)
}
