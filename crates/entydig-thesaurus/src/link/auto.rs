//! The method `auto`: a softmax over weighted evidence, in rounds. Each round's probabilities say
//! how far each sense is believed as a seed in the next.

use std::sync::{Arc, Mutex, PoisonError};

use entydig::formats::weights;
use entydig::io::Input;
use entydig::score::{Choice, Weights, fit_weights};
use entydig::{Error, Result};
use rayon::prelude::*;

use super::evidence::{Seeds, Target, Worker, columns};
use super::{Link, Linker, Reason, Status, needs_graph};
use crate::Thesaurus;
use crate::evaluation::Gold;
use crate::meaning::Meanings;

const WITH_VECTORS: &str = include_str!("../../learned/link.json");
const WITHOUT_VECTORS: &str = include_str!("../../learned/link-without-vectors.json");

const ROUNDS: usize = 3;
/// A larger class is linked in stretches of this many open entries, which bounds the memory.
const STRETCH: usize = 512;
const MAX_REASONS: usize = 5;
const MIN_LABELLED: usize = 50;

#[derive(Clone)]
pub struct Auto {
    meanings: Meanings,
    /// For each of [`columns`].
    weights: Vec<f32>,
    /// Their caches are worth keeping from one decision to the next.
    idle: Arc<Mutex<Vec<Worker>>>,
}

/// Open entries of one class, and the evidence for them.
struct Stretch {
    seeds: Arc<Seeds>,
    targets: Vec<Target>,
}

impl Stretch {
    /// Each target's evidence in the last round.
    fn choices(&self, weights: &[f32], links: &[Link]) -> Vec<Choice> {
        let (mut beliefs, mut choices) = (self.seeds.beliefs.clone(), Vec::<Choice>::new());
        for _ in 0..ROUNDS {
            for (target, choice) in self.targets.iter().zip(&choices) {
                if links[target.entry].status == Status::Automatic {
                    beliefs[target.own.clone()].copy_from_slice(&choice.probabilities(weights));
                }
            }
            let rows = self.targets.iter().map(|target| target.rows(&self.seeds, &beliefs));
            choices = rows.map(|rows| Choice { rows, gold: 0 }).collect();
        }
        choices
    }
}

impl Auto {
    pub fn new(meanings: Meanings, own: Option<&Weights>) -> Result<Self> {
        let model = meanings.model();
        needs_graph(model, "linking a thesaurus")?;
        let built_in = if model.vectors.is_some() { WITH_VECTORS } else { WITHOUT_VECTORS };
        let built_in = weights::read(Input::text("the built-in weights", built_in))?;
        let named = own.unwrap_or(&built_in);
        if let Some(name) = named.keys().find(|name| columns().all(|column| column != **name)) {
            return Err(Error::invalid(format!("{name} is not among the weights for linking")));
        }
        let weights = columns().map(|name| named.get(&name).copied().unwrap_or_default()).collect();
        Ok(Self { meanings, weights, idle: Arc::default() })
    }

    fn gather(
        &self,
        thesaurus: &Thesaurus,
        members: &[usize],
        seeds: &Seeds,
        places: &[usize],
        links: &[Link],
    ) -> Result<Vec<Target>> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let found = idle().pop();
        let mut worker = found.unwrap_or_else(|| {
            let graph = self.meanings.model().graph.clone().expect("`new` checked");
            Worker::new(self.meanings.clone(), graph)
        });
        let targets = worker.gather(thesaurus, members, seeds, places, links);
        idle().push(worker);
        targets
    }

    /// Calls `each` with a class's open entries, or with the one at the place `only`.
    fn stretches<T: Send>(
        &self,
        thesaurus: &Thesaurus,
        (class, only): (usize, Option<usize>),
        links: &[Link],
        each: impl Fn(Stretch) -> T + Sync,
    ) -> Result<Vec<T>> {
        let members = &thesaurus.classes()[class].entries;
        let seeds = Arc::new(Seeds::new(members, links));
        let places = only.map_or(0..members.len(), |place| place..place + 1);
        let open = Vec::from_iter(places.filter(|&at| links[members[at]].is_open()));
        let stretch = |places: &[usize]| {
            let targets = self.gather(thesaurus, members, &seeds, places, links)?;
            Ok(each(Stretch { seeds: seeds.clone(), targets }))
        };
        open.par_chunks(STRETCH).map(stretch).collect()
    }

    /// Each open entry of a class, with the probabilities of its [`Link::options`].
    pub fn rank_class(
        &self,
        thesaurus: &Thesaurus,
        class: usize,
        links: &[Link],
    ) -> Result<Vec<(usize, Vec<f32>)>> {
        let ranked = self.stretches(thesaurus, (class, None), links, |stretch| {
            let choices = stretch.targets.iter().zip(stretch.choices(&self.weights, links));
            Vec::from_iter(
                choices.map(|(target, c)| (target.entry, c.probabilities(&self.weights))),
            )
        })?;
        Ok(ranked.concat())
    }

    /// [`Linker::reasons`] for a class's open entries, or for the one at a given place.
    pub fn reasons(
        &self,
        thesaurus: &Thesaurus,
        places: (usize, Option<usize>),
        links: &[Link],
    ) -> Result<Vec<(usize, Vec<Vec<Reason>>)>> {
        let members = &thesaurus.classes()[places.0].entries;
        let found = self.stretches(thesaurus, places, links, |Stretch { seeds, targets }| {
            let mut beliefs = seeds.beliefs.clone();
            for (link, place) in members.iter().map(|&entry| &links[entry]).zip(&seeds.places) {
                if link.is_open() && link.status == Status::Automatic {
                    link.candidates.iter().for_each(|c| beliefs[place.start + c.rank] = c.p);
                }
            }
            Vec::from_iter(targets.iter().map(|target| {
                let scores = target.scores_without(&seeds, &beliefs, &self.weights);
                let context = Vec::from_iter(target.context.iter().map(|near| members[near.0]));
                let ranks = links[target.entry].candidates.iter().map(|candidate| candidate.rank);
                (target.entry, ranks.map(|own| strongest(own, &scores, &context)).collect())
            }))
        })?;
        Ok(found.concat())
    }
}

