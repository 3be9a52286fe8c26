//! People's judgements of similarity, as in SuperSim and SweSAT, and how well a measure agrees.

use std::io::Read;
use std::path::Path;

use entydig::io::{Input, extension};
use entydig::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{Measure, Similarity};
use crate::formats::{Content, HEADER_WITHIN, Row, clean, column};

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
    /// Whether a file is named or begins as one that [`Judgements::read`] reads.
    pub fn is_in(path: &Path) -> bool {
        let mut head = Vec::new();
        let input = path.is_file().then(|| Input::open(path).ok()).flatten();
        input.map(|input| input.reader.take(1 << 16).read_to_end(&mut head));
        let head = String::from_utf8_lossy(&head);
        let line = head.trim_start().split(['\r', '\n']).next().unwrap_or_default();
        // No sense-annotated corpus is a table.
        matches!(extension(path).as_str(), "tsv" | "csv" | "xlsx" | "xls" | "ods")
            || line.trim_start_matches('"').to_lowercase().starts_with("word_1")
            || serde_json::from_str::<Question>(line).is_ok()
    }

    /// Reads SuperLim's layouts: a table of two words and a score, or JSON Lines with `item`,
    /// `candidate_answers` and `label`.
    pub fn read(input: Input) -> Result<Self> {
        let name = &input.name.clone();
        match Content::read(input)? {
            Content::Text(text, _) if text.trim_start().starts_with('{') => {
                questions(Input::text(name, text)).map(Self::Questions)
            }
            content => pairs(name, &content.rows(name, is_pairs)?).map(Self::Pairs),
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

fn questions(input: Input) -> Result<Vec<Question>> {
    let mut questions = Vec::new();
    input.rows(|line| {
        let question: Question = serde_json::from_str(line).map_err(|e| e.to_string())?;
        if question.label >= question.candidate_answers.len() {
            return Err("the label is past the last answer".into());
        }
        questions.push(question);
        Ok(())
    })?;
    Ok(questions)
}

/// The columns of the two words and the score, if `row` is a header that names the words.
fn named_columns(row: &Row) -> Option<[usize; 3]> {
    let find = |names: &[&str]| names.iter().find_map(|name| column(row, name));
    let (first, second) = (find(&["word_1", "word1"])?, find(&["word_2", "word2"])?);
    let score = find(&["label", "score"]).or_else(|| last_column(row))?;
    Some([first, second, score])
}

fn last_column(row: &Row) -> Option<usize> {
    row.cells.iter().rposition(|cell| !cell.trim().is_empty())
}

fn pair(row: &Row, columns: [usize; 3]) -> Option<(String, String, f64)> {
    let [first, second, score] = columns.map(|at| clean(row.cell(at)));
    let score = score.replace(',', ".").parse::<f64>().ok().filter(|score| score.is_finite())?;
    (!first.is_empty() && !second.is_empty()).then_some((first, second, score))
}

/// Where the pairs start, and their columns. Without names, the words come first and the score last.
fn layout(rows: &[Row]) -> Option<(usize, [usize; 3])> {
    let named = |(at, row)| Some((at + 1, named_columns(row)?));
    let unnamed = |(at, row)| {
        let columns = [0, 1, last_column(row).filter(|&last| last > 1)?];
        pair(row, columns).map(|_| (at, columns))
    };
    let top = || rows.iter().take(HEADER_WITHIN).enumerate();
    top().find_map(named).or_else(|| top().find_map(unnamed))
}

fn is_pairs(rows: &[Row]) -> bool {
    layout(rows).is_some()
}

fn pairs(name: &str, rows: &[Row]) -> Result<Vec<(String, String, f64)>> {
    let none =
        || Error::invalid(format!("{name} has no word pairs: rows of two words and a score"));
    let (start, columns) = layout(rows).filter(|found| found.0 < rows.len()).ok_or_else(none)?;
    let is_data = |row: &&Row| last_column(row).is_some() && named_columns(row).is_none();
    let read = |row: &Row| {
        let expected = format!("expected two words, and a number in column {}", columns[2] + 1);
        pair(row, columns).ok_or_else(|| Error::line(name, row.line, expected))
    };
    rows[start..].iter().filter(is_data).map(read).collect()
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
