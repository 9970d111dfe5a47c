//! JSON values in one flat list, so that neither reading nor dropping them recurses.

use std::{borrow::Cow, iter, mem};

use crate::input::{
    fault::{Fault, Span, quote},
    pairs,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Null,
    /// A string, a number or a truth value.
    Word,
    /// An array of numbers and nulls, or `edges` of pairs of them, which is kept as its text.
    List,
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
    /// The index of the innermost container that has not been closed.
    open: usize,
}

struct Entry {
    text_start: u32,
    /// The index after its last descendant. While it is open, the index of its container.
    end: u32,
    line: u32,
    key_length: u16,
    kind: Kind,
    is_item: bool,
}

impl Document {
    /// Empties the document, whose next value starts at `line`.
    pub(super) fn begin(&mut self, line: u64) {
        self.entries.clear();
        self.text.clear();
        (self.first_line, self.open) = (line, 0);
        self.push("", Kind::Array, "", line);
    }

    /// Adds a value to the open container. Returns false if its offsets would not fit 32 bits.
    pub(super) fn push(&mut self, key: &str, kind: Kind, text: &str, line: u64) -> bool {
        let (index, key) = (self.entries.len(), &key[..key.floor_char_boundary(u16::MAX.into())]);
        let is_item = self.entries.get(self.open).is_some_and(|it| it.kind == Kind::Array);
        let opens = matches!(kind, Kind::Array | Kind::Object);
        self.entries.push(Entry {
            text_start: self.text.len() as u32,
            end: if opens { mem::replace(&mut self.open, index) } else { index + 1 } as u32,
            line: (line - self.first_line) as u32,
            key_length: key.len() as u16,
            kind,
            is_item,
        });
        self.text.extend([key, text]);
        self.entries[0].end = index as u32 + 1;
        self.text.len() + index < u32::MAX as usize
    }

    pub(super) fn close(&mut self) {
        let end = self.entries.len() as u32;
        self.open = mem::replace(&mut self.entries[self.open].end, end) as usize;
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn value(&self, index: usize) -> Value<'_> {
        Value { document: self, index }
    }
}

#[inline(always)]
fn is_camel_case_of(key: &str, name: &str) -> bool {
    name.bytes().any(|byte| byte == b'_') && key.eq_ignore_ascii_case(&name.replace('_', ""))
}

/// A member, if there is one, or the refusal of two.
pub(super) type Found<'a> = Result<Option<Value<'a>>, Fault>;

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    document: &'a Document,
    pub(super) index: usize,
}

impl<'a> Value<'a> {
    fn entry(self) -> &'a Entry {
        &self.document.entries[self.index]
    }

    pub(super) fn kind(self) -> Kind {
        self.entry().kind
    }

    pub(super) fn is_object(self) -> bool {
        self.kind() == Kind::Object
    }

    pub(super) fn is_container(self) -> bool {
        !matches!(self.kind(), Kind::Null | Kind::Word)
    }

    /// Whether it is a container with something in it.
    pub(super) fn has_content(self) -> bool {
        self.children().next().is_some()
            || (self.kind() == Kind::List && self.text().contains(char::is_numeric))
    }

    /// Whether an array holds it.
    pub(super) fn is_item(self) -> bool {
        self.entry().is_item
    }

    pub(super) fn line(self) -> u64 {
        self.document.first_line + u64::from(self.entry().line)
    }

    pub(super) fn key(self) -> &'a str {
        &self.document.text[self.entry().text_start as usize..][..self.entry().key_length.into()]
    }

    /// Whether its key is one of `names`, in any letter case. `a_b` may also be written `aB`.
    #[inline(always)]
    pub(super) fn is_named(self, names: &[&str]) -> bool {
        let length = usize::from(self.entry().key_length);
        names.iter().any(|name| match name.len().wrapping_sub(length) {
            0 => self.key().eq_ignore_ascii_case(name),
            1 => is_camel_case_of(self.key(), name),
            _ => false,
        })
    }

    /// The text of a word or a list. Other values have none.
    pub(super) fn text(self) -> &'a str {
        let Document { entries, text, .. } = self.document;
        let end = entries.get(self.index + 1).map_or(text.len(), |next| next.text_start as usize);
        &text[self.entry().text_start as usize + self.key().len()..end]
    }

    pub(super) fn children(self) -> impl Iterator<Item = Self> + Clone {
        let within =
            move |index| (index < self.entry().end as usize).then_some(Self { index, ..self });
        iter::successors(within(self.index + 1), move |child| within(child.entry().end as usize))
    }

    /// This value and all within it, in the order of the text.
    pub(super) fn all(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        (self.index..self.entry().end as usize).map(move |index| Self { index, ..self })
    }

    pub(super) fn has(self, name: &str) -> bool {
        self.children().any(|member| member.is_named(&[name]))
    }

    /// The member with one of these names, even if it is null.
    pub(super) fn find(self, names: &[&str]) -> Found<'a> {
        let mut members = self.children().filter(|member| member.is_named(names));
        let member = members.next();
        let Some(twice) = members.next() else { return Ok(member) };
        Err(twice.refuse(format!("{} is given twice; keep one", quote(twice.key()))))
    }

    /// The member with one of these names, unless it is null.
    pub(super) fn get(self, names: &[&str]) -> Found<'a> {
        Ok(self.find(names)?.filter(|member| member.kind() != Kind::Null))
    }

    /// The text of a word. A null is empty.
    pub(super) fn word(self) -> Result<&'a str, Fault> {
        let word = (!self.is_container()).then(|| self.text());
        word.ok_or_else(|| self.refuse("expected a number or a string"))
    }

    /// The items of an array of words, or of a string that holds one.
    pub(super) fn words(self) -> Result<Vec<Cow<'a, str>>, Fault> {
        match self.kind() {
            Kind::Array => self.children().map(|item| item.word().map(Cow::from)).collect(),
            _ => self.read_text(pairs::keys),
        }
    }

    /// Reads its text as a list. A refusal gets no column, since columns are not kept.
    pub(super) fn read_text<T>(
        self,
        read: impl FnOnce(Span<'a>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let list = Span { text: self.text(), line: self.line(), column: 1 };
        read(list).map_err(|refusal| Fault { column: None, ..refusal })
    }

    pub(super) fn refuse(self, cause: impl AsRef<str>) -> Fault {
        let near = [self.key(), self.text()].into_iter().filter(|it| !it.is_empty()).map(quote);
        let near = near.reduce(|key, text| key + ": " + &text).map(|near| format!(" (at {near})"));
        Fault::at(self.line(), cause.as_ref()).with_note(&near.unwrap_or_default())
    }
}
