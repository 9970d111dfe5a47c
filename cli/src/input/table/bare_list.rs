//! A list without brackets, such as `1 2 3 null 4`.

use crate::input::{
    draft::{Draft, Given},
    error::{InputError, Span},
    keys, list,
    options::ListFormat,
    reading::LocatedGames,
};

/// Reads one list. With `--format parents` its n may stand above it, and a count of tests above that.
pub(super) fn read(body: Span<'_>, format: ListFormat) -> Result<LocatedGames<'_>, InputError> {
    let lines: Vec<_> = body.text.lines().map(str::trim).filter(|it| !it.is_empty()).collect();
    let tests = match lines[..] {
        [n, _] if format == ListFormat::Parents && keys::is_number(n) => &lines[..],
        [count, _, _, ..]
            if format == ListFormat::Parents
                && keys::value(count).is_ok_and(|it| 2 * it as i64 + 1 == lines.len() as i64) =>
        {
            &lines[1..]
        }
        _ => return Ok(vec![(body, list::read_tree(body, format).map(Draft::from))]),
    };
    let read = |n, parents| {
        let n = keys::value(n).map_err(|cause| body.of(n).error(cause))?;
        let tree = list::read_tree(body.of(parents), format)?;
        Ok(Draft { tree, given: Given { n: Some(n), ..Given::default() } })
    };
    Ok(tests.chunks_exact(2).map(|test| (body.of(test[0]), read(test[0], test[1]))).collect())
}
