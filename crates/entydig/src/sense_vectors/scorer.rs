//! Scoring with sense vectors, as saldowsd does.

use entydig_math::simd::{add_scaled, dot};

use super::SenseVectors;
use crate::score::{Evidence, Instance, Scorer};
use crate::vectors::keys::context_lemma;

/// The dot product of each candidate's vector with the weighted vectors of the context's content
/// words, plus the priors that go with the vectors.
#[derive(Clone)]
pub struct VectorMatch {
    vectors: SenseVectors,
    context: Vec<f32>,
}

impl VectorMatch {
    pub fn new(vectors: SenseVectors) -> Self {
        Self { context: vec![0.0; vectors.dimensions()], vectors }
    }
}

impl Scorer for VectorMatch {
    fn columns(&self) -> &'static [&'static str] {
        &["sense_vector", "first", "mix"]
    }

    fn score(&mut self, instance: &Instance, evidence: &mut Evidence) {
        self.context.fill(0.0);
        for near in instance.content_words() {
            let lemma = context_lemma(instance.passage, near.token as usize);
            if let Some(vector) = lemma.and_then(|lemma| self.vectors.context(lemma)) {
                // Each side of the window has half the weight.
                add_scaled(&mut self.context, near.weight / 2.0, vector);
            }
        }
        let (candidates, mut total, mut count) = (instance.candidates(), 0.0, 0.0);
        for (row, candidate) in candidates.iter().enumerate() {
            if let Some(vector) = self.vectors.sense(candidate.sense) {
                *evidence.at(row, 0) = dot(vector, &self.context);
                (total, count) = (total + *evidence.at(row, 0), count + 1.0);
            }
            let mix =
                self.vectors.mix(candidate.sense).unwrap_or((candidates.len() as f32).recip());
            *evidence.at(row, 1) = self.vectors.priors.first * f32::from(candidate.rank == 0);
            *evidence.at(row, 2) = self.vectors.priors.mix * (mix.ln() + candidate.lemma_prior);
        }
        // The context speaks neither for nor against a sense without a vector.
        for (row, candidate) in candidates.iter().enumerate() {
            if count > 0.0 && self.vectors.sense(candidate.sense).is_none() {
                *evidence.at(row, 0) = total / count;
            }
        }
    }

    fn fork(&self) -> Box<dyn Scorer> {
        Box::new(self.clone())
    }
}
