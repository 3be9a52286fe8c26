//! Comparing methods on the same instances.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Corpus, Outcome, Summary};
use crate::chart::{Chart, Point, Series};
use crate::{Result, Tagger};

/// How one method fares against another on the instances where only one of them is right.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Difference {
    pub wins: usize,
    pub losses: usize,
    /// By McNemar's exact test, two-sided: the chance of a split this uneven between equals.
    pub p: f64,
}

impl Difference {
    pub fn between(ours: &[Outcome], theirs: &[Outcome]) -> Self {
        let count =
            |pair| ours.iter().zip(theirs).filter(|o| (o.0.right, o.1.right) == pair).count();
        Self::of(count((true, false)), count((false, true)))
    }

    fn of(wins: usize, losses: usize) -> Self {
        // In logarithms, since 2⁻ⁿ underflows from about a thousand instances.
        let n = (wins + losses) as f64;
        let (mut log_term, mut tail) = (-n * std::f64::consts::LN_2, 0.0);
        for k in 0..=wins.min(losses) {
            tail += log_term.exp();
            log_term += ((n - k as f64) / (k + 1) as f64).ln();
        }
        Self { wins, losses, p: (2.0 * tail).min(1.0) }
    }
}

/// One method on one corpus.
#[derive(Clone, Debug, Serialize)]
pub struct Measurement {
    pub corpus: String,
    pub model: String,
    pub method: &'static str,
    #[serde(flatten)]
    pub summary: Summary,
    /// Against each other method, on the same corpus.
    pub versus: BTreeMap<&'static str, Difference>,
}

/// A row for each corpus, with a measurement for each method.
pub struct Comparison(pub Vec<Vec<Measurement>>);

impl Comparison {
    pub fn run(corpora: &[Corpus], taggers: &[Tagger]) -> Result<Self> {
        let row = |corpus: &Corpus| {
            let outcomes = taggers.iter().map(|t| Ok((t, corpus.outcomes(t)?)));
            let outcomes = outcomes.collect::<Result<Vec<_>>>()?;
            let measure = |(tagger, ours): &(&Tagger, Vec<Outcome>)| Measurement {
                corpus: corpus.name.clone(),
                model: tagger.model().name.clone(),
                method: tagger.method().name(),
                summary: Summary::of(ours),
                versus: (outcomes.iter().filter(|other| other.0.method() != tagger.method()))
                    .map(|(other, theirs)| {
                        (other.method().name(), Difference::between(ours, theirs))
                    })
                    .collect(),
            };
            Ok(outcomes.iter().map(measure).collect())
        };
        corpora.iter().map(row).collect::<Result<_>>().map(Self)
    }

    /// Accuracy in per cent, with its intervals.
    pub fn chart(&self) -> Chart {
        let point = |measurement: &Measurement| {
            let e = measurement.summary.accuracy;
            Point { value: 100.0 * e.value, interval: Some((100.0 * e.low, 100.0 * e.high)) }
        };
        let series = self.0.first().into_iter().flatten().enumerate().map(|(at, first)| Series {
            name: first.method.to_owned(),
            points: self.0.iter().map(|row| point(&row[at])).collect(),
        });
        Chart {
            title: "Accuracy, with 95% intervals".into(),
            unit: "%".into(),
            groups: self.0.iter().filter_map(|row| Some(row.first()?.corpus.clone())).collect(),
            series: series.collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn p_values_are_those_of_the_binomial_test() {
        // From scipy.stats.binomtest.
        let cases = [
            (0, 0, 1.0),
            (5, 5, 1.0),
            (0, 5, 0.0625),
            (9, 1, 0.021484375),
            (2100, 1900, 0.001649266375),
        ];
        for (wins, losses, p) in cases {
            let found = Difference::of(wins, losses).p;
            assert!((found / p - 1.0).abs() < 1e-6, "{wins} to {losses}: {found}");
        }
    }
}
