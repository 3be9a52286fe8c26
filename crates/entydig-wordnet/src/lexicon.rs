//! A wordnet's words as a lexicon. A synset is a concept, and its hypernym its descriptor.

use entydig::lexicon::{Lexicon, LexiconBuilder, Pos, Reading, fold};
use entydig::{Error, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::english;
use crate::wordnet::{Kind, Sense, Wordnet};

/// Senses keep their places in [`Wordnet::senses`] as their ids.
pub fn build(wordnet: &Wordnet) -> Result<Lexicon> {
    // Senses are numbered across letter case, so *Turkey* and *turkey* are one lemma.
    let lemma_key = |sense: &Sense| (fold(&sense.lemma), sense.pos);
    let mut spellings = FxHashMap::<(String, Pos), &str>::default();
    for sense in &wordnet.senses {
        let spelling = spellings.entry(lemma_key(sense)).or_insert(&sense.lemma);
        *spelling = (*spelling).max(&sense.lemma);
    }
    let (members, mut builder) = (wordnet.members(), LexiconBuilder::default());
    let (descriptors, mut inflected) = (descriptors(wordnet, &members), FxHashSet::default());
    let name = |synset: &u32| wordnet.senses[members[*synset as usize][0]].id.clone();
    for (at, sense) in wordnet.senses.iter().enumerate() {
        let id = builder.sense(&sense.id, sense.number);
        if id.index() != at {
            return Err(Error::invalid(format!("two senses have the id {}", sense.id)));
        }
        builder.set_concept(id, sense.synset);
        let (primary, secondaries) = &descriptors[sense.synset as usize];
        builder.describe(id, primary.as_ref().map(name), secondaries.iter().map(name).collect());
        let (lemma, pos) = (spellings[&lemma_key(sense)], sense.pos);
        let lemgram = format!("{}..{}.1", lemma.replace(' ', "_"), pos.code());
        let lemgram = builder.lemgram(&lemgram, lemma, pos, id);
        if !inflected.insert(lemgram) {
            continue;
        }
        let mut forms = vec![(lemma.to_owned(), "", Reading::WORD)];
        if wordnet.is_english {
            forms.extend(english::inflections(wordnet, lemma, pos));
        } else {
            let listed = wordnet.forms.get(&(lemma.to_lowercase(), pos)).into_iter().flatten();
            forms.extend(listed.map(|form| (form.clone(), "listed", Reading::WORD)));
        }
        for (form, ending, flags) in forms {
            builder.form(lemgram, &form, ending, flags);
            // As Morphy does, take *bell-ringer* for *bell ringer*.
            if form.contains(' ') && ending != "'s" {
                builder.form(lemgram, &form.replace(' ', "-"), ending, flags | Reading::MARKED);
            }
        }
    }
    builder.build(true)
}

/// Each synset's parent and its further hypernyms and topics, among the synsets that have words.
fn descriptors(wordnet: &Wordnet, members: &[Vec<usize>]) -> Vec<(Option<u32>, Vec<u32>)> {
    let mut upward = wordnet.relations.clone();
    upward.retain(|relation| relation.kind != Kind::Other && relation.from != relation.to);
    upward.sort_by_key(|relation| relation.kind);
    let mut found = vec![(None, Vec::new()); members.len()];
    // Wordnets have cycles. A parent is taken only from another tree, which `tops` leads up.
    let mut tops = Vec::from_iter(0..members.len() as u32);
    for relation in upward {
        let (from, mut top) = (relation.from as usize, relation.to as usize);
        while tops[top] as usize != top {
            tops[top] = tops[tops[top] as usize];
            top = tops[top] as usize;
        }
        let (primary, secondaries) = &mut found[from];
        if primary.is_none() && top != from && relation.kind != Kind::Topic {
            (*primary, tops[from]) = (Some(relation.to), top as u32);
        } else if *primary != Some(relation.to) && !members[relation.to as usize].is_empty() {
            secondaries.push(relation.to);
        }
    }
    let parents = Vec::from_iter(found.iter().map(|descriptors| descriptors.0));
    for (primary, secondaries) in &mut found {
        let mut above = std::iter::successors(*primary, |&synset| parents[synset as usize]);
        *primary = above.find(|&synset| !members[synset as usize].is_empty());
        secondaries.sort_unstable();
        secondaries.dedup();
    }
    found
}
