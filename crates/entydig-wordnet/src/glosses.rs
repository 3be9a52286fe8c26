//! What a wordnet's glosses give: profiles for its senses, and links for its graph.

use std::ops::Range;

use entydig::Model;
use entydig::graph::{Edge, knob};
use entydig::lexicon::{Lexicon, SenseId, fold};
use entydig::profile::{Example, Profile, ProfileSet};
use entydig::text::{Analyser, Candidate, Passage, tokenise};
use rayon::prelude::*;

use crate::wordnet::Wordnet;

/// The most tokens of a multiword that is looked for in an example.
const MAX_UNIT: usize = 5;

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

/// WordNet's largest synset has 28 words.
const MAX_SYNONYMS: usize = 50;

/// The first stretch of `text` that is a form of one of the synset's words, the longest first.
fn find_member(lexicon: &Lexicon, text: &str, synset: u32) -> Option<(SenseId, Range<usize>)> {
    let tokens = Vec::from_iter(tokenise::tokens(text, 0..text.len()));
    let stretches = (0..tokens.len()).flat_map(|first| {
        let tokens = &tokens[first..tokens.len().min(first + MAX_UNIT)];
        tokens.iter().rev().map(|last| tokens[0].start..last.end)
    });
    stretches.into_iter().find_map(|bytes| {
        let readings = lexicon.readings(&fold(&text[bytes.clone()])).iter();
        let words = readings.filter(|reading| reading.is(entydig::lexicon::Reading::WORD));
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
    let (adjacent, close, least) =
        (knob("K_ADJ", 100.0), knob("K_CLOSE", 10.0), knob("K_LEAST", 0.25));
    let (defined, shown, same) = (knob("K_DEF", 1.0), knob("K_EX", 0.5), knob("K_SAME", 1.0));
    let odds = |synset: u32, candidate: &Candidate| {
        let node = lexicon.concept(candidate.sense);
        let (own, other) = (&near[synset as usize], &near[node as usize]);
        let (few, many) = if own.len() < other.len() { (own, other) } else { (other, own) };
        let boost = match own.binary_search(&node) {
            Ok(_) => adjacent,
            _ if node == synset => adjacent,
            _ if few.iter().any(|shared| many.binary_search(shared).is_ok()) => close,
            _ if wordnet.synsets[node as usize].class == wordnet.synsets[synset as usize].class => {
                same
            }
            _ => 1.0,
        };
        boost
            * shares[candidate.lemma.index()][usize::from(candidate.rank)]
            * candidate.lemma_prior.exp()
    };
    let link = |(first, synsets): (usize, &[crate::wordnet::Synset])| {
        let (mut analyser, mut passage) =
            (Analyser::new(model.morphology.clone()), Passage::default());
        let mut edges = Vec::new();
        for (synset, from) in synsets.iter().zip(first as u32..) {
            let examples = synset.examples.iter().map(|text| (text, shown));
            for (text, weight) in
                examples.chain([(&synset.definition, defined)]).filter(|t| t.1 > 0.0)
            {
                passage.read(text);
                analyser.analyse(&mut passage);
                let content =
                    |&token: &usize| passage.pos(token).is_content() && passage.heads_senses(token);
                for senses in (0..passage.len()).filter(content).map(|token| passage.senses(token))
                {
                    let odds = Vec::from_iter(senses.iter().map(|candidate| odds(from, candidate)));
                    let best = odds.iter().copied().fold(0.0, f32::max);
                    let total: f32 = odds.iter().filter(|&&odds| odds >= least * best).sum();
                    for (candidate, odds) in senses.iter().zip(odds).filter(|c| c.1 >= least * best)
                    {
                        let edge = Edge::between(from, lexicon.concept(candidate.sense));
                        edges.push(Edge { weight: weight * odds / total, ..edge });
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
