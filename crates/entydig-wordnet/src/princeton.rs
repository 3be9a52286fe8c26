//! Princeton's database files: `data.*`, `index.sense` and the exception lists `*.exc`.

use entydig::Result;
use entydig::io::Input;
use entydig::lexicon::Pos;
use rustc_hash::FxHashMap;

use crate::wordnet::{Kind, Relation, Sense, Wordnet};

const CATEGORIES: [(&str, Pos); 4] =
    [("noun", Pos::Noun), ("verb", Pos::Verb), ("adj", Pos::Adjective), ("adv", Pos::Adverb)];

fn category(name: Option<&str>) -> Option<Pos> {
    CATEGORIES.iter().find(|entry| Some(entry.0) == name).map(|entry| entry.1)
}

pub fn is_file(name: &str) -> bool {
    name == "index.sense"
        || category(name.strip_prefix("data.").or(name.strip_suffix(".exc"))).is_some()
}

/// `02084071-n`. Satellites are filed with the other adjectives.
fn synset_id(offset: &str, letter: &str) -> String {
    format!("{offset}-{}", if letter == "s" { "a" } else { letter })
}

/// What is kept between files, which may come in any order.
#[derive(Default)]
pub struct Database {
    files: Vec<String>,
    /// Each synset's words, in their own letter case and order.
    words: FxHashMap<u32, Vec<String>>,
}

impl Database {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn read(&mut self, name: &str, input: Input, wordnet: &mut Wordnet) -> Result<()> {
        // A release has older exception lists in a folder of its own, but one set of synsets.
        let repeated = self.files.iter().any(|known| known == name);
        self.files.push(name.to_owned());
        let exceptions = category(name.strip_suffix(".exc"));
        input.rows(|line| match exceptions {
            Some(pos) => {
                let mut words = line.split_whitespace().map(|word| word.replace('_', " "));
                let form = words.next().unwrap_or_default();
                words.for_each(|w| wordnet.forms.entry((w, pos)).or_default().push(form.clone()));
                Ok(())
            }
            None if repeated => Err(format!("this is a second {name}; name one wordnet's folder")),
            // The licence is indented.
            None if line.starts_with(' ') => Ok(()),
            None if name == "index.sense" => sense(line, wordnet)
                .ok_or_else(|| "expected a sense key, an offset, a number and a count".into()),
            None => (self.synset(line, wordnet))
                .ok_or_else(|| "expected a synset with its words, pointers and gloss".into()),
        })
    }

    fn synset(&mut self, line: &str, wordnet: &mut Wordnet) -> Option<()> {
        let (fields, gloss) = line.split_once('|')?;
        let mut fields = fields.split_ascii_whitespace();
        let (offset, class, letter) = (fields.next()?, fields.next()?, fields.next()?);
        let from = wordnet.synset(&synset_id(offset, letter));
        for _ in 0..u8::from_str_radix(fields.next()?, 16).ok()? {
            let (word, _) = (fields.next()?, fields.next()?);
            let plain = ["(a)", "(p)", "(ip)"].iter().find_map(|mark| word.strip_suffix(mark));
            self.words.entry(from).or_default().push(plain.unwrap_or(word).replace('_', " "));
        }
        for _ in 0..fields.next()?.parse::<u32>().ok()? {
            let (symbol, offset, target, _) =
                (fields.next()?, fields.next()?, fields.next()?, fields.next()?);
            let kind = match symbol {
                "@" | "@i" => Kind::Hypernym,
                "&" if letter == "s" => Kind::Head,
                "\\" | "<" => Kind::Pertainym,
                ";c" => Kind::Topic,
                _ => Kind::Other,
            };
            let to = wordnet.synset(&synset_id(offset, target));
            wordnet.relations.push(Relation { from, to, kind });
        }
        let synset = &mut wordnet.synsets[from as usize];
        (synset.definition, synset.examples) = split_gloss(gloss);
        (synset.class, synset.declared) = (class.to_owned(), true);
        Some(())
    }

    /// Checks that the files belong together, and gives the senses their words' letter case.
    pub fn finish(self, wordnet: &mut Wordnet) -> Result<(), String> {
        if !self.files.iter().any(|name| name == "index.sense") {
            return Err("index.sense, which has the sense keys and counts, is missing".into());
        }
        if let Some(synset) = wordnet.synsets.iter().find(|synset| !synset.declared) {
            let id = &synset.id;
            return Err(format!("no data file has the synset {id}; one is missing or cut short"));
        }
        wordnet.is_english = true;
        let mut placed = Vec::new();
        for mut sense in std::mem::take(&mut wordnet.senses) {
            let words = self.words.get(&sense.synset).map_or(&[][..], Vec::as_slice);
            let place = words.iter().position(|word| word.eq_ignore_ascii_case(&sense.lemma));
            place.into_iter().for_each(|place| sense.lemma.clone_from(&words[place]));
            placed.push((place, sense));
        }
        // A synset's first word stands for it among the descriptors.
        placed.sort_by_key(|(place, sense)| (sense.synset, *place));
        wordnet.senses = placed.into_iter().map(|(_, sense)| sense).collect();
        match wordnet.members().iter().position(Vec::is_empty) {
            Some(at) => Err(format!("index.sense lacks the synset {}", wordnet.synsets[at].id)),
            None => Ok(()),
        }
    }
}

fn sense(line: &str, wordnet: &mut Wordnet) -> Option<()> {
    let mut fields = line.split_ascii_whitespace();
    let (key, offset) = (fields.next()?, fields.next()?);
    let (number, count) = (fields.next()?.parse().ok()?, fields.next()?.parse::<u32>().ok()?);
    let (lemma, kind) = key.rsplit_once('%')?;
    let letter =
        ["n", "v", "a", "r", "s"].get(kind.get(..1)?.parse::<usize>().ok()?.checked_sub(1)?)?;
    let (pos, synset) = (Pos::parse(letter)?, wordnet.synset(&synset_id(offset, letter)));
    let (id, lemma) = (key.to_owned(), lemma.replace('_', " "));
    wordnet.senses.push(Sense { id, lemma, pos, synset, number, count: count as f32 });
    Some(())
}

/// A gloss is a definition and then examples in quotation marks, which are not always closed.
fn split_gloss(gloss: &str) -> (String, Vec<String>) {
    let opens = |&at: &usize| gloss[..at].trim_end().ends_with([';', ':', ',']);
    let start = gloss.match_indices('"').map(|quote| quote.0).find(opens);
    let (definition, rest) = gloss.split_at(start.unwrap_or(gloss.len()));
    let examples = rest.split('"').skip(1).step_by(2).map(|example| example.trim().to_owned());
    (definition.trim_matches([' ', ';', ':', ',']).to_owned(), examples.collect())
}
