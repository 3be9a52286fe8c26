//! Collecting and checking a lexicon's entries.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{LemgramId, LemmaId, Lexicon, Pos, Reading, SenseId, fold, lemma_key};
use crate::store::{key, pair};
use crate::{Error, Result};

/// Of a lemma. WordNet's *break* has 59, and the profiles' index keeps a sense's rank in a byte.
const MAX_SENSES: usize = 256;

type Map<K, V> = IndexMap<K, V, FxBuildHasher>;

#[derive(Default)]
struct Sense {
    rank: u32,
    concept: Option<u32>,
    primary: Option<String>,
    secondaries: Vec<String>,
}

/// Takes a lexicon's entries in any order.
#[derive(Default)]
pub struct LexiconBuilder {
    senses: Map<String, Sense>,
    lemmas: IndexSet<(String, Pos), FxBuildHasher>,
    lemgrams: Map<String, (LemmaId, Vec<SenseId>)>,
    forms: Vec<(u64, Reading)>,
    multiwords: Vec<(u64, Reading)>,
    beginnings: FxHashSet<u64>,
}

impl LexiconBuilder {
    /// Adds a sense, or finds it again. The lowest `rank` among a lemma's senses is its first.
    pub fn sense(&mut self, name: &str, rank: u32) -> SenseId {
        let entry = self.senses.entry(name.to_owned());
        let id = SenseId(entry.index() as u32);
        entry.or_default().rank = rank;
        id
    }

    pub fn describe(&mut self, sense: SenseId, primary: Option<String>, secondaries: Vec<String>) {
        let sense = &mut self.senses[sense.index()];
        (sense.primary, sense.secondaries) = (primary, secondaries);
    }

    /// Gives the sense a graph node other than its own number.
    pub fn set_concept(&mut self, sense: SenseId, concept: u32) {
        self.senses[sense.index()].concept = Some(concept);
    }

    /// Adds a lemgram, or finds it again, and gives it a sense.
    pub fn lemgram(&mut self, name: &str, spelling: &str, pos: Pos, sense: SenseId) -> LemgramId {
        let entry = self.lemgrams.entry(name.to_owned());
        let id = LemgramId(entry.index() as u32);
        let (_, senses) = entry.or_insert_with(|| {
            (LemmaId(self.lemmas.insert_full((spelling.to_owned(), pos)).0 as u32), Vec::new())
        });
        // `build` refuses a longer list.
        if senses.len() <= MAX_SENSES && !senses.contains(&sense) {
            senses.push(sense);
        }
        id
    }

    pub(crate) fn find_lemgram(&self, name: &str) -> Option<LemgramId> {
        self.lemgrams.get_index_of(name).map(|index| LemgramId(index as u32))
    }

    /// Adds an inflected form, with [`Reading`]'s flags. Spaces separate a multiword's words.
    pub fn form(&mut self, lemgram: LemgramId, form: &str, description: &str, mut flags: u16) {
        if form.starts_with(char::is_uppercase) {
            flags |= Reading::CAPITALISED;
        }
        let reading = Reading { lemgram, inflection: key(description) as u16, flags };
        let folded = fold(form);
        // A multiword is a form too, for input that has it as one token.
        self.forms.push((key(&folded), reading));
        let mut words = folded.split(' ').map(key);
        let Some(mut chain) = words.next().filter(|_| reading.is(Reading::WORD)) else { return };
        for (index, word) in words.enumerate() {
            if self.beginnings.insert(chain) {
                let table = if index == 0 { &mut self.forms } else { &mut self.multiwords };
                table.push((chain, Reading { lemgram, inflection: 0, flags: Reading::CONTINUES }));
            }
            chain = pair(chain, word);
        }
        if folded.contains(' ') {
            self.multiwords.push((chain, reading));
        }
    }

