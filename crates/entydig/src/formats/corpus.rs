//! Sense-annotated corpora, for evaluation and training.

use std::path::Path;

use super::tagging::parse;
use super::{Format, Labels, Record, raganato, semcor};
use crate::eval::{Corpus, Labelled};
use crate::io::{Chunks, Input, without_compression};
use crate::{Error, Result};

/// Reads the records that have gold senses. The format follows the extension unless it is given.
pub fn read(path: &Path, format: Option<Format>) -> Result<Corpus> {
    let name = without_compression(path).with_extension("").display().to_string();
    if format.is_none() && semcor::is_semcor(path) {
        return semcor::read(name, path);
    }
    let format = format.or(Format::of_path(path)).unwrap_or(Format::Jsonl);
    let corpus = read_input(name, Input::open(path)?, format)?;
    if format == Format::Raganato { raganato::add_keys(corpus, path) } else { Ok(corpus) }
}

pub fn read_input(name: String, input: Input, format: Format) -> Result<Corpus> {
    let (file, mut items) = (input.name.clone(), Vec::new());
    let mut chunks = Chunks::new(input, format.cut()?);
    while let Some(chunk) = chunks.read()? {
        for source in format.split(&chunk)? {
            let mut record = Record::default();
            parse(format, &chunk, source, Labels::Gold, &mut record)?;
            if !record.gold.is_empty() {
                items.push(Labelled { passage: record.passage, gold: record.gold });
            }
        }
    }
    if items.is_empty() {
        return Err(Error::invalid(format!(
            "{file} has no gold senses: JSON Lines needs the field `sense`, and CoNLL-U `Sense=` in MISC"
        )));
    }
    Ok(Corpus { name, items })
}
