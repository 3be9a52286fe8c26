//! The network of BERT and its relatives.

use std::ops::{Range, RangeInclusive};

use rayon::prelude::*;
use rten_simd::SimdOp;

use crate::attention::Attention;
use crate::checkpoint::{Config, Tensor, WORD_EMBEDDINGS};
use crate::kernels::{add, fold_lanes, gelu, reduce, vectorised};
use crate::linear::{Linear, Quantised};
use crate::pieces::Window;
use crate::{Checkpoint, Result};

struct Norm {
    gain: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    fn read(checkpoint: &Checkpoint, name: &str) -> Result<Self> {
        let Config { hidden_size, layer_norm_eps: epsilon, .. } = checkpoint.config;
        let read = |part| checkpoint.vector(&format!("{name}.LayerNorm.{part}"), hidden_size);
        Ok(Self { gain: read("weight")?, bias: read("bias")?, epsilon })
    }

    /// Adds `update` to `states`, and normalises each row.
    fn apply(&self, states: &mut [f32], update: &[f32]) {
        let width = self.gain.len();
        let average = |lanes| reduce(lanes, |a, b| a + b) / width as f32;
        vectorised(
            #[inline(always)]
            || {
                for (row, update) in states.chunks_mut(width).zip(update.chunks(width)) {
                    add(row, update);
                    let mean = average(fold_lanes(row, |sum, x| sum + x));
                    let variance = average(fold_lanes(row, |sum, x| sum + (x - mean) * (x - mean)));
                    let scale = (variance + self.epsilon).sqrt().recip();
                    for ((value, gain), bias) in row.iter_mut().zip(&self.gain).zip(&self.bias) {
                        *value = (*value - mean) * scale * gain + bias;
                    }
                }
            },
        );
    }
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    merge: Linear,
    merged: Norm,
    expand: Linear,
    contract: Linear,
    contracted: Norm,
}

impl Layer {
    fn read(checkpoint: &Checkpoint, number: usize) -> Result<Self> {
        let Config { hidden_size: width, intermediate_size: wide, .. } = checkpoint.config;
        let name = |part| format!("encoder.layer.{number}.{part}");
        let linear = |part, from, to| Linear::read(checkpoint, &name(part), from, to);
        Ok(Self {
            query: linear("attention.self.query", width, width)?,
            key: linear("attention.self.key", width, width)?,
            value: linear("attention.self.value", width, width)?,
            merge: linear("attention.output.dense", width, width)?,
            merged: Norm::read(checkpoint, &name("attention.output"))?,
            expand: linear("intermediate.dense", width, wide)?,
            contract: linear("output.dense", wide, width)?,
            contracted: Norm::read(checkpoint, &name("output"))?,
        })
    }
}

/// One thread's working space.
#[derive(Default)]
pub(crate) struct Buffers {
    states: Vec<f32>,
    input: Quantised,
    sums: Vec<i32>,
    queries: Vec<f32>,
    keys: Vec<f32>,
    values: Vec<f32>,
    update: Vec<f32>,
    wide: Vec<f32>,
}

pub(crate) struct Transformer {
    /// The embeddings stay in the file, as few of their rows are ever read.
    checkpoint: Checkpoint,
    pieces: Tensor,
    positions: Tensor,
    segments: Tensor,
    embedded: Norm,
    layers: Vec<Layer>,
    /// How many of the last layers are averaged.
    pooled: usize,
}

impl Transformer {
    pub fn new(checkpoint: Checkpoint, layers: RangeInclusive<usize>) -> Result<Self> {
        let ((first, last), config) = (layers.into_inner(), &checkpoint.config);
        let depth = checkpoint.depth();
        if !(1 <= first && first <= last && last <= depth) {
            let message = format!("it has the layers 1 to {depth}, not {first} to {last}");
            return Err(checkpoint.error(message));
        }
        let table = |name, rows| checkpoint.tensor(name, &[rows, config.hidden_size]);
        // Checked first, since the checkpoint's word for the depth is about to be trusted.
        let top = format!("encoder.layer.{}.output.dense.bias", last - 1);
        checkpoint.tensor(&top, &[config.hidden_size])?;
        let layers: Vec<_> =
            (0..last).into_par_iter().map(|number| Layer::read(&checkpoint, number)).collect();
        Ok(Self {
            pieces: table(WORD_EMBEDDINGS, config.vocab_size)?,
            positions: table(
                "embeddings.position_embeddings.weight",
                config.max_position_embeddings,
            )?,
            segments: table("embeddings.token_type_embeddings.weight", config.type_vocab_size)?,
            embedded: Norm::read(&checkpoint, "embeddings")?,
            layers: layers.into_iter().collect::<Result<_>>()?,
            pooled: last + 1 - first,
            checkpoint,
        })
    }

