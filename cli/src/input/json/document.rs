//! JSON values in one flat list, so that neither reading nor dropping them recurses.

use std::{borrow::Cow, iter, mem};

use crate::input::{
    fault::{Fault, quote},
    pairs,
    span::Span,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Null,
    /// A string, a number or a truth value. Its text does not say which, so `"7"` is the same as `7`.
    Word,
    /// An array of numbers and nulls, or `edges` of pairs of them. It is kept as its text.
    List,
    /// Any other array.
    Array,
    Object,
}

/// The values in the order of the text. The first is an array that holds all the top-level ones.
#[derive(Default)]
pub(super) struct Document {
    entries: Vec<Entry>,
    /// The key and then the text of each entry, end to end.
    text: String,
    first_line: u64,
    /// The index of the innermost array or object that has not been closed.
    open: usize,
}

struct Entry {
    /// Where its key starts in [`Document::text`].
    text_start: u32,
    /// The index after its last descendant. While it is open, this is the index of its container.
    end: u32,
    /// How many lines it is below the document's first.
    line: u32,
    key_length: u16,
    kind: Kind,
    is_item: bool,
}

impl Kind {
    /// Whether the entries that follow one of this kind are within it, until it is closed.
    pub(super) fn opens(self) -> bool {
        matches!(self, Self::Array | Self::Object)
    }
}

impl Document {
    /// Empties the document, whose next value starts at `line`.
    pub(super) fn begin(&mut self, line: u64) {
        self.entries.clear();
        self.text.clear();
        self.first_line = line;
        self.open = 0;
        self.push("", Kind::Array, "", line);
    }

    /// Adds a value to the open container. Returns false if its offsets would not fit 32 bits.
    pub(super) fn push(&mut self, key: &str, kind: Kind, text: &str, line: u64) -> bool {
        let index = self.entries.len();
        let key = &key[..key.floor_char_boundary(u16::MAX.into())];
        let is_item = self.entries.get(self.open).is_some_and(|open| open.kind == Kind::Array);
        let end = if kind.opens() { mem::replace(&mut self.open, index) } else { index + 1 };
        self.entries.push(Entry {
            text_start: self.text.len() as u32,
            end: end as u32,
            line: (line - self.first_line) as u32,
            key_length: key.len() as u16,
            kind,
            is_item,
        });
        self.text.push_str(key);
        self.text.push_str(text);
        // The array around the top-level values is never closed, so its end is kept up to date.
        self.entries[0].end = index as u32 + 1;
        self.text.len() + index < u32::MAX as usize
    }

    /// Adds a value of another document, with all that is within it.
    pub(super) fn push_copy(&mut self, original: Value<'_>) {
        let mut open: Vec<Value<'_>> = Vec::new();
        for value in original.all() {
            while open.pop_if(|container| !container.contains(value)).is_some() {
                self.close();
            }
            self.push(value.key(), value.kind(), value.text(), value.line());
            if value.kind().opens() {
                open.push(value);
            }
        }
        for _ in open {
            self.close();
        }
    }

    /// Closes the innermost open container.
    pub(super) fn close(&mut self) {
        let end = self.entries.len() as u32;
        let container = mem::replace(&mut self.entries[self.open].end, end);
        self.open = container as usize;
    }

    /// The index that the next value will get.
    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn value(&self, index: usize) -> Value<'_> {
        Value { document: self, index }
    }

    /// The array that holds all the top-level values.
    pub(super) fn top_level(&self) -> Value<'_> {
        self.value(0)
    }
}

/// A member, if there is one, or the fault of two.
pub(super) type Found<'a> = Result<Option<Value<'a>>, Fault>;

