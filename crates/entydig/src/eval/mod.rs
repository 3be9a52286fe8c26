//! Measuring methods on sense-annotated corpora, and fitting weights to them.

mod comparison;
mod statistics;
mod tuning;

pub use comparison::{Comparison, Difference, Measurement};
pub use statistics::{Estimate, Outcome, Summary};
pub use tuning::{Tuning, tune};

use crate::lexicon::{Lexicon, SenseId};
use crate::profile::Example;
use crate::text::Passage;
use crate::{Result, Tagger};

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
            let at = |token: usize| {
                let start = item.passage.span(token).start;
                (0..passage.len()).find(|&index| passage.span(index).end > start)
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
                let sentence =
                    passage.sentences().find(|s| s.contains(&token)).unwrap_or(token..token + 1);
                let (start, span) = (passage.span(sentence.start).start, passage.span(token));
                let text = passage.text()[start..passage.span(sentence.end - 1).end].to_owned();
                let example = Example { text, target: span.start - start..span.end - start };
                Ok((lexicon.sense(id).ok_or(id.as_str())?, example))
            })
        })
    }

    /// Tags the corpus on all threads, and returns an outcome for each labelled token, in order.
    pub fn outcomes(&self, tagger: &Tagger) -> Result<Vec<Outcome>> {
        let mut workers = vec![tagger.clone(); rayon::current_num_threads()];
        // An item may be a whole document, and a corpus few of them.
        let size = self.items.len().div_ceil(8 * workers.len()).clamp(1, 128);
        let (mut groups, mut outcomes) = (self.items.chunks(size), Vec::new());
        let judge = |tagger: &mut Tagger, items: &[Labelled]| {
            let mut passages = Vec::from_iter(items.iter().map(|item| item.passage.clone()));
            tagger.tag(&mut passages)?;
            let (lexicon, mut outcomes) = (tagger.lexicon(), Vec::new());
            for (item, passage) in items.iter().zip(&passages) {
                for (index, gold) in &item.gold {
                    let token = passage.token(*index, lexicon);
                    let answer = token.senses().next();
                    outcomes.push(Outcome {
                        pos: token.pos_code(),
                        gold: gold.first().cloned().unwrap_or_default(),
                        right: answer.is_some_and(|(id, _)| gold.iter().any(|gold| gold == id)),
                        confidence: answer.map(|(_, p)| p),
                    });
                }
            }
            Ok(outcomes)
        };
        crate::io::in_order(
            &mut workers,
            || Ok(groups.next()),
            judge,
            |more| {
                outcomes.extend(more);
                Ok(())
            },
        )?;
        Ok(outcomes)
    }
}
