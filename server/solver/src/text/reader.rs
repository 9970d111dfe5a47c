//! The general reader of a list. It knows every spelling and words every fault, and hands the runs of
//! plain items to the [`fast`] path.

use super::{
    error::excerpt,
    fast::{self, Null},
    item::{self, Item},
    spelling::{BRACKETS, COMMAS, QUOTES, is_closer, is_space},
};

/// When the fast path stops, it is tried again after this many items. So a list that it cannot read
/// does not pay for a try at every item.
const ITEMS_BETWEEN_TRIES: usize = 32;

/// What is wrong with a list, and at which byte.
pub(super) struct Mistake {
    pub(super) offset: usize,
    pub(super) cause: String,
}

impl Mistake {
    #[cold]
    fn new(offset: usize, cause: impl Into<String>) -> Self {
        Self { offset, cause: cause.into() }
    }
}

pub(super) fn read(text: &str) -> Result<Vec<i32>, Mistake> {
    Reader { text, offset: 0 }.list()
}

struct Reader<'a> {
    /// This is shortened from the end as the space and the quotes around the list are taken off.
    text: &'a str,
    offset: usize,
}

/// The bracket that must end a list.
#[derive(Clone, Copy)]
struct Closer {
    bracket: char,
    /// Whether Markdown's backslash comes before it.
    is_escaped: bool,
}

/// An item, and how and where it is written.
struct Word<'a> {
    item: Item,
    spelling: &'a str,
    offset: usize,
}

/// How a list has spelled its missing children so far.
struct MissingChildren<'a> {
    /// The latest spelling, which is the one that the fast path is given.
    spelling: &'a str,
    /// The offset of the first -1.
    first_minus_one: Option<usize>,
    has_other_spelling: bool,
}

impl<'a> Reader<'a> {
    fn list(mut self) -> Result<Vec<i32>, Mistake> {
        self.take_off_wrapping();
        if self.rest().get(..6).is_some_and(|label| label.eq_ignore_ascii_case("Input:")) {
            let cause = "this is a whole example; send only the list, such as [1,2,null,3], and give \
                         n and x in their own fields";
            return Err(Mistake::new(self.offset, cause));
        }
        if self.skip_root_label() {
            self.take_off_wrapping();
        }
        let start = self.offset;
        let closer = self.open();
        let slots = self.items()?;
        match closer {
            Some(closer) => self.close(closer, start)?,
            None if self.text[start..self.offset].contains(['\n', '\r']) => {
                let cause = "a list on several lines needs brackets; put [ and ] around it";
                return Err(Mistake::new(start, cause));
            }
            None => {}
        }
        self.skip_to(self.rest().trim_start_matches(is_filler));
        if !self.rest().is_empty() {
            return Err(self.unexpected("expected nothing more"));
        }
        Ok(slots)
    }

    /// Reads an opening bracket, if there is one.
    fn open(&mut self) -> Option<Closer> {
        let unescaped = self.rest().strip_prefix('\\');
        let mut chars = unescaped.unwrap_or(self.rest()).chars();
        let first = chars.next()?;
        let &(_, bracket) = BRACKETS.iter().find(|&&(opener, _)| opener == first)?;
        self.skip_to(chars.as_str());
        Some(Closer { bracket, is_escaped: unescaped.is_some() })
    }

    /// Reads the closing bracket of the list that was opened at `start`.
    fn close(
        &mut self,
        Closer { bracket, is_escaped }: Closer,
        start: usize,
    ) -> Result<(), Mistake> {
        let escape = if is_escaped { "\\" } else { "" };
        if self.rest().is_empty() {
            let cause = format!("the bracket is never closed; end the list with {escape}{bracket}");
            return Err(Mistake::new(start, cause));
        }
        let is_closed = (!is_escaped || self.skip('\\')) && self.skip(bracket);
        if is_closed {
            Ok(())
        } else {
            Err(self.unexpected(&format!("expected {escape}{bracket}")))
        }
    }

    /// Reads up to the first character that belongs to no item and separates none.
    fn items(&mut self) -> Result<Vec<i32>, Mistake> {
        // An item and its separator take at least two bytes.
        let mut slots = Vec::with_capacity(self.rest().len() / 2 + 1 + fast::MAX_LANES);
        let mut missing =
            MissingChildren { spelling: "null", first_minus_one: None, has_other_spelling: false };
        loop {
            self.plain_items(Null::spelled(missing.spelling), &mut slots);
            for _ in 0..ITEMS_BETWEEN_TRIES {
                let Some(word) = self.any_item()? else { return missing.check().map(|()| slots) };
                missing.note(&word, &slots);
                slots.push(word.item.slot());
                // The fast path may do better with this spelling, so it is tried at once.
                if word.item.is_missing() && word.spelling != missing.spelling {
                    missing.spelling = word.spelling;
                    break;
                }
            }
        }
    }

