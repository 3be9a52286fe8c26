//! The methods of Borin, Nieto Piña and Johansson (2015).

use entydig::learn::{Linear, Row, logistic};
use entydig::lexicon::{Lexicon, SenseId};
use entydig::sense_vectors::SenseVectors;
use entydig::{Error, Method, Model, Result};
use entydig_math::simd::normalise;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Link, LinkMethod, LinkOptions, needs_graph};
use crate::Thesaurus;

/// The paper's inverse regularisation strength.
const C: f32 = 100.0;
/// The classifier's weights may take this many bytes.
const MAX_WEIGHTS: usize = 4 << 30;
/// Turns the prototype's cosines into probabilities. It ranks the same at any value.
const SHARPNESS: f32 = 10.0;

/// How the paper's methods see a sense.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Representation {
    /// The sense and its primary descriptors, as a unit vector.
    Paths,
    /// The sense vectors of `entydig train pp`.
    Vectors,
}

impl Representation {
    pub const ALL: &[(Self, &str)] = &[(Self::Paths, "paths"), (Self::Vectors, "vectors")];
}

/// A representation of a model's senses.
pub enum Features<'a> {
    Paths(&'a Lexicon),
    Vectors(SenseVectors),
}

/// A sense's features.
pub enum Vector {
    Sparse(Vec<(u32, f32)>),
    Dense(Vec<f32>),
}

impl Vector {
    fn row(&self) -> Row<'_> {
        match self {
            Self::Sparse(entries) => Row::Sparse(entries),
            Self::Dense(values) => Row::Dense(values),
        }
    }

    pub fn entries(&self) -> Vec<(u32, f32)> {
        match self {
            Self::Sparse(entries) => entries.clone(),
            Self::Dense(values) => (0..).zip(values.iter().copied()).collect(),
        }
    }
}

impl<'a> Features<'a> {
    pub fn new(model: &'a Model, representation: Representation) -> Result<Self> {
        needs_graph(model, "this method")?;
        match representation {
            Representation::Paths => Ok(Self::Paths(model.lexicon())),
            Representation::Vectors => match SenseVectors::find(model, Method::Pp)? {
                Some(vectors) => Ok(Self::Vectors(vectors)),
                None => Err(model.lacks("this method", "sense vectors", "entydig train pp")),
            },
        }
    }

    /// A unit vector, unless the sense has none.
    pub fn of(&self, sense: SenseId) -> Option<Vector> {
        match self {
            Self::Paths(lexicon) => {
                let mut path = Vec::from_iter(lexicon.path(sense).map(|s| lexicon.concept(s)));
                path.sort_unstable();
                path.dedup();
                let value = (path.len() as f32).sqrt().recip();
                Some(Vector::Sparse(path.into_iter().map(|node| (node, value)).collect()))
            }
            Self::Vectors(vectors) => {
                let mut values = vectors.sense(sense)?.to_vec();
                (normalise(&mut values) > 0.0).then_some(Vector::Dense(values))
            }
        }
    }
}

enum Learned {
    /// Each class's unit mean.
    Prototypes(Vec<FxHashMap<u32, f32>>),
    Classifier(Linear),
}

/// One of the paper's methods, trained on a thesaurus's settled entries.
pub struct Trained<'a> {
    features: Features<'a>,
    learned: Learned,
    /// Whether each class had anything to learn from.
    taught: Vec<bool>,
}

impl<'a> Trained<'a> {
    pub fn new(
        model: &'a Model,
        thesaurus: &Thesaurus,
        links: &[Link],
        options: &LinkOptions,
    ) -> Result<Self> {
        let is_prototype = options.method == LinkMethod::Prototype;
        let usual = if is_prototype { Representation::Vectors } else { Representation::Paths };
        let features = Features::new(model, options.representation.unwrap_or(usual))?;
        let settled = links.iter().zip(thesaurus.entries()).filter(|(link, _)| link.is_settled());
        let mut instances = Vec::from_iter(settled.flat_map(|(link, entry)| {
            link.senses.iter().map(|&sense| (sense, entry.class_index as u32))
        }));
        instances.sort_unstable();
        let senses = instances.chunk_by(|a, b| a.0 == b.0);
        let kept = senses.filter(|same| !options.no_overlap || same[0].1 == same[same.len() - 1].1);
        let vectors = Vec::from_iter(kept.filter_map(|same| Some((features.of(same[0].0)?, same))));
        let instances = vectors.iter().flat_map(|(v, same)| same.iter().map(move |i| (v, i.1)));
        let classes = thesaurus.classes().len();
        let mut taught = vec![false; classes];
        instances.clone().for_each(|(_, class)| taught[class as usize] = true);
        let learned = if is_prototype {
            let mut means = vec![FxHashMap::<u32, f32>::default(); classes];
            for (vector, class) in instances {
                let mean = &mut means[class as usize];
                vector.entries().into_iter().for_each(|(at, x)| *mean.entry(at).or_default() += x);
            }
            for mean in &mut means {
                let length = mean.values().map(|x| x * x).sum::<f32>().sqrt().max(1e-9);
                mean.values_mut().for_each(|x| *x /= length);
            }
            Learned::Prototypes(means)
        } else if matches!(features, Features::Paths(_))
            && 4 * classes * vectors.len() > MAX_WEIGHTS
        {
            return Err(Error::invalid(
                "the classifier would take over 4 GiB; use the method auto",
            ));
        } else {
            let (rows, labels): (Vec<_>, Vec<_>) = instances.map(|(v, c)| (v.row(), c)).unzip();
            Learned::Classifier(logistic(&rows, &labels, classes, C))
        };
        Ok(Self { features, learned, taught })
    }

    /// The classifier's probability of each class for a sense; none if the sense has no vector.
    pub fn classify(&self, sense: SenseId) -> Vec<f32> {
        let mut p = Vec::new();
        if let (Learned::Classifier(linear), Some(vector)) =
            (&self.learned, self.features.of(sense))
        {
            linear.probabilities(vector.row(), &mut p);
        }
        p
    }

    fn fit(&self, sense: SenseId, class: usize) -> Option<f32> {
        let Learned::Prototypes(means) = &self.learned else {
            return self.classify(sense).get(class).copied();
        };
        let entries = self.features.of(sense)?.entries().into_iter();
        let cosine: f32 = entries.filter_map(|(at, x)| Some(x * means[class].get(&at)?)).sum();
        Some((SHARPNESS * cosine).exp())
    }

    /// Ranks the open links. Where there is nothing to go by, the candidates stay equally likely.
    pub fn rank(&self, thesaurus: &Thesaurus, links: &mut [Link]) {
        links.par_iter_mut().zip(thesaurus.entries()).for_each(|(link, entry)| {
            if link.is_open() && self.taught[entry.class_index] {
                let fit = |sense| self.fit(sense, entry.class_index).unwrap_or_default();
                let fits = Vec::from_iter(link.options().into_iter().map(fit));
                let total: f32 = fits.iter().sum();
                if total > 0.0 {
                    link.set_probabilities(&Vec::from_iter(fits.iter().map(|fit| fit / total)));
                }
            }
        });
    }
}
