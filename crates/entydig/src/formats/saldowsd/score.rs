//! saldowsd's two scorers, on one piece of its input.

use entydig_math::packed::{Packed, dot_packed, prefetch, weighted_sum};
use entydig_math::softmax;
use xxhash_rust::xxh3::xxh3_64;

use super::rows::{self, Rows, sense_number};
use super::{Job, VectorWsd};
use crate::Result;

/// How many rows before they are needed vectors are asked for.
const AHEAD: usize = 3;

pub(super) fn answer(method: Option<&VectorWsd>, job: &Job) -> Result<Vec<u8>> {
    let rows = rows::parse(&job.chunk)?;
    let mut scorer = method.map(|method| Scorer::new(method, &rows));
    let (mut out, mut scores) = (Vec::with_capacity(job.chunk.bytes.len() * 3 / 2), Vec::new());
    for at in job.before..rows.lines.len() - job.after {
        let Some(row) = &rows.lines[at] else {
            out.push(b'\n');
            continue;
        };
        scores.clear();
        match &mut scorer {
            Some(scorer) => scorer.score(at, &mut scores),
            None => {
                first_sense(&rows.senses[row.senses.0 as usize..row.senses.1 as usize], &mut scores)
            }
        }
        if scores.iter().any(|score| score.is_nan()) {
            let message = "a vector for this row or its context holds a value that is not a number";
            return Err(job.chunk.error(job.chunk.first_line + at as u64, message));
        }
        softmax(&mut scores);
        rows::write(row, &scores, &mut out);
    }
    if job.is_last && rows.lines.last().is_some_and(Option::is_some) {
        out.push(b'\n');
    }
    Ok(out)
}

fn first_sense(ids: &[&[u8]], scores: &mut Vec<f32>) {
    let lowest = ids.iter().map(|id| sense_number(id)).min();
    let score = |id: &&[u8]| if Some(sense_number(id)) == lowest { 0.0 } else { f32::NEG_INFINITY };
    scores.extend(ids.iter().map(score));
}

struct Scorer<'a> {
    method: &'a VectorWsd,
    rows: &'a Rows<'a>,
    /// The vector of each line, and of each candidate.
    contexts: Vec<Option<&'a [Packed]>>,
    senses: Vec<Option<&'a [Packed]>>,
    /// By distance, from 1.
    weights: Vec<f32>,
    window: Vec<(f32, &'a [Packed])>,
    sum: Vec<f32>,
}

impl<'a> Scorer<'a> {
    fn new(method: &'a VectorWsd, rows: &'a Rows) -> Self {
        let VectorWsd { vectors, decay, width, .. } = method;
        let lemgrams = rows.lines.iter().map(|row| row.map_or(0, |row| xxh3_64(row.lemgram)));
        let weight = |before| if *decay { width - before } else { 1 } as f32 / (2 * width) as f32;
        Self {
            method,
            rows,
            contexts: vectors.contexts.find(&Vec::from_iter(lemgrams)),
            senses: vectors.senses.find(&Vec::from_iter(rows.senses.iter().map(|id| xxh3_64(id)))),
            weights: (0..*width).map(weight).collect(),
            window: Vec::new(),
            sum: vec![0.0; vectors.senses.dimensions],
        }
    }

    fn candidates(&self, at: usize) -> std::ops::Range<usize> {
        let row = self.rows.lines.get(at).copied().flatten();
        row.map_or(0..0, |row| row.senses.0 as usize..row.senses.1 as usize)
    }

    /// Appends each candidate's log score, unless there is nothing to choose between.
    fn score(&mut self, at: usize, scores: &mut Vec<f32>) {
        let entering = self.contexts.get(at + self.method.width + AHEAD);
        entering
            .into_iter()
            .chain(&self.senses[self.candidates(at + AHEAD)])
            .flatten()
            .for_each(|row| prefetch(row));

        let own = self.candidates(at);
        let candidates = || self.rows.senses[own.clone()].iter().zip(&self.senses[own.clone()]);
        let with_vectors = candidates().filter(|(_, vector)| vector.is_some());
        let Some(lowest) = with_vectors.map(|(id, _)| sense_number(id)).min() else { return };
        self.window.clear();
        for step in [-1, 1] {
            let mut near = at;
            for &weight in &self.weights {
                near = near.wrapping_add_signed(step);
                if self.rows.lines.get(near).is_none_or(Option::is_none) {
                    break;
                }
                self.window.extend(self.contexts[near].map(|vector| (weight, vector)));
            }
        }
        weighted_sum(&self.window, &mut self.sum);
        scores.extend(candidates().map(
            |(id, vector)| match vector.map(|v| dot_packed(&self.sum, v)) {
                None => f32::NEG_INFINITY,
                Some(score) if !score.is_finite() => f32::NAN,
                Some(score) if sense_number(id) == lowest => score + self.method.prior,
                Some(score) => score,
            },
        ));
    }
}
