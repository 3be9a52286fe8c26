//! A wordnet as it is read, whatever its format.

use std::path::{Path, PathBuf};

use entydig::formats::xml;
use entydig::io::{each_member, extension, is_bundle};
use entydig::lexicon::Pos;
use entydig::{Error, Result};
use rustc_hash::FxHashMap;

use crate::{lmf, princeton};

#[derive(Default)]
pub struct Synset {
    pub id: String,
    /// Its id in the Interlingual Index, if it has one.
    pub ili: Option<String>,
    /// Its lexicographer file.
    pub class: String,
    pub definition: String,
    pub examples: Vec<String>,
    /// False while it has only been pointed to.
    pub declared: bool,
}

pub struct Sense {
    pub id: String,
    /// With spaces between its words.
    pub lemma: String,
    pub pos: Pos,
    pub synset: u32,
    /// The first sense has the lowest.
    pub number: u32,
    pub count: f32,
}

/// What a relation is to the tree of descriptors. The first kind is the likeliest parent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Hypernym,
    /// A hypernym that is known from its own list of hyponyms.
    Hyponym,
    /// From a satellite adjective to the head of its cluster.
    Head,
    Pertainym,
    Topic,
    Other,
}

#[derive(Clone, Copy)]
pub struct Relation {
    pub from: u32,
    pub to: u32,
    pub kind: Kind,
}

#[derive(Default)]
pub struct Wordnet {
    pub is_english: bool,
    pub synsets: Vec<Synset>,
    pub senses: Vec<Sense>,
    pub relations: Vec<Relation>,
    /// The listed inflections of each lower-case lemma.
    pub forms: FxHashMap<(String, Pos), Vec<String>>,
    numbers: FxHashMap<String, u32>,
}

const NO_SENSES: &str = "found no senses, in Princeton's data files or in WN-LMF";

fn invalid(path: &Path, problem: &str) -> Error {
    Error::invalid(format!("{}: {problem}", path.display()))
}

fn read_lmf(path: &Path, reader: &mut lmf::Reader, wordnet: &mut Wordnet) -> Result<()> {
    path.metadata().map_err(|cause| Error::io(path.display(), cause))?;
    if is_bundle(path) {
        // A second file is the likelier fault, so it is found before the first is parsed.
        let mut inputs = Vec::new();
        let keep = |_: &str, input| {
            inputs.push(input);
            match inputs.len() {
                1 => Ok(()),
                _ => Err(invalid(path, "it has several XML files; name the wordnet's own")),
            }
        };
        each_member(path, |name| name.ends_with(".xml"), keep)?;
        reader.read(inputs.pop().ok_or_else(|| invalid(path, NO_SENSES))?, wordnet)
    } else if matches!(extension(path).as_str(), "zip" | "xz") {
        Err(invalid(path, "unpack it first; tar, gzip, bzip2 and zstd are read as they are"))
    } else if path.file_name().is_some_and(|name| princeton::is_file(&name.to_string_lossy())) {
        Err(invalid(path, "name the folder that has Princeton's files, not one of them"))
    } else {
        reader.read(xml::open(path)?, wordnet)
    }
}

impl Wordnet {
    /// Reads a WN-LMF file, or a folder or archive with one, or with Princeton's files; and then
    /// extensions in WN-LMF.
    pub fn read(path: &Path, extensions: &[PathBuf]) -> Result<Self> {
        let (mut wordnet, mut database) = (Self::default(), princeton::Database::default());
        if is_bundle(path) {
            each_member(path, princeton::is_file, |name, input| {
                database.read(name, input, &mut wordnet)
            })?;
        }
        if database.is_empty() {
            let mut reader = lmf::Reader::default();
            for path in [path].into_iter().chain(extensions.iter().map(PathBuf::as_path)) {
                read_lmf(path, &mut reader, &mut wordnet)?;
            }
            reader.finish(&mut wordnet);
        } else if extensions.is_empty() {
            database.finish(&mut wordnet).map_err(|problem| invalid(path, &problem))?;
        } else {
            return Err(invalid(path, "only a wordnet in WN-LMF can be extended"));
        }
        if wordnet.senses.is_empty() {
            return Err(invalid(path, NO_SENSES));
        }
        Ok(wordnet)
    }

    /// The number of the synset with this id, which is added if it is new.
    pub fn synset(&mut self, id: &str) -> u32 {
        self.find(id).unwrap_or_else(|| {
            let number = self.synsets.len() as u32;
            self.numbers.insert(id.to_owned(), number);
            self.synsets.push(Synset { id: id.to_owned(), ..Synset::default() });
            number
        })
    }

    pub fn find(&self, id: &str) -> Option<u32> {
        self.numbers.get(id).copied()
    }

    /// Each synset's senses, by their places in [`Wordnet::senses`].
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.synsets.len()];
        self.senses.iter().enumerate().for_each(|(at, s)| members[s.synset as usize].push(at));
        members
    }
}
