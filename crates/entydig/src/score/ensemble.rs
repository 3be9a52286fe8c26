//! Weighing evidence into probabilities.

use entydig_math::softmax;

use super::{Batch, Evidence, Instance, Scorer};
use crate::Result;
use crate::text::Passage;

/// Weights by name; see [`Ensemble::weight_names`].
pub type Weights = std::collections::BTreeMap<String, f32>;

/// Scorers that run together, and the weights for all evidence gathered so far.
pub struct Stage {
    pub scorers: Vec<Box<dyn Scorer>>,
    /// One for each column of this stage and the earlier ones.
    pub weights: Vec<f32>,
    /// The stage runs only where the best probability so far is under this.
    pub below: f32,
}

impl Clone for Stage {
    fn clone(&self) -> Self {
        let scorers = self.scorers.iter().map(|scorer| scorer.fork()).collect();
        Self { scorers, weights: self.weights.clone(), below: self.below }
    }
}

/// A softmax over weighted evidence. Costly scorers go in later stages, which see only the
/// instances that are still in doubt.
#[derive(Clone)]
pub struct Ensemble {
    pub stages: Vec<Stage>,
    evidence: Vec<f32>,
    probabilities: Vec<f32>,
}

impl Ensemble {
    pub fn new(stages: Vec<Stage>) -> Self {
        Self { stages, evidence: Vec::new(), probabilities: Vec::new() }
    }

    /// One scorer, whose evidence is taken as log probabilities.
    pub fn of(scorer: impl Scorer + 'static) -> Self {
        let weights = vec![1.0; scorer.columns().len()];
        Self::new(vec![Stage { scorers: vec![Box::new(scorer)], weights, below: f32::INFINITY }])
    }

    /// Stages with their thresholds, weighted by name. Evidence without a weight is ignored.
    pub fn weighted(stages: Vec<(Vec<Box<dyn Scorer>>, f32)>, weights: &Weights) -> Self {
        let stage = |(scorers, below)| Stage { scorers, weights: Vec::new(), below };
        let mut ensemble = Self::new(stages.into_iter().map(stage).collect());
        for stage in 0..ensemble.stages.len() {
            let weight = |name: String| weights.get(&name).copied().unwrap_or_default();
            ensemble.stages[stage].weights = ensemble.weight_names(stage).map(weight).collect();
        }
        ensemble
    }

    /// The names of a stage's weights: `2.share` is that of the column `share` in the second.
    pub fn weight_names(&self, stage: usize) -> impl Iterator<Item = String> {
        let scorers = self.stages[..=stage].iter().flat_map(|stage| &stage.scorers);
        scorers.flat_map(|s| s.columns()).map(move |column| format!("{}.{column}", stage + 1))
    }

    pub fn columns(&self) -> impl Iterator<Item = &'static str> {
        self.stages.iter().flat_map(|stage| &stage.scorers).flat_map(|s| s.columns()).copied()
    }

    /// The probability of each candidate of each instance, in order.
    pub fn probabilities(&mut self, passages: &[Passage], batch: &Batch) -> Result<&[f32]> {
        self.run(passages, batch, None)?;
        Ok(&self.probabilities)
    }

    /// The evidence of every stage: a row of [`Ensemble::columns`] for each candidate, in order.
    pub fn evidence(&mut self, passages: &[Passage], batch: &Batch) -> Result<&[f32]> {
        self.run(passages, batch, Some(self.stages.len()))?;
        Ok(&self.evidence)
    }

    /// Runs each stage where there is doubt, or else the first `forced` everywhere. Returns how many
    /// had anything to do.
    fn run(&mut self, passages: &[Passage], batch: &Batch, forced: Option<usize>) -> Result<usize> {
        let stride = self.columns().count();
        self.evidence.clear();
        self.evidence.resize(batch.rows() * stride, 0.0);
        self.probabilities.clear();
        self.probabilities.resize(batch.rows(), 0.0);
        let (mut pending, mut column) = (Vec::from_iter(&batch.jobs), 0);
        let mut used = 0;
        for stage in self.stages.iter_mut().take(forced.unwrap_or(usize::MAX)) {
            let in_doubt = |rows: &[f32]| rows.iter().all(|&p| p < stage.below);
            pending
                .retain(|job| forced.is_some() || in_doubt(&self.probabilities[job.rows.clone()]));
            for scorer in &mut stage.scorers {
                scorer.survey(passages, batch)?;
                pending.retain(|job| scorer.applies_to(&batch.instance(job, passages)));
            }
            used += usize::from(!pending.is_empty());
            for scorer in &mut stage.scorers {
                scorer.prepare(&mut pending.iter().map(|job| batch.instance(job, passages)))?;
                for job in pending.iter().filter(|job| !job.rows.is_empty()) {
                    let values = &mut self.evidence[job.rows.start * stride + column..];
                    scorer.score(&batch.instance(job, passages), &mut Evidence { values, stride });
                }
                column += scorer.columns().len();
            }
            for job in &pending {
                for row in job.rows.clone() {
                    let values = self.evidence[row * stride..].iter().zip(&stage.weights);
                    self.probabilities[row] = values.map(|(value, weight)| value * weight).sum();
                }
                softmax(&mut self.probabilities[job.rows.clone()]);
            }
        }
        Ok(used)
    }

    /// Gives the batch's targets their probabilities, and sorts their senses by them.
    pub fn rank(&mut self, passages: &mut [Passage], batch: &Batch) -> Result<()> {
        self.probabilities(passages, batch)?;
        for job in &batch.jobs {
            let passage = &mut passages[job.passage];
            let candidates = &mut passage.candidates[passage.tokens[job.target].candidates.range()];
            for (candidate, &p) in candidates.iter_mut().zip(&self.probabilities[job.rows.clone()])
            {
                candidate.p = p;
            }
            passage.settle(job.target);
        }
        Ok(())
    }

    /// The context words that speak for the target's best sense, strongest first: each token's
    /// number, and how far the sense's log odds fall without it.
    pub fn explain(&mut self, instance: &Instance) -> Result<Vec<(usize, f32)>> {
        let (passages, mut batch) = (std::slice::from_ref(instance.passage), Batch::default());
        let Instance { target, context, .. } = *instance;
        batch.push(passages, 0, target, |out| out.extend(context));
        let stages = self.run(passages, &batch, None)?;
        batch.clear();
        for hidden in 0..=context.len() {
            let kept = context.iter().enumerate().filter(|&(at, _)| at != hidden);
            batch.push(passages, 0, target, |out| out.extend(kept.map(|(_, near)| near)));
        }
        // The stages that made the choice run, so that hiding a word cannot switch the weights.
        self.run(passages, &batch, Some(stages))?;
        let log_odds: Vec<f32> = (self.probabilities.chunks(instance.candidates().len().max(1)))
            .map(|p| (p[0].max(1e-30) / p[1..].iter().sum::<f32>().max(1e-30)).ln())
            .collect();
        let all = log_odds.last().copied().unwrap_or_default();
        let mut reasons: Vec<_> = (context.iter().zip(log_odds))
            .map(|(near, without)| (near.token as usize, all - without))
            .filter(|reason| reason.1 > 0.05)
            .collect();
        reasons.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(reasons)
    }
}
