//! The methods' names, and the settings for tagging.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Priors, profiles, word vectors and PageRank, combined.
    Auto,
    First,
    Random,
    /// Personalized PageRank on all relations.
    Ppr,
    /// The same on the tree of primary descriptors.
    PprTree,
    /// A linear SVM for each lemma.
    Svm,
    /// `Auto`, and a transformer's contextual vectors where that is in doubt.
    Encoder,
    /// Sense vectors that are made from word vectors, with priors.
    Pp,
    /// Sense vectors that are trained on random walks, without a prior.
    Rw,
}

/// Settings for tagging.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Tokens of context to each side, if not the method's own number.
    pub window: Option<usize>,
    /// For the method `random`.
    pub seed: u64,
    /// A word whose best sense is less probable than this gets none.
    pub threshold: f32,
    /// Whether to find the words that decided each choice.
    pub explain: bool,
    /// For the method `encoder`: a folder or a name on the hub, if not the language's own.
    pub encoder: Option<String>,
    /// The encoder is asked where the best sense is less probable than this, if not the usual.
    pub encoder_below: Option<f32>,
    /// The encoder's threads, which a tagger's clones share, if not one for each core.
    pub threads: Option<usize>,
    /// Hears of the encoder's download: the task, and how many bytes of how many are done.
    pub progress: Option<fn(&str, u64, Option<u64>)>,
    /// Classes to give each word by its sense, and each document by its words.
    pub classes: Option<std::sync::Arc<crate::text::Classes>>,
}

impl Method {
    pub const ALL: &[(Self, &str)] = &[
        (Self::Auto, "auto"),
        (Self::First, "first"),
        (Self::Random, "random"),
        (Self::Ppr, "ppr"),
        (Self::PprTree, "ppr-tree"),
        (Self::Svm, "svm"),
        (Self::Encoder, "encoder"),
        (Self::Pp, "pp"),
        (Self::Rw, "rw"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|entry| entry.0 == self).map_or("", |entry| entry.1)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        choose("method", name, Self::ALL)
    }
}

/// The entry with this name, or an error that lists the names.
pub fn choose<T: Copy>(what: &str, name: &str, entries: &[(T, &str)]) -> Result<T> {
    let found = entries.iter().find(|entry| entry.1.eq_ignore_ascii_case(name.trim()));
    found.map(|entry| entry.0).ok_or_else(|| {
        let names = Vec::from_iter(entries.iter().map(|entry| entry.1)).join(", ");
        Error::invalid(format!("there is no {what} {name:?}; choose among {names}"))
    })
}
