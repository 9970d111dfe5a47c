//! Level-order lists as people paste them.
//!
//! | part | spellings |
//! |---|---|
//! | brackets | `[...]`, `{...}`, `\[...\]`, full-width ones, or none on a single line; `root =` may come first |
//! | separators | commas, semicolons or white space, full-width too; a trailing comma |
//! | a node | a whole number, which may have a point or an exponent, as `5.0` and `1e+05` do |
//! | a missing child | `null`, `None`, `nil`, `<nil>`, `nullptr`, `NaN`, `NA`, `<NA>`, `N/A`, `N`, `#` or `-1`, in any letter case |
//! | quotes | around the whole list or around each item |
//!
//! ```
//! use treecolor_solver::text;
//!
//! assert_eq!(text::read("root = [1, None, 2]")?, [1, -1, 2]);
//! assert_eq!(text::read("[1,2.5]").unwrap_err().offset, 3);
//! # Ok::<(), text::Error>(())
//! ```

mod error;
mod fast;
mod item;
pub mod spelling;

pub use error::Error;
use error::excerpt;
use fast::Null;
use fearless_simd::{Level, dispatch};
use item::Item;
use spelling::{BRACKETS, COMMAS, QUOTES, is_closer, is_space};

/// Reads a list into slots, with -1 for a missing child. Only the spelling is checked:
/// [`LevelOrder::new`](crate::LevelOrder::new) checks that the slots form a tree.
pub fn read(text: &str) -> Result<Vec<i32>, Error> {
    ListReader { text, at: 0 }.list().map_err(|(offset, cause)| Error::new(text, offset, cause))
}

/// The most nodes that [`read`] could find, and their exact number if it succeeds. This takes no
/// memory, so a limit can be checked first.
pub fn count_nodes(text: &str) -> usize {
    dispatch!(Level::new(), _ => count_numbers(text.as_bytes()))
}

#[inline(always)]
fn count_numbers(bytes: &[u8]) -> usize {
    // A digit after a sign, a point or an exponent's letter does not start a node.
    let is_in_number = |byte: u8| {
        byte.is_ascii_digit()
            | (byte == b'-')
            | (byte == b'+')
            | (byte == b'.')
            | (byte | 0x20 == b'e')
    };
    let starts_node = |before: u8, byte: u8| byte.is_ascii_digit() & !is_in_number(before);
    let first = bytes.first().is_some_and(u8::is_ascii_digit);
    // A block's count fits a byte, so the compiler counts with vector instructions.
    const BLOCK: usize = 192;
    let blocks = bytes.chunks(BLOCK).zip(bytes.get(1..).unwrap_or_default().chunks(BLOCK));
    let mut count = usize::from(first);
    for (before, block) in blocks {
        let starts = before.iter().zip(block).map(|(&before, &byte)| starts_node(before, byte));
        count += usize::from(starts.map(u8::from).sum::<u8>());
    }
    count
}

/// A byte offset, and what is wrong there.
type Mistake = (usize, String);

fn ends_item(c: char) -> bool {
    !c.is_ascii_alphanumeric() && (is_filler(c) || is_closer(c) || c == '\\' || c == '=')
}

struct ListReader<'a> {
    /// Shortened from the end as the space and quotes around the list are taken off.
    text: &'a str,
    at: usize,
}

impl<'a> ListReader<'a> {
    fn list(mut self) -> Result<Vec<i32>, Mistake> {
        self.peel();
        if self.rest().starts_with("Input:") {
            let cause = "this is a whole example; send only the list, such as [1,2,null,3], and give \
                         n and x in their own fields";
            return Err((self.at, cause.to_owned()));
        }
        if self.skip_label() {
            self.peel();
        }
        let opened = self.at;
        let close = self.open();
        let slots = self.items()?;
        match close {
            Some((escape, close)) if self.rest().is_empty() => {
                return Err((
                    opened,
                    format!("the bracket is never closed; end the list with {escape}{close}"),
                ));
            }
            Some((escape, close))
                if !(self.eat(escape) && self.eat(close.encode_utf8(&mut [0; 4]))) =>
            {
                return Err(self.unexpected(&format!("expected {escape}{close}")));
            }
            None if self.text[opened..self.at].contains(['\n', '\r']) => {
                let cause = "a list on several lines needs brackets; put [ and ] around it";
                return Err((opened, cause.to_owned()));
            }
            _ => {}
        }
        self.at = self.text.len() - self.rest().trim_start_matches(is_filler).len();
        if self.rest().is_empty() {
            Ok(slots)
        } else {
            Err(self.unexpected("expected nothing more"))
        }
    }

    /// Reads an opening bracket. Returns Markdown's backslash if it had one, and the closing bracket.
    fn open(&mut self) -> Option<(&'static str, char)> {
        let escape = if self.rest().starts_with('\\') { "\\" } else { "" };
        let rest = &self.rest()[escape.len()..];
        let &(open, close) = BRACKETS.iter().find(|&&(open, _)| rest.starts_with(open))?;
        self.at += escape.len() + open.len_utf8();
        Some((escape, close))
    }

