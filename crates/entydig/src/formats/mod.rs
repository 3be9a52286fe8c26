//! Files in and out. Nothing else in the engine knows a format.

mod conllu;
pub mod corpus;
mod documents;
pub mod folder;
mod json;
mod jsonl;
mod key;
mod markup;
pub mod occurrences;
pub mod profiles;
mod query;
mod raganato;
mod record;
pub mod saldo;
pub mod saldowsd;
pub mod semcor;
mod source;
pub mod spacy;
mod spacy_keys;
pub mod tagging;
pub mod training_text;
pub mod treebank;
pub mod ukb;
mod view;
pub mod weights;
pub mod word2vec;
#[doc(hidden)]
pub mod xml;

use std::path::Path;
use std::str::FromStr;

pub use markup::{Columns, Markup};
pub use record::{Fault, Labels, Record, Tagged};

use self::markup::{sparv, vrt};
use crate::io::{Chunk, Cut, Input, Piece, cut, extension, is_bundle};
use crate::method::choose;
use crate::text::tokenise;
use crate::vectors::Embeddings;
use crate::{Error, Result};

/// A format that text can be read from, or tagged text written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Running text. As output, a view for people to read.
    Text,
    /// Text with a record on each line. Input only.
    Lines,
    Jsonl,
    Conllu,
    /// Sparv's XML.
    Sparv,
    /// Korp's and the Corpus Workbench's token lines.
    Vrt,
    /// The XML of Raganato et al.'s evaluation framework. As output, only for such input.
    Raganato,
    /// `id sense` lines. Output only.
    Key,
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        choose("format", name, Self::ALL)
    }
}

impl Format {
    pub const ALL: &[(Self, &str)] = &[
        (Self::Text, "text"),
        (Self::Lines, "lines"),
        (Self::Jsonl, "jsonl"),
        (Self::Conllu, "conllu"),
        (Self::Sparv, "sparv"),
        (Self::Vrt, "vrt"),
        (Self::Raganato, "raganato"),
        (Self::Key, "key"),
    ];

    /// The format that a file's extension stands for, if any. Plain text has no extension of its own.
    pub fn of_path(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "jsonl" | "ndjson" | "json" => Some(Self::Jsonl),
            "conllu" | "conll" => Some(Self::Conllu),
            "xml" if raganato::stem(path).is_some() => Some(Self::Raganato),
            "xml" => Some(Self::Sparv),
            "vrt" => Some(Self::Vrt),
            "key" => Some(Self::Key),
            _ => None,
        }
    }

    /// The extension of a file that is written in this format.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Text | Self::Lines => "txt",
            Self::Sparv | Self::Raganato => "xml",
            _ => Self::ALL.iter().find(|entry| entry.0 == self).map_or("", |entry| entry.1),
        }
    }

    /// Opens a file in this format, or standard input for `-`.
    pub fn open(self, path: &Path) -> Result<Input> {
        let is_piped = path == "-";
        let input = if is_piped {
            Input::new("standard input", std::io::stdin())
        } else {
            Input::binary(path)?
        };
        // These keep every byte, a byte order mark too.
        Ok(if matches!(self, Self::Sparv | Self::Vrt) { input } else { input.decoded() })
    }

    /// What input in this format is written as unless another is asked for.
    pub fn default_output(self) -> Self {
        if matches!(self, Self::Text | Self::Lines) { Self::Conllu } else { self }
    }

    fn cut(self) -> Result<Cut> {
        match self {
            Self::Text => Ok(tokenise::cut),
            Self::Lines | Self::Jsonl => Ok(cut::lines),
            Self::Conllu => Ok(cut::blocks),
            Self::Sparv => Ok(sparv::cut),
            Self::Vrt => Ok(vrt::cut),
            Self::Raganato => Ok(raganato::cut),
            Self::Key => Err(Error::invalid("key files hold no text to tag")),
        }
    }

    /// The chunk's records, each with the line that it starts on.
    fn split(self, chunk: &Chunk) -> Result<Vec<(u64, &[u8])>> {
        Ok(match self {
            Self::Text => {
                let sentences = tokenise::sentences(chunk.plain_text()?);
                sentences.map(|sentence| (chunk.first_line, sentence.as_bytes())).collect()
            }
            Self::Conllu => conllu::split(chunk),
            Self::Sparv => sparv::split(chunk),
            Self::Vrt => vrt::split(chunk),
            Self::Raganato => raganato::split(chunk),
            _ => chunk.raw_lines().collect(),
        })
    }

    fn parse(self, source: &str, labels: Labels, record: &mut Record) -> Result<(), Fault> {
        match self {
            Self::Jsonl => jsonl::parse(source, labels, record),
            Self::Conllu => conllu::parse(source, labels, record),
            Self::Sparv => sparv::parse(source, labels, record),
            Self::Vrt => vrt::parse(source, labels, record),
            Self::Raganato => raganato::parse(source, labels, record),
            _ => {
                record.passage.read(source.trim());
                Ok(())
            }
        }
    }

    /// Writes a record that was read as `from`. In its own format, it keeps all that it had.
    fn write(self, from: Self, tagged: &Tagged, out: &mut Piece) {
        if from == Self::Lines || !tagged.passage.is_empty() {
            out.start_record();
        }
        match self {
            Self::Jsonl if from == self => jsonl::annotate(tagged, out),
            Self::Conllu if from == self => conllu::annotate(tagged, out),
            Self::Sparv if from == self => sparv::annotate(tagged, out),
            Self::Vrt if from == self => vrt::annotate(tagged, out),
            Self::Raganato => raganato::annotate(tagged, out),
            Self::Key if from == Self::Raganato => raganato::write_keys(tagged, out),
            // A line that is a record has one in the output, even if it is empty.
            Self::Jsonl if from == Self::Lines => jsonl::write(tagged, out),
            _ if tagged.passage.is_empty() => {}
            Self::Jsonl => jsonl::write(tagged, out),
            Self::Conllu => conllu::write(tagged, out),
            Self::Sparv => sparv::write(tagged, out),
            Self::Vrt => vrt::write(tagged, out),
            Self::Key => key::write(tagged, out),
            Self::Text | Self::Lines => view::write(tagged, out),
        }
    }
}

/// Reads word vectors: a spaCy package as a folder or `.tar.gz`, or word2vec's binary or text.
pub fn read_embeddings(path: &Path) -> Result<Embeddings> {
    if is_bundle(path) { spacy::read(path) } else { word2vec::read(Input::binary(path)?) }
}
