//! What is to be ranked: a target word, and the weighted words around it.

use std::ops::Range;

use crate::text::{Candidate, Passage};

/// A context word.
#[derive(Clone, Copy, Debug)]
pub struct Neighbour {
    /// Its token number in the passage.
    pub token: u32,
    /// Its distance from the target: negative before it, and zero in the same compound.
    pub offset: i32,
    pub weight: f32,
}

/// A target and its context. Scorers see other words only through `context`.
#[derive(Clone, Copy)]
pub struct Instance<'a> {
    pub passage: &'a Passage,
    pub target: usize,
    pub context: &'a [Neighbour],
}

impl<'a> Instance<'a> {
    #[inline]
    pub fn candidates(&self) -> &'a [Candidate] {
        self.passage.senses(self.target)
    }

    /// The neighbours that are nouns, verbs, adjectives, adverbs or names.
    pub fn content_words(&self) -> impl Iterator<Item = &'a Neighbour> {
        let passage = self.passage;
        self.context.iter().filter(move |near| passage.pos(near.token as usize).is_content())
    }
}

/// How a context word's weight falls with its distance `d`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decay {
    None,
    /// `1 / √d`
    Root,
    /// `(width − d + 1) / width`
    Linear,
}

/// The context that a method takes from a sentence.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// Tokens to each side.
    pub width: usize,
    pub decay: Decay,
}

impl Window {
    #[inline]
    fn weight(self, distance: usize) -> f32 {
        let distance = distance.max(1);
        match self.decay {
            Decay::None => 1.0,
            Decay::Root => (distance as f32).sqrt().recip(),
            Decay::Linear => (self.width + 1 - distance) as f32 / self.width as f32,
        }
    }

    /// The context of `target`, which is the token `host` or one of its modifiers.
    pub fn around(
        self,
        passage: &Passage,
        sentence: Range<usize>,
        host: usize,
        target: usize,
        out: &mut Vec<Neighbour>,
    ) {
        let start = sentence.start.max(host.saturating_sub(self.width));
        for index in start..sentence.end.min(host.saturating_add(self.width).saturating_add(1)) {
            let (offset, weight) = (index as i32 - host as i32, self.weight(index.abs_diff(host)));
            for token in passage.modifiers(index).chain([index]).filter(|&token| token != target) {
                out.push(Neighbour { token: token as u32, offset, weight });
            }
        }
    }
}

#[derive(Clone)]
pub(super) struct Job {
    pub passage: usize,
    pub target: usize,
    pub context: Range<usize>,
    /// Its rows in the table of evidence.
    pub rows: Range<usize>,
}

/// Instances to be ranked together. They refer to passages by number.
#[derive(Clone, Default)]
pub struct Batch {
    pub(super) jobs: Vec<Job>,
    neighbours: Vec<Neighbour>,
}

impl Batch {
    pub fn clear(&mut self) {
        self.jobs.clear();
        self.neighbours.clear();
    }

    pub fn len(&self) -> usize {
        self.jobs.len()
    }

    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    /// Adds a token of `passages[passage]`; `context` appends its neighbours.
    pub fn push(
        &mut self,
        passages: &[Passage],
        passage: usize,
        target: usize,
        context: impl FnOnce(&mut Vec<Neighbour>),
    ) {
        let (start, row) = (self.neighbours.len(), self.rows());
        context(&mut self.neighbours);
        let rows = row..row + passages[passage].senses(target).len();
        self.jobs.push(Job { passage, target, context: start..self.neighbours.len(), rows });
    }

    /// The instances, in the order they were added.
    pub fn instances<'a>(&'a self, passages: &'a [Passage]) -> impl Iterator<Item = Instance<'a>> {
        self.jobs.iter().map(|job| self.instance(job, passages))
    }

    /// The passage of each instance, by number.
    pub fn passages(&self) -> impl Iterator<Item = usize> {
        self.jobs.iter().map(|job| job.passage)
    }

    pub(super) fn rows(&self) -> usize {
        self.jobs.last().map_or(0, |job| job.rows.end)
    }

    pub(super) fn instance<'a>(&'a self, job: &Job, passages: &'a [Passage]) -> Instance<'a> {
        let context = &self.neighbours[job.context.clone()];
        Instance { passage: &passages[job.passage], target: job.target, context }
    }
}
