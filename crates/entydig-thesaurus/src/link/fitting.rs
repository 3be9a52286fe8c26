//! Fitting the weights of the method `auto` to gold entries.

use entydig::score::{Choice, Weights, fit_weights};
use entydig::{Error, Result};
use rayon::prelude::*;

use super::auto::{Auto, Stretch, columns};
use super::{Link, Linker, field};
use crate::evaluation::Gold;

const MIN_LABELLED: usize = 50;

/// The evidence for the classes that have gold entries.
pub struct Labelled<'a> {
    links: &'a [Link],
    gold: &'a Gold,
    built_in: Vec<f32>,
    classes: Vec<(usize, Vec<Stretch>)>,
}

impl<'a> Labelled<'a> {
    pub fn new(linker: &'a Linker, gold: &'a Gold) -> Result<Self> {
        let (thesaurus, links) = (linker.thesaurus(), linker.links());
        let auto = Auto::new(linker.meanings().clone(), None)?;
        let labelled = gold.keys().map(|&entry| thesaurus.entries()[entry].class_index);
        let classes = Vec::from_iter(std::collections::BTreeSet::from_iter(labelled));
        let gather =
            |class| Ok((class, auto.stretches(thesaurus, (class, None), links, |own| own)?));
        let classes = classes.into_par_iter().map(gather).collect::<Result<_>>()?;
        Ok(Self { links, gold, built_in: auto.weights, classes })
    }

    /// The gold entries whose sense is a candidate, in the classes that `keep` picks by number.
    fn choices(
        &self,
        weights: &[f32],
        keep: impl Fn(usize) -> bool + Sync,
    ) -> Vec<(usize, Choice)> {
        let kept = self.classes.par_iter().enumerate().filter(|class| keep(class.0));
        let choices = kept.flat_map_iter(|class| &class.1.1).flat_map_iter(|stretch| {
            let choices = stretch.entries.iter().zip(stretch.choices(weights, self.links));
            choices.filter_map(|(&(entry, _), Choice { rows, .. })| {
                let right = self.gold.get(&entry)?;
                let gold = self.links[entry].options().iter().position(|s| right.contains(s))?;
                Some((entry, Choice { rows, gold }))
            })
        });
        choices.collect()
    }

    /// The seeds depend on the weights, so the first fit has even seeds and the next its own.
    fn fit(&self, keep: impl Fn(usize) -> bool + Sync) -> Result<Vec<f32>> {
        // Few classes of a thesaurus are fields, too few to fit their weights from nothing.
        let mut start = self.built_in.clone();
        start[field::COLUMNS.len()..].fill(0.0);
        (0..2).try_fold(start.clone(), |weights, _| {
            let choices = self.choices(&weights, &keep);
            if choices.len() < MIN_LABELLED {
                return Err(Error::invalid(format!(
                    "fitting weights takes {MIN_LABELLED} labelled, ambiguous entries; found {}",
                    choices.len()
                )));
            }
            let choices = Vec::from_iter(choices.iter().map(|choice| &choice.1));
            let mut fitted = fit_weights(&choices, &start);
            for (column, weight) in fitted.iter_mut().enumerate() {
                if choices.iter().flat_map(|choice| &choice.rows).all(|row| row[column] == 0.0) {
                    *weight = self.built_in[column];
                }
            }
            Ok(fitted)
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
