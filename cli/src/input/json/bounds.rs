//! Finding where JSON starts and where each object ends, without parsing it. This lets a batch be
//! read one game at a time, and keeps a broken object from spoiling the next.

use std::io;

use crate::input::source::Source;

/// Whether a JSON object, or an array of objects, starts `at` bytes ahead. Lists in braces, such as
/// `{1,2}` and `[{1,2}]`, do not count.
pub(in crate::input) fn starts_at(source: &mut Source<'_>, at: usize) -> io::Result<bool> {
    let mut at = skip(source, at, b" \t")?;
    if source.peek(at)? == Some(b'[') {
        at = skip(source, at + 1, b" \t\n")?;
    }
    if source.peek(at)? != Some(b'{') {
        return Ok(false);
    }
    at = skip(source, at + 1, b" \t\n")?;
    let Some(quote @ (b'"' | b'\'')) = source.peek(at)? else { return Ok(false) };
    at += 1;
    while source.peek(at)?.is_some_and(|byte| byte != quote && byte != b'\n') {
        at += 1;
    }
    at = skip(source, at + 1, b" \t\n")?;
    Ok(source.peek(at)? == Some(b':'))
}

/// The offset of the first byte from `at` on that is none of `bytes`.
pub(super) fn skip(source: &mut Source<'_>, mut at: usize, bytes: &[u8]) -> io::Result<usize> {
    while source.peek(at)?.is_some_and(|byte| bytes.contains(&byte)) {
        at += 1;
    }
    Ok(at)
}

/// Finds the end of stray text, which stands where an object should. It ends with its line or, in
/// an array, with its element.
pub(super) fn stray_end(source: &mut Source<'_>, in_array: bool) -> io::Result<usize> {
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(byte) = source.peek(at)? {
        match byte {
            b'\n' => break,
            b',' | b']' if in_array && depth == 0 && at > 0 => break,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
    Ok(at)
}

/// Finds the end of the object that starts `start` bytes ahead. That is just past its closing brace
/// or, if it is never closed, at the end of its last line.
pub(super) fn object_end(source: &mut Source<'_>, start: usize) -> io::Result<usize> {
    let (mut at, mut depth, mut in_string) = (start, 0_usize, false);
    while let Some(byte) = source.peek(at)? {
        match byte {
            b'\n' if in_string || is_broken_off(source, start, at)? => break,
            b'"' => in_string = !in_string,
            b'\\' if in_string && source.peek(at + 1)?.is_some_and(|next| next != b'\n') => at += 1,
            _ if in_string => {}
            b'{' => depth += 1,
            b'}' if depth == 1 => return Ok(at + 1),
            b'}' => depth -= 1,
            _ => {}
        }
        let is_ordinary = |byte: &&u8| !matches!(byte, b'\n' | b'"' | b'\\' | b'{' | b'}');
        at += 1;
        at += source.ahead()[at..].iter().take_while(is_ordinary).count();
    }
    Ok(at)
}

/// Whether the unclosed object at `start` stops at the line break at `end`, because the next line
/// starts another game. Indentation cannot show that, since an object may be wrapped anywhere.
fn is_broken_off(source: &mut Source<'_>, start: usize, end: usize) -> io::Result<bool> {
    /// How many bytes of the next object are searched for a tree.
    const SEARCHED_BYTES: usize = 256;
    let next = skip(source, end + 1, b" \t")?;
    if source.peek(next)? != Some(b'{') {
        return Ok(false);
    }
    let so_far = source.ahead()[start..end].trim_ascii_end();
    if !matches!(so_far.last(), Some(b':' | b'[' | b',')) {
        return Ok(true);
    }
    let last_key = so_far.strip_suffix(b":").unwrap_or(b"").trim_ascii_end();
    if last_key.ends_with(b"\"tree\"") || last_key.ends_with(b"\"graph\"") {
        return Ok(false);
    }
    // The next object could be a value inside this game. If it has a tree of its own, though, it is
    // another game.
    let mut head = next + 1;
    while head < next + SEARCHED_BYTES && source.peek(head)?.is_some_and(|byte| byte != b'}') {
        head += 1;
    }
    let head = String::from_utf8_lossy(&source.ahead()[next..head]).to_ascii_lowercase();
    let has_tree = |key: &str| {
        let value =
            head.split_once(key).and_then(|(_, after)| after.trim_start().strip_prefix(':'));
        value
            .is_some_and(|value| value.trim_start().trim_start_matches('"').starts_with(['[', '{']))
    };
    Ok(["\"root\"", "\"edges\"", "\"tree\""].into_iter().any(has_tree))
}
