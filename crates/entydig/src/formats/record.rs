//! What every format reads into and writes from.

use super::markup::Markup;
use crate::Model;
use crate::io::Piece;
use crate::text::{Passage, TokenRef};

/// What to do with the senses that the input has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Labels {
    #[default]
    Ignore,
    /// Keep them, and let them inform their neighbours.
    Pin,
    /// Make their tokens targets, and note them in [`Record::gold`].
    Gold,
    /// Ignore them, and also the candidates that Sparv's XML and VRT list.
    Replace,
}

/// A unit of input: a sentence, or a line.
#[derive(Clone, Default)]
pub struct Record {
    pub passage: Passage,
    /// Empty if the input gives none.
    pub id: String,
    /// Tokens by number, each with its right senses.
    pub gold: Vec<(usize, Vec<String>)>,
    pub markup: Markup,
}

impl Record {
    pub fn clear(&mut self) {
        self.passage.clear();
        self.id.clear();
        self.gold.clear();
        self.markup.clear();
    }
}

/// What is wrong with a record.
#[derive(Debug)]
pub struct Fault {
    /// Counted from 0 within the record.
    pub line: u64,
    pub message: String,
}

impl<S: Into<String>> From<S> for Fault {
    fn from(message: S) -> Self {
        Self { line: 0, message: message.into() }
    }
}

/// A record on its way out.
pub struct Tagged<'a> {
    pub passage: &'a Passage,
    pub id: &'a str,
    /// The record as it was read.
    pub source: &'a str,
    pub markup: &'a Markup,
    /// Whether it is the first of its input.
    pub first: bool,
    pub model: &'a Model,
    pub method: &'a str,
}

impl<'a> Tagged<'a> {
    pub fn token(&self, index: usize) -> TokenRef<'a> {
        self.passage.token(index, self.model.lexicon())
    }

    /// Whether the token's senses were ranked: it is a target, or the record has none.
    pub fn ranked(&self) -> impl Fn(usize) -> bool + use<'a> {
        let (passage, everything) = (self.passage, self.passage.targets().next().is_none());
        move |index| everything || passage.tokens[index].target
    }

    /// Writes the record's id, or its number if it has none.
    pub fn push_id(&self, out: &mut Piece) {
        match self.id {
            "" => out.push_serial(),
            id => out.push(&id.replace(char::is_whitespace, "_")),
        }
    }
}

/// Writes a probability with four decimals.
pub(super) fn push_probability(p: f32, out: &mut Vec<u8>) {
    let n = (p.clamp(0.0, 1.0) * 10_000.0 + 0.5) as u32;
    let digit = |place: u32| b'0' + (n / place % 10) as u8;
    out.extend_from_slice(&[digit(10_000), b'.', digit(1000), digit(100), digit(10), digit(1)]);
}

/// Writes text on one line, each run of white space or control characters as one space.
pub(super) fn push_one_line(text: &str, out: &mut Piece) {
    let bytes = text.as_bytes();
    // 0xC2 starts the control characters and no-break space, and 0xE2 the other line separators.
    let suspect = bytes.iter().fold(false, |any, &b| any | (b < b' ') | (b == 0xC2) | (b == 0xE2));
    if !suspect && !text.contains("  ") {
        return out.push(text);
    }
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    out.push(&Vec::from_iter(words.filter(|word| !word.is_empty())).join(" "));
}
