//! Sense-annotated corpora, for evaluation and training.

mod eukalyptus;
mod examples;
mod senseval;

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::source::{Source, Wholeness};
use super::{Columns, Format, Labels, Record, raganato, semcor};
use crate::corpus::{Corpus, Labelled};
use crate::io::{Input, extension, tidy, without_compression};
use crate::lexicon::{Pos, SenseId};
use crate::text::{Analyser, Given, Passage};
use crate::{Error, Model, Result};

/// The first of these marks that the head of an XML file has tells what it is.
const MARKS: [(&str, Kind); 4] = [
    ("<lexelt", Kind::Senseval),
    ("<LexicalResource", Kind::Examples),
    ("<subcorpus", Kind::Eukalyptus),
    ("<terminals", Kind::Eukalyptus),
];
const HEAD: u64 = 1 << 18;

/// The benchmark paper's kinds of corpus.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Eukalyptus,
    /// SALDO's or SweFN's.
    Examples,
    Senseval,
}

/// How to read corpora.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Reader<'a> {
    /// By default it follows the extension, and an XML file's elements.
    pub format: Option<Format>,
    /// It supplies lemmas that the paper's corpora leave out, and narrows them to the words that
    /// the paper counts. SweFN cannot be read without it.
    pub model: Option<&'a Model>,
    /// A Senseval sample's answers. The default is the file beside it with the extension `key`.
    pub key: Option<PathBuf>,
    /// A table from a Senseval sample's senses to the lexicon's.
    pub mapping: Option<PathBuf>,
}

/// Reads the records that have gold senses. The format follows the extension unless it is given.
pub fn read(path: &Path, format: Option<Format>) -> Result<Corpus> {
    Ok(Reader { format, ..Reader::default() }.read(path)?.0)
}

impl Reader<'_> {
    /// The corpus, and the number of its labelled words that were left out: in the paper's corpora,
    /// all but the nouns, verbs, adjectives and adverbs that have their sense among two or more.
    pub fn read(&self, path: &Path) -> Result<(Corpus, usize)> {
        let name = without_compression(path).with_extension("").display().to_string();
        if self.format.is_none() && semcor::is_semcor(path) {
            return Ok((semcor::read(name, path)?, 0));
        }
        let Some(kind) = self.kind(path)? else {
            let format = self.format.or(Format::of_path(path)).unwrap_or(Format::Jsonl);
            let input = if path == "-" { Input::stdin() } else { Input::open(path)? };
            let corpus = read_input(name, input, format)?;
            let is_keyed = format == Format::Raganato;
            return Ok((if is_keyed { raganato::add_keys(corpus, path)? } else { corpus }, 0));
        };
        let analyser = self.model.map(|model| (model, Analyser::new(model.morphology.clone())));
        let mut builder = Builder { analyser, items: Vec::new(), left_out: 0 };
        let input = super::xml::open(path)?;
        match kind {
            Kind::Eukalyptus => eukalyptus::read(input, &mut builder)?,
            Kind::Examples => examples::read(input, &mut builder)?,
            Kind::Senseval => senseval::read(input, path, self, &mut builder)?,
        }
        let Builder { items, left_out, .. } = builder;
        if items.is_empty() {
            let mapping = if kind == Kind::Senseval { "; is --mapping missing?" } else { "" };
            let path = path.display();
            return Err(Error::invalid(match (left_out, self.model) {
                (1.., Some(Model { name, .. })) => format!(
                    "none of the {left_out} labelled words in {path} has its sense among two or more in the model {name}{mapping}"
                ),
                _ => format!("{path} has no gold senses"),
            }));
        }
        Ok((Corpus { name, items }, left_out))
    }

    fn kind(&self, path: &Path) -> Result<Option<Kind>> {
        if self.format.is_some() || extension(path) != "xml" {
            return Ok(None);
        }
        let mut head = Vec::new();
        let read = Input::open(path)?.reader.take(HEAD).read_to_end(&mut head);
        read.map_err(|cause| Error::io(path.display(), cause))?;
        let has = |mark: &str| memchr::memmem::find(&head, mark.as_bytes()).is_some();
        Ok(MARKS.iter().find(|mark| has(mark.0)).map(|mark| mark.1))
    }
}

/// Collects the items of one of the paper's corpora.
struct Builder<'a> {
    analyser: Option<(&'a Model, Analyser)>,
    items: Vec<Labelled>,
    left_out: usize,
}

