//! WN-LMF, the Global WordNet Association's XML.

use entydig::formats::xml::{Element, Node, walk};
use entydig::io::Input;
use entydig::lexicon::Pos;
use entydig::{Error, Result};
use rustc_hash::FxHashMap;

use crate::wordnet::{Kind, Relation, Sense, Wordnet};

/// How Open English WordNet writes the characters of a sense key that an XML id cannot have.
const ESCAPES: [(&str, &str); 7] = [
    ("-ap-", "'"),
    ("-ex-", "!"),
    ("-cm-", ","),
    ("-cn-", ":"),
    ("-pl-", "+"),
    ("-sl-", "/"),
    ("-sp-", "_"),
];

/// `bank%1:14:00::` for `oewn-bank__1.14.00..`.
fn sense_key(id: &str) -> Option<String> {
    let (lemma, tail) = id.strip_prefix("oewn-")?.rsplit_once("__")?;
    let key = format!("{lemma}%{}", tail.replace('.', ":"));
    Some(ESCAPES.iter().fold(key, |key, (escape, plain)| key.replace(escape, plain)))
}

#[derive(Default)]
struct Reader {
    language: Option<String>,
    /// The open entry's lemma, and its number of senses so far.
    entry: Option<(String, Pos, u32)>,
    /// That of the open sense or synset, and whether it is a satellite.
    synset: Option<(u32, bool)>,
    text: String,
    /// Each sense's synset, by its XML id.
    senses: FxHashMap<String, u32>,
    /// Their targets may be senses that come later.
    sense_relations: Vec<(u32, String, Kind)>,
}

impl Reader {
    fn open(&mut self, element: &Element, wordnet: &mut Wordnet) -> Result<(), String> {
        let name = element.name();
        let outside = || format!("<{name}> is out of its place");
        match name {
            "Lexicon" | "LexiconExtension" => {
                let language = element.attribute("language")?;
                let language =
                    language.ok_or("this <Lexicon> has no language, so it is not WN-LMF")?;
                let first = self.language.get_or_insert_with(|| language.to_string());
                if *first != language {
                    return Err(format!("a model has one language, not {first} and {language}"));
                }
                wordnet.is_english = matches!(first.split('-').next(), Some("en" | "eng"));
            }
            "ExternalLexicalEntry" | "ExternalSynset" => {
                return Err("an extension of another lexicon cannot be read by itself".into());
            }
            "Lemma" => {
                let pos = match &*element.required("partOfSpeech")? {
                    "c" => Pos::Conjunction,
                    "p" => Pos::Adposition,
                    tag => Pos::parse(tag).unwrap_or_default(),
                };
                self.entry = Some((element.required("writtenForm")?.replace('_', " "), pos, 0));
            }
            "Form" => {
                let (lemma, pos, _) = self.entry.as_ref().ok_or_else(outside)?;
                let form = element.required("writtenForm")?.replace('_', " ");
                wordnet.forms.entry((lemma.to_lowercase(), *pos)).or_default().push(form);
            }
            "Sense" => {
                let (lemma, pos, place) = self.entry.as_mut().ok_or_else(outside)?;
                let (own, synset) = (element.required("id")?, element.required("synset")?);
                let synset = wordnet.synset(&synset);
                if self.senses.insert(own.to_string(), synset).is_some() {
                    return Err(format!("a second sense has the id {own}"));
                }
                let key = element.attribute("dc:identifier")?.filter(|key| key.contains('%'));
                let id = key.map(String::from).or_else(|| sense_key(&own)).unwrap_or(own.into());
                *place += 1;
                let number = element.attribute("n")?.and_then(|n| n.parse().ok());
                let number = number.filter(|&n| n > 0).unwrap_or(*place);
                let (lemma, pos) = (lemma.clone(), *pos);
                wordnet.senses.push(Sense { id, lemma, pos, synset, number, count: 0.0 });
                self.synset = Some((synset, false));
            }
            "Synset" => {
                let number = wordnet.synset(&element.required("id")?);
                let synset = &mut wordnet.synsets[number as usize];
                let class = element.attribute("lexfile")?.or(element.attribute("dc:subject")?);
                let letter = element.attribute("partOfSpeech")?.unwrap_or_default();
                (synset.class, synset.declared) = (class.unwrap_or(letter.clone()).into(), true);
                // `in` proposes a new concept.
                let ili = element.attribute("ili")?.filter(|ili| !matches!(&**ili, "" | "in"));
                synset.ili = ili.map(String::from);
                self.synset = Some((number, letter == "s"));
            }
            "SynsetRelation" | "SenseRelation" => {
                let (from, is_satellite) = self.synset.ok_or_else(outside)?;
                let kind = match &*element.required("relType")? {
                    "hypernym" | "instance_hypernym" => Kind::Hypernym,
                    "similar" if is_satellite => Kind::Head,
                    "pertainym" | "participle" => Kind::Pertainym,
                    "domain_topic" => Kind::Topic,
                    _ => Kind::Other,
                };
                let target = element.required("target")?;
                if name == "SenseRelation" {
                    self.sense_relations.push((from, target.into(), kind));
                } else {
                    let to = wordnet.synset(&target);
                    wordnet.relations.push(Relation { from, to, kind });
                }
            }
            _ => {}
        }
        self.text.clear();
        Ok(())
    }

    fn close(&mut self, name: &str, wordnet: &mut Wordnet) -> Result<(), String> {
        let text = || Vec::from_iter(self.text.split_whitespace()).join(" ");
        let synset = self.synset.map(|(number, _)| &mut wordnet.synsets[number as usize]);
        match (name, synset, wordnet.senses.last_mut()) {
            ("Definition", Some(synset), _) if synset.definition.is_empty() => {
                synset.definition = text();
            }
            ("Example", Some(synset), _) => synset.examples.push(text()),
            ("Count", Some(_), Some(sense)) => {
                sense.count += text().parse::<u32>().map_err(|_| "<Count> is no number")? as f32;
            }
            ("Sense" | "Synset", ..) => self.synset = None,
            ("LexicalEntry", ..) => self.entry = None,
            _ => {}
        }
        Ok(())
    }
}

pub fn read(input: Input, wordnet: &mut Wordnet) -> Result<()> {
    let (file, mut reader) = (input.name.clone(), Reader::default());
    walk(input, &["LexicalResource"], |node| match node {
        Node::Open(element) => reader.open(&element, wordnet),
        Node::Close(name) => reader.close(name, wordnet),
        Node::Text(text) => {
            reader.text.push_str(text);
            Ok(())
        }
    })?;
    let lacks = |id: &str| Error::invalid(format!("{file} refers to {id}, which it lacks"));
    for (from, target, kind) in reader.sense_relations {
        let to = reader.senses.get(&target).copied().or_else(|| wordnet.find(&target));
        wordnet.relations.push(Relation { from, to: to.ok_or_else(|| lacks(&target))?, kind });
    }
    wordnet.synsets.iter().find(|s| !s.declared).map_or(Ok(()), |synset| Err(lacks(&synset.id)))
}
