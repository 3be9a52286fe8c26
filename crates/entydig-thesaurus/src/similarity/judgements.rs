//! People's judgements of similarity, as in SuperSim and SweSAT, and how well a measure agrees.

use std::io::BufRead;
use std::path::Path;

use entydig::io::Input;
use entydig::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{Measure, Similarity};

#[derive(Clone, Debug, Deserialize)]
pub struct Question {
    item: String,
    candidate_answers: Vec<String>,
    /// The right answer's place.
    label: usize,
}

#[derive(Clone, Debug)]
pub enum Judgements {
    /// Pairs of words with their scores.
    Pairs(Vec<(String, String, f64)>),
    /// Words with a synonym to pick among others.
    Questions(Vec<Question>),
}

#[derive(Clone, Debug, Serialize)]
pub struct Agreement {
    pub measure: &'static str,
    /// `spearman` for pairs, and `accuracy` for questions.
    pub statistic: &'static str,
    pub items: usize,
    /// The pairs that the resource has, or the questions whose word and some answer it has.
    pub covered: usize,
    /// A missing pair gets the median score, and a missing question a random answer.
    pub on_all: Option<f64>,
    pub on_covered: Option<f64>,
}

impl Judgements {
    /// Whether a file begins as one that [`Judgements::read`] reads.
    pub fn is_in(path: &Path) -> bool {
        let mut line = String::new();
        let input = path.is_file().then(|| Input::open(path).ok()).flatten();
        input.is_some_and(|input| {
            std::io::Read::take(input.reader, 1 << 16).read_line(&mut line).is_ok()
        }) && (line.to_lowercase().starts_with("word_1\t")
            || serde_json::from_str::<Question>(&line).is_ok())
    }

    /// Reads SuperLim's layouts: TSV with two words first and the score last, under a header; or
    /// JSON Lines with `item`, `candidate_answers` and `label`.
    pub fn read(input: Input) -> Result<Self> {
        let (name, mut pairs, mut questions) = (input.name.clone(), Vec::new(), Vec::new());
        let mut is_first = true;
        input.rows(|line| {
            if line.trim_start().starts_with('{') {
                let question: Question = serde_json::from_str(line).map_err(|e| e.to_string())?;
                if question.label >= question.candidate_answers.len() {
                    return Err("the label is past the last answer".into());
                }
                questions.push(question);
                return Ok(());
            }
            let expected = "expected two words and a score, with tabs between";
            let [a, b, .., score] = Vec::from_iter(line.trim().split('\t'))[..] else {
                return Err(expected.into());
            };
            let may_be_header = std::mem::take(&mut is_first);
            match score.trim().replace(',', ".").parse::<f64>().ok().filter(|s| s.is_finite()) {
                Some(score) => pairs.push((a.to_owned(), b.to_owned(), score)),
                None if may_be_header => {}
                None => return Err(expected.into()),
            }
            Ok(())
        })?;
        match (pairs.is_empty(), questions.is_empty()) {
            (false, true) => Ok(Self::Pairs(pairs)),
            (true, false) => Ok(Self::Questions(questions)),
            _ => Err(Error::invalid(format!("{name} must hold either word pairs or questions"))),
        }
    }

    pub fn agreement(&self, similarity: &Similarity, measure: Measure) -> Agreement {
        let score =
            |a: &str, b: &str| Some(f64::from(similarity.between(a, b, measure)?.similarity));
        let (statistic, items, covered, on_all, on_covered) = match self {
            Self::Pairs(pairs) => {
                let scored = Vec::from_iter(pairs.iter().map(|(a, b, gold)| (score(a, b), *gold)));
                let mut known = Vec::from_iter(scored.iter().filter_map(|s| Some((s.0?, s.1))));
                known.sort_by(|a, b| a.0.total_cmp(&b.0));
                let median = known.get(known.len() / 2).map_or(0.0, |middle| middle.0);
                let all = Vec::from_iter(scored.iter().map(|s| (s.0.unwrap_or(median), s.1)));
                ("spearman", pairs.len(), known.len(), spearman(&all), spearman(&known))
            }
            Self::Questions(questions) => {
                let (mut all, mut known, mut covered) = (0.0, 0.0, 0);
                for Question { item, candidate_answers, label } in questions {
                    let scores = Vec::from_iter(candidate_answers.iter().map(|a| score(item, a)));
                    let best = scores.iter().flatten().copied().max_by(f64::total_cmp);
                    // A tie earns what a guess among the tied would.
                    let tied = scores.iter().filter(|&&score| score == best).count();
                    let credit = f64::from(scores[*label] == best) / tied as f64;
                    all += credit;
                    if best.is_some() {
                        (known, covered) = (known + credit, covered + 1);
                    }
                }
                let share = |sum: f64, count: usize| (count > 0).then(|| sum / count as f64);
                let items = questions.len();
                ("accuracy", items, covered, share(all, items), share(known, covered))
            }
        };
        Agreement { measure: measure.name(), statistic, items, covered, on_all, on_covered }
    }
}

/// Ranks around zero; equal values share the mean of theirs.
fn ranks(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sorted = Vec::from_iter(values.enumerate());
    sorted.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (mut ranks, mut below) = (vec![0.0; sorted.len()], 0);
    for equal in sorted.chunk_by(|a, b| a.1 == b.1) {
        let rank = below as f64 + (equal.len() as f64 - sorted.len() as f64) / 2.0;
        equal.iter().for_each(|value| ranks[value.0] = rank);
        below += equal.len();
    }
    ranks
}

fn spearman(pairs: &[(f64, f64)]) -> Option<f64> {
    let (a, b) = (ranks(pairs.iter().map(|p| p.0)), ranks(pairs.iter().map(|p| p.1)));
    let product = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    Some(product(&a, &b) / (product(&a, &a) * product(&b, &b)).sqrt()).filter(|r| r.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spearman_with_ties_worked_by_hand() {
        // The ranks are 1, 2.5, 2.5, 4 and 1, 3, 2, 4.
        let found = spearman(&[(0.1, 10.0), (0.5, 30.0), (0.5, 20.0), (0.9, 99.0)]).unwrap();
        assert!((found - 4.5 / (4.5f64 * 5.0).sqrt()).abs() < 1e-12);
        assert_eq!(spearman(&[(1.0, 1.0), (1.0, 2.0)]), None);
    }
}
