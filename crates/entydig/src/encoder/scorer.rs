//! The two stages of the method.

use std::sync::Arc;

use entydig_encoder::Word;
use entydig_math::simd::dot_i8;

use super::senses::{Direction, SenseVectors};
use crate::Result;
use crate::score::{Batch, Ensemble, Evidence, Instance, Scorer};
use crate::text::Passage;

/// About a word's cosine with the examples of a sense of its lemma. A sense without any gets this.
const USUAL: f32 = 0.35;

/// A whole ensemble's log probabilities, as the evidence of a first stage.
#[derive(Clone)]
pub(super) struct Verdict {
    ensemble: Ensemble,
    /// Those of the batch that are not yet handed on, the next one last.
    waiting: Vec<f32>,
}

impl Verdict {
    pub fn new(ensemble: Ensemble) -> Self {
        Self { ensemble, waiting: Vec::new() }
    }
}

impl Scorer for Verdict {
    fn columns(&self) -> &'static [&'static str] {
        &["auto"]
    }

    fn survey(&mut self, passages: &[Passage], batch: &Batch) -> Result<()> {
        self.waiting.clear();
        self.waiting.extend(self.ensemble.probabilities(passages, batch)?.iter().rev());
        Ok(())
    }

    fn score(&mut self, instance: &Instance, evidence: &mut Evidence) {
        for row in 0..instance.candidates().len() {
            *evidence.at(row, 0) = self.waiting.pop().unwrap_or_default().max(1e-30).ln();
        }
    }

    fn fork(&self) -> Box<dyn Scorer> {
        Box::new(self.clone())
    }
}

/// How like the word's contextual vector is to each sense's.
pub(super) struct ContextMatch {
    senses: Arc<SenseVectors>,
    /// The vectors of the prepared instances, and how many have been scored.
    vectors: Vec<f32>,
    scored: usize,
}

impl ContextMatch {
    pub fn new(senses: Arc<SenseVectors>) -> Self {
        Self { senses, vectors: Vec::new(), scored: 0 }
    }
}

fn word_of<'a>(&Instance { passage, target, .. }: &Instance<'a>) -> Word<'a> {
    let (sentence, span) = (passage.sentence_of(target), passage.span(target));
    let (start, end) = (passage.span(sentence.start).start, passage.span(sentence.end - 1).end);
    Word { sentence: &passage.text()[start..end], span: span.start - start..span.end - start }
}

impl Scorer for ContextMatch {
    fn columns(&self) -> &'static [&'static str] {
        &["examples", "few_examples", "no_examples", "definition"]
    }

    /// A compound's earlier part has no vector of its own, and one profile has nothing to beat.
    fn applies_to(&self, instance: &Instance) -> bool {
        let profiled = instance.candidates().iter().filter(|c| self.senses.has_profile(c.sense));
        instance.target < instance.passage.len() && profiled.count() > 1
    }

    fn prepare(&mut self, instances: &mut dyn Iterator<Item = Instance>) -> Result<()> {
        let (mut words, mut lemmas) = (Vec::new(), Vec::new());
        for instance in instances {
            words.push(word_of(&instance));
            lemmas.extend(instance.candidates().iter().map(|candidate| candidate.lemma));
        }
        self.senses.fill(lemmas)?;
        (self.vectors, self.scored) = (self.senses.reader.encode(&words)?, 0);
        Ok(())
    }

    fn score(&mut self, instance: &Instance, evidence: &mut Evidence) {
        let (senses, width) = (&self.senses, self.senses.reader.width());
        let vector = &mut self.vectors[self.scored * width..][..width];
        self.scored += 1;
        senses.standard.apply(vector);
        let cosine = |direction: &Option<Direction>| {
            direction.as_ref().map(|(scale, bytes)| scale * dot_i8(vector, bytes))
        };
        let found = Vec::from_iter(instance.candidates().iter().map(|candidate| {
            let siblings = senses.of(candidate.lemma);
            let sense = siblings.get(usize::from(candidate.rank))?;
            let is_known = siblings.iter().any(|s| s.examples.is_some() || s.definition.is_some());
            is_known
                .then(|| (cosine(&sense.examples), sense.example_count, cosine(&sense.definition)))
        }));
        let defined = Vec::from_iter(found.iter().filter_map(|sense| sense.as_ref()?.2));
        let usual_definition = defined.iter().sum::<f32>() / defined.len().max(1) as f32;
        let rows = Vec::from_iter(found.iter().map(|sense| {
            sense.map(|(examples, count, definition)| {
                let definition = definition.unwrap_or(usual_definition);
                match examples {
                    // The mean of a few vectors is further from all others than that of many.
                    Some(cosine) => [cosine, (count as f32).sqrt().recip(), 0.0, definition],
                    None => [USUAL, 0.0, 1.0, definition],
                }
            })
        }));
        // Nothing is known for or against a lemma without profiles, so it keeps up with the best.
        let best = rows.iter().flatten().max_by(|a, b| a[0].total_cmp(&b[0]));
        for (row, values) in rows.iter().enumerate() {
            for (column, &value) in values.as_ref().or(best).into_iter().flatten().enumerate() {
                *evidence.at(row, column) = value;
            }
        }
    }

    fn fork(&self) -> Box<dyn Scorer> {
        Box::new(Self::new(self.senses.clone()))
    }
}
