//! A thesaurus: classes of paragraphs of words, whatever file it came from.

use std::ops::Range;

use entydig::lexicon::fold;
use entydig::{Error, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::Source;
use crate::link::Status;
use crate::matching::WordClass;

/// Sixteen times Bring.
pub(crate) const MAX_ROWS: usize = 2_000_000;
const MAX_CLASSES: usize = 50_000;
const MAX_SENSES: usize = 200;

/// What a file says about one word. Only `class` and `word` are needed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub class: String,
    /// The class's head in Roget's hierarchy, by name or number.
    pub roget: String,
    /// `n`, `v`, `o`, or a tag that [`WordClass::parse`] knows.
    pub pos: String,
    pub paragraph: String,
    pub word: String,
    /// The senses that the word is known to have here.
    pub senses: Vec<String>,
    /// The senses to choose among, if not all of the word's.
    pub candidates: Vec<String>,
    /// What an earlier run wrote of the link.
    pub probability: Option<f32>,
    pub status: Option<Status>,
}

/// A word in a class. It dereferences to its [`Record`].
#[derive(Clone, Debug)]
pub struct Entry {
    pub record: Record,
    pub word_class: WordClass,
    /// Its class's place in [`Thesaurus::classes`].
    pub class_index: usize,
    /// Its own place in [`Class::entries`].
    pub position: usize,
    /// The places of its paragraph in [`Class::entries`].
    pub(crate) neighbours: Range<usize>,
    /// How many earlier entries have the same class, part of speech, paragraph and word.
    repeat: usize,
}

impl std::ops::Deref for Entry {
    type Target = Record;

    fn deref(&self) -> &Record {
        &self.record
    }
}

impl Entry {
    /// Names the entry by its content, so that it can be found in a changed file by
    /// [`Thesaurus::find`].
    pub fn key(&self) -> String {
        let Self { record: Record { class, paragraph, word, .. }, repeat, .. } = self;
        let (class, word) = (fold(class), fold(word));
        format!("{class}\t{}\t{word}\t{paragraph}\t{repeat}", self.word_class.code())
    }
}

#[derive(Clone, Debug)]
pub struct Class {
    pub name: String,
    /// Empty if the thesaurus names none.
    pub roget: String,
    /// Places in [`Thesaurus::entries`], in list order, a paragraph at a time.
    pub entries: Vec<usize>,
}

/// Entries in their file's order, and the file itself, so that it can be written back whole.
#[derive(Clone)]
pub struct Thesaurus {
    pub name: String,
    classes: Vec<Class>,
    entries: Vec<Entry>,
    pub(crate) source: Source,
}

/// A record, with its row in the source and whatever tells its class from one of the same name.
pub(crate) struct Located {
    pub row: usize,
    pub class_id: String,
    pub record: Record,
}

impl Thesaurus {
    /// `row_per_candidate` says that rows which differ in their candidates alone are one entry.
    pub(crate) fn assemble(
        name: &str,
        mut source: Source,
        records: Vec<Located>,
        row_per_candidate: bool,
    ) -> Result<Self> {
        let (mut classes, mut entries) = (Vec::<Class>::new(), Vec::<Entry>::new());
        let (mut class_ids, mut latest) = (FxHashMap::default(), FxHashMap::default());
        for Located { row, class_id, record } in records {
            let fault = |message: String| Error::line(name, source.rows[row].line, message);
            let word_class = WordClass::parse(&record.pos).ok_or_else(|| {
                fault(format!("{:?} is no part of speech; use n, v, o or a tag", record.pos))
            })?;
            let class_index = *class_ids.entry(class_id).or_insert(classes.len());
            if class_index == MAX_CLASSES {
                return Err(fault(format!("there are over {MAX_CLASSES} classes")));
            } else if class_index == classes.len() {
                let name = record.class.clone();
                classes.push(Class { name, roget: String::new(), entries: Vec::new() });
            }
            let class = &mut classes[class_index];
            if class.roget.is_empty() {
                class.roget.clone_from(&record.roget);
            }
            let mut entry =
                Entry { record, word_class, class_index, position: 0, neighbours: 0..0, repeat: 0 };
            let earlier: &mut Option<usize> = latest.entry(entry.key()).or_default();
            let same = |at: &usize| row_per_candidate && entries[*at].senses == entry.senses;
            let at = if let Some(at) = earlier.filter(same) {
                let known = &mut entries[at].record.candidates;
                entry.record.candidates.retain(|id| !known.contains(id));
                known.append(&mut entry.record.candidates);
                at
            } else {
                entry.repeat = earlier.map_or(0, |at| entries[at].repeat + 1);
                class.entries.push(entries.len());
                entries.push(entry);
                *earlier.insert(entries.len() - 1)
            };
            if entries[at].candidates.len().max(entries[at].senses.len()) > MAX_SENSES {
                return Err(fault(format!("the word has over {MAX_SENSES} senses")));
            }
            source.rows[row].entry = Some(at);
        }
        if entries.is_empty() {
            return Err(Error::invalid(format!("{name} has no entries")));
        }
        classes.iter_mut().for_each(|class| gather_paragraphs(class, &mut entries));
        Ok(Self { name: name.to_owned(), classes, entries, source })
    }