/// One value of a document, with the key that it stands under.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    document: &'a Document,
    /// Its position among all values, in the order of the text.
    pub(super) index: usize,
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Value<'a> {
    fn entry(self) -> &'a Entry {
        &self.document.entries[self.index]
    }

    pub(super) fn kind(self) -> Kind {
        self.entry().kind
    }

    pub(super) fn is_null(self) -> bool {
        self.kind() == Kind::Null
    }

    pub(super) fn is_object(self) -> bool {
        self.kind() == Kind::Object
    }

    /// Whether it is an object, an array or a list.
    pub(super) fn is_container(self) -> bool {
        !matches!(self.kind(), Kind::Null | Kind::Word)
    }

    /// Whether it is a container with something in it.
    pub(super) fn has_content(self) -> bool {
        match self.kind() {
            Kind::List => self.text().contains(char::is_numeric),
            _ => self.children().next().is_some(),
        }
    }

    /// Whether an array holds it. Top-level values count as items.
    pub(super) fn is_item(self) -> bool {
        self.entry().is_item
    }

    pub(super) fn line(self) -> u64 {
        self.document.first_line + u64::from(self.entry().line)
    }

    /// The key that it stands under. An item's is empty.
    pub(super) fn key(self) -> &'a str {
        let start = self.entry().text_start as usize;
        &self.document.text[start..start + usize::from(self.entry().key_length)]
    }

    /// Whether its key is `name`, in any letter case. `a_b` may also be written `aB`.
    #[inline(always)]
    pub(super) fn is_named(self, name: &str) -> bool {
        let length = usize::from(self.entry().key_length);
        if length == name.len() {
            self.key().eq_ignore_ascii_case(name)
        } else {
            length + 1 == name.len() && is_camel_case_of(self.key(), name)
        }
    }

    #[inline(always)]
    pub(super) fn is_named_any(self, names: &[&str]) -> bool {
        names.iter().any(|name| self.is_named(name))
    }

    /// The text of a word or a list. Other values have none.
    pub(super) fn text(self) -> &'a str {
        let Document { entries, text, .. } = self.document;
        let start = self.entry().text_start as usize + usize::from(self.entry().key_length);
        let end = entries.get(self.index + 1).map_or(text.len(), |next| next.text_start as usize);
        &text[start..end]
    }

    /// The memory that it takes, with all that is within it.
    pub(super) fn bytes(self) -> usize {
        let Document { entries, text, .. } = self.document;
        let end = self.entry().end as usize;
        let text_end = entries.get(end).map_or(text.len(), |next| next.text_start as usize);
        (end - self.index) * size_of::<Entry>() + text_end - self.entry().text_start as usize
    }

    /// The members of an object, or the items of an array.
    pub(super) fn children(self) -> impl Iterator<Item = Self> + Clone {
        let end = self.entry().end as usize;
        let child_at = move |index| (index < end).then_some(Self { index, ..self });
        iter::successors(child_at(self.index + 1), move |child| {
            child_at(child.entry().end as usize)
        })
    }

    /// This value and all within it, in the order of the text.
    pub(super) fn all(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        (self.index..self.entry().end as usize).map(move |index| Self { index, ..self })
    }

    /// All that is within this value, at any depth.
    pub(super) fn descendants(self) -> impl Iterator<Item = Self> + Clone {
        self.all().skip(1)
    }

    /// Whether `other` is this value, or is within it.
    pub(super) fn contains(self, other: Self) -> bool {
        (self.index..self.entry().end as usize).contains(&other.index)
    }

    /// This value, `inner`, and between them each container on the way down.
    pub(super) fn path_to(self, inner: Self) -> impl Iterator<Item = Self> {
        iter::successors(Some(self), move |&layer| {
            if layer == inner { None } else { layer.children().find(|child| child.contains(inner)) }
        })
    }

    pub(super) fn has(self, name: &str) -> bool {
        self.children().any(|member| member.is_named(name))
    }

    /// The member of this name, even if it is null.
    pub(super) fn find(self, name: &str) -> Found<'a> {
        only_one(self.children().filter(|member| member.is_named(name)))
    }

    /// The member of this name, unless it is null.
    pub(super) fn get(self, name: &str) -> Found<'a> {
        Ok(self.find(name)?.filter(|member| !member.is_null()))
    }

    /// The text of a word. A null is empty.
    pub(super) fn word(self) -> Result<&'a str, Fault> {
        if self.is_container() {
            return Err(self.fault("expected a number or a string"));
        }
        Ok(self.text())
    }

    /// The items of an array of words, or of a string that holds one.
    pub(super) fn words(self) -> Result<Vec<Cow<'a, str>>, Fault> {
        match self.kind() {
            Kind::Array => self.children().map(|item| item.word().map(Cow::from)).collect(),
            _ => self.read_text(pairs::keys),
        }
    }

    /// Reads its text as a list. A fault gets no column, since the document keeps none.
    pub(super) fn read_text<T>(
        self,
        read: impl FnOnce(Span<'a>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let list = Span { text: self.text(), line: self.line(), column: 1 };
        read(list).map_err(|fault| Fault { column: None, ..fault })
    }

    /// A fault at this value, which shows its key and its text.
    pub(super) fn fault(self, cause: impl AsRef<str>) -> Fault {
        let excerpt = match (self.key(), self.text()) {
            ("", "") => String::new(),
            ("", only) | (only, "") => format!(" (at {})", quote(only)),
            (key, text) => format!(" (at {}: {})", quote(key), quote(text)),
        };
        Fault::at(self.line(), cause.as_ref()).with_note(&excerpt)
    }
}

/// The one of `members` that have the same key. Taking either of two would ignore the other.
pub(super) fn only_one<'a>(mut members: impl Iterator<Item = Value<'a>>) -> Found<'a> {
    let first = members.next();
    match members.next() {
        None => Ok(first),
        Some(second) => {
            Err(second.fault(format!("{} is given twice; keep one", quote(second.key()))))
        }
    }
}

#[inline(always)]
fn is_camel_case_of(key: &str, name: &str) -> bool {
    let has_underscore = name.bytes().any(|byte| byte == b'_');
    has_underscore && key.eq_ignore_ascii_case(&name.replace('_', ""))
}
