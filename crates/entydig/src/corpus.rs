//! Passages in which some tokens have known senses, to learn from and to measure on.

use std::ops::Range;

use crate::lexicon::{Lexicon, SenseId};
use crate::profile::Example;
use crate::text::Passage;

/// An example keeps this many tokens of its sentence to each side.
const REACH: usize = 100;

/// A passage in which some tokens have known senses.
#[derive(Clone)]
pub struct Labelled {
    pub passage: Passage,
    /// Tokens by number, each with its right senses.
    pub gold: Vec<(usize, Vec<String>)>,
}

#[derive(Clone)]
pub struct Corpus {
    pub name: String,
    pub items: Vec<Labelled>,
}

impl Corpus {
    /// The same corpus as bare text: tokens, lemmas and tags are to be found, and no target is known.
    pub fn raw(&self) -> Self {
        let bare = |item: &Labelled| {
            let mut passage = Passage::default();
            passage.read(item.passage.text());
            let ends = Vec::from_iter((0..passage.len()).map(|index| passage.span(index).end));
            let at = |token: usize| {
                let start = item.passage.span(token).start;
                Some(ends.partition_point(|&end| end <= start)).filter(|&at| at < ends.len())
            };
            let gold =
                item.gold.iter().filter_map(|(token, senses)| Some((at(*token)?, senses.clone())));
            Labelled { gold: gold.collect(), passage }
        };
        Self { name: self.name.clone(), items: self.items.iter().map(bare).collect() }
    }

    /// Each labelled token in its sentence, with its sense; `Err` has an id that the lexicon lacks.
    pub fn examples<'a>(
        &'a self,
        lexicon: &'a Lexicon,
    ) -> impl Iterator<Item = Result<(SenseId, Example), &'a str>> {
        self.items.iter().flat_map(move |Labelled { passage, gold }| {
            let labels =
                gold.iter().flat_map(|(token, ids)| ids.iter().map(move |id| (*token, id)));
            labels.map(move |(token, id)| {
                let Range { start, end } = passage.sentence_of(token);
                let sentence = start.max(token.saturating_sub(REACH))..end.min(token + REACH + 1);
                let (start, span) = (passage.span(sentence.start).start, passage.span(token));
                let text = passage.text()[start..passage.span(sentence.end - 1).end].to_owned();
                let example = Example { text, target: span.start - start..span.end - start };
                Ok((lexicon.sense(id).ok_or(id.as_str())?, example))
            })
        })
    }
}
