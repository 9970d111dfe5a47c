//! Taking comments, code fences and HTML out of a text, line by line.
//!
//! What is taken out is replaced by spaces, so that the columns in messages stay true.

use std::iter;

use treecolor_solver::text::spelling;

/// Stands where HTML or a literal `\n` breaks a line. It counts as white space.
pub(super) const LINE_BREAK: char = '\u{b}';

/// The signs that make a line a comment when they start it.
const LINE_COMMENTS: [&str; 7] = ["//", "#", "--", ";", "%", "' ", "REM "];
/// What opens a comment anywhere in a line, and what closes it.
const COMMENTS: [(&str, &str); 5] =
    [("//", "\n"), ("/*", "*/"), ("<!--", "-->"), ("\"\"\"", "\"\"\""), ("'''", "'''")];
/// Openers and closers that count only at the very start of a line, since elsewhere they could be
/// code.
const MARGIN_COMMENTS: [(&str, &str); 7] = [
    ("(* ", "*)"),
    ("(*\n", "*)"),
    ("{- ", "-}"),
    ("{-\n", "-}"),
    ("#|", "|#"),
    ("--[[", "]]"),
    ("=begin", "=end"),
];
/// The HTML tags that break a line.
const BLOCK_TAGS: [&str; 13] =
    ["br", "p", "pre", "div", "li", "tr", "td", "h1", "h2", "h3", "h4", "h5", "blockquote"];

/// Strips the markup from successive lines, and remembers a comment that spans several.
#[derive(Debug, Default)]
pub(super) struct Markup {
    /// The text of comments is kept, and only their markers are taken out.
    pub(super) keeps_comments: bool,
    /// What closes the comment that the last line left open.
    pub(super) closer: Option<&'static str>,
}

/// Whether the whole line is a comment. A Markdown heading such as `## Title` is not.
pub(super) fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    LINE_COMMENTS.iter().any(|sign| line.starts_with(sign)) && !line.starts_with("##")
}

impl Markup {
    /// Returns the line without its markup, or `None` if it has none. `is_text` says that the line
    /// is not a comment, even if it starts like one.
    pub(super) fn strip(&mut self, line: &str, is_text: bool) -> Option<String> {
        let is_sign = |byte| matches!(byte, b'/' | b'<' | b'&' | b'\\' | b'`' | b'"' | b'\'');
        let has_sign = line.bytes().fold(false, |found, byte| found | is_sign(byte));
        if self.closer.is_none()
            && !has_sign
            && !line.starts_with(['(', '{', '='])
            && !is_comment(line)
        {
            return None;
        }
        let is_fence = |tag: &str| tag.chars().all(|c| c.is_alphanumeric() || "+#".contains(c));
        if line.trim().strip_prefix("```").is_some_and(is_fence) {
            return Some("\n".to_owned());
        }
        let line = without_tags(&self.without_comments(line, is_text));
        let line = line.replace("\\r", "  ").replace("\\n", &format!(" {LINE_BREAK}"));
        Some(html_escape::decode_html_entities(&line).into_owned())
    }

    fn without_comments(&mut self, line: &str, is_text: bool) -> String {
        let (mut kept, mut rest) = (String::with_capacity(line.len()), line);
        let mut take = |rest: &mut &str, length: usize, is_kept: bool| {
            let (part, after) = rest.split_at(length);
            if is_kept {
                kept.push_str(part)
            } else {
                blank(&mut kept, part)
            }
            *rest = after;
        };
        let margin = MARGIN_COMMENTS.iter().find(|(open, _)| line.starts_with(open));
        if let (None, Some(&(open, close))) = (self.closer, margin) {
            take(&mut rest, open.len(), false);
            self.closer = Some(close);
        } else if self.closer.is_some() || (is_comment(line) && !is_text) {
            // The markers that lead a comment's line, such as `///` or ` * `, are not part of its text.
            let closer = *self.closer.get_or_insert("\n");
            let text = line.trim_start().trim_start_matches("REM ");
            let text = text.trim_start_matches(|c| "/#;%'!*".contains(c)).trim_start_matches("--");
            let marker_length =
                (line.len() - text.len()).min(line.find(closer).unwrap_or(line.len()));
            take(&mut rest, marker_length, false);
        }
        while !rest.is_empty() {
            let (length, is_kept, sign) = match self.closer {
                Some(close) => {
                    let end = rest.find(close);
                    self.closer = self.closer.filter(|_| end.is_none());
                    (end.unwrap_or(rest.len()), self.keeps_comments, end.map_or("", |_| close))
                }
                None => {
                    let comment = find_comment(rest);
                    self.closer = comment.map(|(_, (_, close))| close);
                    comment.map_or((rest.len(), true, ""), |(at, (open, _))| (at, true, open))
                }
            };
            take(&mut rest, length, is_kept);
            take(&mut rest, sign.len(), false);
        }
        self.closer = self.closer.filter(|&close| close != "\n");
        kept
    }
}

/// Finds the first comment that opens in `text`. The slashes in a URL or a path do not open one.
fn find_comment(text: &str) -> Option<(usize, (&'static str, &'static str))> {
    text.match_indices(['/', '<', '"', '\'']).find_map(|(at, sign)| {
        let is_in_path =
            sign == "/" && text[..at].ends_with(|c: char| c.is_alphabetic() || ":/*.".contains(c));
        let comment = COMMENTS.iter().find(|(open, _)| text[at..].starts_with(open))?;
        (!is_in_path).then_some((at, *comment))
    })
}

fn without_tags(line: &str) -> String {
    let mut pieces = line.split('<');
    let mut kept = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        let inside = piece.strip_prefix('/').unwrap_or(piece);
        let (name, after) = inside
            .split_at(inside.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(inside.len()));
        // A formatter may have moved the `>` to the next line.
        let end = piece.find('>').map(|at| at + 1).or((after == "\n").then(|| piece.len() - 1));
        let is_tag = name.starts_with(char::is_alphabetic)
            && after.starts_with(['>', '/', ' ', '\n'])
            && !spelling::is_null(name);
        match end.filter(|_| is_tag) {
            None => kept.extend(["<", piece]),
            Some(end) => {
                let is_block = BLOCK_TAGS.iter().any(|tag| name.eq_ignore_ascii_case(tag));
                kept.push(if is_block { LINE_BREAK } else { ' ' });
                blank(&mut kept, &piece[..end]);
                kept.push_str(&piece[end..]);
            }
        }
    }
    kept
}

/// Appends a space for each character of `part`, but keeps its line break.
fn blank(kept: &mut String, part: &str) {
    kept.extend(iter::repeat_n(' ', part.trim_end_matches('\n').chars().count()));
    kept.extend(part.ends_with('\n').then_some('\n'));
}
