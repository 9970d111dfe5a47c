//! Taking the comments, the HTML and the escapes out of pasted text.

use regex::{Regex, regex};

/// What ends a line. `\r` stands for a break within a line of the input: a tag, or a literal `\n`.
pub(super) const BREAKS: [char; 2] = ['\n', '\r'];

pub(super) fn remove(line: &mut String) {
    if !regex!(r"[<&\\#`]|//").is_match(line) {
        return;
    }
    let breaks = regex!(r#"(?i)</?(br|p|pre|div|li|t[rd]|h\d)( [^<>]*=[^<>]*| ?/)?>|\\n"#);
    // A formatter may have moved a tag's `>` to the next line.
    let styles = regex!(r#"(?i)</?([abiu]|em|strong|code|var|span|font)( [^<>]*=.*?)?(>|(?m:$))"#);
    let fences_and_returns = regex!(r"^\s*```\w*|\\r");
    let escaped_brackets = regex!(r"\\([\[\]{}])");
    // The `//` of a URL starts no comment, and within brackets a `#` is a missing child.
    let comments = regex!(r#"(?R)(^|[^:"])//.*|([\])}][ \t,;]*)#.*"#);

    replace(line, breaks, "\r");
    replace(line, styles, "");
    replace(line, fences_and_returns, "");
    replace(line, escaped_brackets, "$1");
    replace(line, comments, "$1$2");
    *line = html_escape::decode_html_entities(line).into_owned();
}

fn replace(line: &mut String, old: &Regex, new: &str) {
    *line = old.replace_all(line, new).into_owned();
}

/// Whether `text` starts like a comment of some other language. Its end is not known, so it is not
/// taken out, but a move that may have been commented out must not be played.
pub(super) fn starts_other_comment(text: &str) -> bool {
    ["/", "<!--", "--", "%", ";", "' ", "'''", "\"\"\""].iter().any(|sign| text.starts_with(sign))
}