    /// Checks the descriptors and freezes the lexicon. A lemgram without forms gets its lemma as one.
    pub fn build(mut self, complete: bool) -> Result<Lexicon> {
        let descriptors = self.resolve_descriptors()?;
        self.check_cycles(&descriptors)?;
        self.add_missing_forms();

        let mut lemma_senses = vec![Vec::new(); self.lemmas.len()];
        let mut sense_lemmas = vec![Vec::new(); self.senses.len()];
        for (lemma, senses) in self.lemgrams.values() {
            for sense in senses {
                if !sense_lemmas[sense.index()].contains(lemma) {
                    sense_lemmas[sense.index()].push(*lemma);
                    lemma_senses[lemma.index()].push(*sense);
                }
            }
        }
        let mut children = vec![0; self.senses.len()];
        descriptors.iter().flatten().for_each(|descriptor| children[descriptor.index()] += 1);
        for (senses, (spelling, _)) in lemma_senses.iter_mut().zip(&self.lemmas) {
            if senses.len() > MAX_SENSES {
                return Err(Error::invalid(format!("{spelling} has over {MAX_SENSES} senses")));
            }
            let own = format!("{}..", spelling.replace(' ', "_"));
            senses.sort_by_key(|sense| {
                let (name, about) = self.senses.get_index(sense.index()).expect("a known sense");
                (about.rank, !name.starts_with(&own), name)
            });
        }
        Ok(Lexicon {
            complete,
            sense_names: self.senses.keys().collect(),
            sense_index: self.senses.keys().map(|name| key(name)).zip((0..).map(SenseId)).collect(),
            descriptors: descriptors.iter().collect(),
            concepts: self
                .senses
                .values()
                .zip(0..)
                .map(|(s, id)| s.concept.unwrap_or(id))
                .collect(),
            sense_lemmas: sense_lemmas.iter().collect(),
            spellings: self.lemmas.iter().map(|lemma| &lemma.0).collect(),
            lemma_index: (self.lemmas.iter().zip(0..))
                .map(|(lemma, id)| (lemma_key(&lemma.0), LemmaId(id)))
                .collect(),
            lemma_pos: self.lemmas.iter().map(|lemma| lemma.1 as u8).collect(),
            centrality: (lemma_senses.iter())
                .map(|senses| senses.iter().map(|sense| children[sense.index()]).sum())
                .collect(),
            lemma_senses: lemma_senses.iter().collect(),
            lemgram_names: self.lemgrams.keys().collect(),
            lemgram_lemmas: self.lemgrams.values().map(|lemgram| lemgram.0).collect(),
            lemgram_senses: self.lemgrams.values().map(|lemgram| &lemgram.1).collect(),
            forms: distinct(self.forms).collect(),
            multiwords: distinct(self.multiwords).collect(),
        })
    }

    fn resolve_descriptors(&self) -> Result<Vec<Vec<SenseId>>> {
        let resolve = |(name, sense): (&String, &Sense)| {
            let descriptors = [sense.primary.as_ref().unwrap_or(name)].into_iter();
            if sense.primary.as_ref() == Some(name) {
                return Err(Error::invalid(format!("the descriptors of {name} form a cycle")));
            }
            (descriptors.chain(&sense.secondaries))
                .map(|descriptor| match self.senses.get_index_of(descriptor) {
                    Some(index) => Ok(SenseId(index as u32)),
                    None => Err(Error::invalid(format!(
                        "the entry {name} has the descriptor {descriptor}, which the lexicon lacks"
                    ))),
                })
                .collect()
        };
        self.senses.iter().map(resolve).collect()
    }

    fn check_cycles(&self, descriptors: &[Vec<SenseId>]) -> Result<()> {
        // Each sense is marked by the first walk to reach it; meeting one's own mark is a cycle.
        let mut marks = vec![usize::MAX; descriptors.len()];
        for start in 0..descriptors.len() {
            let mut at = start;
            while marks[at] == usize::MAX {
                marks[at] = start;
                at = descriptors[at][0].index();
            }
            if marks[at] == start && descriptors[at][0].index() != at {
                let name = self.senses.get_index(at).expect("a known sense").0;
                return Err(Error::invalid(format!("the descriptors of {name} form a cycle")));
            }
        }
        Ok(())
    }

    fn add_missing_forms(&mut self) {
        let mut inflected = vec![false; self.lemgrams.len()];
        self.forms.iter().for_each(|(_, reading)| inflected[reading.lemgram.index()] = true);
        for index in (0..inflected.len()).filter(|&index| !inflected[index]) {
            let spelling = self.lemmas[self.lemgrams[index].0.index()].0.clone();
            self.form(LemgramId(index as u32), &spelling, "", Reading::WORD);
        }
    }
}

/// Sorted, so that the order of the source files cannot matter, and without repeats.
fn distinct(mut readings: Vec<(u64, Reading)>) -> impl Iterator<Item = (u64, Reading)> {
    readings.sort_unstable_by_key(|&(key, r)| (key, r.lemgram, r.flags, r.inflection));
    readings.dedup();
    readings.into_iter()
}
