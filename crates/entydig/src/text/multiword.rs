//! Finding multiword units, such as *i dag* and *gav (aldrig) upp*.

use std::ops::Range;

use super::passage::{Multiword, Passage};
use super::swedish::{PARTICLE_VERBS, PREPOSITIONS, SUBJECT_PRONOUNS};
use super::word::Language;
use crate::lexicon::{LemgramId, Lexicon, Pos, Reading};
use crate::store::pair;

/// The most tokens between a verb and the rest of its unit: *gav* **den gamle mannen aldrig** *upp*.
const MAX_GAP: usize = 4;

/// Marks the units of a sentence, from the left and the longest first.
pub(super) fn mark(
    lexicon: &Lexicon,
    language: Language,
    passage: &mut Passage,
    sentence: Range<usize>,
) {
    for first in sentence.clone() {
        if !passage.word(first).starts_multiword || !is_free(passage, first) {
            continue;
        }
        let mut best: Option<(LemgramId, Range<usize>)> = None;
        let is_verb = matches!(passage.pos(first), Pos::Verb | Pos::Auxiliary);
        for second in first + 1..sentence.end.min(first + 2 + MAX_GAP) {
            if let Some((lemgram, rest)) = longest(lexicon, passage, first, second..sentence.end)
                && (language == Language::Swedish
                    || is_tagged_as_unit(lexicon, passage, lemgram, first, &rest))
                && best.as_ref().is_none_or(|(_, known)| known.len() < rest.len())
            {
                best = Some((lemgram, rest));
            }
            if !is_verb || !may_intervene(passage.pos(second)) {
                break;
            }
        }
        if let Some((lemgram, rest)) = best {
            for index in rest.chain([first]) {
                passage.tokens[index].multiword = Some(Multiword { lemgram, first: first as u32 });
            }
        }
    }
}

/// Without a language's word lists, the tags decide: *gave it up*, but not *put it on the table*.
fn is_tagged_as_unit(
    lexicon: &Lexicon,
    passage: &Passage,
    unit: LemgramId,
    first: usize,
    rest: &Range<usize>,
) -> bool {
    let (unbroken, second) = (rest.start == first + 1, passage.pos(rest.start));
    match lexicon.pos(lexicon.lemma_of(unit)) {
        Pos::Verb if !unbroken => matches!(second, Pos::Particle | Pos::Adverb),
        Pos::Verb => rest.len() > 1 || second != Pos::Adposition,
        Pos::Noun => !matches!(
            passage.pos(first),
            Pos::Verb | Pos::Auxiliary | Pos::Determiner | Pos::Pronoun
        ),
        _ => true,
    }
}

/// The input's own choice of lemma for a target, or of senses, stands.
fn is_free(passage: &Passage, index: usize) -> bool {
    let token = &passage.tokens[index];
    let fixed = !token.given_senses.is_empty() || (token.target && !token.given_lemma.is_empty());
    token.multiword.is_none() && !fixed
}

/// A subject or a sentence adverb may come between a verb and its particle.
fn may_intervene(pos: Pos) -> bool {
    use Pos::*;
    matches!(pos, Noun | ProperNoun | Pronoun | Determiner | Adjective | Adverb | Particle)
}

/// The longest unit that starts with `first` and goes on unbroken from the start of `following`.
fn longest(
    lexicon: &Lexicon,
    passage: &Passage,
    first: usize,
    following: Range<usize>,
) -> Option<(LemgramId, Range<usize>)> {
    let (mut chain, mut found) = (passage.word(first).key, None);
    for last in following.clone().take_while(|&index| is_free(passage, index)) {
        chain = pair(chain, passage.word(last).key);
        let readings = lexicon.multiwords(chain);
        let rest = following.start..last + 1;
        let holds = |reading: &&Reading| {
            reading.is(Reading::WORD)
                && is_plausible(lexicon, passage, **reading, first, rest.clone(), following.end)
        };
        if let Some(reading) = readings.iter().find(holds) {
            found = Some((reading.lemgram, rest));
        }
        if !readings.iter().any(|reading| reading.is(Reading::CONTINUES)) {
            break;
        }
    }
    found
}

/// Whether a pronoun is a verb's plain object: reflexive in *jag visade mig*, but not after *hon*.
fn is_object_pronoun(passage: &Passage, verb: usize, index: usize) -> bool {
    let (subject, may_be_imperative) = match &*passage.word(index).folded {
        "mig" => ("jag", false),
        "dig" => ("du", true),
        "oss" => ("vi", false),
        "er" => ("ni", true),
        _ => return false,
    };
    let near = || (verb.saturating_sub(8)..index).map(|at| &*passage.word(at).folded);
    let lacks_subject = !near().any(|word| SUBJECT_PRONOUNS.contains(&word));
    let agrees = near().any(|word| word == subject) || (may_be_imperative && lacks_subject);
    passage.pos(verb) == Pos::Verb && !agrees
}

fn is_plausible(
    lexicon: &Lexicon,
    passage: &Passage,
    reading: Reading,
    first: usize,
    rest: Range<usize>,
    sentence_end: usize,
) -> bool {
    use Pos::*;
    let lemma = lexicon.lemma_of(reading.lemgram);
    let unbroken = rest.start == first + 1;
    let starts_with_verb = matches!(passage.pos(first), Verb | Auxiliary);
    if lexicon.pos(lemma) != Verb {
        let miscased =
            reading.is(Reading::CAPITALISED) && passage.form(first).starts_with(char::is_lowercase);
        return unbroken && !miscased;
    }
    if is_object_pronoun(passage, first, rest.start) {
        return false;
    }
    let last = rest.end - 1;
    let next = (rest.end < sentence_end).then(|| passage.pos(rest.end));
    // In *är det bra*, the verb is a copula and not the start of a unit further on.
    if !starts_with_verb || (!unbroken && passage.pos(first) == Auxiliary) {
        return false;
    }
    if rest.len() > 1 || !PREPOSITIONS.contains(&&*passage.word(last).folded) {
        // A pronoun or adjective that opens a noun phrase belongs to that phrase.
        let opens_phrase =
            matches!(passage.pos(last), Determiner | Adjective) && next == Some(Noun);
        return !opens_phrase;
    }
    let has_noun_between = (first + 1..rest.start).any(|index| passage.pos(index) == Noun);
    let lacks_object =
        next.is_none_or(|pos| matches!(pos, Punctuation | Adposition | Conjunction | Auxiliary));
    !has_noun_between && (lacks_object || PARTICLE_VERBS.contains(&lexicon.spelling(lemma)))
}
