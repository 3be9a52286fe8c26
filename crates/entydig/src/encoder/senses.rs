//! Each sense's vectors: computed when its lemma is first in doubt, and kept on disk.

use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};

use entydig_encoder::Word;
use entydig_math::simd::{add_scaled, quantise};

use super::{Reader, Standard};
use crate::lexicon::{LemmaId, SenseId};
use crate::model::home;
use crate::profile::Example;
use crate::store::{Archive, ArchiveWriter, Array, key, pair};
use crate::{Error, Model, Options, Result};

/// Part of every stored file's name. Raise it when the same texts would get other vectors.
const VERSION: u64 = 1;
/// More examples cost as much each, and hardly move their mean.
const MAX_EXAMPLES: usize = 16;
/// An example is read this many bytes to each side of its word.
const REACH: usize = 80;
const MAX_CUES: usize = 12;
/// How many senses lend an example to the [`Standard`].
const SAMPLE: usize = 256;
/// Lemmas are encoded and stored this many at a time, so an interrupted run loses little.
const GROUP: usize = 16;

/// A standardised vector of unit length, as a scale and bytes.
pub(super) type Direction = (f32, Vec<i8>);

pub(super) struct Sense {
    /// The mean of its examples' vectors.
    pub examples: Option<Direction>,
    pub example_count: usize,
    /// The vector of the lemma when followed by the gloss and the cues.
    pub definition: Option<Direction>,
}

/// Lists of words in sentences. Each list gets one vector, and the whole gets one file.
type Texts = Vec<Vec<Example>>;

pub(super) struct SenseVectors {
    model: Model,
    pub reader: Reader,
    folder: PathBuf,
    pub standard: Standard,
    /// By lemma and rank.
    lemmas: Vec<OnceLock<Box<[Sense]>>>,
    /// Held while lemmas are filled in, so that no two threads encode the same examples.
    filling: Mutex<()>,
}

impl SenseVectors {
    pub fn new(model: &Model, name: &str, options: &Options) -> Result<Self> {
        let profiled = model.profiles.senses();
        let sample = profiled.iter().step_by(profiled.len().div_ceil(SAMPLE).max(1));
        let sample = Vec::from_iter(sample.filter_map(|&sense| {
            let lemma = *model.lexicon().lemmas_of(sense).first()?;
            Some(vec![texts_of(model, lemma, sense).into_iter().flatten().next()?])
        }));
        if sample.len() < 2 {
            let command = "entydig add CORPUS";
            return Err(model.lacks("the method encoder", "examples or definitions", command));
        }
        let progress = options.progress.unwrap_or(|_, _, _| ());
        let reader = Reader::open(name, options.threads, &progress)?;
        let folder = format!("{:016x}", pair(reader.stamp, VERSION));
        let mut this = Self {
            folder: home::folder()?.join("encoder").join(folder),
            lemmas: model.lexicon().lemmas().map(|_| OnceLock::new()).collect(),
            model: model.clone(),
            reader,
            standard: Standard::default(),
            filling: Mutex::new(()),
        };
        this.standard = Standard::new(this.means(&[sample])?.concat(), this.reader.width());
        Ok(this)
    }

    pub fn has_profile(&self, sense: SenseId) -> bool {
        self.model.profiles.senses().binary_search(&sense).is_ok()
    }

    /// The lemma's senses by rank, once [`SenseVectors::fill`] has had it.
    pub fn of(&self, lemma: LemmaId) -> &[Sense] {
        self.lemmas[lemma.index()].get().map_or(&[], |senses| senses)
    }

    pub fn fill(&self, mut lemmas: Vec<LemmaId>) -> Result<()> {
        let is_missing = |lemma: &LemmaId| self.lemmas[lemma.index()].get().is_none();
        if !lemmas.iter().any(is_missing) {
            return Ok(());
        }
        let _turn = self.filling.lock().unwrap_or_else(PoisonError::into_inner);
        lemmas.retain(is_missing);
        lemmas.sort_unstable();
        lemmas.dedup();
        for group in lemmas.chunks(GROUP) {
            let texts = Vec::from_iter(group.iter().map(|&lemma| {
                let senses = self.model.lexicon().senses_of(lemma).iter();
                Vec::from_iter(senses.flat_map(|&sense| texts_of(&self.model, lemma, sense)))
            }));
            for ((lemma, texts), mut means) in group.iter().zip(&texts).zip(self.means(&texts)?) {
                let mut means = means.chunks_mut(self.reader.width());
                let mut direction = |list: &[Example]| {
                    let (mean, mut bytes) = (list.first().and_then(|_| means.next())?, Vec::new());
                    self.standard.apply(mean);
                    Some((quantise(mean, &mut bytes), bytes))
                };
                let senses = texts.as_chunks().0.iter().map(|[examples, definition]| Sense {
                    examples: direction(examples),
                    example_count: examples.len(),
                    definition: direction(definition),
                });
                self.lemmas[lemma.index()].get_or_init(|| senses.collect());
            }
        }
        Ok(())
    }

