//! Where senses and words lie among a model's word vectors.

use std::sync::{Arc, OnceLock};

use entydig::Model;
use entydig::lexicon::{SenseId, fold};
use entydig_math::dense::row_products;
use entydig_math::simd::{add_scaled, add_scaled_i8, normalise};

/// A unit vector for each sense, made when it is first asked for. Clones share them.
#[derive(Clone)]
pub struct Meanings {
    model: Arc<Model>,
    senses: Arc<[OnceLock<Box<[f32]>>]>,
}

impl Meanings {
    pub fn new(model: Arc<Model>) -> Self {
        Self { senses: model.lexicon().senses().map(|_| OnceLock::new()).collect(), model }
    }

    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// Zero for a model without word vectors.
    pub fn dimensions(&self) -> usize {
        self.model.vectors.as_ref().map_or(0, |vectors| vectors.dimensions)
    }

    /// The vector of a word or phrase.
    pub fn of_word(&self, word: &str) -> Vec<f32> {
        let mut sum = vec![0.0; self.dimensions()];
        for part in fold(word).split(' ').take(8) {
            // Short words in a phrase are particles and pronouns.
            let weight = part.chars().take(6).count().pow(2) as f32;
            let own = self.model.vectors.as_ref().and_then(|vectors| vectors.get(part));
            own.into_iter().for_each(|vector| add_scaled(&mut sum, weight, &vector));
        }
        normalise(&mut sum);
        sum
    }

    /// From the sense's profile, its neighbours in the graph, and its own word as far as that word
    /// means this sense.
    pub fn of(&self, sense: SenseId) -> &[f32] {
        self.senses[sense.index()].get_or_init(|| {
            let (lexicon, index) = (self.model.lexicon(), &self.model.index);
            let mut sum = vec![0.0; self.dimensions()];
            // A derived word seldom has a profile, but its base may: *krypande* follows its *krypa*.
            let above = lexicon.primary(sense).and_then(|primary| index.vectors(primary).next());
            let parts = index.vectors(sense).zip([0.6, 0.2, 0.5]).chain(above.zip(Some(0.5)));
            parts.for_each(|((scale, own), weight)| add_scaled_i8(&mut sum, weight * scale, own));
            if let Some(&lemma) = lexicon.lemmas_of(sense).first() {
                let rank = lexicon.senses_of(lemma).iter().position(|&other| other == sense);
                let share = index.log_share(lemma, rank.unwrap_or_default() as u16).exp();
                add_scaled(&mut sum, share, &self.of_word(lexicon.spelling(lemma)));
            }
            normalise(&mut sum);
            sum.into()
        })
    }
}

/// The `count` dot products of each row of `a` with each of `b`; zeros if rows have no dimensions.
pub fn products(a: &[f32], b: &[f32], width: usize, count: usize) -> Vec<f32> {
    if width == 0 { vec![0.0; count] } else { row_products(a, b, width) }
}