impl Builder<'_> {
    fn add(&mut self, mut item: Labelled) {
        tidy_gold(&mut item.gold);
        if let Some((model, analyser)) = &mut self.analyser {
            let (mut passage, before) = (item.passage.clone(), item.gold.len());
            analyser.analyse(&mut passage);
            item.gold.retain(|(token, names)| {
                let (lexicon, senses) = (model.lexicon(), passage.senses(*token));
                let is_gold = |sense| names.iter().any(|name| name == lexicon.sense_name(sense));
                let gold = senses.iter().find(|candidate| is_gold(candidate.sense));
                senses.len() > 1 && gold.is_some_and(|gold| lexicon.pos(gold.lemma) <= Pos::Adverb)
            });
            self.left_out += before - item.gold.len();
        }
        if !item.gold.is_empty() {
            self.items.push(item);
        }
    }

    /// The lemmas that `form` may belong to, each with those of its senses that are among `senses`.
    fn readings(&mut self, form: &str, senses: &[SenseId]) -> Vec<(Given<'_>, Vec<SenseId>)> {
        let Some((model, analyser)) = &mut self.analyser else { return Vec::new() };
        let (lexicon, word) = (model.lexicon(), analyser.word(form));
        let whole = word.analyses.iter().filter(|analysis| analysis.modifiers.is_empty());
        let lemmas = whole.map(|a| a.lemma).chain(lexicon.lemmas_spelled(form).iter().copied());
        let reading = |lemma| {
            let own = lexicon.senses_of(lemma).iter().filter(|sense| senses.contains(sense));
            let (lemma, pos) = (Some(lexicon.spelling(lemma)), Some(lexicon.pos(lemma)));
            (Given { lemma, pos, senses: None, target: true }, Vec::from_iter(own.copied()))
        };
        lemmas.map(reading).filter(|reading| !reading.1.is_empty()).collect()
    }

    fn senses(&self, names: &[String]) -> Vec<SenseId> {
        let Some((model, _)) = &self.analyser else { return Vec::new() };
        names.iter().filter_map(|name| model.lexicon().sense(&tidy(name))).collect()
    }

    /// Adds a text with one labelled word. As in the paper, its lemma counts as known: it is the
    /// one that has the form and the sense, or else `lemma`.
    fn add_marked(&mut self, text: &str, span: Range<usize>, lemma: Option<&str>, gold: &[String]) {
        let word = &text[span.clone()];
        let start = span.end - word.trim_start().len();
        let span = start..start + word.trim().len();
        let (senses, mut passage) = (self.senses(gold), Passage::default());
        let given = self.readings(word.trim(), &senses).first().map(|reading| reading.0);
        let given = given.unwrap_or(Given { lemma, target: true, ..Given::default() });
        passage.read_with(text, (!span.is_empty()).then_some((span, given)));
        let target = passage.targets().next();
        match target {
            Some(target) => self.add(Labelled { passage, gold: vec![(target, gold.to_vec())] }),
            None => self.left_out += 1,
        }
    }
}

/// An id that is spelled otherwise than in the lexicon would count as a wrong answer, and so would
/// the empty one of a word that nobody has labelled yet.
fn tidy_gold(gold: &mut Vec<(usize, Vec<String>)>) {
    gold.retain_mut(|(_, ids)| {
        ids.iter_mut().for_each(|id| *id = tidy(id).trim().to_owned());
        ids.retain(|id| !id.is_empty());
        !ids.is_empty()
    });
}

pub fn read_input(name: String, input: Input, format: Format) -> Result<Corpus> {
    let (file, mut items) = (input.name.clone(), Vec::new());
    let mut wholeness = Wholeness::new(&input, format);
    let mut source = Source::new(input, format, Columns::default())?;
    while let Some(mut part) = source.read()? {
        part.records(|records| {
            while let Some(next) = records.next() {
                let mut record = Record::default();
                records.parse(next, Labels::Gold, &mut record)?;
                tidy_gold(&mut record.gold);
                if !record.gold.is_empty() {
                    items.push(Labelled { passage: record.passage, gold: record.gold });
                }
            }
            Ok(())
        })?;
        wholeness.follow(&part)?;
    }
    wholeness.end()?;
    if items.is_empty() {
        let wanted = match format {
            Format::Conllu => "CoNLL-U needs `Sense=` in MISC",
            Format::Jsonl => "JSON Lines needs the field `sense`",
            Format::Raganato => "Raganato's XML needs <instance> elements",
            Format::Sparv => {
                "it is not a whole Eukalyptus, Senseval, SALDO or SweFN file, nor Sparv's XML with senses"
            }
            _ => "no token is labelled",
        };
        return Err(Error::invalid(format!("{file} has no gold senses: {wanted}")));
    }
    Ok(Corpus { name, items })
}
