//! What a wordnet's glosses give: profiles for its senses, and links for its graph.

use std::ops::Range;

use entydig::Model;
use entydig::graph::Edge;
use entydig::lexicon::{Lexicon, Reading, SenseId, fold};
use entydig::profile::{Example, Profile, ProfileSet};
use entydig::text::{Analyser, Candidate, Passage, tokenise};
use rayon::prelude::*;

use crate::wordnet::{Synset, Wordnet};

/// The most tokens of a multiword that is looked for in an example.
const MAX_UNIT: usize = 5;
/// WordNet's largest synset has 28 words.
const MAX_SYNONYMS: usize = 50;
/// The weight of an edge to a word of the gloss, where a relation has 1.
const LINK: f32 = 0.6;
/// How much likelier a sense is in a gloss if it is one relation away, two, or in the same class.
const ADJACENT: f32 = 100.0;
const CLOSE: f32 = 10.0;
const SAME_CLASS: f32 = 2.0;
/// Senses that are this likely, beside the likeliest, share a word's edge.
const RIVAL: f32 = 0.6;

/// The wordnet's examples, each with the sense of the word that it uses, in the synsets' order.
pub fn examples(wordnet: &Wordnet, lexicon: &Lexicon) -> Vec<(SenseId, Example)> {
    let marked = wordnet.synsets.par_iter().enumerate().flat_map_iter(|(number, synset)| {
        synset.examples.iter().filter_map(move |text| {
            let (sense, target) = find_member(lexicon, text, number as u32)?;
            Some((sense, Example { text: text.clone(), target }))
        })
    });
    marked.collect()
}

/// Each sense's count, definition, synonyms and [`examples`].
pub fn profiles(wordnet: &Wordnet, examples: &[(SenseId, Example)]) -> ProfileSet {
    let members = wordnet.members();
    let of_synset = |number: usize| {
        let (synset, members) = (&wordnet.synsets[number], &members[number]);
        let before = |number: usize| {
            examples.partition_point(|e| (wordnet.senses[e.0.index()].synset as usize) < number)
        };
        let marked = &examples[before(number)..before(number + 1)];
        Vec::from_iter(members.iter().map(|&at| {
            let sense = SenseId(at as u32);
            // A sense that no example uses makes do with those of its synonyms.
            let has_own = marked.iter().any(|example| example.0 == sense);
            let examples = marked.iter().filter(|example| !has_own || example.0 == sense);
            let synonyms = members.iter().filter(|&&other| other != at).take(MAX_SYNONYMS);
            let profile = Profile {
                gloss: synset.definition.clone(),
                cues: synonyms.map(|&other| wordnet.senses[other].lemma.clone()).collect(),
                examples: examples.map(|example| example.1.clone()).collect(),
                count: wordnet.senses[at].count,
            };
            (sense, profile)
        }))
    };
    let senses: Vec<_> = (0..members.len()).into_par_iter().flat_map_iter(of_synset).collect();
    ProfileSet { senses: senses.into_iter().collect(), ..ProfileSet::default() }
}

/// The first stretch of `text` that is a form of one of the synset's words, the longest first.
fn find_member(lexicon: &Lexicon, text: &str, synset: u32) -> Option<(SenseId, Range<usize>)> {
    let tokens = Vec::from_iter(tokenise::tokens(text, 0..text.len()));
    let stretches = (0..tokens.len()).flat_map(|first| {
        let tokens = &tokens[first..tokens.len().min(first + MAX_UNIT)];
        tokens.iter().rev().map(|last| tokens[0].start..last.end)
    });
    stretches.into_iter().find_map(|bytes| {
        let readings = lexicon.readings(&fold(&text[bytes.clone()])).iter();
        let words = readings.filter(|reading| reading.is(Reading::WORD));
        let mut senses = words.flat_map(|reading| lexicon.lemgram_senses(reading.lemgram));
        Some((*senses.find(|&&sense| lexicon.concept(sense) == synset)?, bytes))
    })
}

/// Edges from each synset to the likely senses of the words in its gloss.
pub fn links(wordnet: &Wordnet, model: &Model, profiles: &ProfileSet) -> Vec<Edge> {
    let lexicon = model.lexicon();
    let mut near = vec![Vec::new(); wordnet.synsets.len()];
    for relation in &wordnet.relations {
        near[relation.from as usize].push(relation.to);
        near[relation.to as usize].push(relation.from);
    }
    for list in &mut near {
        list.sort_unstable();
        list.dedup();
    }
    let shares = Vec::from_iter(lexicon.lemmas().map(|l| profiles.estimated_shares(lexicon, l)));
    let class = |synset: u32| &wordnet.synsets[synset as usize].class;
    let odds = |synset: u32, candidate: &Candidate| {
        let node = lexicon.concept(candidate.sense);
        let (own, other) = (&near[synset as usize], &near[node as usize]);
        let (few, many) = if own.len() < other.len() { (own, other) } else { (other, own) };
        let boost = if node == synset || own.binary_search(&node).is_ok() {
            ADJACENT
        } else if few.iter().any(|shared| many.binary_search(shared).is_ok()) {
            CLOSE
        } else if class(node) == class(synset) {
            SAME_CLASS
        } else {
            1.0
        };
        let share = shares[candidate.lemma.index()][usize::from(candidate.rank)];
        boost * share * candidate.lemma_prior.exp()
    };
    let link_word = |from: u32, senses: &[Candidate], edges: &mut Vec<Edge>| {
        let mut rivals = Vec::from_iter(senses.iter().map(|c| (c.sense, odds(from, c))));
        let best = rivals.iter().map(|rival| rival.1).fold(0.0, f32::max);
        rivals.retain(|rival| rival.1 >= RIVAL * best);
        let total: f32 = rivals.iter().map(|rival| rival.1).sum();
        for (sense, odds) in rivals {
            let edge = Edge::between(from, lexicon.concept(sense));
            edges.push(Edge { weight: LINK * odds / total, ..edge });
        }
    };
    let link = |(first, synsets): (usize, &[Synset])| {
        let mut analyser = Analyser::new(model.morphology.clone());
        let (mut passage, mut edges) = (Passage::default(), Vec::new());
        for (synset, from) in synsets.iter().zip(first as u32..) {
            for text in synset.examples.iter().chain([&synset.definition]) {
                passage.read(text);
                analyser.analyse(&mut passage);
                for token in 0..passage.len() {
                    if passage.pos(token).is_content() && passage.heads_senses(token) {
                        link_word(from, passage.senses(token), &mut edges);
                    }
                }
            }
        }
        edges
    };
    let size = wordnet.synsets.len().div_ceil(rayon::current_num_threads());
    let parts = wordnet.synsets.par_chunks(size).enumerate();
    let mut edges: Vec<Edge> = parts.flat_map_iter(|(at, part)| link((at * size, part))).collect();
    // Of an edge that is given twice, the graph keeps the last.
    edges.sort_by(|a, b| a.weight.total_cmp(&b.weight));
    edges
}