    /// Reads as many items as the fast path can, and the separator after them.
    fn plain_items(&mut self, null: Null, slots: &mut Vec<i32>) {
        if let Some(end) = fast::read(self.text.as_bytes(), self.offset, null, slots) {
            self.offset = end;
            self.skip_separator();
        }
    }

    /// Reads an item in any spelling, and the separator after it.
    fn any_item(&mut self) -> Result<Option<Word<'a>>, Mistake> {
        self.skip_space();
        let offset = self.offset;
        let rest = self.rest();
        if rest.starts_with(COMMAS) {
            return Err(Mistake::new(offset, "an item is empty; write null for a missing child"));
        }
        let spelling = &rest[..rest.find(ends_item).unwrap_or(rest.len())];
        if spelling.is_empty() {
            return Ok(None);
        }
        if let Some(mistake) = self.assignment() {
            return Err(mistake);
        }
        let item = item::parse(unquote(spelling).unwrap_or(spelling));
        let item = item.map_err(|cause| Mistake::new(offset, cause))?;
        self.offset += spelling.len();
        self.skip_separator();
        Ok(Some(Word { item, spelling, offset }))
    }

    /// Takes off the space and the quotes around all that is left.
    fn take_off_wrapping(&mut self) {
        self.keep_only(self.rest());
        let rest = self.rest();
        for (open, close) in QUOTES {
            // In `"1","2"` the outer quotes belong to the items.
            if let Some(inner) = rest.strip_prefix(open).and_then(|rest| rest.strip_suffix(close))
                && !inner.contains(close)
            {
                self.offset += open.len();
                return self.keep_only(inner);
            }
        }
    }

    /// Leaves only `part` to be read, without the space around it. It must begin at the offset.
    fn keep_only(&mut self, part: &str) {
        self.text = &self.text[..self.offset + part.trim_end_matches(is_space).len()];
        self.skip_space();
    }

    /// Skips `root =`, and returns whether it was there.
    fn skip_root_label(&mut self) -> bool {
        match self.label() {
            Some((name, after)) if name.eq_ignore_ascii_case("root") => {
                self.skip_to(after);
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
        let cause = format!("\"{name} =\" is not part of a tree; give it in the field {field}");
        Some(Mistake::new(self.offset, cause))
    }

    fn unexpected(&self, expected: &str) -> Mistake {
        self.assignment().unwrap_or_else(|| {
            Mistake::new(self.offset, format!("{expected}, but found {}", excerpt(self.rest())))
        })
    }

    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    /// Moves on, so that only `rest` is left. It must be an end of the text.
    fn skip_to(&mut self, rest: &str) {
        self.offset = self.text.len() - rest.len();
    }

    /// Skips this character, and returns whether it was there.
    fn skip(&mut self, expected: char) -> bool {
        let is_there = self.rest().starts_with(expected);
        if is_there {
            self.offset += expected.len_utf8();
        }
        is_there
    }

    fn skip_space(&mut self) {
        self.skip_to(self.rest().trim_start_matches(is_space));
    }

    fn skip_separator(&mut self) {
        self.skip_space();
        if let Some(rest) = self.rest().strip_prefix(COMMAS) {
            self.skip_to(rest);
        }
    }
}

impl MissingChildren<'_> {
    /// Notes an item that the general reader has read, after the `earlier` slots.
    fn note(&mut self, word: &Word<'_>, earlier: &[i32]) {
        match word.item {
            Item::Null => self.has_other_spelling = true,
            Item::MinusOne if self.first_minus_one.is_none() => {
                self.first_minus_one = Some(word.offset);
                // The fast path does not say whether it has read nulls, but the slots do.
                self.has_other_spelling = earlier.contains(&-1);
            }
            Item::MinusOne | Item::Node(_) => {}
        }
    }

    fn check(&self) -> Result<(), Mistake> {
        match self.first_minus_one {
            Some(offset) if self.has_other_spelling => {
                let cause = "-1 stands beside another spelling of null, so it may be meant as a \
                             value; values start at 0, and missing children take one spelling";
                Err(Mistake::new(offset, cause))
            }
            _ => Ok(()),
        }
    }
}

fn ends_item(c: char) -> bool {
    !c.is_ascii_alphanumeric() && (is_filler(c) || is_closer(c) || c == '\\' || c == '=')
}

/// What may follow the closing bracket of a list that was cut out of source code or prose.
fn is_filler(c: char) -> bool {
    is_space(c) || COMMAS.contains(&c)
}

fn unquote(word: &str) -> Option<&str> {
    QUOTES.iter().find_map(|(open, close)| word.strip_prefix(open)?.strip_suffix(close))
}
