//! Checking written profiles against a model.

use crate::formats::profiles::{LemmaEntry, ProfileFile};
use crate::lexicon::{LemmaId, Lexicon, Reading, fold};
use crate::profile::ProfileSet;
use crate::text::{Given, Passage};
use crate::{Error, Method, Model, Options, Result, Tagger};

/// Each example is scored by a model that lacks this fraction of them, itself included.
const FOLDS: usize = 6;

/// What is wrong in a file: unknown ids, shares that do not add up, and forms of other words.
pub fn faults(file: &ProfileFile, model: &Model) -> Vec<Error> {
    let (mut found, lexicon) = (Vec::new(), model.lexicon());
    for entry in &file.lemmas {
        let mut fault = |line, message| found.push(Error::line(&file.name, line, message));
        match lexicon.lemma(&entry.spelling, entry.pos) {
            Some(lemma) => check_lemma(entry, lemma, lexicon, &mut fault),
            None => fault(
                entry.line,
                format!("the model has no lemma {} {}", entry.spelling, entry.pos.code()),
            ),
        }
    }
    found
}

fn check_lemma(
    entry: &LemmaEntry,
    lemma: LemmaId,
    lexicon: &Lexicon,
    fault: &mut impl FnMut(u64, String),
) {
    let own = |id: &str| lexicon.sense(id).filter(|sense| lexicon.senses_of(lemma).contains(sense));
    let inflects = |form: &str, id: &str| {
        let mut readings = lexicon.readings(&fold(form)).iter().filter(|r| r.is(Reading::WORD));
        own(id).is_some_and(|sense| {
            readings.any(|r| lexicon.lemgram_senses(r.lemgram).contains(&sense))
        })
    };
    for table in &entry.tables {
        for id in &table.senses {
            if let Some(form) = table.forms.iter().find(|form| !inflects(form, id)) {
                fault(table.line, format!("{form} is not a form of {id}"));
            }
        }
    }
    for (at, sense) in entry.senses.iter().enumerate() {
        let id = &sense.id;
        if own(id).is_none() {
            fault(sense.line, format!("{id} is not a sense of {}", entry.spelling));
            continue;
        }
        if entry.senses[..at].iter().any(|earlier| earlier.id == *id) {
            fault(sense.line, format!("{id} has two profiles"));
        }
        for (line, example) in &sense.examples {
            let form = &example.text[example.target.clone()];
            if !inflects(form, id) {
                fault(*line, format!("{form} is not a form of {id}"));
            }
        }
    }
    let shares = Vec::from_iter(entry.senses.iter().filter_map(|sense| sense.share));
    let total: f32 = shares.iter().sum();
    if total > 100.5 || (total < 99.5 && shares.len() == lexicon.senses_of(lemma).len()) {
        fault(entry.line, format!("the shares sum to {total}%"));
    }
}

/// The examples that the other examples and the cues give to a sibling sense, with at least the
/// probability `limit`. Shares are left out, or every rare sense's examples would be listed.
pub fn confusions(files: &[ProfileFile], model: &Model, limit: f32) -> Result<Vec<Error>> {
    let (mut all, mut found) = (ProfileSet::default(), Vec::new());
    files.iter().try_for_each(|file| file.add_to(&mut all, model.lexicon()))?;
    let mut model = model.clone();
    model
        .weights
        .retain(|name, _| !["share", "first", "degree"].iter().any(|prior| name.ends_with(prior)));
    for fold in 0..FOLDS {
        let (mut set, mut held_out) = (all.clone(), Vec::new());
        for (file, entry) in
            files.iter().flat_map(|file| file.lemmas.iter().map(move |entry| (file, entry)))
        {
            for sense in &entry.senses {
                let mut profile =
                    model.lexicon().sense(&sense.id).and_then(|id| set.senses.get_mut(&id));
                for (line, example) in sense.examples.iter().skip(fold).step_by(FOLDS) {
                    profile
                        .iter_mut()
                        .for_each(|profile| profile.examples.retain(|other| other != example));
                    held_out.push((&file.name, *line, entry, &sense.id, example));
                }
            }
        }
        model.set_profiles(&set)?;
        let (mut tagger, mut passages) =
            (Tagger::new(model.clone(), Method::Auto, Options::default())?, [Passage::default()]);
        for (file, line, entry, id, example) in held_out {
            let given = Given {
                lemma: Some(&entry.spelling),
                pos: Some(entry.pos),
                senses: None,
                target: true,
            };
            passages[0].read_with(&example.text, [(example.target.clone(), given)]);
            tagger.tag(&mut passages)?;
            let best = passages[0]
                .targets()
                .find_map(|at| passages[0].token(at, model.lexicon()).senses().next());
            if let Some((sibling, p)) = best.filter(|&(best, p)| best != id && p >= limit) {
                found.push((
                    file,
                    line,
                    format!("{id} scores as {sibling} ({p:.2}): {}", example.marked()),
                ));
            }
        }
    }
    found.sort();
    Ok(found.into_iter().map(|(file, line, message)| Error::line(file, line, message)).collect())
}
