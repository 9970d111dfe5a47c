//! Rows of two words, as they were read.

use csv::StringRecord;

use crate::input::word::{Class, Word};

/// The rows of one tree. Each word is classified as it is added.
#[derive(Clone, Default)]
pub(in crate::input) struct EdgeRows {
    /// The two words of each row in turn, in one allocation.
    texts: StringRecord,
    classes: Vec<[Class; 2]>,
    lines: Vec<u64>,
}

#[derive(Clone, Copy)]
pub(in crate::input) struct EdgeRow<'a> {
    pub(in crate::input) line: u64,
    /// The parent is first, if it is known which word that is.
    pub(in crate::input) words: [Word<'a>; 2],
}

impl EdgeRows {
    pub(in crate::input) fn push(&mut self, line: u64, [first, second]: [&str; 2]) {
        self.texts.push_field(first);
        self.texts.push_field(second);
        self.classes.push([Word::new(first).class, Word::new(second).class]);
        self.lines.push(line);
    }

    pub(in crate::input) fn len(&self) -> usize {
        self.lines.len()
    }

    pub(in crate::input) fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub(in crate::input) fn iter(&self) -> impl Iterator<Item = EdgeRow<'_>> {
        let mut texts = self.texts.iter();
        self.lines.iter().zip(&self.classes).map_while(move |(&line, classes)| {
            let first = Word { text: texts.next()?, class: classes[0] };
            let second = Word { text: texts.next()?, class: classes[1] };
            Some(EdgeRow { line, words: [first, second] })
        })
    }

    pub(in crate::input) fn words(&self) -> impl Iterator<Item = Word<'_>> {
        self.iter().flat_map(|row| row.words)
    }

    /// The first word of each row.
    pub(in crate::input) fn parents(&self) -> impl Iterator<Item = Word<'_>> {
        self.iter().map(|row| row.words[0])
    }

    /// The second word of each row.
    pub(in crate::input) fn children(&self) -> impl Iterator<Item = Word<'_>> {
        self.iter().map(|row| row.words[1])
    }

    pub(in crate::input) fn without_first(&self) -> Self {
        let mut rest = Self::default();
        for row in self.iter().skip(1) {
            rest.push(row.line, row.words.map(|word| word.text));
        }
        rest
    }
}
