//! Building the full model from SALDO, its morphology and word vectors.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use entydig::formats::{read_embeddings, saldo, weights};
use entydig::graph::Graph;
use entydig::io::download::{Check, Progress, download};
use entydig::io::{Input, extension, without_compression};
use entydig::lexicon::{Lexicon, LexiconBuilder};
use entydig::model::home;
use entydig::text::{Language, Morphology, PosTagger};
use entydig::vectors::WordVectors;
use entydig::{Error, Model, Result};

pub const NAME: &str = home::DEFAULT;

static POS_TAGGER: &[u8] = include_bytes!("../learned/full.tagger");

/// A file that the model is built from.
struct Resource {
    /// In lower case and without compression, the official one first.
    names: &'static [&'static str],
    url: &'static str,
    check: Check,
}

const SALDO: Resource = Resource {
    names: &["saldo.xml", "saldo.txt"],
    url: "https://svn.spraakbanken.gu.se/sb-arkiv/pub/lmf/saldo/saldo.xml",
    check: is_lmf,
};
const MORPHOLOGY: Resource = Resource {
    names: &["saldom.xml"],
    url: "https://svn.spraakbanken.gu.se/sb-arkiv/pub/lmf/saldom/saldom.xml",
    check: is_lmf,
};
const VECTORS: Resource = Resource {
    names: &["sv_core_news_lg-3.8.0.tar", "sv_core_news_lg-3.8.0", "sv_core_news_lg"],
    url: "https://github.com/explosion/spacy-models/releases/download/sv_core_news_lg-3.8.0/sv_core_news_lg-3.8.0.tar.gz",
    check: |first, _| first.starts_with(b"\x1f\x8b"),
};

fn is_lmf(first: &[u8], last: &[u8]) -> bool {
    let has = |bytes, text| String::from_utf8_lossy(bytes).contains(text);
    has(first, "<LexicalResource") && has(last, "</LexicalResource>")
}

impl Resource {
    fn file_name(&self) -> &str {
        self.url.rsplit('/').next().unwrap_or_default()
    }

    fn find(&self, folder: &Path) -> Option<PathBuf> {
        let mut paths = Vec::from_iter(folder.read_dir().ok()?.flatten().map(|entry| entry.path()));
        paths.sort();
        let named = |name: &&str| {
            paths.iter().find(|p| without_compression(p).as_os_str().eq_ignore_ascii_case(name))
        };
        self.names.iter().find_map(named).cloned()
    }
}

/// Where the model's parts come from. What is not given is downloaded.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sources {
    /// A folder with `saldo.xml` and `saldom.xml`, and perhaps the vectors.
    pub from: Option<PathBuf>,
    pub vectors: Option<PathBuf>,
    pub without_vectors: bool,
    /// An address that has all the files directly under it, in place of the official ones.
    pub mirror: Option<String>,
}

pub struct Built {
    pub model: Model,
    /// Why the model has no word vectors, if it was to have them.
    pub missing_vectors: Option<Error>,
}

impl Sources {
    fn get(&self, resource: &Resource, progress: Progress) -> Result<PathBuf> {
        let downloads = home::folder()?.join("downloads");
        if let Some(path) =
            self.from.iter().chain([&downloads]).find_map(|folder| resource.find(folder))
        {
            return Ok(path);
        }
        let (name, path) = (resource.file_name(), downloads.join(resource.file_name()));
        let mirror = self.mirror.as_ref().filter(|base| !base.is_empty());
        let mirrored = mirror.map(|base| format!("{}/{name}", base.trim_end_matches('/')));
        download(mirrored.as_deref().unwrap_or(resource.url), &path, resource.check, progress)?;
        Ok(path)
    }

    /// What to do about a download that failed.
    fn advice(&self, cause: Error, wanted: &[Resource]) -> Error {
        let folder = self.from.clone().or_else(|| Some(home::folder().ok()?.join("downloads")));
        let folder = folder.unwrap_or_default();
        let missing = wanted.iter().filter(|resource| resource.find(&folder).is_none());
        let list = String::from_iter(missing.map(|resource| format!("\n  {}", resource.url)));
        let folder = folder.display();
        Error::invalid(format!(
            "{cause}\nGet these files, put them in {folder}, and run setup again:{list}"
        ))
    }

    /// Builds the model. The caller stores it, with [`home::save`].
    pub fn build(&self, progress: Progress) -> Result<Built> {
        for path in self.from.iter().chain(&self.vectors) {
            path.metadata().map_err(|cause| Error::io(path.display(), cause))?;
        }
        if let Some(file) = self.from.as_ref().filter(|from| !from.is_dir()) {
            let file = file.display();
            return Err(Error::invalid(format!(
                "{file} is no folder; name the one that has saldo.xml"
            )));
        }
        let get = |resource| {
            self.get(resource, progress).map_err(|e| self.advice(e, &[SALDO, MORPHOLOGY, VECTORS]))
        };
        let (senses, forms) = (get(&SALDO)?, get(&MORPHOLOGY)?);
        let found =
            (self.vectors.is_none() && !self.without_vectors).then(|| self.get(&VECTORS, progress));
        let (vectors, missing_vectors) =
            match found.map(|found| found.map_err(|e| self.advice(e, &[VECTORS]))) {
                None => (self.vectors.clone(), None),
                Some(Ok(path)) => (Some(path), None),
                // A network fault must not replace a model by a worse one.
                Some(Err(error)) if home::open(NAME).is_ok_and(|old| old.vectors.is_some()) => {
                    return Err(error);
                }
                Some(Err(error)) => (None, Some(error)),
            };

        progress("reading the lexicon and the vectors", 0, None);
        let read_vectors = || vectors.as_deref().map(read_embeddings).transpose();
        let (lexicon, embeddings) = rayon::join(|| read_lexicon(&senses, &forms), read_vectors);
        let pos_tagger = Some(PosTagger::read("the tagger", POS_TAGGER)?);
        let mut model = Model::new(
            NAME,
            Morphology { language: Language::Swedish, lexicon: lexicon?, pos_tagger },
        );
        model.vectors = embeddings?
            .map(|source| WordVectors::for_lexicon(&source, model.lexicon()))
            .transpose()?;

        progress("solving the graph", 0, None);
        model.graph = Some(Arc::new(Graph::of_descriptors(model.lexicon(), true)));
        model.tree = Some(Arc::new(Graph::of_descriptors(model.lexicon(), false)));

        progress("compiling the profiles", 0, None);
        let embedded = crate::embedded()?;
        model.set_profiles(
            &embedded.profiles.to_set().transfer(embedded.lexicon(), model.lexicon()),
        )?;
        let json = match model.vectors {
            Some(_) => include_str!("../learned/full.json"),
            None => include_str!("../learned/without-vectors.json"),
        };
        model.weights = weights::read(Input::text("the weights", json))?;
        Ok(Built { model, missing_vectors })
    }
}

fn read_lexicon(senses: &Path, forms: &Path) -> Result<Lexicon> {
    let mut builder = LexiconBuilder::default();
    let read = if extension(senses) == "txt" { saldo::read_text } else { saldo::read_lmf };
    read(Input::open(senses)?, &mut builder)?;
    if saldo::read_morphology(Input::open(forms)?, &mut builder)? == 0 {
        let (senses, forms) = (senses.display(), forms.display());
        return Err(Error::invalid(format!("{forms} inflects none of the words in {senses}")));
    }
    saldo::read_forms(
        Input::text("missing-forms.tsv", include_str!("../missing-forms.tsv")),
        &mut builder,
    )?;
    builder.build(true).map_err(|error| Error::invalid(format!("{}: {error}", senses.display())))
}
