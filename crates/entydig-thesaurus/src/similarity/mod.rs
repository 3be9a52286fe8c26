//! How alike two words or senses are, by each resource.

mod judgements;

use std::sync::Arc;

use entydig::lexicon::{SenseId, fold};
use entydig::sense_vectors::SenseVectors;
use entydig::{Error, Method, Model, Result};
use entydig_math::simd::dot;
use rustc_hash::FxHashMap;
use serde::Serialize;

pub use judgements::{Agreement, Judgements};

use crate::link::needs_graph;
use crate::matching::senses_named;
use crate::meaning::Meanings;
use crate::{Hierarchy, Linker, Status, Thesaurus};

/// Paragraph, part of speech, class, and Roget's subsection, section and class.
const LEVELS: f32 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// The cosine between the paths of primary descriptors.
    Path,
    /// The cosine between the sense vectors of `entydig train pp`.
    Vectors,
    /// The cosine between the vectors that linking uses, made from profiles and word vectors.
    Profiles,
    /// From 1 for neighbours in a paragraph down to 0, by the smallest group that has both.
    Thesaurus,
}

impl Measure {
    pub const ALL: &[(Self, &str)] = &[
        (Self::Path, "path"),
        (Self::Vectors, "vectors"),
        (Self::Profiles, "profiles"),
        (Self::Thesaurus, "thesaurus"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

/// The similarity of two words: that of their likest senses.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Likeness<'a> {
    pub similarity: f32,
    /// Those senses' ids; the word itself for one that only the thesaurus has.
    pub senses: [&'a str; 2],
}

/// Where a thesaurus has each sense and word.
struct Places {
    thesaurus: Arc<Thesaurus>,
    /// Each class's subsection, section and topmost class.
    groups: Vec<Option<[usize; 3]>>,
    senses: FxHashMap<SenseId, Vec<usize>>,
    unmatched: FxHashMap<String, Vec<usize>>,
}

impl Places {
    fn similarity(&self, a: usize, b: usize) -> f32 {
        let (a, b) = (&self.thesaurus.entries()[a], &self.thesaurus.entries()[b]);
        let climbed = if a.class_index != b.class_index {
            let groups = self.groups[a.class_index].zip(self.groups[b.class_index]);
            let shared = groups.and_then(|(a, b)| (0..3).find(|&level| a[level] == b[level]));
            3.0 + shared.unwrap_or(3) as f32
        } else if a.neighbours == b.neighbours {
            let distance = a.position.abs_diff(b.position) as f32;
            distance / (distance + 10.0)
        } else {
            1.0 + f32::from(a.word_class != b.word_class)
        };
        1.0 - climbed / LEVELS
    }
}

pub struct Similarity {
    meanings: Meanings,
    vectors: Option<SenseVectors>,
    places: Option<Places>,
}

impl Similarity {
    pub fn new(model: impl Into<Arc<Model>>) -> Result<Self> {
        let model = model.into();
        needs_graph(&model, "comparing words")?;
        let vectors = SenseVectors::find(&model, Method::Pp)?;
        Ok(Self { meanings: Meanings::new(model), vectors, places: None })
    }

    /// Adds [`Measure::Thesaurus`]. With an empty hierarchy, all classes are equally far apart.
    pub fn with_thesaurus(self, linker: &Linker, hierarchy: &Hierarchy) -> Self {
        let thesaurus = linker.thesaurus().clone();
        let above = |class| hierarchy.groups(class).map(|own| [own[1].0, own[2].0, own[3].0]);
        let groups = thesaurus.classes().iter().map(above).collect();
        let (senses, unmatched) = Default::default();
        let mut places = Places { thesaurus, groups, senses, unmatched };
        for (at, (link, entry)) in
            linker.links().iter().zip(linker.thesaurus().entries()).enumerate()
        {
            link.senses.iter().for_each(|&sense| places.senses.entry(sense).or_default().push(at));
            if link.status == Status::Unmatched {
                places.unmatched.entry(fold(&entry.word)).or_default().push(at);
            }
        }
        Self { places: Some(places), ..self }
    }

    /// Fails with what to do about it if the measure's data is missing.
    pub fn check(&self, measure: Measure) -> Result<()> {
        let (model, what) = (self.meanings.model(), format!("the measure {}", measure.name()));
        match measure {
            Measure::Vectors if self.vectors.is_none() => {
                Err(model.lacks(&what, "sense vectors", "entydig train pp"))
            }
            Measure::Profiles if model.vectors.is_none() => {
                Err(model.lacks(&what, "word vectors", "entydig setup --vectors PATH"))
            }
            Measure::Thesaurus if self.places.is_none() => {
                Err(Error::invalid(format!("{what} needs a thesaurus")))
            }
            _ => Ok(()),
        }
    }

    /// Those whose data is at hand.
    pub fn measures(&self) -> Vec<Measure> {
        Measure::ALL.iter().map(|named| named.0).filter(|&m| self.check(m).is_ok()).collect()
    }

    /// A phrase that the lexicon lacks stands for its longest word.
    fn senses(&self, word: &str) -> Vec<SenseId> {
        let senses = |word| senses_named(word, self.meanings.model().lexicon());
        let longest = || word.split_whitespace().max_by_key(|part| part.chars().count());
        Some(senses(word))
            .filter(|own| !own.is_empty())
            .or_else(|| longest().map(senses))
            .unwrap_or_default()
    }

    /// Compares two words or sense ids, unless the measure's resource lacks one of them.
    pub fn between(&self, a: &str, b: &str, measure: Measure) -> Option<Likeness<'_>> {
        let lexicon = self.meanings.model().lexicon();
        let named = |word| self.senses(word).into_iter().map(|s| (s, lexicon.sense_name(s)));
        let (own, other) = (Vec::from_iter(named(a.trim())), Vec::from_iter(named(b.trim())));
        self.check(measure).ok()?;
        match measure {
            Measure::Path => likest(&own, &other, |a, b| {
                let path = |sense| Vec::from_iter(lexicon.path(sense).map(|s| lexicon.concept(s)));
                let (a, b) = (path(a), path(b));
                let shared = a.iter().filter(|node| b.contains(node)).count();
                Some(shared as f32 / ((a.len() * b.len()) as f32).sqrt())
            }),
            Measure::Vectors => {
                likest(&own, &other, |a, b| self.vectors.as_ref()?.similarity(a, b))
            }
            Measure::Profiles => {
                likest(&own, &other, |a, b| Some(dot(self.meanings.of(a), self.meanings.of(b))))
            }
            Measure::Thesaurus => {
                let places = self.places.as_ref()?;
                let [own, other] = [(a, own), (b, other)].map(|(word, senses)| {
                    let unmatched = places.unmatched.get(&fold(word.trim())).into_iter().flatten();
                    let mut found = Vec::from_iter(
                        unmatched.map(|&at| (at, &*places.thesaurus.entries()[at].word)),
                    );
                    for (sense, name) in senses {
                        found.extend(
                            places.senses.get(&sense).into_iter().flatten().map(|&at| (at, name)),
                        );
                    }
                    found
                });
                likest(&own, &other, |a, b| Some(places.similarity(a, b)))
            }
        }
    }
}

/// The most similar pair; the first of them if several are.
fn likest<'a, T: Copy>(
    a: &[(T, &'a str)],
    b: &[(T, &'a str)],
    compare: impl Fn(T, T) -> Option<f32>,
) -> Option<Likeness<'a>> {
    let pairs = a.iter().flat_map(|a| b.iter().map(move |b| (a, b)));
    let scored = pairs
        .filter_map(|(a, b)| Some(Likeness { similarity: compare(a.0, b.0)?, senses: [a.1, b.1] }));
    scored.min_by(|a, b| b.similarity.total_cmp(&a.similarity))
}
