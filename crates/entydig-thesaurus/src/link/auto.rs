//! The method `auto`: a softmax over weighted evidence, in rounds. Each round's probabilities say
//! how far each sense is believed as a seed in the next.

use std::sync::{Arc, Mutex, PoisonError};

use entydig::formats::weights;
use entydig::io::Input;
use entydig::score::{Choice, Weights};
use entydig::{Error, Result};
use entydig_math::simd::dot;
use rayon::prelude::*;

use super::evidence::{self, Target, Worker};
use super::field::{self, Census, Field};
use super::seeds::Seeds;
use super::{Link, Reason, Status, needs_graph};
use crate::Thesaurus;
use crate::meaning::Meanings;

const WITH_VECTORS: &str = include_str!("../../learned/link.json");
const WITHOUT_VECTORS: &str = include_str!("../../learned/link-without-vectors.json");
const FIELDS: &str = include_str!("../../learned/link-fields.json");

const ROUNDS: usize = 3;
/// A larger class is linked in stretches of this many open entries, which bounds the memory.
const STRETCH: usize = 512;
const MAX_REASONS: usize = 5;

/// An entry has evidence in either the first or the last of these, as its class is a field or not.
pub fn columns() -> impl Iterator<Item = String> {
    field::COLUMNS.into_iter().map(String::from).chain(evidence::columns())
}

#[derive(Clone)]
pub struct Auto {
    meanings: Meanings,
    census: Arc<Census>,
    /// For each of [`columns`].
    pub weights: Vec<f32>,
    /// Their caches are worth keeping from one decision to the next.
    idle: Arc<Mutex<Vec<Worker>>>,
}

/// Open entries of one class, and the evidence for them.
pub struct Stretch {
    seeds: Arc<Seeds>,
    /// The entries, each with its place in the class.
    pub entries: Vec<(usize, usize)>,
    evidence: Evidence,
}

enum Evidence {
    Field(Arc<Field>),
    List(Vec<Target>),
}

impl Stretch {
    /// Each entry's evidence in the last round.
    pub fn choices(&self, weights: &[f32], links: &[Link]) -> Vec<Choice> {
        let seeds = &*self.seeds;
        let own = |&(entry, place): &(usize, usize)| seeds.own(place, &links[entry]);
        let targets = match &self.evidence {
            Evidence::List(targets) => targets,
            Evidence::Field(field) => {
                let choice = |entry| {
                    let senses = &seeds.senses[own(entry)];
                    let rows = senses.iter().map(|&sense| {
                        let mut row = field.row(sense, senses, &[]).to_vec();
                        row.resize(weights.len(), 0.0);
                        row
                    });
                    Choice { rows: rows.collect(), gold: 0 }
                };
                return self.entries.iter().map(choice).collect();
            }
        };
        let (mut beliefs, mut choices) = (seeds.beliefs.clone(), Vec::<Choice>::new());
        for _ in 0..ROUNDS {
            for (entry, choice) in self.entries.iter().zip(&choices) {
                if links[entry.0].status == Status::Automatic {
                    beliefs[own(entry)].copy_from_slice(&choice.probabilities(weights));
                }
            }
            let choice = |target: &Target| {
                let rows = target.rows(seeds, &beliefs);
                let rows = rows.map(|row| field::Row::default().into_iter().chain(row).collect());
                Choice { rows: rows.collect(), gold: 0 }
            };
            choices = targets.iter().map(choice).collect();
        }
        choices
    }

    /// The places that may speak for the `at`th entry's candidates, and each candidate's score
    /// without the senses at each of them, and last with all.
    fn scores_without(
        &self,
        at: usize,
        links: &[Link],
        beliefs: &[f32],
        weights: &[f32],
    ) -> (Vec<usize>, Vec<Vec<f32>>) {
        let (seeds, (entry, place)) = (&*self.seeds, self.entries[at]);
        let (of_field, of_list) = weights.split_at(field::COLUMNS.len());
        match &self.evidence {
            Evidence::List(targets) => {
                let places = targets[at].context.iter().map(|near| near.0).collect();
                (places, targets[at].scores_without(seeds, beliefs, of_list))
            }
            Evidence::Field(field) => {
                let own = &seeds.senses[seeds.own(place, &links[entry])];
                let senses = |place: usize| &seeds.senses[seeds.places[place].clone()];
                let mut places = Vec::from_iter(own.iter().flat_map(|&sense| field.kin(sense)));
                places.retain(|&place| senses(place).iter().all(|sense| !own.contains(sense)));
                places.sort_unstable();
                places.dedup();
                let scores = |&sense| {
                    let others = places.iter().map(|&place| senses(place)).chain([&[][..]]);
                    others.map(|of| dot(&field.row(sense, own, of), of_field)).collect()
                };
                let scores = own.iter().map(scores).collect();
                (places, scores)
            }
        }
    }
}

impl Auto {
    pub fn new(meanings: Meanings, own: Option<&Weights>) -> Result<Self> {
        let model = meanings.model();
        needs_graph(model, "linking a thesaurus")?;
        let built_in = if model.vectors.is_some() { WITH_VECTORS } else { WITHOUT_VECTORS };
        let read = |text| weights::read(Input::text("the built-in weights", text));
        let mut named = read(FIELDS)?;
        named.extend(own.cloned().map_or_else(|| read(built_in), Ok)?);
        if let Some(name) = named.keys().find(|name| columns().all(|column| column != **name)) {
            return Err(Error::invalid(format!("{name} is not among the weights for linking")));
        }
        let weights = columns().map(|name| named.get(&name).copied().unwrap_or_default()).collect();
        let graph = model.graph.clone().expect("it was just checked");
        let census = Arc::new(Census::new(model.clone(), graph));
        Ok(Self { meanings, census, weights, idle: Arc::default() })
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
    pub fn stretches<T: Send>(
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
        let field = Field::new(&self.census, &seeds).map(Arc::new);
        let stretch = |places: &[usize]| {
            let evidence = match &field {
                Some(field) => Evidence::Field(field.clone()),
                None => Evidence::List(self.gather(thesaurus, members, &seeds, places, links)?),
            };
            let entries = places.iter().map(|&place| (members[place], place)).collect();
            Ok(each(Stretch { seeds: seeds.clone(), entries, evidence }))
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
            let choices = stretch.entries.iter().zip(stretch.choices(&self.weights, links));
            Vec::from_iter(choices.map(|(entry, c)| (entry.0, c.probabilities(&self.weights))))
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
        let found = self.stretches(thesaurus, places, links, |stretch| {
            let seeds = &stretch.seeds;
            let mut beliefs = seeds.beliefs.clone();
            for (link, place) in members.iter().map(|&entry| &links[entry]).zip(&seeds.places) {
                if link.is_open() && link.status == Status::Automatic {
                    link.candidates.iter().for_each(|c| beliefs[place.start + c.rank] = c.p);
                }
            }
            Vec::from_iter(stretch.entries.iter().enumerate().map(|(at, &(entry, _))| {
                let (places, scores) = stretch.scores_without(at, links, &beliefs, &self.weights);
                let context = Vec::from_iter(places.into_iter().map(|place| members[place]));
                let ranks = links[entry].candidates.iter().map(|candidate| candidate.rank);
                (entry, ranks.map(|own| strongest(own, &scores, &context)).collect())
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
