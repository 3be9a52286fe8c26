//! Cutting sentences into word pieces, and long ones into windows.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use tokenizers::{EncodeOptions, Tokenizer};

use crate::checkpoint::Config;
use crate::{Error, Result, Word};

/// The most pieces in a window. Attention costs their square, and far words tell little.
const WINDOW: usize = 128;
/// Of a still longer sentence only this many bytes around a word are cut into pieces, which keeps
/// the cost of a word constant. They hold a window several times over.
const STRETCH: usize = 8192;
/// Text without spaces is broken up after this many bytes, for the same reason.
const MAX_RUN: usize = 256;

/// What the network reads at once.
pub(crate) struct Window {
    pub pieces: Vec<u32>,
    /// The wanted words: each one's number in the request, and its pieces here.
    pub words: Vec<(usize, Range<usize>)>,
}

/// Of the half-overlapping windows over `0..length`, the one where `at` is nearest the middle.
fn window_around(at: usize, length: usize, size: usize) -> Range<usize> {
    let step = size / 2;
    let start = (at.saturating_sub(step / 2) / step * step).min(length.saturating_sub(size));
    start..length.min(start + size)
}

/// The byte ranges between spaces.
fn runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(|c: char| !c.is_whitespace())?;
        let limit = text.floor_char_boundary(start + MAX_RUN);
        end = text[start..limit].find(char::is_whitespace).map_or(limit, |length| start + length);
        Some(start..end)
    })
}

pub(crate) struct Splitter {
    file: PathBuf,
    tokenizer: Tokenizer,
    options: EncodeOptions,
    vocabulary: usize,
    /// The marks that open and close a window.
    marks: [Vec<u32>; 2],
    /// The pieces that fit between them.
    room: usize,
}

/// In bytes. A far longer piece aborts the process in the tokenizer library.
const MAX_PIECE: usize = 2048;

impl Splitter {
    pub fn open(file: PathBuf, config: &Config) -> Result<Self> {
        let mut before = ["", ""];
        let is_overlong = |text| {
            let key = std::mem::replace(&mut before, [text, ""]);
            before[1] = key[0];
            str::len(text) > MAX_PIECE && key[1] != "precompiled_charsmap"
        };
        if config.tokenizer.split('"').any(is_overlong) {
            return Err(Error::new(&file, format!("a piece is over {MAX_PIECE} bytes long")));
        }
        let tokenizer =
            tokenizers::from_str(&config.tokenizer).map_err(|cause| Error::new(&file, cause))?;
        let template = tokenizer.get_post_processor().single();
        let marks = [&template.prefix, &template.suffix]
            .map(|marks| Vec::from_iter(marks.iter().map(|mark| mark.0.id())));
        let room = WINDOW.min(config.positions().len()).saturating_sub(template.n_special());
        if room < 4 {
            return Err(Error::new(&file, "its marks leave no room for text"));
        }
        // A `<mask>` or `[SEP]` in the text is text.
        let options = (EncodeOptions::no_specials().with_encode_special_tokens(true))
            .without_padding()
            .without_truncation();
        Ok(Self { file, tokenizer, options, vocabulary: config.vocab_size, marks, room })
    }

    fn split(&self, run: &str, pieces: &mut Vec<u32>) -> Result<()> {
        let mut tokens = Vec::new();
        // With its space, a word is cut the same wherever it stands.
        (self.tokenizer.encode_into(&format!(" {run}"), &self.options, &mut tokens))
            .map_err(|cause| Error::new(&self.file, cause))?;
        pieces.extend(tokens.iter().map(|token| token.id()));
        Ok(())
    }

    /// The windows that hold the words, each word in one.
    pub fn windows(&self, words: &[Word]) -> Result<Vec<Window>> {
        let (mut stretches, mut places) = (Vec::<(&str, Vec<_>)>::new(), HashMap::new());
        for (number, Word { sentence, span }) in words.iter().enumerate() {
            let near = window_around(span.start, sentence.len(), STRETCH);
            let [start, end] = [near.start, near.end].map(|at| sentence.floor_char_boundary(at));
            let text = &sentence[start..end];
            let place = *places.entry(text).or_insert_with(|| {
                stretches.push((text, Vec::new()));
                stretches.len() - 1
            });
            stretches[place].1.push((number, span.start - start..span.end.saturating_sub(start)));
        }
        let mut windows = Vec::new();
        for (text, words) in stretches {
            self.add_windows(text, &words, &mut windows)?;
        }
        let mut pieces = windows.iter().flat_map(|window| &window.pieces);
        if let Some(piece) = pieces.find(|&&piece| piece as usize >= self.vocabulary) {
            let message = format!("it has the piece {piece}, which the model lacks");
            return Err(Error::new(&self.file, message));
        }
        Ok(windows)
    }

    fn add_windows(
        &self,
        text: &str,
        words: &[(usize, Range<usize>)],
        windows: &mut Vec<Window>,
    ) -> Result<()> {
        let (mut pieces, mut parts) = (Vec::new(), Vec::new());
        for run in runs(text) {
            let first = pieces.len();
            self.split(&text[run.clone()], &mut pieces)?;
            parts.push((run, first..pieces.len()));
        }
        // The tokenizer gives no offsets, so inside a run, the text before the byte is cut again.
        let pieces_before = |byte: usize| {
            let byte = text.floor_char_boundary(byte);
            let Some((run, own)) = parts.get(parts.partition_point(|part| part.0.end <= byte))
            else {
                return Ok(pieces.len());
            };
            let mut before = Vec::new();
            if byte > run.start {
                self.split(&text[run.start..byte], &mut before)?;
            }
            Ok(own.end.min(own.start + before.len()))
        };
        let (known, [opening, closing]) = (windows.len(), &self.marks);
        let mut starts = Vec::new();
        for (number, span) in words {
            let end = pieces_before(span.end)?;
            // A word that shares its only piece with what precedes it gets that piece.
            let first = pieces_before(span.start)?.min(end.saturating_sub(1));
            let near = window_around(first, pieces.len(), self.room);
            let at = starts.iter().position(|&start| start == near.start).unwrap_or_else(|| {
                let pieces = [opening, &pieces[near.clone()], closing].concat();
                windows.push(Window { pieces, words: Vec::new() });
                starts.push(near.start);
                starts.len() - 1
            });
            let place = |piece: usize| opening.len() + piece.min(near.end) - near.start;
            windows[known + at].words.push((*number, place(first)..place(end)));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_place_gets_a_quarter_window_on_each_side_where_there_is_one() {
        for (length, size) in (1..70).flat_map(|length| [4, 7, 16].map(|size| (length, size))) {
            for at in 0..length {
                let window = window_around(at, length, size);
                assert_eq!(window.len(), size.min(length));
                assert!(window.start <= at.saturating_sub(size / 4), "{at} in {window:?}");
                assert!(window.end >= length.min(at + 1 + size / 4), "{at} in {window:?}");
            }
        }
    }

    #[test]
    fn runs_cover_all_but_the_spaces_and_are_bounded() {
        let text = format!(" en\u{a0}två\r\n{}  x", "€".repeat(200));
        let found = Vec::from_iter(runs(&text).map(|run| &text[run]));
        assert_eq!(found.concat(), String::from_iter(text.split_whitespace()));
        assert_eq!(Vec::from_iter(found.iter().map(|run| run.len())), [2, 4, 255, 255, 90, 1]);
    }
}