    /// For each of `files`, the mean vector of each list that is not empty, end to end.
    fn means(&self, files: &[Texts]) -> Result<Vec<Vec<f32>>> {
        let mut found = Vec::from_iter(files.iter().map(|texts| self.load(texts)));
        let missing = files.iter().zip(&found).filter(|file| file.1.is_none());
        let words = Vec::from_iter(
            (missing.flat_map(|file| file.0).flatten())
                .map(|example| Word { sentence: &example.text, span: example.target.clone() }),
        );
        let (vectors, width) = (self.reader.encode(&words)?, self.reader.width());
        let mut vectors = vectors.chunks(width);
        for (texts, slot) in files.iter().zip(&mut found).filter(|file| file.1.is_none()) {
            let mut halves = Vec::new();
            for list in texts.iter().filter(|list| !list.is_empty()) {
                let (mut mean, share) = (vec![0.0; width], (list.len() as f32).recip());
                vectors.by_ref().take(list.len()).for_each(|v| add_scaled(&mut mean, share, v));
                halves.extend(mean.iter().map(|value| ((value.to_bits() + 0x8000) >> 16) as u16));
            }
            *slot = Some(self.save(texts, halves.into())?);
        }
        let widen = |half: &u16| f32::from_bits(u32::from(*half) << 16);
        Ok(found.iter().flatten().map(|halves| halves.iter().map(widen).collect()).collect())
    }

    /// A file is named after its texts, so it serves every model that has them, and is never stale.
    fn path(&self, texts: &Texts) -> PathBuf {
        let of_list = |list: &Vec<Example>| {
            let place = |e: &Example| pair(e.target.start as u64, e.target.end as u64);
            list.iter().map(|example| pair(key(&example.text), place(example))).fold(0, pair)
        };
        self.folder.join(format!("{:016x}.vectors", texts.iter().map(of_list).fold(0, pair)))
    }

    /// The upper halves of the floats. A file that is missing or damaged is simply made again.
    fn load(&self, texts: &Texts) -> Option<Array<u16>> {
        let length = texts.iter().filter(|list| !list.is_empty()).count() * self.reader.width();
        if length == 0 {
            return Some(Vec::new().into());
        }
        let halves: Array<u16> = Archive::open(&self.path(texts)).ok()?.get("means").ok()?;
        (halves.len() == length).then_some(halves)
    }

    fn save(&self, texts: &Texts, halves: Array<u16>) -> Result<Array<u16>> {
        let mut writer = ArchiveWriter::default();
        writer.put("means", &halves);
        (std::fs::create_dir_all(&self.folder).map_err(|e| Error::io(self.folder.display(), e)))
            .and_then(|()| writer.save(&self.path(texts)))
            .map_err(|cause| {
                Error::invalid(format!(
                    "{cause}; the encoder keeps its vectors there, so set ENTYDIG_HOME to a \
                     folder that can be written"
                ))
            })?;
        Ok(halves)
    }
}

/// What is encoded for a sense: its examples, and its definition if it has one.
fn texts_of(model: &Model, lemma: LemmaId, sense: SenseId) -> [Vec<Example>; 2] {
    let profile = model.profiles.get(sense).unwrap_or_default();
    let (all, kept) = (profile.examples.len(), profile.examples.len().min(MAX_EXAMPLES));
    // Evenly spaced and counted from the end, where a user's own corrections are.
    let examples = (0..kept).map(|at| trimmed(&profile.examples[all - 1 - at * all / kept]));

    let cues = profile.cues[..profile.cues.len().min(MAX_CUES)].join(", ");
    let parts = Vec::from_iter([profile.gloss, cues].into_iter().filter(|part| !part.is_empty()));
    let spelling = model.lexicon().spelling(lemma);
    let text = format!("{spelling}: {}", parts.join("; "));
    let definition = (!parts.is_empty()).then_some(Example { text, target: 0..spelling.len() });
    [examples.collect(), Vec::from_iter(definition)]
}

/// The whole words within [`REACH`] of the target.
fn trimmed(Example { text, target }: &Example) -> Example {
    let from = text.floor_char_boundary(target.start.saturating_sub(REACH));
    let to = text.floor_char_boundary(target.end + REACH);
    let start =
        text[from..target.start].find(' ').filter(|_| from > 0).map_or(from, |at| from + at);
    let end = text[target.end..to].rfind(' ').filter(|_| to < text.len());
    let text = text[start..end.map_or(to, |at| target.end + at)].to_owned();
    Example { text, target: target.start - start..target.end - start }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_example_is_trimmed_to_whole_words_around_its_target() {
        let trim = |marked: &str| trimmed(&Example::from_marked(marked).unwrap()).marked();
        assert_eq!(trim("En [fil] är kort."), "En [fil] är kort.");
        let (before, after) = (|n| " ångbåtar".repeat(n), |n| " öar".repeat(n));
        let long = format!("{} [fil]{}", before(50), after(50));
        assert_eq!(trim(&long), format!("{} [fil]{}", before(7), after(15)));
        assert_eq!(trim(&format!("{0}[字]{0}", "字".repeat(99))).chars().count(), 27 + 3 + 26);
    }
}
