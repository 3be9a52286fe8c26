//! Sense vectors with their context vectors: what the methods `pp` and `rw` score with.

mod embed;
mod mix;
mod scorer;
mod walks;

use std::path::PathBuf;

use entydig_math::simd::dot;
use rayon::prelude::*;
use serde::Serialize;

pub use embed::GraphEmbedding;
pub(crate) use scorer::VectorMatch;
pub use walks::RandomWalks;

use crate::lexicon::{LemmaId, Lexicon, SenseId};
use crate::model::home;
use crate::store::Array;
use crate::{Method, Model, Result, stored};

stored! {
    /// Numbered vectors, some of which may be missing.
    pub(crate) struct Table {
        pub dimensions: usize,
        pub values: Array<f32>,
        /// Zero for a missing vector.
        lengths: Array<f32>,
    }
}

impl Table {
    /// A row of zeros counts as missing.
    pub fn new(dimensions: usize, values: Vec<f32>) -> Self {
        let lengths = values.chunks(dimensions).map(|row| dot(row, row).sqrt()).collect();
        Self { dimensions, values: values.into(), lengths }
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<&[f32]> {
        let start = row * self.dimensions;
        self.values.get(start..start + self.dimensions).filter(|_| self.lengths[row] > 0.0)
    }

    fn is_sound(&self) -> bool {
        self.dimensions > 0
            && self.lengths.len().checked_mul(self.dimensions) == Some(self.values.len())
    }

    pub fn mean_length(&self) -> f32 {
        self.lengths.iter().sum::<f32>() / self.count() as f32
    }

    /// How many vectors there are.
    pub fn count(&self) -> usize {
        self.lengths.iter().filter(|&&length| length > 0.0).count()
    }
}

stored! {
    /// What a sense's score starts at.
    pub(crate) struct Priors {
        /// For a lemma's first sense.
        pub first: f32,
        /// The weight of the log of the sense's proportion in the mix.
        pub mix: f32,
    }
}

impl Priors {
    pub const NONE: Self = Self { first: 0.0, mix: 0.0 };
    /// As Sparv runs it.
    pub const SALDOWSD: Self = Self { first: 1.0, mix: 0.0 };
    pub const WITH_MIX: Self = Self { first: 0.5, mix: 1.0 };
}

stored! {
    /// A vector for each sense, and one for each lemma as a context word. Their dot product is
    /// the log odds that the word lends the sense. Cloning copies no data.
    pub struct SenseVectors {
        /// That of the model that they were trained for.
        fingerprint: u64,
        senses: Table,
        contexts: Table,
        /// Each sense's part in its lemma's vector; zero for a sense whose lemma had none. Empty
        /// unless the vectors were made from word vectors.
        mix: Array<f32>,
        pub(crate) priors: Priors,
    }
}

/// Where a sense lies among the others, for people to read.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Placement<'a> {
    /// See [`SenseVectors::mix`].
    pub mix: Option<f32>,
    pub nearest: Vec<Near<'a>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Near<'a> {
    pub id: &'a str,
    pub cosine: f32,
}

impl home::Trained for SenseVectors {
    const SECTION: &str = "sense_vectors";
    const NAME: &str = "sense vectors";

    fn serves(method: Method) -> bool {
        Self::METHODS.iter().any(|entry| entry.0 == method)
    }

    fn is_sound(&self) -> bool {
        let Self { senses, contexts, .. } = self;
        senses.is_sound() && contexts.is_sound() && senses.dimensions == contexts.dimensions
    }

    fn suits(model: &Model) -> bool {
        model.graph.is_some()
    }
}

impl SenseVectors {
    /// The methods that have sense vectors.
    pub const METHODS: &[(Method, &str)] = &[(Method::Pp, "pp"), (Method::Rw, "rw")];

    pub(crate) fn new(
        model: &Model,
        senses: Table,
        contexts: Table,
        mix: Vec<f32>,
        priors: Priors,
    ) -> Self {
        Self { fingerprint: model.fingerprint, senses, contexts, mix: mix.into(), priors }
    }

    /// The vectors that `entydig train` has stored for [`Method::Pp`] or [`Method::Rw`], if any.
    pub fn find(model: &Model, method: Method) -> Result<Option<Self>> {
        home::find_trained(model, method)
    }

    /// Like [`SenseVectors::find`], with an error that says how to get them.
    pub fn open(model: &Model, method: Method) -> Result<Self> {
        home::open_trained(model, method)
    }

    /// Stores the vectors in the data folder as those of a method, and returns their path.
    pub fn save(&self, model: &Model, method: Method) -> Result<PathBuf> {
        home::save_trained(model, method, self)
    }

    pub fn dimensions(&self) -> usize {
        self.senses.dimensions
    }

    /// How many senses have a vector, and how many lemmas have one as context words.
    pub fn counts(&self) -> (usize, usize) {
        (self.senses.count(), self.contexts.count())
    }

    /// The sense's vector, which is not normalised.
    #[inline]
    pub fn sense(&self, sense: SenseId) -> Option<&[f32]> {
        self.senses.get(sense.index())
    }

    /// The lemma's vector as a context word.
    #[inline]
    pub fn context(&self, lemma: LemmaId) -> Option<&[f32]> {
        self.contexts.get(lemma.index())
    }

    /// The sense's proportion in the mix that makes up its lemma's word vector.
    pub fn mix(&self, sense: SenseId) -> Option<f32> {
        self.mix.get(sense.index()).copied().filter(|&part| part > 0.0)
    }

    /// The cosine between two senses.
    pub fn similarity(&self, a: SenseId, b: SenseId) -> Option<f32> {
        let product = dot(self.sense(a)?, self.sense(b)?);
        Some(product / (self.senses.lengths[a.index()] * self.senses.lengths[b.index()]))
    }

    /// The other senses that are nearest by cosine, nearest first. Senses that merely borrow
    /// their neighbours' vectors are left out.
    pub fn nearest(&self, sense: SenseId, count: usize) -> Vec<(SenseId, f32)> {
        let mut found: Vec<_> = (0..self.senses.lengths.len() as u32)
            .into_par_iter()
            .map(SenseId)
            .filter(|&other| other != sense && (self.mix.is_empty() || self.mix(other).is_some()))
            .filter_map(|other| Some((other, self.similarity(sense, other)?)))
            .collect();
        let order =
            |a: &(SenseId, f32), b: &(SenseId, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if count < found.len() {
            found.select_nth_unstable_by(count, order);
            found.truncate(count);
        }
        found.sort_by(order);
        found
    }

    /// The mix proportion and `count` nearest neighbours of the sense with this id.
    pub fn placement<'a>(
        &self,
        lexicon: &'a Lexicon,
        id: &str,
        count: usize,
    ) -> Option<Placement<'a>> {
        let sense = lexicon.sense(id)?;
        let nearest = if count > 0 { self.nearest(sense, count) } else { Vec::new() };
        let near = |(other, cosine)| Near { id: lexicon.sense_name(other), cosine };
        Some(Placement { mix: self.mix(sense), nearest: nearest.into_iter().map(near).collect() })
    }
}
