//! The Eukalyptus treebank, in TIGER-XML.

use super::Builder;
use crate::Result;
use crate::corpus::Labelled;
use crate::formats::Record;
use crate::formats::xml::{Element, Node, walk};
use crate::io::Input;
use crate::lexicon::Pos;
use crate::text::Given;

/// The treebank's own tags, where no other tag set has them.
const TAGS: [(&str, Pos); 9] = [
    ("EN", Pos::ProperNoun),
    ("AJ", Pos::Adjective),
    ("PO", Pos::Pronoun),
    ("SU", Pos::Subjunction),
    ("PE", Pos::Adposition),
    ("KO", Pos::Conjunction),
    ("NU", Pos::Numeral),
    ("IJ", Pos::Interjection),
    ("SY", Pos::Punctuation),
];

pub(super) fn read(input: Input, builder: &mut Builder) -> Result<()> {
    let mut sentence = Record::default();
    walk(input, &["corpus", "subcorpus"], |node| {
        match node {
            Node::Open(element) if element.name() == "t" => terminal(&element, &mut sentence)?,
            Node::Close("s") => {
                let Record { mut passage, gold, .. } = std::mem::take(&mut sentence);
                passage.end_sentence();
                builder.add(Labelled { passage, gold });
            }
            _ => {}
        }
        Ok(())
    })
}

fn terminal(element: &Element, sentence: &mut Record) -> Result<(), String> {
    let [tag, lemma, sense] = ["pos", "lemma", "sense"].map(|name| element.attribute(name));
    let [tag, lemma, sense] = [tag?, lemma?, sense?].map(Option::unwrap_or_default);
    // A later word of a multiword repeats the sense, with the first word's number after a colon.
    let is_own = |id: &&str| id.rsplit_once("..").is_some_and(|id| id.1.parse::<u32>().is_ok());
    let gold = Vec::from_iter(sense.split('|').map(str::trim).filter(is_own).map(String::from));
    // The analysis finds a multiword only where no lemma is given, and settles a choice of lemmas.
    let is_multiword = gold.iter().any(|id| id.contains('_'));
    let lemma = Some(lemma.trim_matches('|')).filter(|lemma| {
        !matches!(*lemma, "" | "_" | "--") && !lemma.contains('|') && !is_multiword
    });
    let pos = TAGS.iter().find(|own| own.0 == tag).map(|own| own.1).or_else(|| Pos::parse(&tag));
    let given = Given { lemma, pos, senses: None, target: !gold.is_empty() };
    if given.target {
        sentence.gold.push((sentence.passage.tokens.len(), gold));
    }
    sentence.passage.push(&element.required("word")?, given);
    Ok(())
}
