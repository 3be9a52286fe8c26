//! Word vectors, as their makers publish them and compacted for a model, and their training.

pub(crate) mod compact;
pub(crate) mod keys;
pub(crate) mod skipgram;
mod words;

pub use compact::WordVectors;
pub use skipgram::{Progress, SkipGram};
pub use words::{Trained, TrainingText};

use crate::stored;

/// Of the vectors that are read or trained.
pub const MAX_DIMENSIONS: usize = 4096;

/// Vectors at full precision, in rows.
pub struct Embeddings {
    pub dimensions: usize,
    pub values: Vec<f32>,
    pub keys: Keys,
}

/// How a word finds its rows.
pub enum Keys {
    /// Each row's word.
    Words(Vec<String>),
    Floret(Floret),
}

impl Embeddings {
    pub fn len(&self) -> usize {
        self.values.len() / self.dimensions
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.dimensions..][..self.dimensions]
    }
}

stored! {
    /// floret's scheme: a word's vector is the mean of the rows that it and its n-grams hash to.
    pub struct Floret {
        pub shortest: usize,
        pub longest: usize,
        pub hashes: usize,
        pub seed: u64,
        pub start: String,
        pub end: String,
    }
}

impl Floret {
    /// Calls `each` with every row of `word`, in a table of `rows`.
    pub fn rows(&self, word: &str, rows: usize, mut each: impl FnMut(usize)) {
        let padded = [&self.start, word, &self.end].concat();
        let bounds: Vec<_> = padded.char_indices().map(|c| c.0).chain([padded.len()]).collect();
        let sizes = self.shortest.max(1)..=self.longest.min(bounds.len());
        let grams =
            sizes.flat_map(|size| bounds.windows(size + 1)).map(|w| &padded[w[0]..w[w.len() - 1]]);
        for gram in [padded.as_str()].into_iter().chain(grams) {
            let hash = murmur3::murmur3_x64_128_of_slice(gram.as_bytes(), self.seed as u32);
            (0..self.hashes.min(4))
                .for_each(|part| each((hash >> (32 * part)) as u32 as usize % rows));
        }
    }
}
