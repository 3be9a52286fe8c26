//! Word vectors from text.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::skipgram::END;
use super::{Embeddings, Keys, Progress, SkipGram};
use crate::{Error, Result};

/// Words in a block of work.
const BLOCK: u64 = 8192;
/// With fewer occurrences than this, the vectors would be their random start.
const MIN_TOKENS: u64 = 1000;
/// In bytes. A longer string is no word.
const MAX_WORD: usize = 200;

/// Text to train on. Memory holds its vocabulary, and its words wait as numbers in a temporary
/// file, so the text is read and analysed only once.
pub struct TrainingText {
    counts: IndexMap<Box<str>, u64, FxBuildHasher>,
    file: File,
    numbers: Vec<u32>,
    length: u64,
}

/// What skip-gram learns: two vectors for each word, the most frequent word first.
pub struct Trained {
    pub words: Embeddings,
    pub contexts: Embeddings,
}

fn failed(cause: io::Error) -> Error {
    Error::io(format_args!("a temporary file in {}", std::env::temp_dir().display()), cause)
}

impl TrainingText {
    pub fn new() -> Result<Self> {
        let file = tempfile::tempfile().map_err(failed)?;
        Ok(Self { counts: IndexMap::default(), file, numbers: Vec::new(), length: 0 })
    }

    /// Adds text that has a sentence on each line, and spaces between its words.
    pub fn add(&mut self, text: &str) -> Result<()> {
        self.numbers.clear();
        for line in text.split(['\n', '\r']).filter(|line| !line.is_empty()) {
            for word in line.split_ascii_whitespace().filter(|word| word.len() <= MAX_WORD) {
                let known = self.counts.get_index_of(word);
                let number = known.unwrap_or_else(|| self.counts.insert_full(word.into(), 0).0);
                self.counts[number] += 1;
                self.numbers.push(number as u32);
            }
            self.numbers.push(END);
        }
        self.length += self.numbers.len() as u64;
        self.file.write_all(bytemuck::cast_slice(&self.numbers)).map_err(failed)
    }

    pub fn tokens(&self) -> u64 {
        self.counts.values().sum()
    }

    /// Trains vectors for the words that occur at least `min_count` times.
    pub fn train(self, settings: &SkipGram, min_count: u64, progress: Progress) -> Result<Trained> {
        settings.check()?;
        let mut order =
            Vec::from_iter((0..self.counts.len()).filter(|&word| self.counts[word] >= min_count));
        order.sort_by_key(|&word| std::cmp::Reverse(self.counts[word]));
        let counts = Vec::from_iter(order.iter().map(|&word| self.counts[word]));
        let usable: u64 = counts.iter().sum();
        if usable < MIN_TOKENS || counts.len() < 2 {
            return Err(Error::invalid(format!(
                "the corpus is too small: of its {} tokens, {usable} are of the {} words that occur at least \
                 {min_count} times, and training takes {MIN_TOKENS} tokens of 2 words",
                self.tokens(),
                counts.len()
            )));
        }
        if self.length - self.tokens() >= self.tokens() {
            return Err(Error::invalid("the corpus has no sentence of more than one word"));
        }
        let mut ranks = vec![None; self.counts.len()];
        order.iter().zip(0..).for_each(|(&word, rank)| ranks[word] = Some(rank));
        let words = Vec::from_iter(
            order.iter().filter_map(|&word| Some(self.counts.get_index(word)?.0.to_string())),
        );
        drop(self.counts);

        let file = Mutex::new(self.file);
        let fill = |block: usize, _: &mut _, out: &mut Vec<u32>| {
            let start = block as u64 * BLOCK;
            out.resize(BLOCK.min(self.length - start) as usize, 0);
            let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
            file.seek(SeekFrom::Start(4 * start)).map_err(failed)?;
            file.read_exact(bytemuck::cast_slice_mut(out)).map_err(failed)?;
            drop(file);
            out.retain_mut(|word| {
                *word == END || ranks[*word as usize].map(|rank| *word = rank).is_some()
            });
            Ok(())
        };
        let (own, around) =
            settings.train(&counts, self.length.div_ceil(BLOCK) as usize, fill, progress)?;
        let named = |values, words| Embeddings {
            dimensions: settings.dimensions,
            values,
            keys: Keys::Words(words),
        };
        Ok(Trained { words: named(own, words.clone()), contexts: named(around, words) })
    }
}
