//! Fitting a method's weights to corpora.

use super::{Corpus, Estimate};
use crate::score::{Batch, Choice, Weights, fit_weights};
use crate::store::key;
use crate::{Error, Result, Tagger};

const FOLDS: u64 = 5;
const MIN_INSTANCES: usize = 50;
/// Where fitting starts for evidence that corpora with given lemmas say little about: a lemma's
/// prior is a log probability already, and a wrong inflection all but rules a sense out.
const STARTS: [(&str, f32); 2] = [("lemma", 1.0), ("inflection", 3.0)];

pub struct Tuning {
    pub weights: Weights,
    /// Each stage's accuracy and mean log loss, cross-validated by lemma.
    pub stages: Vec<(Estimate, f64)>,
}

/// Fits the weights of the tagger's ensemble, on the instances whose gold sense is a candidate.
pub fn tune(tagger: &mut Tagger, corpora: &[Corpus]) -> Result<Tuning> {
    let (width, mut choices) = (tagger.ensemble.columns().count(), Vec::new());
    for item in corpora.iter().flat_map(|corpus| &corpus.items) {
        let mut passages = [item.passage.clone()];
        tagger.analyse(&mut passages[0]);
        for (token, ids) in &item.gold {
            let lexicon = tagger.lexicon();
            let candidates = passages[0].senses(*token);
            let is_gold = |name: &str| ids.iter().any(|id| id == name);
            let gold = candidates.iter().position(|c| is_gold(lexicon.sense_name(c.sense)));
            let Some(gold) = gold.filter(|_| candidates.len() > 1) else { continue };
            let fold = key(lexicon.spelling(candidates[gold].lemma)) % FOLDS;
            let mut batch = Batch::default();
            tagger.add_instance(&passages, 0, *token, &mut batch);
            let rows = tagger.ensemble.evidence(&passages, &batch)?.chunks(width).map(Vec::from);
            choices.push((fold, Choice { rows: rows.collect(), gold }));
        }
    }
    if choices.len() < MIN_INSTANCES {
        return Err(Error::invalid(format!(
            "fitting weights takes {MIN_INSTANCES} labelled, ambiguous words; found {}",
            choices.len()
        )));
    }

    let mut tuning = Tuning { weights: Weights::new(), stages: Vec::new() };
    for stage in 0..tagger.ensemble.stages.len() {
        let names = Vec::from_iter(tagger.ensemble.weight_names(stage));
        let start = |column| STARTS.iter().find(|s| s.0 == column).map_or(0.0, |s| s.1);
        let start = Vec::from_iter(tagger.ensemble.columns().take(names.len()).map(start));
        let without = |fold| {
            fit_weights(
                &Vec::from_iter(choices.iter().filter(|c| c.0 != fold).map(|c| &c.1)),
                &start,
            )
        };
        let held_out = Vec::from_iter((0..FOLDS).map(without));
        let mut loss = 0.0;
        let accuracy = Estimate::of(choices.iter().map(|(fold, choice)| {
            let p = choice.probabilities(&held_out[*fold as usize]);
            loss -= f64::from(p[choice.gold].max(1e-9).ln());
            f64::from(p.iter().all(|&other| other <= p[choice.gold]))
        }));
        tuning.stages.push((accuracy, loss / choices.len() as f64));
        let rounded = without(FOLDS).into_iter().map(|weight| (weight * 1000.0).round() / 1000.0);
        tuning.weights.extend(names.into_iter().zip(rounded));
    }
    Ok(tuning)
}
