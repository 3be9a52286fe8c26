//! The senses that a class's entries may have, and how far each is believed.

use std::ops::Range;

use entydig::lexicon::SenseId;

use super::{Link, Status};

pub struct Seeds {
    pub senses: Vec<SenseId>,
    /// How far each is believed before any is ranked.
    pub beliefs: Vec<f32>,
    /// Those of each place in the class; an open entry's candidates come first.
    pub places: Vec<Range<usize>>,
}

impl Seeds {
    pub fn new(members: &[usize], links: &[Link]) -> Self {
        let mut seeds = Self { senses: Vec::new(), beliefs: Vec::new(), places: Vec::new() };
        for link in members.iter().map(|&entry| &links[entry]) {
            let (start, mut own) = (seeds.senses.len(), link.options());
            own.retain(|_| link.is_open());
            own.extend(Vec::from_iter(link.senses.iter().filter(|sense| !own.contains(sense))));
            seeds.beliefs.extend(own.iter().map(|sense| match link.status {
                Status::Automatic if link.is_open() => (own.len() as f32).recip(),
                _ if link.senses.contains(sense) => link.probability.unwrap_or(1.0),
                _ => 0.0,
            }));
            seeds.senses.extend(own);
            seeds.places.push(start..seeds.senses.len());
        }
        seeds
    }

    /// The candidates of an open entry at a place, in the lexicon's order.
    pub fn own(&self, place: usize, link: &Link) -> Range<usize> {
        self.places[place].start..self.places[place].start + link.candidates.len()
    }
}
