//! The rejections of a body that is not one JSON value in UTF-8.

use treecolor_solver::{Reason, Rejection};

/// How many bytes on each side of a fault are quoted.
const EXCERPT: usize = 16;

/// The body as text, without the byte order mark that some editors put first.
pub(super) fn text_of(body: &[u8]) -> Result<&str, Rejection> {
    let message = match (body, str::from_utf8(body)) {
        ([0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'{', 0, ..] | [0, b'{', ..], _) => {
            "the body is in UTF-16; save or send it as UTF-8".to_owned()
        }
        ([0x1f, 0x8b, ..], _) => {
            "the body is compressed; send it with the header content-encoding: gzip".to_owned()
        }
        (_, Err(error)) => {
            let byte = error.valid_up_to() + 1;
            format!("byte {byte} of the body is not UTF-8; save or send the body as UTF-8")
        }
        (_, Ok(text)) => return Ok(text.strip_prefix('\u{feff}').unwrap_or(text)),
    };
    Err(malformed(message))
}

/// The rejection of a text in which serde_json has met broken syntax.
#[cold]
pub(super) fn broken(text: &str, error: &serde_json::Error) -> Rejection {
    const EXAMPLE: &str = r#"{"root": [1,2,null,3], "x": 1}"#;
    malformed(if text.trim().is_empty() {
        format!("the body is empty; send a game, such as {EXAMPLE}")
    } else if error.is_eof() {
        "the body ends in the middle of its JSON; close each quote, bracket and brace".to_owned()
    } else {
        format!(
            "the body stops being JSON {}; write a game as in {EXAMPLE}, with double quotes, and \
             commas only between items",
            position(text, error)
        )
    })
}

/// The rejection of a text that has more after its request.
#[cold]
pub(super) fn goes_on(text: &str, error: &serde_json::Error) -> Rejection {
    malformed(format!(
        "the body goes on after its game, {}; send one game in each POST, or stream them over gRPC",
        position(text, error)
    ))
}

/// Says where the error is, and quotes the text around it.
fn position(text: &str, error: &serde_json::Error) -> String {
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    // serde_json counts a column in bytes, and an editor counts it in characters.
    let at = line.floor_char_boundary(error.column().saturating_sub(1));
    let column = line[..at].chars().count() + 1;
    let start = line.floor_char_boundary(at.saturating_sub(EXCERPT));
    let end = line.floor_char_boundary(at + EXCERPT);
    let excerpt = line[start..end].replace(char::is_control, " ");
    format!("at line {}, column {column}, near `{}`", error.line(), excerpt.trim())
}

fn malformed(message: String) -> Rejection {
    Rejection::new(Reason::Malformed, "", message)
}