    /// Reads up to the first character that belongs to no item and separates none.
    fn items(&mut self) -> Result<Vec<i32>, Mistake> {
        /// When the fast reader stops, it is tried again after this many items, or as soon as it
        /// has learned a new spelling of a missing child.
        const PAUSE: usize = 32;
        // An item and its separator take two bytes, and the fast reader adds a vector at a time.
        let mut slots = Vec::with_capacity(self.rest().len() / 2 + 17);
        let (mut first_minus_one, mut has_null, mut null) = (None, false, "null");
        let mut pause = 0;
        loop {
            if pause == 0 {
                pause = PAUSE;
                if let Some(end) =
                    fast::read(self.text.as_bytes(), self.at, Null::spelled(null), &mut slots)
                {
                    self.at = end;
                    self.skip_separator();
                }
            }
            let Some((start, word, item)) = self.any_item()? else { break };
            match item {
                Item::Node(_) => {}
                Item::Null => has_null = true,
                Item::MinusOne if first_minus_one.is_none() => {
                    (first_minus_one, has_null) = (Some(start), slots.contains(&-1));
                }
                Item::MinusOne => {}
            }
            slots.push(if let Item::Node(value) = item { value } else { -1 });
            pause -= 1;
            if !matches!(item, Item::Node(_)) && word != null {
                (null, pause) = (word, 0);
            }
        }
        match first_minus_one {
            Some(offset) if has_null => {
                let cause = "-1 stands beside another spelling of null, so it may be meant as a \
                             value; values start at 0, and missing children take one spelling";
                Err((offset, cause.to_owned()))
            }
            _ => Ok(slots),
        }
    }

    /// Reads an item in any spelling and the separator after it. Returns its start and its text too.
    fn any_item(&mut self) -> Result<Option<(usize, &'a str, Item)>, Mistake> {
        self.skip_space();
        let (start, rest) = (self.at, self.rest());
        if rest.starts_with(COMMAS) {
            return Err((start, "an item is empty; write null for a missing child".to_owned()));
        }
        let word = &rest[..rest.find(ends_item).unwrap_or(rest.len())];
        if word.is_empty() {
            return Ok(None);
        }
        if let Some(mistake) = self.assignment() {
            return Err(mistake);
        }
        let item = item::parse(unquote(word).unwrap_or(word)).map_err(|cause| (start, cause))?;
        self.at += word.len();
        self.skip_separator();
        Ok(Some((start, word, item)))
    }

    fn skip_separator(&mut self) {
        self.skip_space();
        self.at = self.text.len() - self.rest().strip_prefix(COMMAS).unwrap_or(self.rest()).len();
    }

    /// Takes off the space and the quotes around all that is left.
    fn peel(&mut self) {
        self.skip_space();
        self.text = &self.text[..self.at + self.rest().trim_end_matches(is_space).len()];
        let rest = self.rest();
        for (open, close) in QUOTES {
            // In `"1","2"` the outer quotes belong to the items.
            if let Some(inner) = rest.strip_prefix(open).and_then(|rest| rest.strip_suffix(close))
                && !inner.contains(close)
            {
                self.at += open.len();
                self.text = &self.text[..self.at + inner.trim_end_matches(is_space).len()];
                return self.skip_space();
            }
        }
    }

    fn skip_label(&mut self) -> bool {
        match self.label() {
            Some((name, after)) if name.eq_ignore_ascii_case("root") => {
                self.at = self.text.len() - after.len();
                true
            }
            _ => false,
        }
    }

    /// Splits `name = rest`.
    fn label(&self) -> Option<(&'a str, &'a str)> {
        let after = self.rest().trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let name = &self.rest()[..self.rest().len() - after.len()];
        Some((name, after.trim_start_matches(is_space).strip_prefix(['=', '＝'])?))
    }

    /// The mistake of an `n =`, `x =` or `y =` here.
    fn assignment(&self) -> Option<Mistake> {
        let (name @ ("n" | "x" | "y" | "N" | "X" | "Y"), _) = self.label()? else {
            return None;
        };
        let field = name.to_ascii_lowercase();
        Some((self.at, format!("\"{name} =\" is not part of a tree; give it in the field {field}")))
    }

    fn unexpected(&self, expected: &str) -> Mistake {
        let found = || (self.at, format!("{expected}, but found {}", excerpt(self.rest())));
        self.assignment().unwrap_or_else(found)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn skip_space(&mut self) {
        self.at = self.text.len() - self.rest().trim_start_matches(is_space).len();
    }
}

/// What may follow the closing bracket of a list that was cut out of source code or prose.
fn is_filler(c: char) -> bool {
    is_space(c) || COMMAS.contains(&c)
}

fn unquote(word: &str) -> Option<&str> {
    QUOTES.iter().find_map(|(open, close)| word.strip_prefix(open)?.strip_suffix(close))
}