    pub fn width(&self) -> usize {
        self.checkpoint.config.hidden_size
    }

    /// The vectors of the windows' words, in order.
    pub fn run(&self, windows: &[Window], buffers: &mut Buffers) -> Vec<f32> {
        let (width, config) = (self.width(), &self.checkpoint.config);
        // The rows of each window, and of each word.
        let (mut spans, mut words, mut rows) = (Vec::new(), Vec::new(), 0);
        for window in windows {
            words.extend(window.words.iter().map(|(_, own)| rows + own.start..rows + own.end));
            spans.push(rows..rows + window.pieces.len());
            rows += window.pieces.len();
        }
        let mut vectors = vec![0.0; words.len() * width];
        self.embed(windows, buffers);
        let mut asking = spans.clone();
        for (remaining, layer) in (0..self.layers.len()).rev().zip(&self.layers) {
            let Buffers { states, input, sums, queries, keys, values, update, wide } = buffers;
            input.set(states, width);
            layer.key.apply(input, sums, keys);
            layer.value.apply(input, sums, values);
            if remaining == 0 {
                // Nothing reads the other rows after this layer, so only the words' own go on.
                (asking, words) = keep_words(windows, &words, states, width);
                input.set(states, width);
            }
            layer.query.apply(input, sums, queries);
            for (asking, span) in asking.iter().zip(&spans) {
                let of = |rows: &Range<usize>| rows.start * width..rows.end * width;
                let (queries, heads) = (&mut queries[of(asking)], config.num_attention_heads);
                let (keys, values) = (&keys[of(span)], &values[of(span)]);
                Attention { queries, keys, values, width, heads }.dispatch();
            }
            input.set(queries, width);
            layer.merge.apply(input, sums, update);
            layer.merged.apply(states, update);

            input.set(states, width);
            layer.expand.apply(input, sums, wide);
            vectorised(
                #[inline(always)]
                || gelu(wide),
            );
            input.set(wide, config.intermediate_size);
            layer.contract.apply(input, sums, update);
            layer.contracted.apply(states, update);

            if remaining < self.pooled {
                for (vector, rows) in vectors.chunks_mut(width).zip(&words) {
                    rows.clone().for_each(|row| add(vector, &states[row * width..]));
                }
            }
        }
        for (vector, rows) in vectors.chunks_mut(width).zip(&words) {
            let count = (rows.len().max(1) * self.pooled) as f32;
            vector.iter_mut().for_each(|value| *value /= count);
        }
        vectors
    }

    fn embed(&self, windows: &[Window], Buffers { states, update, .. }: &mut Buffers) {
        let (checkpoint, width) = (&self.checkpoint, self.width());
        let size = windows.iter().map(|window| window.pieces.len() * width).sum();
        states.resize(size, 0.0);
        update.resize(size, 0.0);
        let mut segment = vec![0.0; width];
        checkpoint.read_row(self.segments, 0, &mut segment);
        let placed =
            windows.iter().flat_map(|w| w.pieces.iter().zip(checkpoint.config.positions()));
        let rows = states.chunks_mut(width).zip(update.chunks_mut(width));
        for ((&piece, position), (state, update)) in placed.zip(rows) {
            checkpoint.read_row(self.pieces, piece as usize, state);
            checkpoint.read_row(self.positions, position, update);
            add(update, &segment);
        }
        self.embedded.apply(states, update);
    }
}

/// Replaces `states` by the words' rows, and returns the new rows of each window and each word.
fn keep_words(
    windows: &[Window],
    words: &[Range<usize>],
    states: &mut Vec<f32>,
    width: usize,
) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
    let (mut kept, mut words) = (Vec::new(), words.iter());
    let (mut spans, mut moved) = (Vec::new(), Vec::new());
    for window in windows {
        let start = kept.len() / width;
        for rows in words.by_ref().take(window.words.len()) {
            moved.push(kept.len() / width..kept.len() / width + rows.len());
            kept.extend_from_slice(&states[rows.start * width..rows.end * width]);
        }
        spans.push(start..kept.len() / width);
    }
    *states = kept;
    (spans, moved)
}
