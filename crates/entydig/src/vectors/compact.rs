//! Word vectors made fit for comparing contexts, at a byte per dimension.

use entydig_math::dense::{column_products, eigenvectors, row_products};
use entydig_math::simd::{add_scaled, add_scaled_i8, normalise, quantise};
use rayon::prelude::*;

use super::{Embeddings, Floret, Keys};
use crate::lexicon::{Lexicon, fold};
use crate::store::{Array, Multimap, key};
use crate::{Error, Result, stored};

const KEPT_DIMENSIONS: usize = 256;
/// How many lemmas the axes are estimated from.
pub(crate) const SAMPLE: usize = 20_000;
/// word2vec files list frequent words first, and later ones add size but little coverage.
const MAX_WORDS: usize = 400_000;
/// No word is longer; floret would hash every n-gram of such a string.
pub(super) const MAX_LENGTH: usize = 100;

stored! {
    struct Index {
        words: Multimap<u32>,
        floret: Option<Floret>,
    }
}

impl Index {
    fn rows(&self, folded: &str, rows: usize, mut each: impl FnMut(usize)) {
        match &self.floret {
            Some(floret) if folded.len() <= MAX_LENGTH => floret.rows(folded, rows, each),
            _ => self.words.get(key(folded)).iter().take(1).for_each(|&row| each(row as usize)),
        }
    }
}

stored! {
    pub struct WordVectors {
        pub dimensions: usize,
        index: Index,
        values: Array<i8>,
        scales: Array<f32>,
    }
}

impl WordVectors {
    /// Compacts `source`. The direction that the lexicon's common words share is removed, and the
    /// others are evened out halfway: otherwise any two contexts look alike.
    pub fn for_lexicon(source: &Embeddings, lexicon: &Lexicon) -> Result<Self> {
        let mut common = Vec::from_iter(lexicon.lemmas());
        common.sort_by_key(|&lemma| std::cmp::Reverse(lexicon.centrality(lemma)));
        let sample = common.iter().take(SAMPLE).map(|&lemma| lexicon.spelling(lemma));
        let (width, mut rows) = (source.dimensions, source.len());
        let index = match &source.keys {
            Keys::Floret(floret) => {
                Index { words: Multimap::from_iter([]), floret: Some(floret.clone()) }
            }
            Keys::Words(words) => {
                rows = rows.min(MAX_WORDS);
                // Språkbanken's vectors are keyed `rock..nn`.
                let plain = |word: &str| key(&fold(word.rsplit_once("..").map_or(word, |w| w.0)));
                let words = words[..rows].iter().map(|word| plain(word)).zip(0..).collect();
                Index { words, floret: None }
            }
        };
        let mut examples = Vec::new();
        for word in sample {
            let mut vector = vec![0.0; width];
            index.rows(&fold(word), rows, |row| add_scaled(&mut vector, 1.0, source.row(row)));
            if normalise(&mut vector) > 0.0 {
                examples.extend(vector);
            }
        }
        if examples.is_empty() {
            return Err(Error::invalid("the word vectors have none of the lexicon's common words"));
        }
        let axes = axes(&examples, width);
        let dimensions = axes.len() / width;
        let (values, scales): (Vec<_>, Vec<_>) = source.values[..rows * width]
            .par_chunks(width * 2048)
            .map(|block| {
                let (mut bytes, turned) = (Vec::new(), row_products(block, &axes, width));
                let scales = turned.chunks(dimensions).map(|row| quantise(row, &mut bytes));
                let scales = Vec::from_iter(scales);
                (bytes, scales)
            })
            .unzip();
        Ok(Self {
            dimensions,
            index,
            values: values.concat().into(),
            scales: scales.concat().into(),
        })
    }

    /// The unit vector of a [`fold`]ed word.
    pub fn get(&self, folded: &str) -> Option<Vec<f32>> {
        let (mut vector, mut rows) = (vec![0.0; self.dimensions], Vec::with_capacity(64));
        self.index.rows(folded, self.scales.len(), |row| rows.push(row));
        let values = |row: usize| &self.values[row * self.dimensions..][..self.dimensions];
        // Touching all rows first makes their cache misses overlap.
        let mut touched = 0;
        for &row in &rows {
            touched ^= self.scales[row].to_bits() as i8;
            values(row).chunks(64).for_each(|line| touched ^= line[0]);
        }
        std::hint::black_box(touched);
        rows.iter().for_each(|&row| add_scaled_i8(&mut vector, self.scales[row], values(row)));
        (normalise(&mut vector) > 0.0).then_some(vector)
    }
}

/// The new axes, as rows. With too few examples to estimate them, the old ones are kept.
pub(crate) fn axes(examples: &[f32], width: usize) -> Vec<f32> {
    let enough = width > 2 && examples.len() / width >= 4 * width;
    let Some(found) =
        enough.then(|| eigenvectors(&column_products(examples, width), width)).flatten()
    else {
        return (0..width * width).map(|at| f32::from(at / width == at % width)).collect();
    };
    let floor = found[0].0 * 1e-5;
    let scaled = |(spread, axis): (f32, Vec<f32>)| {
        axis.into_iter().map(move |value| value * spread.max(floor).powf(-0.25))
    };
    found.into_iter().skip(1).take(KEPT_DIMENSIONS).flat_map(scaled).collect()
}
