//! Rows of two words, as they were read.

use csv::StringRecord;

use crate::input::{
    draft::Edge,
    word::{Class, Number, Word},
};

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
        self.texts.extend([first, second]);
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
        (0..self.len()).map(|index| self.row(index))
    }

    #[inline]
    pub(super) fn row(&self, index: usize) -> EdgeRow<'_> {
        let [first, second] = self.classes[index];
        let first = Word { text: &self.texts[2 * index], class: first };
        let second = Word { text: &self.texts[2 * index + 1], class: second };
        EdgeRow { line: self.lines[index], words: [first, second] }
    }

    /// For each row its two values, if it has those. This does not touch the text.
    pub(super) fn values(&self) -> impl Iterator<Item = Option<Edge>> {
        self.classes.iter().map(|classes| match *classes {
            [Class::Number(Number::Value(first)), Class::Number(Number::Value(second))] => {
                Some((first, second))
            }
            _ => None,
        })
    }

    /// The words of the rows that are not just two values.
    pub(super) fn words_of_other_rows(&self) -> impl Iterator<Item = Word<'_>> {
        let others = self.values().enumerate().filter(|(_, values)| values.is_none());
        others.flat_map(|(index, _)| self.row(index).words)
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
