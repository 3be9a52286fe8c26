//! saldowsd's two scorers, on one piece of its input.

use std::ops::Range;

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
    /// The lines that have a context vector, and for each line how many of them come before it.
    contexts: Vec<(usize, &'a [Packed])>,
    earlier: Vec<usize>,
    /// The vector of each candidate.
    senses: Vec<Option<&'a [Packed]>>,
    /// The lines of the sentence that was scored last.
    sentence: Range<usize>,
    /// By distance, from 0.
    weights: Vec<f32>,
    window: Vec<(f32, &'a [Packed])>,
    sum: Vec<f32>,
}

impl<'a> Scorer<'a> {
    fn new(method: &'a VectorWsd, rows: &'a Rows) -> Self {
        let VectorWsd { vectors, decay, width, .. } = method;
        let lemgrams = rows.lines.iter().map(|row| row.map_or(0, |row| xxh3_64(row.lemgram)));
        let (mut contexts, mut earlier) = (Vec::with_capacity(rows.lines.len()), vec![0]);
        for (line, vector) in
            vectors.contexts.find(&Vec::from_iter(lemgrams)).into_iter().enumerate()
        {
            if let Some(vector) = vector {
                contexts.push((line, vector));
            }
            earlier.push(contexts.len());
        }
        let weight =
            |distance| if *decay { width + 1 - distance } else { 1 } as f32 / (2 * width) as f32;
        Self {
            method,
            rows,
            contexts,
            earlier,
            sentence: 0..0,
            senses: vectors.senses.find(&Vec::from_iter(rows.senses.iter().map(|id| xxh3_64(id)))),
            weights: (0..=*width).map(weight).collect(),
            window: Vec::new(),
            sum: vec![0.0; vectors.senses.dimensions],
        }
    }

    fn candidates(&self, at: usize) -> Range<usize> {
        let row = self.rows.lines.get(at).copied().flatten();
        row.map_or(0..0, |row| row.senses.0 as usize..row.senses.1 as usize)
    }

    /// Appends each candidate's log score, unless there is nothing to choose between.
    fn score(&mut self, at: usize, scores: &mut Vec<f32>) {
        let VectorWsd { width, prior, .. } = *self.method;
        if let Some(&[from, to]) = self.earlier.get(at + width + AHEAD..at + width + AHEAD + 2) {
            self.contexts[from..to].iter().for_each(|entering| prefetch(entering.1));
        }
        for vector in &self.senses[self.candidates(at + AHEAD)] {
            prefetch(vector.unwrap_or_default());
        }
        let own = self.candidates(at);
        let (ids, vectors) = (&self.rows.senses[own.clone()], &self.senses[own]);
        let with_vectors = (0..ids.len()).filter(|&candidate| vectors[candidate].is_some());
        let Some(lowest) = with_vectors.map(|candidate| sense_number(ids[candidate])).min() else {
            return;
        };

        if at >= self.sentence.end {
            let (before, after) = self.rows.lines.split_at(at);
            let start = before.iter().rposition(Option::is_none).map_or(0, |blank| blank + 1);
            self.sentence =
                start..at + after.iter().position(Option::is_none).unwrap_or(after.len());
        }
        let (start, end) = (
            self.sentence.start.max(at.saturating_sub(width)),
            self.sentence.end.min(at + width + 1),
        );
        self.window.clear();
        for &(line, vector) in &self.contexts[self.earlier[start]..self.earlier[end]] {
            if line != at {
                self.window.push((self.weights[line.abs_diff(at)], vector));
            }
        }
        weighted_sum(&self.window, &mut self.sum);
        for (candidate, vector) in vectors.iter().enumerate() {
            scores.push(match vector.map(|vector| dot_packed(&self.sum, vector)) {
                None => f32::NEG_INFINITY,
                Some(score) if !score.is_finite() => f32::NAN,
                Some(score) => score + prior * f32::from(sense_number(ids[candidate]) == lowest),
            });
        }
    }
}
