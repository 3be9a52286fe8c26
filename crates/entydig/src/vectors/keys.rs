//! The names that a lexicon's senses and lemmas go by in vector files.

use entydig_math::simd::add_scaled;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::compact::MAX_LENGTH;
use super::{Embeddings, Keys};
use crate::lexicon::{LemmaId, Lexicon, fold};
use crate::text::Passage;

/// Whether a key is like `rock..2`.
pub(crate) fn is_sense_id(key: &[u8]) -> bool {
    suffix(key).is_some_and(|rest| rest.iter().all(u8::is_ascii_digit))
}

/// Whether a key is like `rock..nn`.
pub(crate) fn is_short_lemgram(key: &[u8]) -> bool {
    suffix(key).is_some_and(|rest| rest.iter().all(u8::is_ascii_alphabetic))
}

/// What follows the last `..`, if anything does.
pub(crate) fn suffix(key: &[u8]) -> Option<&[u8]> {
    let start = key.iter().rposition(|&byte| byte == b'.')? + 1;
    (key[..start].ends_with(b"..") && start < key.len()).then(|| &key[start..])
}

/// Each lemgram without its number, once, with its lemma: `rock..nn`, `äta_upp..vbm`.
pub(crate) fn short_lemgrams(lexicon: &Lexicon) -> Vec<(String, LemmaId)> {
    let mut seen = FxHashSet::default();
    let named = lexicon.lemgrams().map(|lemgram| {
        let lemma = lexicon.lemma_of(lemgram);
        let key = match lexicon.lemgram_name(lemgram).rsplit_once('.') {
            Some((short, _)) if is_short_lemgram(short.as_bytes()) => short.to_owned(),
            _ => format!("{}..{}", lexicon.spelling(lemma), lexicon.pos(lemma).code()),
        };
        (key.replace(' ', "_"), lemma)
    });
    named.filter(|(key, _)| seen.insert(key.clone())).collect()
}

/// The lemma that a token counts as when it is context. Tagging sorts a token's senses, and this
/// must not depend on what is tagged already.
pub(crate) fn context_lemma(passage: &Passage, token: usize) -> Option<LemmaId> {
    let senses = passage.senses(token).iter();
    let best =
        senses.max_by(|a, b| a.lemma_prior.total_cmp(&b.lemma_prior).then(b.lemma.cmp(&a.lemma)));
    best.filter(|_| passage.heads_senses(token)).map(|candidate| candidate.lemma)
}

/// The row of each key; the first, where a key is repeated.
pub(crate) fn rows_by_key(words: &[String]) -> FxHashMap<&str, usize> {
    words.iter().enumerate().rev().map(|(row, word)| (word.as_str(), row)).collect()
}

/// A row for each lemma, of zeros where `source` lacks it. Keys may be short lemgrams or words.
pub(crate) fn lemma_rows(source: &Embeddings, lexicon: &Lexicon) -> Vec<f32> {
    let words = match &source.keys {
        Keys::Words(words) => words,
        Keys::Floret(floret) => {
            return by_spelling(lexicon, source.dimensions, |word, sum| {
                let mut rows = Vec::new();
                if word.len() <= MAX_LENGTH {
                    floret.rows(word, source.len(), |row| rows.push(row));
                }
                let share = (rows.len() as f32).recip();
                rows.iter().for_each(|&row| add_scaled(sum, share, source.row(row)));
            });
        }
    };
    let rows = rows_by_key(words);
    let mut found = Vec::from_iter(lexicon.lemmas().map(|lemma| {
        let spelling = lexicon.spelling(lemma).replace(' ', "_");
        rows.get(&*spelling).or_else(|| rows.get(&*fold(&spelling)))
    }));
    for (key, lemma) in short_lemgrams(lexicon).iter().rev() {
        found[lemma.index()] = rows.get(&**key).or(found[lemma.index()]);
    }
    gather(source, &found)
}

/// A row for each lemma, to which `add` adds the vector of its spelling. Multiwords get none:
/// their meaning is seldom that of their words.
pub(crate) fn by_spelling(
    lexicon: &Lexicon,
    dimensions: usize,
    add: impl Fn(&str, &mut [f32]) + Sync,
) -> Vec<f32> {
    let mut values = vec![0.0; lexicon.lemmas().len() * dimensions];
    values.par_chunks_mut(dimensions).enumerate().for_each(|(lemma, row)| {
        let spelling = lexicon.spelling(LemmaId(lemma as u32));
        if !spelling.contains(' ') {
            add(spelling, row);
        }
    });
    values
}

/// These rows of `source`, with zeros for each `None`.
pub(crate) fn gather(source: &Embeddings, rows: &[Option<&usize>]) -> Vec<f32> {
    let mut values = vec![0.0; rows.len() * source.dimensions];
    for (target, row) in values.chunks_mut(source.dimensions).zip(rows) {
        if let Some(&row) = *row {
            target.copy_from_slice(source.row(row));
        }
    }
    values
}
