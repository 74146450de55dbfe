//! The text in which one expansion hands its results to another: words, separated by spaces.

use std::fmt::{Display, Write};
use std::str::{FromStr, SplitAsciiWhitespace};

#[derive(Default)]
pub struct Writer(pub String);

impl Writer {
    /// The word must have no spaces.
    pub fn word(&mut self, word: impl Display) {
        let _ = write!(self.0, "{word} ");
    }

    pub fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.word(items.len());
        items.iter().for_each(|item| write(self, item));
    }

    pub fn values(&mut self, values: &[super::Value]) {
        self.list(values, |writer, value| writer.word(2 * value.node + usize::from(value.negated)));
    }
}

pub struct Reader<'a>(SplitAsciiWhitespace<'a>);

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(text.split_ascii_whitespace())
    }

    pub fn word(&mut self) -> Option<&'a str> {
        self.0.next()
    }

    pub fn parse<T: FromStr>(&mut self) -> Option<T> {
        self.word()?.parse().ok()
    }

    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.parse::<usize>()?).map(|_| read(self)).collect()
    }

    pub fn values(&mut self) -> Option<Vec<super::Value>> {
        self.list(|reader| reader.parse::<usize>().map(|code| super::Value { node: code / 2, negated: code % 2 == 1 }))
    }
}
