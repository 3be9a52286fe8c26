//! WN-LMF, the Global WordNet Association's XML.

use entydig::formats::xml::{Element, Node, walk};
use entydig::io::Input;
use entydig::lexicon::{Pos, fold};
use entydig::{Error, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::wordnet::{Kind, Relation, Sense, Wordnet};

/// In bytes.
const MAX_TEXT: usize = 1 << 20;

/// `bank%1:14:00::` for `oewn-bank__1.14.00..`. Open English WordNet's editions escape the id's
/// lemma in different ways, so it is taken from the entry.
fn sense_key(id: &str, lemma: &str) -> Option<String> {
    let tail = id.rsplit_once("__")?.1;
    let [kind, file, number, _, _] = Vec::from_iter(tail.split('.'))[..] else { return None };
    [kind, file, number].iter().all(|field| field.parse::<u8>().is_ok()).then(|| {
        let lemma = lemma.to_lowercase().replace(' ', "_");
        format!("{lemma}%{}", tail.replace('.', ":").replace("-sp-", "_"))
    })
}

/// `en` for `en-GB`, and for `eng`.
fn language(tag: &str) -> String {
    let code = tag.split(['-', '_']).next().unwrap_or_default().to_lowercase();
    if code == "eng" { "en".into() } else { code }
}

struct Entry {
    lemma: String,
    pos: Pos,
    /// Places in [`Reader::senses`].
    senses: Vec<usize>,
}

/// A sense, and what settles its places among its lemma's senses and its synset's words.
struct Listed {
    sense: Sense,
    entry: usize,
    /// Whether the file gives its number, which then holds across entries.
    is_numbered: bool,
    member: usize,
}

/// Reads a lexicon and then its extensions.
#[derive(Default)]
pub struct Reader {
    language: Option<String>,
    entries: Vec<Entry>,
    senses: Vec<Listed>,
    /// Places in the two lists, by XML id.
    entry_ids: FxHashMap<String, usize>,
    sense_ids: FxHashMap<String, usize>,
    /// Each sense key's synset.
    keys: FxHashMap<String, u32>,
    /// Their targets may be senses that come later. True if one points down.
    sense_relations: Vec<(u32, String, Kind, bool)>,
    /// What is open. A synset is also that of the open sense, and may be a satellite.
    entry: Option<usize>,
    sense: Option<usize>,
    synset: Option<(u32, bool)>,
    entry_id: String,
    text: String,
    /// Whether the text is a translation into another language.
    is_foreign: bool,
}

impl Reader {
    pub fn read(&mut self, input: Input, wordnet: &mut Wordnet) -> Result<()> {
        let file = input.name.clone();
        walk(input, &["LexicalResource"], |node| match node {
            Node::Open(element) => self.open(&element, wordnet),
            Node::Close(name) => self.close(name, wordnet),
            Node::Text(text) if self.text.len() + text.len() > MAX_TEXT => {
                Err(format!("an element has over {} MiB of text", MAX_TEXT >> 20))
            }
            Node::Text(text) => {
                self.text.push_str(text);
                Ok(())
            }
        })?;
        let lacks = |id: &str| Error::invalid(format!("{file} refers to {id}, which it lacks"));
        for (from, target, kind, is_inverse) in self.sense_relations.drain(..) {
            let of_sense = self.sense_ids.get(&target).map(|&at| self.senses[at].sense.synset);
            let to = of_sense.or_else(|| wordnet.find(&target)).ok_or_else(|| lacks(&target))?;
            wordnet.relations.push(relation(from, to, kind, is_inverse));
        }
        wordnet.synsets.iter().find(|s| !s.declared).map_or(Ok(()), |synset| Err(lacks(&synset.id)))
    }

    fn open(&mut self, element: &Element, wordnet: &mut Wordnet) -> Result<(), String> {
        let name = element.name();
        let outside = || format!("<{name}> is out of its place");
        let unread = |id: &str| {
            format!("this extends a lexicon that has {id}; name that first, with another --wordnet")
        };
        match name {
            "Lexicon" | "LexiconExtension" => {
                let tag = element.attribute("language")?;
                let own =
                    language(&tag.ok_or("this <Lexicon> has no language, so it is not WN-LMF")?);
                let first = self.language.get_or_insert_with(|| own.clone());
                if *first != own {
                    return Err(format!("a model has one language, not {first} and {own}"));
                }
                wordnet.is_english = own == "en";
            }
            "LexicalEntry" => self.entry_id = element.attribute("id")?.unwrap_or_default().into(),
            "ExternalLexicalEntry" => {
                let id = element.required("id")?;
                self.entry = Some(*self.entry_ids.get(&*id).ok_or_else(|| unread(&id))?);
            }
            "ExternalSense" => {
                let id = element.required("id")?;
                let at = *self.sense_ids.get(&*id).ok_or_else(|| unread(&id))?;
                (self.sense, self.synset) = (Some(at), Some((self.senses[at].sense.synset, false)));
            }
            "ExternalSynset" => {
                let id = element.required("id")?;
                let known = wordnet.find(&id).filter(|&at| wordnet.synsets[at as usize].declared);
                self.synset = Some((known.ok_or_else(|| unread(&id))?, false));
            }
            "Lemma" => {
                let pos = match &*element.required("partOfSpeech")? {
                    "c" => Pos::Conjunction,
                    "p" => Pos::Adposition,
                    tag => Pos::parse(tag).unwrap_or_default(),
                };
                self.entry = Some(self.entries.len());
                self.entry_ids.insert(std::mem::take(&mut self.entry_id), self.entries.len());
                self.entries.push(Entry { lemma: written_form(element)?, pos, senses: Vec::new() });
            }
            "Form" => {
                let Entry { lemma, pos, .. } = &self.entries[self.entry.ok_or_else(outside)?];
                let forms = wordnet.forms.entry((lemma.to_lowercase(), *pos)).or_default();
                forms.push(written_form(element)?);
            }
            "Sense" => self.open_sense(self.entry.ok_or_else(outside)?, element, wordnet)?,
            "Synset" => self.open_synset(element, wordnet)?,
            "SynsetRelation" | "SenseRelation" => {
                let (from, is_satellite) = self.synset.ok_or_else(outside)?;
                // A wordnet need not list both directions.
                let (kind, is_inverse) = match &*element.required("relType")? {
                    "hypernym" | "instance_hypernym" => (Kind::Hypernym, false),
                    "hyponym" | "instance_hyponym" => (Kind::Hyponym, true),
                    "similar" if is_satellite => (Kind::Head, false),
                    "pertainym" | "participle" => (Kind::Pertainym, false),
                    "domain_topic" => (Kind::Topic, false),
                    "has_domain_topic" => (Kind::Topic, true),
                    _ => (Kind::Other, false),
                };
                let target = element.required("target")?;
                if name == "SenseRelation" {
                    self.sense_relations.push((from, target.into(), kind, is_inverse));
                } else {
                    let to = wordnet.synset(&target);
                    wordnet.relations.push(relation(from, to, kind, is_inverse));
                }
            }
            "Definition" | "Example" => {
                let own = element.attribute("language")?.filter(|tag| !tag.is_empty());
                self.is_foreign = own.is_some_and(|tag| Some(language(&tag)) != self.language);
            }
            _ => {}
        }
        self.text.clear();
        Ok(())
    }

    fn open_sense(
        &mut self,
        entry: usize,
        element: &Element,
        wordnet: &mut Wordnet,
    ) -> Result<(), String> {
        let (own, at) = (element.required("id")?, self.senses.len());
        let synset = wordnet.synset(&element.required("synset")?);
        if self.sense_ids.insert(own.to_string(), at).is_some() {
            return Err(format!("a second sense has the id {own}"));
        }
        let Entry { lemma, pos, senses } = &mut self.entries[entry];
        let given = element.attribute("dc:identifier")?.filter(|key| key.contains('%'));
        let key = given.map(String::from).or_else(|| sense_key(&own, lemma));
        // A key that another synset has taken names nothing here.
        let key = key.filter(|key| *self.keys.entry(key.clone()).or_insert(synset) == synset);
        senses.push(at);
        let number = element.attribute("n")?.and_then(|n| n.parse().ok()).filter(|&n| n > 0);
        let sense = Sense {
            id: key.unwrap_or(own.into()),
            lemma: lemma.clone(),
            pos: *pos,
            synset,
            number: number.unwrap_or(senses.len() as u32),
            count: 0.0,
        };
        self.senses.push(Listed {
            sense,
            entry,
            is_numbered: number.is_some(),
            member: usize::MAX,
        });
        (self.sense, self.synset) = (Some(at), Some((synset, false)));
        Ok(())
    }

    fn open_synset(&mut self, element: &Element, wordnet: &mut Wordnet) -> Result<(), String> {
        let number = wordnet.synset(&element.required("id")?);
        let synset = &mut wordnet.synsets[number as usize];
        let class = element.attribute("lexfile")?.or(element.attribute("dc:subject")?);
        let letter = element.attribute("partOfSpeech")?.unwrap_or_default();
        (synset.class, synset.declared) = (class.unwrap_or(letter.clone()).into(), true);
        // `in` proposes a new concept.
        let ili = element.attribute("ili")?.filter(|ili| !matches!(&**ili, "" | "in"));
        synset.ili = ili.map(String::from);
        // The Open Multilingual Wordnet lists senses here, and Open English WordNet entries.
        let members = element.attribute("members")?.unwrap_or_default();
        for (place, id) in members.split_whitespace().enumerate() {
            let of_entry = self.entry_ids.get(id).map_or(&[][..], |&at| &self.entries[at].senses);
            for &at in self.sense_ids.get(id).into_iter().chain(of_entry) {
                if self.senses[at].sense.synset == number {
                    self.senses[at].member = place;
                }
            }
        }
        self.synset = Some((number, letter == "s"));
        Ok(())
    }

    fn close(&mut self, name: &str, wordnet: &mut Wordnet) -> Result<(), String> {
        let text = || Vec::from_iter(self.text.split_whitespace()).join(" ");
        let synset = self.synset.map(|(number, _)| &mut wordnet.synsets[number as usize]);
        match (name, synset.filter(|_| !self.is_foreign), self.sense) {
            ("Definition", Some(synset), _) if synset.definition.is_empty() => {
                synset.definition = text();
            }
            ("Example", Some(synset), _) => {
                // Conversions of Princeton's glosses keep the quotation marks.
                let text = text();
                let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
                synset.examples.push(inner.filter(|t| !t.contains('"')).unwrap_or(&text).into());
            }
            ("Count", _, Some(at)) => {
                let count = text().parse::<u32>().map_err(|_| "<Count> is no whole number")?;
                self.senses[at].sense.count += count as f32;
            }
            ("Sense" | "Synset" | "ExternalSense" | "ExternalSynset", ..) => {
                (self.sense, self.synset) = (None, None);
            }
            ("LexicalEntry" | "ExternalLexicalEntry", ..) => self.entry = None,
            _ => {}
        }
        self.text.clear();
        Ok(())
    }

    /// Hands over the senses, each synset's in the order of its members.
    pub fn finish(mut self, wordnet: &mut Wordnet) {
        self.number_across_entries();
        self.senses.sort_by_key(|listed| (listed.sense.synset, listed.member));
        // *Earth* and *earth* in one synset have one key, and so are one sense.
        let mut seen = FxHashSet::default();
        let senses = self.senses.into_iter().map(|listed| listed.sense);
        wordnet.senses.extend(senses.filter(|sense| seen.insert((sense.id.clone(), sense.synset))));
    }

    /// Entries that differ in case, in pronunciation or in being satellites are one lemma to us,
    /// and each has a first sense. Counts decide between them; else *turkey* precedes *Turkey*.
    fn number_across_entries(&mut self) {
        let mut lemmas = FxHashMap::<_, Vec<&mut Listed>>::default();
        for listed in &mut self.senses {
            lemmas.entry((fold(&listed.sense.lemma), listed.sense.pos)).or_default().push(listed);
        }
        for mut senses in lemmas.into_values() {
            let is_split = senses.iter().any(|listed| listed.entry != senses[0].entry);
            if is_split && !senses.iter().all(|listed| listed.is_numbered) {
                senses.sort_by_key(|Listed { sense, .. }| {
                    let count = std::cmp::Reverse(sense.count as u64);
                    (count, sense.lemma.contains(char::is_uppercase), sense.number)
                });
                senses.into_iter().zip(1..).for_each(|(listed, n)| listed.sense.number = n);
            }
        }
    }
}

fn written_form(element: &Element) -> Result<String, String> {
    let form = element.required("writtenForm")?.replace('_', " ");
    Ok(Vec::from_iter(form.split_whitespace()).join(" "))
}

fn relation(from: u32, to: u32, kind: Kind, is_inverse: bool) -> Relation {
    if is_inverse { Relation { from: to, to: from, kind } } else { Relation { from, to, kind } }
}