/// The entries whose absence most narrows a candidate's lead over its best rival.
fn strongest(own: usize, scores: &[Vec<f32>], context: &[usize]) -> Vec<Reason> {
    let lead = |without: usize| {
        let rivals = scores.iter().enumerate().filter(|rival| rival.0 != own);
        scores[own][without] - rivals.map(|rival| rival.1[without]).fold(f32::MIN, f32::max)
    };
    let all = lead(context.len());
    let reasons =
        context.iter().enumerate().map(|(at, &entry)| Reason { entry, strength: all - lead(at) });
    let mut reasons = Vec::from_iter(reasons.filter(|reason| reason.strength > 0.02));
    reasons.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    reasons.truncate(MAX_REASONS);
    reasons
}

/// The evidence for the classes that have gold entries.
pub struct Labelled<'a> {
    links: &'a [Link],
    gold: &'a Gold,
    classes: Vec<(usize, Vec<Stretch>)>,
}

impl<'a> Labelled<'a> {
    pub fn new(linker: &'a Linker, gold: &'a Gold) -> Result<Self> {
        let (thesaurus, links) = (linker.thesaurus(), linker.links());
        let auto = Auto::new(linker.meanings().clone(), Some(&Weights::new()))?;
        let labelled = gold.keys().map(|&entry| thesaurus.entries()[entry].class_index);
        let classes = Vec::from_iter(std::collections::BTreeSet::from_iter(labelled));
        let gather =
            |class| Ok((class, auto.stretches(thesaurus, (class, None), links, |own| own)?));
        let classes = classes.into_par_iter().map(gather).collect::<Result<_>>()?;
        Ok(Self { links, gold, classes })
    }

    /// The gold entries whose sense is a candidate, in the classes that `keep` picks by number.
    fn choices(
        &self,
        weights: &[f32],
        keep: impl Fn(usize) -> bool + Sync,
    ) -> Vec<(usize, Choice)> {
        let kept = self.classes.par_iter().enumerate().filter(|class| keep(class.0));
        let choices = kept.flat_map_iter(|class| &class.1.1).flat_map_iter(|stretch| {
            let choices = stretch.targets.iter().zip(stretch.choices(weights, self.links));
            choices.filter_map(|(&Target { entry, .. }, Choice { rows, .. })| {
                let right = self.gold.get(&entry)?;
                let gold = self.links[entry].options().iter().position(|s| right.contains(s))?;
                Some((entry, Choice { rows, gold }))
            })
        });
        choices.collect()
    }

    /// The seeds depend on the weights, so the first fit has even seeds and the next its own.
    fn fit(&self, keep: impl Fn(usize) -> bool + Sync) -> Result<Vec<f32>> {
        let start = vec![0.0; columns().count()];
        (0..2).try_fold(start.clone(), |weights, _| {
            let choices = self.choices(&weights, &keep);
            if choices.len() < MIN_LABELLED {
                return Err(Error::invalid(format!(
                    "fitting weights takes {MIN_LABELLED} labelled, ambiguous entries; found {}",
                    choices.len()
                )));
            }
            Ok(fit_weights(&Vec::from_iter(choices.iter().map(|choice| &choice.1)), &start))
        })
    }

    /// The links, with each gold entry ranked by weights that were fitted without its class.
    pub fn cross_validate(&self, folds: usize) -> Result<Vec<Link>> {
        let mut links = self.links.to_vec();
        for fold in 0..folds {
            let weights = self.fit(|class| class % folds != fold)?;
            for (entry, choice) in self.choices(&weights, |class| class % folds == fold) {
                links[entry].set_probabilities(&choice.probabilities(&weights));
            }
        }
        Ok(links)
    }
}

/// The weights of the method `auto` that suit the gold entries best.
pub fn fit(linker: &Linker, gold: &Gold) -> Result<Weights> {
    let labelled = Labelled::new(linker, gold)?;
    let weights = labelled.fit(|_| true)?;
    let weights = weights.into_iter().map(|w| (w * 1000.0).round() / 1000.0);
    Ok(columns().zip(weights).filter(|named| named.1 != 0.0).collect())
}
