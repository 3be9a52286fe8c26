//! Contextual word vectors from BERT, RoBERTa and XLM-R, on the CPU: words in, vectors out.
//!
//! ```no_run
//! use entydig_encoder::{Checkpoint, Encoder, Word};
//!
//! let checkpoint = Checkpoint::open("xlm-roberta-base".as_ref())?;
//! let encoder = Encoder::new(checkpoint, 9..=10)?;
//! let vector = encoder.encode(&[Word { sentence: "Hon sparade filen.", span: 12..17 }])?;
//! assert_eq!(vector.len(), encoder.width());
//! # Ok::<(), entydig_encoder::Error>(())
//! ```
//!
//! The matrix products run in 8 bits. A word's vector depends on its own
//! sentence alone: not on the other words asked for, nor on the number of threads.

mod attention;
mod checkpoint;
mod kernels;
mod linear;
mod pieces;
mod product;
mod transformer;
#[cfg(target_arch = "x86_64")]
mod vnni;
mod vocabulary;

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use checkpoint::{Checkpoint, FILES};
use pieces::{Splitter, Window};
use transformer::{Buffers, Transformer};

/// Windows go through the network together up to this many pieces: enough to pay for fetching the
/// weights, and few enough for the activations to stay in the cache.
const BATCH: usize = 96;

/// A file of a checkpoint that is missing, damaged or of a kind that cannot be run.
#[derive(Debug, thiserror::Error)]
#[error("{}: {message}", file.display())]
pub struct Error {
    pub file: PathBuf,
    pub message: String,
}

impl Error {
    fn new(file: &Path, message: impl Display) -> Self {
        Self { file: file.to_owned(), message: message.to_string() }
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// A word in its sentence, which may be of any length.
#[derive(Clone, Debug)]
pub struct Word<'a> {
    pub sentence: &'a str,
    /// The word's bytes.
    pub span: Range<usize>,
}

/// A loaded network, to be shared between threads. It works in the caller's `rayon` pool.
pub struct Encoder {
    splitter: Splitter,
    transformer: Transformer,
}

impl Encoder {
    /// Loads the network up to the last of `layers`, which count from 1. A word's vector is the
    /// mean of its pieces' hidden states after those layers.
    pub fn new(checkpoint: Checkpoint, layers: RangeInclusive<usize>) -> Result<Self> {
        let (file, config) = (checkpoint.folder.join(FILES[1]), checkpoint.config.clone());
        let (splitter, transformer) =
            rayon::join(|| Splitter::open(file, &config), || Transformer::new(checkpoint, layers));
        Ok(Self { splitter: splitter?, transformer: transformer? })
    }

    /// The length of a vector.
    pub fn width(&self) -> usize {
        self.transformer.width()
    }

    /// The words' vectors, end to end. Words that share a sentence share its cost.
    pub fn encode(&self, words: &[Word]) -> Result<Vec<f32>> {
        let windows = self.splitter.windows(words)?;
        // Windows lie end to end in a batch, so there is no padding, and no need to sort by length.
        let total: usize = windows.iter().map(|window| window.pieces.len()).sum();
        let even = total.div_ceil(total.div_ceil(BATCH).max(1));
        let (mut batches, mut start, mut size) = (Vec::<&[Window]>::new(), 0, 0);
        for (at, window) in windows.iter().enumerate() {
            size += window.pieces.len();
            if size >= even || at + 1 == windows.len() {
                batches.push(&windows[start..=at]);
                (start, size) = (at + 1, 0);
            }
        }
        let run = |buffers: &mut Buffers, batch: &&[Window]| self.transformer.run(batch, buffers);
        let results: Vec<Vec<f32>> = batches.par_iter().map_init(Buffers::default, run).collect();

        let width = self.width();
        let mut vectors = vec![0.0; words.len() * width];
        let numbers = windows.iter().flat_map(|window| &window.words).map(|word| word.0);
        for (number, vector) in numbers.zip(results.iter().flat_map(|batch| batch.chunks(width))) {
            vectors[number * width..][..width].copy_from_slice(vector);
        }
        Ok(vectors)
    }
}