    pub fn classes(&self) -> &[Class] {
        &self.classes
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// One class alone, and no file: its entries in list order, and after them `added`.
    pub(crate) fn class_with(&self, class: usize, added: &[Record]) -> Self {
        let mut class = self.classes[class].clone();
        let own = class.entries.iter().map(|&at| &self.entries[at].record);
        let mut entries = Vec::from_iter(own.chain(added).map(|record| Entry {
            record: record.clone(),
            word_class:
                WordClass::parse(&record.pos).unwrap_or(self.entries[class.entries[0]].word_class),
            class_index: 0,
            position: 0,
            neighbours: 0..0,
            repeat: 0,
        }));
        class.entries = Vec::from_iter(0..entries.len());
        gather_paragraphs(&mut class, &mut entries);
        Self { name: self.name.clone(), classes: vec![class], entries, source: Source::default() }
    }

    /// Drops what the file says of these entries' senses.
    pub(crate) fn forget(&mut self, entries: impl Iterator<Item = usize>) {
        for at in entries {
            self.entries[at].record.senses.clear();
            self.entries[at].record.status = None;
        }
    }

    /// The entries of an entry's paragraph, itself included, in list order.
    pub fn paragraph(&self, entry: usize) -> &[usize] {
        let entry = &self.entries[entry];
        &self.classes[entry.class_index].entries[entry.neighbours.clone()]
    }

    /// The entry for each [`Entry::key`]. A word that has moved to another paragraph is found too,
    /// if its class has it only once and no other key could mean it.
    pub fn find(&self, keys: &[impl AsRef<str>]) -> Vec<Option<usize>> {
        fn loose(key: &str) -> &str {
            key.rsplitn(3, '\t').last().unwrap_or_default()
        }
        let own = Vec::from_iter(self.entries.iter().map(Entry::key));
        let exact: FxHashMap<&str, usize> = own.iter().map(String::as_str).zip(0..).collect();
        let mut moved = FxHashMap::<&str, Option<usize>>::default();
        for (at, key) in own.iter().enumerate() {
            moved.entry(loose(key)).and_modify(|only| *only = None).or_insert(Some(at));
        }
        let mut seen = FxHashSet::default();
        for key in FxHashSet::from_iter(keys.iter().map(AsRef::as_ref)) {
            if !seen.insert(loose(key)) {
                moved.remove(loose(key));
            }
        }
        let find = |key: &str| exact.get(key).copied().or_else(|| *moved.get(loose(key))?);
        keys.iter().map(|key| find(key.as_ref())).collect()
    }
}

/// Brings each paragraph's entries together, in the order of their first.
fn gather_paragraphs(class: &mut Class, entries: &mut [Entry]) {
    let mut numbers = FxHashMap::default();
    let mut numbered = Vec::from_iter(class.entries.iter().map(|&at| {
        let next = numbers.len();
        (*numbers.entry((entries[at].word_class, &entries[at].paragraph)).or_insert(next), at)
    }));
    numbered.sort_unstable();
    class.entries.clear();
    for paragraph in numbered.chunk_by(|a, b| a.0 == b.0) {
        let places = class.entries.len()..class.entries.len() + paragraph.len();
        for (position, &(_, at)) in places.clone().zip(paragraph) {
            (entries[at].position, entries[at].neighbours) = (position, places.clone());
            class.entries.push(at);
        }
    }
}
