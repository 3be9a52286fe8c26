//! A model: all the data that tagging takes, in one immutable, memory-mapped file.

mod entry;
pub mod home;
mod soundness;

use std::path::Path;
use std::sync::Arc;

pub use entry::Entry;

use crate::graph::Graph;
use crate::lexicon::{Lexicon, SenseId};
use crate::profile::{ProfileSet, Profiles};
use crate::score::{Knowledge, ProfileIndex, Synsets, Weights};
use crate::store::{Archive, ArchiveWriter};
use crate::text::Morphology;
use crate::vectors::WordVectors;
use crate::{Error, Result, stored};

const SECTION: &str = "model";
/// In bytes. A longer example is a mistake, such as a corpus that is not split into sentences.
const MAX_EXAMPLE: usize = 1 << 20;

stored! {
    /// Cloning a model copies none of its data.
    pub struct Model {
        pub name: String,
        /// Tells lexicons apart, so that what was trained on one is not used with another.
        pub fingerprint: u64,
        pub morphology: Arc<Morphology>,
        /// All relations.
        pub graph: Option<Arc<Graph>>,
        /// The primary descriptors alone.
        pub tree: Option<Arc<Graph>>,
        /// Present if the lexicon is a wordnet.
        pub synsets: Option<Synsets>,
        pub vectors: Option<WordVectors>,
        pub profiles: Arc<Profiles>,
        pub index: Arc<ProfileIndex>,
        /// Those of the method `auto`.
        pub weights: Weights,
    }
}

impl Model {
    /// A model of a lexicon alone. Set its graph and vectors first, and its profiles last.
    pub fn new(name: &str, morphology: Morphology) -> Self {
        let (mut writer, none) = (ArchiveWriter::default(), ProfileSet::default());
        writer.put("lexicon", &morphology.lexicon);
        let morphology = Arc::new(morphology);
        Self {
            name: name.to_owned(),
            fingerprint: writer.fingerprint(),
            graph: None,
            tree: None,
            synsets: None,
            vectors: None,
            profiles: Arc::new(Profiles::new(&none)),
            index: Arc::new(ProfileIndex::new(&morphology, None, None, &none)),
            weights: Weights::new(),
            morphology,
        }
    }

    /// Replaces the profiles, and compiles them with the model's graph and vectors.
    pub fn set_profiles(&mut self, profiles: &ProfileSet) -> Result<()> {
        let mut examples = profiles.senses.values().flat_map(|profile| &profile.examples);
        if examples.any(|example| example.text.len() > MAX_EXAMPLE) {
            return Err(Error::invalid("an example is over 1 MiB long; give one sentence each"));
        }
        let (graph, vectors) = (self.graph.as_deref(), self.vectors.as_ref());
        self.index = Arc::new(ProfileIndex::new(&self.morphology, graph, vectors, profiles));
        self.profiles = Arc::new(Profiles::new(profiles));
        Ok(())
    }

    pub fn open(path: &Path) -> Result<Self> {
        Self::from_archive(&Archive::open(path)?)
    }

    pub fn from_archive(archive: &Archive) -> Result<Self> {
        let model = archive.get(SECTION)?;
        if !archive.is_sealed() {
            soundness::check(&model, archive)?;
        }
        Ok(model)
    }

    pub fn to_archive(&self) -> ArchiveWriter {
        let mut writer = ArchiveWriter::default();
        writer.put(SECTION, self);
        writer
    }

    #[inline]
    pub fn lexicon(&self) -> &Lexicon {
        &self.morphology.lexicon
    }

    pub fn knowledge(&self) -> Knowledge {
        let (morphology, index) = (self.morphology.clone(), self.index.clone());
        Knowledge { morphology, index, vectors: self.vectors.clone() }
    }

    /// The sense's primary descriptor, spelled as a word.
    pub fn descriptor(&self, sense: SenseId) -> Option<&str> {
        let lexicon = self.lexicon();
        Some(lexicon.spelling(*lexicon.lemmas_of(lexicon.primary(sense)?).first()?))
    }

    /// Makes a command that trains do so for this model, and not for the default one.
    fn command(&self, command: &str) -> String {
        let is_needed = command.starts_with("entydig train") && self.name != home::DEFAULT;
        if is_needed { format!("{command} --model {}", self.name) } else { command.to_owned() }
    }

    /// The error for `what`, which needs data that this model lacks.
    pub fn lacks(&self, what: &str, data: &str, command: &str) -> Error {
        let (name, command) = (&self.name, self.command(command));
        Error::invalid(format!(
            "{what} needs {data}, which the model {name} lacks; run `{command}`"
        ))
    }
}
