//! The two baselines.

use super::{Evidence, Instance, Scorer};
use crate::store::pair;

fn choose(chosen: usize, instance: &Instance, evidence: &mut Evidence) {
    for candidate in (0..instance.candidates().len()).filter(|&candidate| candidate != chosen) {
        *evidence.at(candidate, 0) = f32::NEG_INFINITY;
    }
}

/// The first sense of the likeliest lemma.
#[derive(Clone)]
pub struct FirstSense;

impl Scorer for FirstSense {
    fn columns(&self) -> &'static [&'static str] {
        &["first"]
    }

    fn score(&mut self, instance: &Instance, evidence: &mut Evidence) {
        choose(0, instance, evidence);
    }

    fn fork(&self) -> Box<dyn Scorer> {
        Box::new(self.clone())
    }
}

/// A uniform draw. It depends on the seed and the words alone, so not on threads or order.
#[derive(Clone)]
pub struct Random {
    pub seed: u64,
}

impl Scorer for Random {
    fn columns(&self) -> &'static [&'static str] {
        &["random"]
    }

    fn score(&mut self, instance: &Instance, evidence: &mut Evidence) {
        let tokens =
            instance.context.iter().map(|near| near.token as usize).chain([instance.target]);
        let draw =
            tokens.fold(self.seed, |draw, token| pair(draw, instance.passage.word(token).key));
        choose((draw % instance.candidates().len() as u64) as usize, instance, evidence);
    }

    fn fork(&self) -> Box<dyn Scorer> {
        Box::new(self.clone())
    }
}
