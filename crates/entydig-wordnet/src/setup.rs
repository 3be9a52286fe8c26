//! Building a model from a wordnet.

use std::path::PathBuf;
use std::sync::Arc;

use entydig::corpus::Labelled;
use entydig::formats::{corpus, read_embeddings, weights};
use entydig::graph::{DAMPING, Edge, Graph};
use entydig::io::Input;
use entydig::profile::ProfileSet;
use entydig::score::Synsets;
use entydig::score::Usage;
use entydig::text::{Language, Morphology, PosTagger};
use entydig::vectors::WordVectors;
use entydig::{Error, Model, Result};
use rustc_hash::FxHashMap;

use crate::wordnet::Wordnet;
use crate::{glosses, lexicon, relations};

static ENGLISH_TAGGER: &[u8] = include_bytes!("../learned/english.tagger");

/// The files that a model is built from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sources {
    /// A WN-LMF file, or a folder or tar archive with one or with Princeton's database files.
    pub wordnet: PathBuf,
    /// Further WN-LMF files, which add to the wordnet.
    pub extensions: Vec<PathBuf>,
    /// Sense-annotated corpora.
    pub examples: Vec<PathBuf>,
    /// Lists of related synsets, or wordnets to take relations from.
    pub relations: Vec<PathBuf>,
    pub vectors: Option<PathBuf>,
}

pub struct Built {
    pub model: Model,
    /// What was taken from each file and what was skipped, for people to read.
    pub notes: Vec<String>,
}

impl Sources {
    pub fn new(wordnet: impl Into<PathBuf>) -> Self {
        let [extensions, examples, relations] = Default::default();
        Self { wordnet: wordnet.into(), extensions, examples, relations, vectors: None }
    }

    /// Builds the model, and tells `progress` of each task. The caller stores it.
    pub fn build(&self, name: &str, progress: &dyn Fn(&str)) -> Result<Built> {
        for path in self.examples.iter().chain(&self.relations).chain(&self.vectors) {
            path.metadata().map_err(|cause| Error::io(path.display(), cause))?;
        }
        progress("reading the wordnet");
        let (mut wordnet, mut notes) =
            (Wordnet::read(&self.wordnet, &self.extensions)?, Vec::new());
        for path in &self.relations {
            notes.extend(relations::add(path, &mut wordnet)?);
        }
        if wordnet.relations.is_empty() {
            notes.push("The wordnet has no relations; --relations takes them from another.".into());
        }
        let read_vectors = || self.vectors.as_deref().map(read_embeddings).transpose();
        let (lexicon, embeddings) = rayon::join(|| lexicon::build(&wordnet), read_vectors);
        let lexicon =
            lexicon.map_err(|e| Error::invalid(format!("{}: {e}", self.wordnet.display())))?;
        let tagger = || PosTagger::read("the tagger", ENGLISH_TAGGER);
        let pos_tagger = wordnet.is_english.then(tagger).transpose()?;
        let language = if wordnet.is_english { Language::English } else { Language::Other };
        let mut model = Model::new(name, Morphology { language, lexicon, pos_tagger });
        model.vectors = (embeddings?)
            .map(|source| WordVectors::for_lexicon(&source, model.lexicon()))
            .transpose()?;

        progress("reading the examples");
        let shown = glosses::examples(&wordnet, model.lexicon());
        let mut profiles = glosses::profiles(&wordnet, &shown);
        let corpus = self.add_examples(&model, &mut profiles, &mut notes)?;

        progress("linking the glosses");
        let (nodes, lexicon) = (wordnet.synsets.len(), model.lexicon());
        let mut edges = glosses::links(&wordnet, &model, &profiles);
        edges.extend(wordnet.relations.iter().map(|r| Edge::between(r.from, r.to)));
        let parents = lexicon.senses().filter_map(|sense| {
            Some(Edge::between(lexicon.concept(sense), lexicon.concept(lexicon.primary(sense)?)))
        });
        model.tree = Some(Arc::new(Graph::new(nodes, parents, DAMPING)));
        let graph = Arc::new(Graph::new(nodes, edges, DAMPING));
        model.graph = Some(graph.clone());

        progress("compiling the profiles");
        model.set_profiles(&profiles)?;
        progress("learning how the senses are used");
        let classes = classes(&wordnet);
        let usage =
            Some(Usage::train(&model.knowledge(), &graph, &classes, &profiles, &shown, corpus));
        model.synsets = Some(Synsets { classes: classes.into(), usage });
        let json = match model.vectors {
            Some(_) => include_str!("../learned/with-vectors.json"),
            None => include_str!("../learned/without-vectors.json"),
        };
        model.weights = weights::read(Input::text("the weights", json))?;
        Ok(Built { model, notes })
    }

    fn add_examples(
        &self,
        model: &Model,
        profiles: &mut ProfileSet,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Labelled>> {
        let mut items = Vec::new();
        for path in &self.examples {
            let (corpus, mut unknown) = (corpus::read(path, None)?, Vec::new());
            let examples = corpus.examples(model.lexicon());
            let known =
                Vec::from_iter(examples.filter_map(|e| e.map_err(|id| unknown.push(id)).ok()));
            let path = path.display();
            if known.is_empty() {
                return Err(Error::invalid(format!(
                    "the wordnet has none of the senses in {path}"
                )));
            }
            notes.push(format!("{path}: {} examples", profiles.observe(known)));
            notes.extend(unknown.first().map(|first| {
                let count = unknown.len();
                format!(
                    "{path}: skipped {count} with senses that the wordnet lacks, such as {first}"
                )
            }));
            items.extend(corpus.items);
        }
        Ok(items)
    }
}

fn classes(wordnet: &Wordnet) -> Vec<u16> {
    let mut numbers = FxHashMap::default();
    Vec::from_iter(wordnet.synsets.iter().map(|synset| {
        let next = numbers.len() as u16;
        *numbers.entry(&synset.class).or_insert(next)
    }))
}
