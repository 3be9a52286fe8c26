//! The method `auto`: a softmax over weighted evidence, in rounds. Each round's probabilities say
//! how far each sense is believed as a seed in the next.

use std::sync::{Arc, Mutex, PoisonError};

use entydig::formats::weights;
use entydig::io::Input;
use entydig::score::{Choice, Weights, fit_weights};
use entydig::{Error, Model, Result};
use entydig_math::simd::dot;
use rayon::prelude::*;

use super::evidence::{Seeds, Target, Worker, columns};
use super::{Link, Linker, Reason, Status, needs_graph};
use crate::Thesaurus;
use crate::evaluation::Gold;

const WITH_VECTORS: &str = include_str!("../../learned/link.json");
const WITHOUT_VECTORS: &str = include_str!("../../learned/link-without-vectors.json");

const ROUNDS: usize = 3;
/// A larger class is linked in stretches of this many open entries, which bounds the memory.
const STRETCH: usize = 512;
const MAX_REASONS: usize = 5;
const MIN_LABELLED: usize = 50;

#[derive(Clone)]
pub struct Auto {
    model: Arc<Model>,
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
            let rows = self.targets.iter().map(|target| target.rows(&self.seeds, &beliefs, None));
            choices = rows.map(|rows| Choice { rows, gold: 0 }).collect();
        }
        choices
    }
}

impl Auto {
    pub fn new(model: Arc<Model>, own: Option<&Weights>) -> Result<Self> {
        needs_graph(&model, "linking a thesaurus")?;
        let built_in = if model.vectors.is_some() { WITH_VECTORS } else { WITHOUT_VECTORS };
        let built_in = weights::read(Input::text("the built-in weights", built_in))?;
        let named = own.unwrap_or(&built_in);
        if let Some(name) = named.keys().find(|name| columns().all(|column| column != **name)) {
            return Err(Error::invalid(format!("{name} is not among the weights for linking")));
        }
        let weights = columns().map(|name| named.get(&name).copied().unwrap_or_default()).collect();
        Ok(Self { model, weights, idle: Arc::default() })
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
            Worker::new(self.model.clone(), self.model.graph.clone().expect("`new` checked"))
        });
        let targets = worker.gather(thesaurus, members, seeds, places, links);
        idle().push(worker);
        targets
    }

    fn stretches<T: Send>(
        &self,
        thesaurus: &Thesaurus,
        class: usize,
        links: &[Link],
        each: impl Fn(Stretch) -> T + Sync,
    ) -> Result<Vec<T>> {
        let members = &thesaurus.classes()[class].entries;
        let seeds = Arc::new(Seeds::new(members, links));
        let open = Vec::from_iter((0..members.len()).filter(|&at| links[members[at]].is_open()));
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
        let ranked = self.stretches(thesaurus, class, links, |stretch| {
            let choices = stretch.targets.iter().zip(stretch.choices(&self.weights, links));
            Vec::from_iter(
                choices.map(|(target, c)| (target.entry, c.probabilities(&self.weights))),
            )
        })?;
        Ok(ranked.concat())
    }

    /// See [`Linker::reasons`].
    pub fn reasons(
        &self,
        thesaurus: &Thesaurus,
        at: usize,
        links: &[Link],
    ) -> Result<Vec<Vec<Reason>>> {
        let entry = &thesaurus.entries()[at];
        let members = &thesaurus.classes()[entry.class_index].entries;
        let seeds = Seeds::new(members, links);
        let mut beliefs = seeds.beliefs.clone();
        for (link, place) in members.iter().map(|&entry| &links[entry]).zip(&seeds.places) {
            if link.is_open() && link.status == Status::Automatic {
                link.candidates.iter().for_each(|c| beliefs[place.start + c.rank] = c.p);
            }
        }
        let target = self.gather(thesaurus, members, &seeds, &[entry.position], links)?.remove(0);
        let log_odds = |hidden| {
            let rows = target.rows(&seeds, &beliefs, hidden);
            let scores = Vec::from_iter(rows.iter().map(|row| dot(row, &self.weights)));
            let rivals = |own| scores.iter().enumerate().filter(move |rival| rival.0 != own);
            let best = |own| rivals(own).map(|rival| *rival.1).fold(f32::MIN, f32::max);
            Vec::from_iter(scores.iter().enumerate().map(|(own, score)| score - best(own)))
        };
        let all = log_odds(None);
        let without = Vec::from_iter(target.context.iter().map(|c| (c.0, log_odds(Some(c.0)))));
        let reasons = links[at].candidates.iter().map(|candidate| {
            let reason = |(place, odds): &(usize, Vec<f32>)| Reason {
                entry: members[*place],
                strength: all[candidate.rank] - odds[candidate.rank],
            };
            let mut reasons =
                Vec::from_iter(without.iter().map(reason).filter(|r| r.strength > 0.02));
            reasons.sort_by(|a, b| b.strength.total_cmp(&a.strength));
            reasons.truncate(MAX_REASONS);
            reasons
        });
        Ok(reasons.collect())
    }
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
        let auto = Auto::new(linker.model().clone(), Some(&Weights::new()))?;
        let labelled = gold.keys().map(|&entry| thesaurus.entries()[entry].class_index);
        let classes = Vec::from_iter(std::collections::BTreeSet::from_iter(labelled));
        let gather = |class| Ok((class, auto.stretches(thesaurus, class, links, |own| own)?));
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
