//! Accuracy and calibration.

use std::collections::BTreeMap;

use serde::Serialize;

/// The normal quantile for 95% intervals.
const Z: f64 = 1.96;
const BINS: usize = 10;

/// How one labelled instance went.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub pos: &'static str,
    pub gold: String,
    pub right: bool,
    /// The probability of the answer, if there was one.
    pub confidence: Option<f32>,
}

/// A proportion with its 95% interval.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
    /// What it is counted over: instances, or senses.
    pub n: usize,
}

impl Estimate {
    /// The mean of scores from 0 to 1, with Wilson's interval. That is a little wide for scores
    /// between the extremes.
    pub fn of(scores: impl Iterator<Item = f64>) -> Self {
        let (n, sum) = scores.fold((0, 0.0), |(n, sum), score| (n + 1, sum + score));
        let count = n.max(1) as f64;
        let (value, pull) = (sum / count, Z * Z / count);
        let margin = (pull * (value * (1.0 - value) + pull / 4.0)).sqrt();
        let bound = |margin: f64| ((value + pull / 2.0 + margin) / (1.0 + pull)).clamp(0.0, 1.0);
        Self { value, low: bound(-margin), high: bound(margin), n }
    }
}

/// One method's results on one corpus. No answer counts as wrong.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub accuracy: Estimate,
    /// The mean over gold senses of the accuracy on each, so that rare ones count.
    pub sense_average: Estimate,
    pub by_pos: BTreeMap<&'static str, Estimate>,
    /// The share of instances that got an answer.
    pub answered: f64,
    /// The harmonic mean of precision among the answers and recall among all instances.
    pub f1: f64,
    /// The accuracy on the half with the highest probabilities.
    pub confident_half: Estimate,
    /// The mean gap between probability and accuracy, over ten equally wide bins of the answers.
    pub calibration_error: f64,
}

impl Summary {
    pub fn of(outcomes: &[Outcome]) -> Self {
        let accuracy = |group: &[&Outcome]| Estimate::of(group.iter().map(|o| f64::from(o.right)));
        let (mut by_pos, mut by_sense) =
            (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        let (mut gaps, mut answers) = ([0.0; BINS], 0);
        for outcome in outcomes {
            by_pos.entry(outcome.pos).or_default().push(outcome);
            by_sense.entry(&outcome.gold).or_default().push(outcome);
            if let Some(p) = outcome.confidence.map(f64::from) {
                gaps[((p * BINS as f64) as usize).min(BINS - 1)] += p - f64::from(outcome.right);
                answers += 1;
            }
        }
        let mut ranked = Vec::from_iter(outcomes);
        ranked
            .sort_by(|a, b| b.confidence.unwrap_or(-1.0).total_cmp(&a.confidence.unwrap_or(-1.0)));
        Self {
            accuracy: accuracy(&ranked),
            sense_average: Estimate::of(by_sense.values().map(|group| accuracy(group).value)),
            by_pos: by_pos.into_iter().map(|(pos, group)| (pos, accuracy(&group))).collect(),
            answered: f64::from(answers) / outcomes.len().max(1) as f64,
            f1: 2.0 * outcomes.iter().filter(|o| o.right).count() as f64
                / (f64::from(answers) + outcomes.len().max(1) as f64),
            confident_half: accuracy(&ranked[..ranked.len().div_ceil(2)]),
            calibration_error: gaps.iter().map(|gap| gap.abs()).sum::<f64>()
                / f64::from(answers.max(1)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_worked_by_hand() {
        let outcomes = [
            ("a", true, Some(0.95)),
            ("a", true, Some(0.95)),
            ("a", false, Some(0.55)),
            ("b", false, None),
        ]
        .map(|(gold, right, confidence)| Outcome {
            pos: "nn",
            gold: gold.into(),
            right,
            confidence,
        });
        let summary = Summary::of(&outcomes);
        assert_eq!((summary.accuracy.value, summary.answered), (0.5, 0.75));
        assert_eq!(summary.confident_half.value, 1.0);
        assert!((summary.sense_average.value - 1.0 / 3.0).abs() < 1e-9);
        assert!((summary.calibration_error - 0.65 / 3.0).abs() < 1e-6);
        // Wilson's interval for 2 of 4.
        assert!(
            (summary.accuracy.low - 0.150).abs() < 1e-3
                && (summary.accuracy.high - 0.850).abs() < 1e-3
        );
    }
}
