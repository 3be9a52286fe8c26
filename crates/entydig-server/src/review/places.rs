//! Knowing an entry by its content, so that its decision finds it in a changed file.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use entydig::lexicon::fold;
use entydig_thesaurus::{Entry, Thesaurus};

use crate::store::{Kind, Place};

/// Words to each side.
const NEIGHBOURS: usize = 4;
/// A repeat is looked for this many repeats to each side of where it was, which keeps a file that
/// repeats one word thousands of times from taking quadratic time.
const REACH: usize = 50;

/// The entries of each class, part of speech and word.
pub struct Places(HashMap<[String; 3], Vec<usize>>);

fn name(class: &str, pos: &str, word: &str) -> [String; 3] {
    [fold(class), pos.to_owned(), fold(word)]
}

fn name_of(entry: &Entry) -> [String; 3] {
    name(&entry.class, entry.word_class.code(), &entry.word)
}

fn neighbours(thesaurus: &Thesaurus, at: usize) -> Vec<String> {
    let (paragraph, entries) = (thesaurus.paragraph(at), thesaurus.entries());
    let own = entries[at].position - entries[paragraph[0]].position;
    let near =
        &paragraph[own.saturating_sub(NEIGHBOURS)..paragraph.len().min(own + NEIGHBOURS + 1)];
    near.iter().filter(|&&other| other != at).map(|&other| fold(&entries[other].word)).collect()
}

impl Places {
    pub fn new(thesaurus: &Thesaurus) -> Self {
        let mut named = HashMap::<_, Vec<_>>::with_capacity(thesaurus.entries().len());
        for (at, entry) in thesaurus.entries().iter().enumerate() {
            named.entry(name_of(entry)).or_default().push(at);
        }
        Self(named)
    }

    pub fn describe(&self, thesaurus: &Thesaurus, at: usize) -> Place {
        let entry = &thesaurus.entries()[at];
        let repeats = &self.0[&name_of(entry)];
        Place {
            kind: Kind::Link,
            class: entry.class.clone(),
            pos: entry.word_class.code().to_owned(),
            word: entry.word.clone(),
            paragraph: entry.paragraph.clone(),
            neighbours: neighbours(thesaurus, at),
            occurrence: repeats.partition_point(|&other| other < at) as u32,
            occurrences: repeats.len() as u32,
        }
    }

    /// Pairs stored places' ids with entries. A word that its class has once is found wherever it
    /// has moved. Repeats are told apart by their neighbours, as paragraphs get renumbered.
    pub fn locate(&self, thesaurus: &Thesaurus, stored: &[(i64, Place)]) -> Vec<(i64, usize)> {
        let mut pairs = Vec::new();
        for (id, place) in stored.iter().filter(|stored| stored.1.kind == Kind::Link) {
            let repeats = self.0.get(&name(&place.class, &place.pos, &place.word));
            let (repeats, was) =
                (repeats.map_or(&[][..], Vec::as_slice), place.occurrence as usize);
            let reach =
                repeats.iter().enumerate().take(was + REACH).skip(was.saturating_sub(REACH));
            for (occurrence, &at) in reach {
                let around = neighbours(thesaurus, at);
                let shared = around.iter().filter(|word| place.neighbours.contains(word)).count();
                let same_paragraph = thesaurus.entries()[at].paragraph == place.paragraph;
                let unchanged = repeats.len() == place.occurrences as usize && occurrence == was;
                if shared > 0 || (unchanged && (repeats.len() == 1 || same_paragraph)) {
                    let likeness = (around == place.neighbours, shared, unchanged, same_paragraph);
                    pairs.push((Reverse((likeness, *id)), at));
                }
            }
        }
        pairs.sort_unstable();
        let (mut ids, mut entries, mut found) = (HashSet::new(), HashSet::new(), Vec::new());
        for (Reverse((_, id)), at) in pairs {
            if !ids.contains(&id) && entries.insert(at) {
                ids.insert(id);
                found.push((id, at));
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use entydig_thesaurus::Record;

    use super::*;

    /// One class, with `/` between its paragraphs, which are numbered from 1.
    fn class(words: &str) -> Thesaurus {
        let records = words.split('/').zip(1..).flat_map(|(words, number)| {
            words.split_whitespace().map(move |word| Record {
                class: "föda".into(),
                paragraph: format!("{number}"),
                word: word.into(),
                ..Record::default()
            })
        });
        Thesaurus::from_records("test", records).unwrap()
    }

    /// Where each of the entries `decided` in `before` is found in `after`.
    fn moved(before: &str, decided: &[usize], after: &str) -> Vec<Option<usize>> {
        let (before, after) = (class(before), class(after));
        let place = |&at: &usize| (at as i64, Places::new(&before).describe(&before, at));
        let found = Places::new(&after).locate(&after, &Vec::from_iter(decided.iter().map(place)));
        let found = HashMap::<_, _>::from_iter(found);
        decided.iter().map(|&at| found.get(&(at as i64)).copied()).collect()
    }

    #[test]
    fn a_single_word_is_found_anywhere_in_its_class() {
        assert_eq!(moved("fil ost / bil", &[0], "gröt / väg Fil"), [Some(2)]);
        assert_eq!(moved("fil ost", &[0], "ost"), [None]);
    }

    #[test]
    fn repeats_follow_their_neighbours_and_not_their_numbers() {
        let before = "fil ost / såg fil";
        assert_eq!(moved(before, &[0, 3], "gröt / fil ost / såg fil"), [Some(1), Some(4)]);
        assert_eq!(moved(before, &[0, 3], "såg fil / fil ost"), [Some(2), Some(1)]);
        assert_eq!(moved(before, &[0], "såg fil"), [None]);
        assert_eq!(moved("fil ost", &[0], "fil dator / fil ost"), [Some(2)]);
    }

    #[test]
    fn an_unchanged_file_keeps_every_decision_in_place() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..300 {
            let words = (0..30).map(|_| ["a ", "a ", "b ", "/"][random.usize(..4)]);
            let words = String::from_iter(words) + "a";
            let count = class(&words).entries().len();
            let decided = Vec::from_iter((0..count).filter(|_| random.bool()));
            let expected = Vec::from_iter(decided.iter().copied().map(Some));
            assert_eq!(moved(&words, &decided, &words), expected, "{words}");
        }
    }
}
