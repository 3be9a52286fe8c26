//! Measuring suggestions: words are hidden from all classes, and their classes sought.

use std::collections::BTreeMap;
use std::sync::Arc;

use entydig::eval::{Estimate, Outcome, Summary};
use entydig::lexicon::{SenseId, fold};
use entydig::store::{key, pair};
use entydig::{Error, Model, Result};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Subject, SuggestOptions, Suggester};
use crate::link::Trained;
use crate::{Entry, LinkMethod, LinkOptions, Linker, Status, Thesaurus};

/// How often a method finds a class that a hidden sense was in.
#[derive(Clone, Debug, Serialize)]
pub struct HeldOut {
    pub method: &'static str,
    pub top_1: Estimate,
    pub top_5: Estimate,
    /// That of the first class's probability; see [`Summary::calibration_error`].
    pub calibration_error: f64,
    /// Where the first class is right, how often its paragraph is too.
    pub paragraph: Option<Estimate>,
}

impl HeldOut {
    /// `ranked` has each sense's best classes, with their probabilities.
    fn of(method: &'static str, ranked: &[Vec<(usize, f32)>], homes: &[Vec<&Entry>]) -> Self {
        let outcomes = |top: usize| {
            Vec::from_iter(ranked.iter().zip(homes).map(|(ranked, homes)| Outcome {
                pos: "",
                gold: String::new(),
                right: ranked.iter().take(top).any(|r| homes.iter().any(|e| e.class_index == r.0)),
                confidence: ranked.first().map(|best| best.1),
            }))
        };
        let Summary { accuracy: top_1, calibration_error, .. } = Summary::of(&outcomes(1));
        let top_5 = Summary::of(&outcomes(5)).accuracy;
        Self { method, top_1, top_5, calibration_error, paragraph: None }
    }
}

/// Hides a tenth of the unambiguous lemmas, drawn by `seed`, and ranks the classes for each with the
/// paper's classifier and with [`Suggester`].
pub fn held_out(model: Model, thesaurus: Thesaurus, seed: u64) -> Result<[HeldOut; 2]> {
    let (model, thesaurus) = (Arc::new(model), Arc::new(thesaurus));
    let whole = Linker::unranked(model.clone(), thesaurus.clone(), true);
    let mut hidden = BTreeMap::<SenseId, Vec<&Entry>>::new();
    for (entry, link) in thesaurus.entries().iter().zip(whole.links()) {
        let is_sole =
            link.status == Status::Unambiguous || (link.is_settled() && link.candidates.len() == 1);
        let drawn = |&sense| pair(seed, key(model.lexicon().sense_name(sense))).is_multiple_of(10);
        if is_sole && drawn(&link.senses[0]) {
            hidden.entry(link.senses[0]).or_default().push(entry);
        }
    }
    if hidden.is_empty() {
        return Err(Error::invalid(format!("{} has too few words to hide any", thesaurus.name)));
    }
    // Nothing is left that names a hidden word or could be linked to its sense.
    let words = FxHashSet::from_iter(hidden.values().flatten().map(|entry| fold(&entry.word)));
    let kept = thesaurus.entries().iter().zip(whole.links()).filter(|(entry, link)| {
        let mut senses = link.senses.iter().chain(link.candidates.iter().map(|c| &c.sense));
        !words.contains(&fold(&entry.word)) && !senses.any(|sense| hidden.contains_key(sense))
    });
    let kept = Vec::from_iter(kept.map(|kept| kept.0));
    let rest = Thesaurus::from_records(&thesaurus.name, kept.iter().map(|e| e.record.clone()))?;
    let linker = Linker::new(model.clone(), rest, &LinkOptions::default())?;
    let (rest, subjects) = (linker.thesaurus(), hidden.keys().map(|&s| Subject::of(s, &model)));
    let (subjects, homes) = (Vec::from_iter(subjects), Vec::from_iter(hidden.into_values()));
    let original = |class: usize| kept[rest.classes()[class].entries[0]].class_index;

    let options = LinkOptions { method: LinkMethod::Classifier, ..LinkOptions::default() };
    let trained = Trained::new(&model, rest, linker.links(), &options)?;
    let classify = |subject: &Subject| {
        let p = subject.sense.map(|sense| trained.classify(sense)).unwrap_or_default();
        let mut ranked = Vec::from_iter((0..p.len()).map(|class| (original(class), p[class])));
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        Vec::from_iter(ranked.iter().copied().take(5))
    };
    let classified: Vec<_> = subjects.par_iter().map(classify).collect();

    let (mut ranked, mut paragraphs) = (vec![Vec::new(); subjects.len()], Vec::new());
    for found in Suggester::new(&linker)?.suggest(&subjects, SuggestOptions::default()) {
        let (beside, homes) = (kept[found.beside], &homes[found.subject]);
        ranked[found.subject].push((beside.class_index, found.p));
        let mut here = homes.iter().filter(|e| e.class_index == beside.class_index).peekable();
        if found.rank == 1 && here.peek().is_some() && !beside.paragraph.is_empty() {
            paragraphs.push(f64::from(here.any(|entry| entry.neighbours == beside.neighbours)));
        }
    }
    let paragraph = Some(Estimate::of(paragraphs.into_iter())).filter(|found| found.n > 0);
    let own = HeldOut { paragraph, ..HeldOut::of("suggest", &ranked, &homes) };
    Ok([HeldOut::of("classifier", &classified, &homes), own])
}
